/* Streams, events and capture. */
#include "client/cuda/core/callback.h"
#include "client/cuda/core/event.h"
#include "client/cuda/core/graph.h"
#include "client/cuda/driver/layer.h"

ENTRY(cuStreamCreate, (CUstream * stream, unsigned flags), stream_create(flags, 0, stream))
ENTRY(cuStreamCreateWithPriority, (CUstream * stream, unsigned flags, int priority),
      stream_create(flags, priority, stream))
ENTRY(cuStreamDestroy_v2, (CUstream stream), stream_destroy(stream))
STREAM_ENTRY(cuStreamGetFlags, (CUstream stream, unsigned *ret), STREAM_ANSWER(stream, ret, flags))
STREAM_ENTRY(cuStreamGetPriority, (CUstream stream, int *ret), STREAM_ANSWER(stream, ret, priority))
STREAM_ENTRY(cuStreamGetId, (CUstream stream, unsigned long long *ret),
             STREAM_ANSWER(stream, ret, id))
STREAM_ENTRY(cuStreamGetCtx, (CUstream stream, CUcontext *ret), STREAM_ANSWER(stream, ret, context))
STREAM_ENTRY(cuStreamGetCtx_v2, (CUstream stream, CUcontext *ret, CUgreenCtx *green),
             STREAM_ANSWER(stream, ret, context) ?: OFFER(green, NULL))
STREAM_ENTRY(cuStreamGetDevice, (CUstream stream, CUdevice *device),
             stream_check(stream) ?: ANSWER(device, 0))
STREAM_ENTRY(cuStreamGetAttribute,
             (CUstream stream, CUstreamAttrID attribute, CUstreamAttrValue *value),
             stream_get_attribute(stream, (int)attribute, (void *)value))
STREAM_ENTRY(cuStreamSetAttribute,
             (CUstream stream, CUstreamAttrID attribute, const CUstreamAttrValue *value),
             stream_set_attribute(stream, (int)attribute, (const void *)value))
STREAM_ENTRY(cuStreamCopyAttributes, (CUstream to, CUstream from), stream_copy_attributes(to, from))
STREAM_ENTRY(cuStreamQuery, (CUstream stream), stream_query(stream))
STREAM_ENTRY(cuStreamSynchronize, (CUstream stream), stream_synchronize(stream))
STREAM_ENTRY(cuStreamWaitEvent, (CUstream stream, CUevent event, unsigned flags),
             event_await(event, stream, flags))
/* A fault has the same number in both APIs. */
STREAM_ENTRY(cuStreamAddCallback,
             (CUstream stream, CUstreamCallback callback, void *data, unsigned flags),
             callback_with_status(stream, (cudaStreamCallback_t)callback, data, flags))

ENTRY(cuEventCreate, (CUevent * event, unsigned flags), event_create(flags, event))
ENTRY(cuEventDestroy_v2, (CUevent event), event_destroy(event))
/* Taichi looks for it under its first name. */
#undef cuEventDestroy
ALIAS(cuEventDestroy, cuEventDestroy_v2)
STREAM_ENTRY(cuEventRecord, (CUevent event, CUstream stream), event_record(event, stream, 0))
STREAM_ENTRY(cuEventRecordWithFlags, (CUevent event, CUstream stream, unsigned flags),
             event_record(event, stream, flags))
ENTRY(cuEventQuery, (CUevent event), event_query(event))
ENTRY(cuEventSynchronize, (CUevent event), event_synchronize(event))
ENTRY(cuEventElapsedTime, (float *milliseconds, CUevent start, CUevent end),
      event_elapsed(start, end, milliseconds))
ALIAS(cuEventElapsedTime_v2, cuEventElapsedTime)

#define INFO_PARAMETERS CUstream stream, CUstreamCaptureStatus *status, cuuint64_t *id
#define DESCRIBE(...) capture_describe(stream, (void *)status, (void *)id, __VA_ARGS__)

STREAM_ENTRY(cuStreamBeginCapture, (CUstream stream),
             capture_begin(stream, cudaStreamCaptureModeGlobal, NULL, NULL, 0))
STREAM_ENTRY(cuStreamBeginCapture_v2, (CUstream stream, CUstreamCaptureMode mode),
             capture_begin(stream, (int)mode, NULL, NULL, 0))
STREAM_ENTRY(cuStreamBeginCaptureToGraph,
             (CUstream stream, CUgraph graph, const CUgraphNode *dependencies,
              const CUgraphEdgeData *edges, size_t count, CUstreamCaptureMode mode),
             graph_check(graph) ?: capture_begin(stream, (int)mode, graph, dependencies, count))
STREAM_ENTRY(cuStreamEndCapture, (CUstream stream, CUgraph *graph), capture_end(stream, graph))
STREAM_ENTRY(cuStreamIsCapturing, (CUstream stream, CUstreamCaptureStatus *status),
             capture_describe(stream, (void *)status, NULL, NULL, NULL, NULL))
STREAM_ENTRY(cuStreamGetCaptureInfo, (INFO_PARAMETERS), DESCRIBE(NULL, NULL, NULL))
STREAM_ENTRY(cuStreamGetCaptureInfo_v2,
             (INFO_PARAMETERS, CUgraph *graph, const CUgraphNode **dependencies, size_t *count),
             DESCRIBE(graph, dependencies, count))
STREAM_ENTRY(cuStreamGetCaptureInfo_v3,
             (INFO_PARAMETERS, CUgraph *graph, const CUgraphNode **dependencies,
              const CUgraphEdgeData **edges, size_t *count),
             DESCRIBE(graph, dependencies, count) ?: OFFER(edges, NULL))
STREAM_ENTRY(cuStreamUpdateCaptureDependencies,
             (CUstream stream, CUgraphNode *dependencies, size_t count, unsigned flags),
             capture_set_dependencies(stream, dependencies, count, flags))
STREAM_ENTRY(cuStreamUpdateCaptureDependencies_v2,
             (CUstream stream, CUgraphNode *dependencies, const CUgraphEdgeData *edges,
              size_t count, unsigned flags),
             capture_set_dependencies(stream, dependencies, count, flags))
ENTRY(cuThreadExchangeStreamCaptureMode, (CUstreamCaptureMode * mode),
      capture_exchange_mode((void *)mode))
