/* The main thread: obeys the daemon's orders, and watches the running launch's timeout. */
#pragma once

#include "proto/executor.pb-c.h"

/* The result is valid until orders_serve(). */
const Kiln__Start *orders_await_start(void);

/* Exits when the daemon closes the socket. */
__attribute__((noreturn)) void orders_serve(int timer);
