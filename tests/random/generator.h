/* Random kernels whose result is fully defined, so that any two correct engines agree on it.
 *
 * All take the same parameters:
 *
 *   in       INPUT_WORDS random words, never written
 *   out      a word for each unit
 *   cells    memory that each block has a slice of
 *   totals   TOTAL_WORDS words for commutative atomics, and the last few for polls
 *   none     the null pointer, used only where no unit goes
 *   n, n_too the same number twice, which no compiler can know
 *   k        a small number
 *   never    more than any unit's rank
 *   wrap     just below 2^32
 *   far      an index that is far outside any memory */
#pragma once

#include "kiln.h"

#include <glib.h>

enum { INPUT_WORDS = 66000, TOTAL_WORDS = 70, NEVER = 5000, DEFAULT_SIZE = 20 };
#define FAR_INDEX (UINT64_C(1) << 44)

struct recipe {
    uint32_t seed;
    unsigned size;       /* About how many statements. */
    GHashTable *omitted; /* The numbers of the pieces to leave out, or NULL. */
};

struct shape {
    uint32_t dimensions;
    uint64_t block[3], grid[3], global[3], offset[3];
    bool partial; /* A last block is smaller. */
    bool crowded; /* Enough small blocks that each lane can be one. */
};

struct kernel {
    struct recipe recipe;
    kiln_language language;
    char name[16];
    char *source;    /* Follows the language's prelude. */
    unsigned pieces; /* Statements and expressions that a recipe may omit. */
    struct shape shape;
    /* Some units return before a barrier: defined in Kiln and CUDA, but not in OpenCL. */
    bool leaves_early;
    bool waits_for_blocks; /* Likewise. */
    bool peeks;            /* It reads plainly what it is about to swap, which is a race. */
    uint64_t out_words, cell_words;
    uint32_t n, k, wrap;
};

struct kernel *kernel_generate(struct recipe recipe);
void kernel_free(struct kernel *kernel);
typedef struct kernel kernel_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(kernel_t, kernel_free)

/* With this defined, arithmetic that overflows is unsigned, so that any compiler lets it wrap. */
#define UNSIGNED_MACRO "UNSIGNED"

const char *kernel_prelude(kiln_language language);

/* The kctl command that runs the kernel from `path`. The caller frees it. */
char *kernel_command(const struct kernel *kernel, const char *path);
