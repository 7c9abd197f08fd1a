/* A variant written in C, so that tests of the daemon need no compiler and can misbehave freely. */
#pragma once

#include <stdint.h>

enum native_action {
    NATIVE_ADD,      /* Adds `value` to the word. */
    NATIVE_NOTE_CPU, /* Stores the CPU that it runs on. */
    NATIVE_FAULT,
    NATIVE_PRINT, /* `value` lines. */
    /* These set the word to one, and then: */
    NATIVE_SPIN,      /* run until it changes; */
    NATIVE_SPIN_DEAF, /* likewise, with all signals blocked; */
    NATIVE_LINGER,    /* return, but leave `value` threads that spin. */
    NATIVE_EXIT,      /* Adds one to the word, and exits with the status `value`. */
    NATIVE_BABBLE,    /* Writes `value` to the daemon's socket, and stalls. */
    NATIVE_FORGE_LOG,
    NATIVE_BREED, /* Leaves a thread that starts `value` more once the word is one. */
    NATIVE_HOARD, /* Takes `value` MiB of memory, and stalls. */
};

struct native_arguments {
    _Atomic uint32_t *word;
    uint32_t action, value;
};
