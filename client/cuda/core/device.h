/* The device keeps to the limits of compute capability 9.0 where Kiln's own are wider, so that a
 * launch which a GPU would refuse is refused here too. */
#pragma once

#include "client/cuda/core/capability.h"
#include "client/cuda/core/context.h"

enum {
    DEVICE_MAX_BLOCK_Z = 64,
    DEVICE_MAX_GRID_YZ = 65535,
    DEVICE_SHARED_BYTES = 48 << 10,
    DEVICE_OPT_IN_SHARED_BYTES = 227 << 10,
    DEVICE_PORTABLE_CLUSTER_BLOCKS = 8,
    /* Of arrays, in elements. */
    DEVICE_TEXTURE_WIDTH = 1 << 17,
    DEVICE_TEXTURE_HEIGHT = 1 << 16,
    DEVICE_LAYER_SIDE = 1 << 15,
    DEVICE_LAYERS = 2048,
    DEVICE_VOLUME_SIDE = 1 << 14,
    /* A multiprocessor is a worker. These bound only what occupancy queries answer. */
    DEVICE_PROCESSOR_THREADS = 2048,
    DEVICE_PROCESSOR_BLOCKS = 32,
    DEVICE_PROCESSOR_SHARED_BYTES = 228 << 10,
};

cudaError_t device_describe(int device, struct cudaDeviceProp *ret);

/* By the number that both APIs have for it. */
cudaError_t device_attribute(int device, int attribute, int *ret);

cudaError_t device_bus_id(int device, char *text, int length);
cudaError_t device_by_bus_id(const char *text, int *ret);

/* Of the current context. */
cudaError_t device_get_limit(enum cudaLimit limit, size_t *ret);
cudaError_t device_set_limit(enum cudaLimit limit, size_t value);

cudaError_t device_check_bank_size(enum cudaSharedMemConfig config);
cudaError_t device_refuse_peer(cudaError_t error);
