#include "client/cuda/cudart/refusal.h"

#include <stdarg.h>
#include <stdio.h>
#include <uthash.h>

static _Thread_local cudaError_t last_error;

cudaError_t refuse_quietly(cudaError_t error)
{
    return last_error = error;
}

cudaError_t refusal_last(bool forget)
{
    cudaError_t error = last_error;
    if (forget)
        last_error = cudaSuccess;
    return error;
}

cudaError_t refuse(struct refusals *told, cudaError_t error, const char *format, ...)
{
    if (told->count >= MAX_REFUSALS_TOLD)
        return refuse_quietly(error);
    char sentence[1024];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);

    unsigned hash;
    HASH_VALUE(sentence, strlen(sentence), hash);
    for (size_t i = 0; i < MAX_REFUSALS_TOLD; i++)
        if (told->hashes[i] == hash)
            return refuse_quietly(error);
    unsigned place = told->count++;
    if (place < MAX_REFUSALS_TOLD) {
        told->hashes[place] = hash;
        (void)fprintf(stderr, "kiln: %s: %s\n", cudaGetErrorName(error), sentence);
    }
    if (place == MAX_REFUSALS_TOLD - 1)
        (void)fputs("kiln: note: further refusals of this kind are not printed\n", stderr);
    return refuse_quietly(error);
}

cudaError_t require_device(int device)
{
    if (device == 0)
        return cudaSuccess;
    return REFUSE(cudaErrorInvalidDevice, "there is no device %d; the only one is 0", device);
}

cudaError_t refuse_for_lack_of_memory(void)
{
    return REFUSE(cudaErrorMemoryAllocation,
                  "the program has no memory left for the runtime's use");
}

struct description {
    cudaError_t error;
    const char *name, *text;
};

static const struct description *describe(cudaError_t error)
{
#define DESCRIBE(name, number, text) { number, "cudaError" #name, text },
    static const struct description known[] = { { cudaSuccess, "cudaSuccess", "no error" },
                                                __KILN_FOR_EACH_ERROR(DESCRIBE) };
    static const struct description unknown = { .name = "unrecognized error code",
                                                .text = "unrecognized error code" };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (known[i].error == error)
            return &known[i];
    return &unknown;
}

const char *cudaGetErrorName(cudaError_t error)
{
    return describe(error)->name;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return describe(error)->text;
}
