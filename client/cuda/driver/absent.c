/* The documented calls that Kiln lacks. They are exported, since some programs want every symbol
 * as they load. */
#include "client/cuda/core/entry.h"

#define API_RESULT cudaError_t
#define api_result(error) (error)

static const char *api_error_name(cudaError_t error)
{
    (void)error;
    return "CUDA_ERROR_NOT_SUPPORTED";
}

/* Each has its own count of refusals, and ignores its arguments. */
#define ABSENT(name)                                                                               \
    LOCAL_ENTRY(name, (void),                                                                      \
                REFUSE(cudaErrorNotSupported, #name "(): Kiln does not support " FEATURE))

LOCAL_ENTRY(cuGetExportTable, (void),
            REFUSE(cudaErrorNotSupported,
                   "the program holds NVIDIA's static runtime or one of its libraries, which need "
                   "an undocumented interface; rebuild it with kcc"))

/* clang-format off */
#define FEATURE "texture references"
ABSENT(cuModuleGetSurfRef) ABSENT(cuModuleGetTexRef) ABSENT(cuParamSetTexRef)
ABSENT(cuSurfRefGetArray) ABSENT(cuSurfRefSetArray) ABSENT(cuTexRefCreate) ABSENT(cuTexRefDestroy)
ABSENT(cuTexRefGetAddressMode) ABSENT(cuTexRefGetAddress_v2) ABSENT(cuTexRefGetArray)
ABSENT(cuTexRefGetBorderColor) ABSENT(cuTexRefGetFilterMode) ABSENT(cuTexRefGetFlags)
ABSENT(cuTexRefGetFormat) ABSENT(cuTexRefGetMaxAnisotropy) ABSENT(cuTexRefGetMipmapFilterMode)
ABSENT(cuTexRefGetMipmapLevelBias) ABSENT(cuTexRefGetMipmapLevelClamp)
ABSENT(cuTexRefGetMipmappedArray) ABSENT(cuTexRefSetAddress2D_v3) ABSENT(cuTexRefSetAddressMode)
ABSENT(cuTexRefSetAddress_v2) ABSENT(cuTexRefSetArray) ABSENT(cuTexRefSetBorderColor)
ABSENT(cuTexRefSetFilterMode) ABSENT(cuTexRefSetFlags) ABSENT(cuTexRefSetFormat)
ABSENT(cuTexRefSetMaxAnisotropy) ABSENT(cuTexRefSetMipmapFilterMode)
ABSENT(cuTexRefSetMipmapLevelBias) ABSENT(cuTexRefSetMipmapLevelClamp)
ABSENT(cuTexRefSetMipmappedArray)
#undef FEATURE

#define FEATURE "sparse and planar arrays"
ABSENT(cuArrayGetMemoryRequirements) ABSENT(cuArrayGetPlane) ABSENT(cuArrayGetSparseProperties)
ABSENT(cuMemMapArrayAsync) ABSENT(cuMipmappedArrayGetMemoryRequirements)
ABSENT(cuMipmappedArrayGetSparseProperties)
#undef FEATURE

#define FEATURE "sharing between processes"
ABSENT(cuFlushGPUDirectRDMAWrites) ABSENT(cuIpcCloseMemHandle) ABSENT(cuIpcGetEventHandle)
ABSENT(cuIpcGetMemHandle) ABSENT(cuIpcOpenEventHandle) ABSENT(cuIpcOpenMemHandle_v2)
ABSENT(cuMemExportToShareableHandle) ABSENT(cuMemGetHandleForAddressRange)
ABSENT(cuMemImportFromShareableHandle) ABSENT(cuMemPoolExportPointer)
ABSENT(cuMemPoolExportToShareableHandle) ABSENT(cuMemPoolImportFromShareableHandle)
ABSENT(cuMemPoolImportPointer)
#undef FEATURE

#define FEATURE "graphics and external objects"
ABSENT(cuDestroyExternalMemory) ABSENT(cuDestroyExternalSemaphore) ABSENT(cuDeviceGetLuid)
ABSENT(cuDeviceGetNvSciSyncAttributes) ABSENT(cuExternalMemoryGetMappedBuffer)
ABSENT(cuExternalMemoryGetMappedMipmappedArray) ABSENT(cuGLGetDevices) ABSENT(cuGLGetDevices_v2)
ABSENT(cuGraphAddExternalSemaphoresSignalNode) ABSENT(cuGraphAddExternalSemaphoresWaitNode)
ABSENT(cuGraphExecExternalSemaphoresSignalNodeSetParams)
ABSENT(cuGraphExecExternalSemaphoresWaitNodeSetParams)
ABSENT(cuGraphExternalSemaphoresSignalNodeGetParams)
ABSENT(cuGraphExternalSemaphoresSignalNodeSetParams)
ABSENT(cuGraphExternalSemaphoresWaitNodeGetParams)
ABSENT(cuGraphExternalSemaphoresWaitNodeSetParams) ABSENT(cuGraphicsGLRegisterBuffer)
ABSENT(cuGraphicsGLRegisterImage) ABSENT(cuGraphicsMapResources)
ABSENT(cuGraphicsResourceGetMappedMipmappedArray) ABSENT(cuGraphicsResourceGetMappedPointer_v2)
ABSENT(cuGraphicsResourceSetMapFlags_v2) ABSENT(cuGraphicsSubResourceGetMappedArray)
ABSENT(cuGraphicsUnmapResources) ABSENT(cuGraphicsUnregisterResource) ABSENT(cuImportExternalMemory)
ABSENT(cuImportExternalSemaphore) ABSENT(cuSignalExternalSemaphoresAsync)
ABSENT(cuWaitExternalSemaphoresAsync)
#undef FEATURE

#define FEATURE "virtual memory"
ABSENT(cuMemAddressFree) ABSENT(cuMemAddressReserve) ABSENT(cuMemCreate) ABSENT(cuMemGetAccess)
ABSENT(cuMemGetAllocationGranularity) ABSENT(cuMemGetAllocationPropertiesFromHandle)
ABSENT(cuMemMap) ABSENT(cuMemRelease) ABSENT(cuMemRetainAllocationHandle) ABSENT(cuMemSetAccess)
ABSENT(cuMemUnmap) ABSENT(cuMulticastAddDevice) ABSENT(cuMulticastBindAddr)
ABSENT(cuMulticastBindMem) ABSENT(cuMulticastCreate) ABSENT(cuMulticastGetGranularity)
ABSENT(cuMulticastUnbind)
#undef FEATURE

#define FEATURE "parts of a device"
ABSENT(cuCtxFromGreenCtx) ABSENT(cuCtxGetDevResource) ABSENT(cuCtxGetExecAffinity)
ABSENT(cuCtxRecordEvent) ABSENT(cuCtxWaitEvent) ABSENT(cuDevResourceGenerateDesc)
ABSENT(cuDevSmResourceSplitByCount) ABSENT(cuDeviceGetDevResource)
ABSENT(cuDeviceGetExecAffinitySupport) ABSENT(cuGreenCtxCreate) ABSENT(cuGreenCtxDestroy)
ABSENT(cuGreenCtxGetDevResource) ABSENT(cuGreenCtxGetId) ABSENT(cuGreenCtxRecordEvent)
ABSENT(cuGreenCtxStreamCreate) ABSENT(cuGreenCtxWaitEvent) ABSENT(cuStreamGetGreenCtx)
#undef FEATURE

#define FEATURE "tensor maps"
ABSENT(cuTensorMapEncodeIm2col) ABSENT(cuTensorMapEncodeIm2colWide) ABSENT(cuTensorMapEncodeTiled)
ABSENT(cuTensorMapReplaceAddress)
#undef FEATURE

#define FEATURE "waits and writes of values in streams"
ABSENT(cuGraphAddBatchMemOpNode) ABSENT(cuGraphBatchMemOpNodeGetParams)
ABSENT(cuGraphBatchMemOpNodeSetParams) ABSENT(cuGraphExecBatchMemOpNodeSetParams)
ABSENT(cuStreamBatchMemOp_v2) ABSENT(cuStreamWaitValue32_v2) ABSENT(cuStreamWaitValue64_v2)
ABSENT(cuStreamWriteValue32_v2) ABSENT(cuStreamWriteValue64_v2)
#undef FEATURE

#define FEATURE "batches of copies and advice"
ABSENT(cuMemBatchDecompressAsync) ABSENT(cuMemDiscardAndPrefetchBatchAsync)
ABSENT(cuMemDiscardBatchAsync) ABSENT(cuMemPrefetchBatchAsync) ABSENT(cuMemcpy3DBatchAsync_v2)
ABSENT(cuMemcpyBatchAsync_v2)
#undef FEATURE

#define FEATURE "conditional nodes"
ABSENT(cuGraphConditionalHandleCreate)
#undef FEATURE

#define FEATURE "NVIDIA's diagnostics"
ABSENT(cuCheckpointProcessCheckpoint) ABSENT(cuCheckpointProcessGetRestoreThreadId)
ABSENT(cuCheckpointProcessGetState) ABSENT(cuCheckpointProcessLock)
ABSENT(cuCheckpointProcessRestore) ABSENT(cuCheckpointProcessUnlock) ABSENT(cuCoredumpGetAttribute)
ABSENT(cuCoredumpGetAttributeGlobal) ABSENT(cuCoredumpSetAttribute)
ABSENT(cuCoredumpSetAttributeGlobal) ABSENT(cuDeviceRegisterAsyncNotification)
ABSENT(cuDeviceUnregisterAsyncNotification) ABSENT(cuLogsCurrent) ABSENT(cuLogsDumpToFile)
ABSENT(cuLogsDumpToMemory) ABSENT(cuLogsRegisterCallback) ABSENT(cuLogsUnregisterCallback)
ABSENT(cuProfilerInitialize)
#undef FEATURE

#define FEATURE "that call"
ABSENT(cuCtxAttach) ABSENT(cuDeviceGetHostAtomicCapabilities)
ABSENT(cuDeviceGetP2PAtomicCapabilities) ABSENT(cuDeviceGetProperties) ABSENT(cuGraphAddNode)
ABSENT(cuGraphAddNode_v2) ABSENT(cuGraphExecNodeSetParams) ABSENT(cuGraphKernelNodeCopyAttributes)
ABSENT(cuGraphNodeSetParams) ABSENT(cuLaunchCooperativeKernelMultiDevice)
ABSENT(cuLibraryGetUnifiedFunction) ABSENT(cuMemGetDefaultMemPool) ABSENT(cuMemGetMemPool)
ABSENT(cuMemRangeGetAttribute) ABSENT(cuMemRangeGetAttributes) ABSENT(cuMemSetMemPool)
ABSENT(cuMemcpy3DPeer) ABSENT(cuMemcpy3DPeerAsync)
#undef FEATURE
    /* clang-format on */
