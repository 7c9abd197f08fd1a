/* Resources of the program's that graphs keep alive. */
#pragma once

#include "client/cuda/core/stream.h"

typedef struct CUuserObject_st *CUuserObject;

/* A list of a graph's references. It starts as NULL. */
struct holding;

/* `destroy` is called on a thread of its own, once no reference and no launch is left. */
cudaError_t user_object_create(void *data, cudaHostFn_t destroy, unsigned count, unsigned flags,
                               CUuserObject *ret);
cudaError_t user_object_retain(CUuserObject object, unsigned count);
cudaError_t user_object_release(CUuserObject object, unsigned count);

/* With `moves`, the references are taken from the program's. */
cudaError_t holdings_add(struct holding **list, CUuserObject object, unsigned count, bool moves);
cudaError_t holdings_remove(struct holding **list, CUuserObject object, unsigned count);
cudaError_t holdings_copy(const struct holding *from, struct holding **to);
void holdings_clear(struct holding **list);

/* Keeps their destructors waiting until the stream's commands so far have ended. */
cudaError_t holdings_outlast(const struct holding *list, cudaStream_t stream);
