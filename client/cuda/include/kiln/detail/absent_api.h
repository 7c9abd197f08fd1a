/* Declared only so that a use is an error which names the feature. */
#pragma once

#if defined(__clang__) && defined(__cplusplus)
#define __KILN_ABSENT_TYPE(name, feature) typedef void *name __KILN_UNSUPPORTED(feature);
#define __KILN_ABSENT_CALL(name, feature) cudaError_t name(...) __KILN_UNSUPPORTED(feature);
__KILN_ABSENT_TYPE(cudaGraph_t, "graphs")
__KILN_ABSENT_TYPE(cudaGraphExec_t, "graphs")
__KILN_ABSENT_TYPE(cudaGraphNode_t, "graphs")
__KILN_ABSENT_CALL(cudaGraphCreate, "graphs")
__KILN_ABSENT_CALL(cudaGraphInstantiate, "graphs")
__KILN_ABSENT_CALL(cudaGraphLaunch, "graphs")
__KILN_ABSENT_CALL(cudaStreamBeginCapture, "graphs")
__KILN_ABSENT_CALL(cudaStreamEndCapture, "graphs")
__KILN_ABSENT_TYPE(cudaArray, "textures")
__KILN_ABSENT_TYPE(cudaArray_t, "textures")
__KILN_ABSENT_TYPE(cudaChannelFormatDesc, "textures")
__KILN_ABSENT_TYPE(cudaResourceDesc, "textures")
__KILN_ABSENT_TYPE(cudaTextureDesc, "textures")
__KILN_ABSENT_CALL(cudaBindTexture, "textures")
__KILN_ABSENT_CALL(cudaCreateTextureObject, "textures")
__KILN_ABSENT_CALL(cudaCreateSurfaceObject, "textures and surfaces")
__KILN_ABSENT_CALL(cudaMallocArray, "textures")
__KILN_ABSENT_CALL(cudaMalloc3DArray, "textures")
__KILN_ABSENT_TYPE(cudaIpcMemHandle_t, "sharing memory between processes")
__KILN_ABSENT_TYPE(cudaIpcEventHandle_t, "sharing events between processes")
#undef __KILN_ABSENT_CALL
#undef __KILN_ABSENT_TYPE
#endif
