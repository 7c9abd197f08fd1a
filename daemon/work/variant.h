/* Native code that a client has uploaded. The daemon keeps the image for each new executor, and
 * reads nothing of it but the manifest. */
#pragma once

#include "daemon/work/context.h"
#include "runtime/device/abi.h"

struct variant {
    uint64_t id;
    uint64_t serial; /* Its name towards the executor, which never recurs. */
    struct context *context;
    char *kernel; /* A GRefString. */
    size_t charge;

    /* Either these, */
    Kiln__Manifest *manifest;
    uint32_t payload_bytes; /* Of each launch. */
    int image;
    uint64_t image_bytes, received_bytes;
    /* or why each launch fails. */
    struct kiln_failure *refusal;

    uint64_t loaded_in; /* The number of the last executor that was sent it. */
};

int variant_begin(struct context *context, const Kiln__BeginVariant *request,
                  struct kiln_failure *failure);
int variant_append(struct context *context, const Kiln__VariantChunk *chunk,
                   struct kiln_failure *failure);
/* It lives on until its launches have ended. */
int variant_drop(struct context *context, uint64_t id, struct kiln_failure *failure);

struct variant *variant_look_up(const struct context *context, uint64_t id);
/* Fails unless it can be launched. If it exists, `*ret` is a reference even then. */
int variant_acquire(const struct context *context, uint64_t id, struct variant **ret,
                    struct kiln_failure *failure);
/* Accepts NULL. */
void variant_unref(void *variant);
