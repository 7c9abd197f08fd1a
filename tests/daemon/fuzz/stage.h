/* The real daemon inside this process, between a scripted client and a scripted executor. */
#pragma once

#include "tests/daemon/fuzz/script.h"

/* Plays the opening, then the moves of the first `kinds`, and hangs up. Aborts if the daemon then
 * still holds anything for that client. Returns how many commands had ended by then. */
uint64_t stage_play(const uint8_t *script, size_t size, unsigned kinds);
