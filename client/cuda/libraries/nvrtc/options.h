/* Turns NVRTC's options into those of libkiln's compiler. */
#pragma once

#include "client/cuda/libraries/nvrtc/words.h"

struct options {
    struct words flags;
    struct words toolkits;   /* The -I folders that were dropped. */
    struct words complaints; /* The first is why the options are refused. */
    unsigned architecture;
    bool is_for_real_gpu; /* sm_NN gives a cubin, and compute_NN none. */
    bool is_relocatable, is_for_lto, is_device_default;
    bool has_move_forward, has_initializer_list;
};

/* The caller clears the result, whatever it holds. */
void options_parse(const char *const *given, size_t count, struct options *ret);
void options_clear(struct options *options);
