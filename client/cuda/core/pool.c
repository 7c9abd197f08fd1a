#include "client/cuda/core/pool.h"

#include <sys/param.h>

static const struct handle_kind pool_kind = { "memory pool", sizeof(struct CUmemPoolHandle_st),
                                              NULL, cudaErrorInvalidValue };

struct CUmemPoolHandle_st default_pool = { { .references = 1 }, DEVICE_POOL_PROPERTIES };
cudaMemPool_t current_pool = &default_pool;
struct usage graph_usage;

void usage_add(struct usage *usage, uint64_t bytes)
{
    usage->bytes += bytes;
    usage->most_bytes = MAX(usage->most_bytes, usage->bytes);
    usage->most_reserved_bytes = MAX(usage->most_reserved_bytes, usage->bytes);
}

cudaError_t pool_check(cudaMemPool_t pool)
{
    return pool == &default_pool ? cudaSuccess : handle_check(pool, &pool_kind);
}

static cudaError_t check_location(const struct cudaMemLocation *location)
{
    return REQUIRE_POINTER(location)
               ?: REQUIRE_NUMBER(location->type,
                                 location->type > 0 &&
                                 location->type <= cudaMemLocationTypeHostNumaCurrent)
               ?: require_device(location->type == cudaMemLocationTypeDevice ? location->id : 0);
}

/* For managed memory, the location is a wish, and may be none. */
static cudaError_t check_properties(const struct cudaMemPoolProps *properties)
{
    bool is_managed = properties->allocType == cudaMemAllocationTypeManaged;
    if (is_managed && !properties->location.type)
        return cudaSuccess;
    return REQUIRE_NUMBER(properties->allocType,
                          is_managed || properties->allocType == cudaMemAllocationTypePinned)
               ?: check_location(&properties->location);
}

enum cudaMemoryType pool_memory_type(cudaMemPool_t pool)
{
    if (pool->properties.allocType == cudaMemAllocationTypeManaged)
        return cudaMemoryTypeManaged;
    return pool->properties.location.type == cudaMemLocationTypeDevice ? cudaMemoryTypeDevice
                                                                       : cudaMemoryTypeHost;
}

cudaError_t pool_create(const struct cudaMemPoolProps *properties, cudaMemPool_t *ret)
{
    if (properties && properties->handleTypes != cudaMemHandleTypeNone)
        return REFUSE(cudaErrorNotSupported, "processes cannot share a memory pool");
    return REQUIRE_POINTER(properties) ?: check_properties(properties)
               ?: handle_new(&pool_kind, NULL, ret)
               ?: ANSWER(&(*ret)->properties, *properties);
}

cudaError_t pool_destroy(cudaMemPool_t pool)
{
    cudaError_t error =
        REQUIRE(pool != &default_pool, "the default memory pool cannot be destroyed")
            ?: handle_check_and_destroy(pool, &pool_kind);
    if (!error && pool == current_pool)
        current_pool = &default_pool;
    return error;
}

cudaError_t pool_make_current(cudaMemPool_t pool)
{
    cudaError_t error = pool_check(pool)
                            ?: REQUIRE(pool_memory_type(pool) == cudaMemoryTypeDevice,
                                       "the device's pool cannot be one of host or managed memory");
    if (!error)
        current_pool = pool;
    return error;
}

static cudaError_t check_attribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    return pool_check(pool)
               ?: REQUIRE_POINTER(value)
               ?: REQUIRE_NUMBER(attribute,
                                 attribute > 0 && attribute <= cudaMemPoolAttrUsedMemHigh);
}

cudaError_t pool_get_attribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *ret)
{
    cudaError_t error = check_attribute(pool, attribute, ret);
    if (error)
        return error;
    if (attribute < cudaMemPoolAttrReleaseThreshold)
        *(int *)ret = !pool->forbids_reuse[attribute];
    else
        *(uint64_t *)ret = attribute == cudaMemPoolAttrReleaseThreshold ? pool->release_threshold
                           : attribute == cudaMemPoolAttrUsedMemHigh    ? pool->usage.most_bytes
                           : attribute == cudaMemPoolAttrReservedMemHigh
                               ? pool->usage.most_reserved_bytes
                               : pool->usage.bytes;
    return cudaSuccess;
}

static cudaError_t reset_peak(uint64_t *peak, const void *value)
{
    return REQUIRE(*(const uint64_t *)value == 0,
                   "the most that memory was used can only be set to zero")
               ?: ANSWER(peak, 0);
}

cudaError_t pool_set_attribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value)
{
    cudaError_t error = check_attribute(pool, attribute, value);
    if (error)
        return error;
    switch (attribute) {
    case cudaMemPoolAttrReleaseThreshold:
        return ANSWER(&pool->release_threshold, *(uint64_t *)value);
    case cudaMemPoolAttrUsedMemHigh:
        return reset_peak(&pool->usage.most_bytes, value);
    case cudaMemPoolAttrReservedMemHigh:
        return reset_peak(&pool->usage.most_reserved_bytes, value);
    default:
        return REQUIRE_NUMBER(attribute, attribute < cudaMemPoolAttrReleaseThreshold)
                   ?: ANSWER(&pool->forbids_reuse[attribute], !*(int *)value);
    }
}

cudaError_t pool_get_access(cudaMemPool_t pool, const struct cudaMemLocation *location,
                            enum cudaMemAccessFlags *ret)
{
    return pool_check(pool)
               ?: check_location(location)
               ?: ANSWER(ret,
                         location->type == cudaMemLocationTypeDevice ||
                         pool_memory_type(pool) != cudaMemoryTypeDevice
                         ? cudaMemAccessFlagsProtReadWrite : cudaMemAccessFlagsProtNone);
}

/* A GPU's access to the host's pools can be taken away. Kiln lets that be asked, and keeps it. */
cudaError_t pool_set_access(cudaMemPool_t pool, const struct cudaMemAccessDesc *list, size_t count)
{
    cudaError_t error = pool_check(pool) ?: count ? REQUIRE_POINTER(list) : cudaSuccess;
    for (size_t i = 0; i < count && !error; i++)
        error = check_location(&list[i].location)
                    ?: REQUIRE(list[i].flags == cudaMemAccessFlagsProtReadWrite ||
                                   pool_memory_type(pool) != cudaMemoryTypeDevice,
                               "the device always reads and writes a pool's memory");
    return error;
}

cudaError_t graph_usage_get(enum cudaGraphMemAttributeType attribute, void *ret)
{
    return REQUIRE_NUMBER(attribute, (unsigned)attribute <= cudaGraphMemAttrReservedMemHigh)
               ?: ANSWER((uint64_t *)ret, attribute == cudaGraphMemAttrUsedMemHigh
                                              ? graph_usage.most_bytes
                                          : attribute == cudaGraphMemAttrReservedMemHigh
                                              ? graph_usage.most_reserved_bytes
                                              : graph_usage.bytes);
}

cudaError_t graph_usage_set(enum cudaGraphMemAttributeType attribute, void *value)
{
    bool is_used = attribute == cudaGraphMemAttrUsedMemHigh;
    return REQUIRE_POINTER(value)
               ?: REQUIRE_NUMBER(attribute, is_used || attribute == cudaGraphMemAttrReservedMemHigh)
               ?: reset_peak(is_used ? &graph_usage.most_bytes : &graph_usage.most_reserved_bytes,
                             value);
}
