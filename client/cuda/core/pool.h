/* Pools of memory that is allocated in a stream's order. libkiln recycles memory by itself, so a
 * pool only keeps accounts. */
#pragma once

#include "client/cuda/core/handle.h"

#define DEVICE_POOL_PROPERTIES                                                                     \
    {                                                                                              \
        cudaMemAllocationTypePinned, cudaMemHandleTypeNone,                                        \
        {                                                                                          \
            cudaMemLocationTypeDevice                                                              \
        }                                                                                          \
    }

struct usage {
    uint64_t bytes, most_bytes, most_reserved_bytes;
};

struct CUmemPoolHandle_st {
    struct handle handle;
    struct cudaMemPoolProps properties;
    struct usage usage;
    uint64_t release_threshold;
    bool forbids_reuse[cudaMemPoolAttrReleaseThreshold];
};

extern struct CUmemPoolHandle_st default_pool;
extern cudaMemPool_t current_pool;

/* What graphs have allocated. */
extern struct usage graph_usage;

void usage_add(struct usage *usage, uint64_t bytes);

cudaError_t pool_check(cudaMemPool_t pool);
cudaError_t pool_create(const struct cudaMemPoolProps *properties, cudaMemPool_t *ret);
enum cudaMemoryType pool_memory_type(cudaMemPool_t pool);
cudaError_t pool_destroy(cudaMemPool_t pool);
cudaError_t pool_make_current(cudaMemPool_t pool);
cudaError_t pool_get_attribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *ret);
cudaError_t pool_set_attribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value);
cudaError_t pool_get_access(cudaMemPool_t pool, const struct cudaMemLocation *location,
                            enum cudaMemAccessFlags *ret);
cudaError_t pool_set_access(cudaMemPool_t pool, const struct cudaMemAccessDesc *list, size_t count);

cudaError_t graph_usage_get(enum cudaGraphMemAttributeType attribute, void *ret);
cudaError_t graph_usage_set(enum cudaGraphMemAttributeType attribute, void *value);
