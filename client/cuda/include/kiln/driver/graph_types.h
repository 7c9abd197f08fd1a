/* The driver API's types for capture and graphs: a part of cuda.h. */
#pragma once

#include "kiln/driver/types.h"

typedef struct CUgraph_st *CUgraph;
typedef struct CUgraphNode_st *CUgraphNode;
typedef struct CUgraphExec_st *CUgraphExec;

__KILN_ENUM(CUstreamCaptureStatus, CU_STREAM_CAPTURE_STATUS_NONE, CU_STREAM_CAPTURE_STATUS_ACTIVE,
            CU_STREAM_CAPTURE_STATUS_INVALIDATED);
__KILN_ENUM(CUstreamCaptureMode, CU_STREAM_CAPTURE_MODE_GLOBAL, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL,
            CU_STREAM_CAPTURE_MODE_RELAXED);
__KILN_ENUM(CUstreamUpdateCaptureDependencies_flags, CU_STREAM_ADD_CAPTURE_DEPENDENCIES,
            CU_STREAM_SET_CAPTURE_DEPENDENCIES);
__KILN_ENUM(CUgraphNodeType, CU_GRAPH_NODE_TYPE_KERNEL, CU_GRAPH_NODE_TYPE_MEMCPY,
            CU_GRAPH_NODE_TYPE_MEMSET, CU_GRAPH_NODE_TYPE_HOST, CU_GRAPH_NODE_TYPE_GRAPH,
            CU_GRAPH_NODE_TYPE_EMPTY, CU_GRAPH_NODE_TYPE_WAIT_EVENT,
            CU_GRAPH_NODE_TYPE_EVENT_RECORD, CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL,
            CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT, CU_GRAPH_NODE_TYPE_MEM_ALLOC,
            CU_GRAPH_NODE_TYPE_MEM_FREE, CU_GRAPH_NODE_TYPE_BATCH_MEM_OP,
            CU_GRAPH_NODE_TYPE_CONDITIONAL);
__KILN_ENUM(CUgraphMem_attribute, CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT,
            CU_GRAPH_MEM_ATTR_USED_MEM_HIGH, CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT,
            CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH);
__KILN_ENUM(CUgraphInstantiate_flags, CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH = 1,
            CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD, CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH = 4,
            CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY = 8);
__KILN_ENUM(CUgraphExecUpdateResult, CU_GRAPH_EXEC_UPDATE_SUCCESS, CU_GRAPH_EXEC_UPDATE_ERROR,
            CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED,
            CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED,
            CU_GRAPH_EXEC_UPDATE_ERROR_FUNCTION_CHANGED,
            CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED, CU_GRAPH_EXEC_UPDATE_ERROR_NOT_SUPPORTED,
            CU_GRAPH_EXEC_UPDATE_ERROR_UNSUPPORTED_FUNCTION_CHANGE,
            CU_GRAPH_EXEC_UPDATE_ERROR_ATTRIBUTES_CHANGED);
__KILN_ENUM(CUgraphInstantiateResult, CUDA_GRAPH_INSTANTIATE_SUCCESS, CUDA_GRAPH_INSTANTIATE_ERROR,
            CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE,
            CUDA_GRAPH_INSTANTIATE_NODE_OPERATION_NOT_SUPPORTED,
            CUDA_GRAPH_INSTANTIATE_MULTIPLE_CTXS_NOT_SUPPORTED);
__KILN_ENUM(CUgraphDebugDot_flags, CU_GRAPH_DEBUG_DOT_FLAGS_VERBOSE = 1);

typedef struct CUgraphEdgeData_st {
    unsigned char from_port, to_port, type, reserved[5];
} CUgraphEdgeData;

typedef struct CUDA_KERNEL_NODE_PARAMS_v2_st {
    CUfunction func;
    unsigned int gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
    void **kernelParams, **extra;
    CUkernel kern; /* These two count where `func` is NULL. */
    CUcontext ctx;
} CUDA_KERNEL_NODE_PARAMS;

typedef struct CUDA_MEMSET_NODE_PARAMS_st {
    CUdeviceptr dst;
    size_t pitch;
    unsigned int value, elementSize;
    size_t width, height;
} CUDA_MEMSET_NODE_PARAMS;

typedef struct CUDA_HOST_NODE_PARAMS_st {
    CUhostFn fn;
    void *userData;
} CUDA_HOST_NODE_PARAMS;

typedef struct CUDA_MEM_ALLOC_NODE_PARAMS_v1_st {
    CUmemPoolProps poolProps;
    const CUmemAccessDesc *accessDescs;
    size_t accessDescCount, bytesize;
    CUdeviceptr dptr;
} CUDA_MEM_ALLOC_NODE_PARAMS;

typedef struct CUDA_GRAPH_INSTANTIATE_PARAMS_st {
    cuuint64_t flags;
    CUstream hUploadStream;
    CUgraphNode hErrNode_out;
    CUgraphInstantiateResult result_out;
} CUDA_GRAPH_INSTANTIATE_PARAMS;

typedef struct CUgraphExecUpdateResultInfo_st {
    CUgraphExecUpdateResult result;
    CUgraphNode errorNode, errorFromNode;
} CUgraphExecUpdateResultInfo;

typedef struct CUuserObject_st *CUuserObject;
__KILN_ENUM(CUuserObject_flags, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC = 1);
__KILN_ENUM(CUuserObjectRetain_flags, CU_GRAPH_USER_OBJECT_MOVE = 1);
