/* Calls that fail for what they were given. Many programs never look at a result, so the reason is
 * also printed. An error becomes the thread's last where it is made, so callers only pass it up.
 * Nothing here needs the session's lock. */
#pragma once

#include "cuda_runtime_api.h"

#include <stdbool.h>

/* Makes `error` the thread's last, and returns it. Alone, it is for what has been said already, and
 * for answers that programs probe for. */
cudaError_t refuse_quietly(cudaError_t error);

/* Gives the thread's last error, and forgets it if asked to. */
cudaError_t refusal_last(bool forget);

enum { MAX_REFUSALS_TOLD = 5 };

/* What one place in the code has printed. */
struct refusals {
    _Atomic unsigned count, hashes[MAX_REFUSALS_TOLD];
};

__attribute__((format(printf, 3, 4))) cudaError_t refuse(struct refusals *told, cudaError_t error,
                                                         const char *format, ...);

/* A loop of refused calls prints each sentence once, and only the first few of a kind. */
#define REFUSE(error, ...)                                                                         \
    ({                                                                                             \
        static struct refusals told_;                                                              \
        refuse(&told_, error, __VA_ARGS__);                                                        \
    })

#define REQUIRE(valid, ...) ((valid) ? cudaSuccess : REFUSE(cudaErrorInvalidValue, __VA_ARGS__))

/* These three name the function that they stand in, and so are for entry points. */
#define REQUIRE_POINTER(pointer)                                                                   \
    REQUIRE(pointer, "%s() was given NULL for '" #pointer "'", __func__)
#define REQUIRE_NUMBER(number, valid)                                                              \
    REQUIRE(valid, "%s() cannot take %lld for '" #number "'", __func__, (long long)(number))
#define ANSWER(place, value)                                                                       \
    (REQUIRE(place, "%s() was given NULL for its result", __func__)                                \
         ?: (*(place) = (value), cudaSuccess))

cudaError_t require_device(int device);
cudaError_t refuse_for_lack_of_memory(void);
