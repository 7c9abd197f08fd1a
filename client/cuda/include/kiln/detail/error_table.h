/* The runtime's error codes: each(name after "cudaError", number, text). */
#pragma once

/* clang-format off */
#define __KILN_FOR_EACH_ERROR(each) \
    each(InvalidValue, 1, "invalid argument") \
    each(MemoryAllocation, 2, "out of memory") \
    each(InitializationError, 3, "initialization error") \
    each(CudartUnloading, 4, "driver shutting down") \
    each(ProfilerDisabled, 5, "the profiler is disabled") \
    each(ProfilerNotInitialized, 6, "the profiler is not initialized") \
    each(ProfilerAlreadyStarted, 7, "the profiler has already started") \
    each(ProfilerAlreadyStopped, 8, "the profiler has already stopped") \
    each(InvalidConfiguration, 9, "invalid configuration argument") \
    each(InvalidPitchValue, 12, "invalid pitch argument") \
    each(InvalidSymbol, 13, "invalid device symbol") \
    each(InvalidHostPointer, 16, "invalid host pointer") \
    each(InvalidDevicePointer, 17, "invalid device pointer") \
    each(InvalidTexture, 18, "invalid texture reference") \
    each(InvalidTextureBinding, 19, "texture is not bound to a pointer") \
    each(InvalidChannelDescriptor, 20, "invalid channel descriptor") \
    each(InvalidMemcpyDirection, 21, "invalid copy direction for memcpy") \
    each(AddressOfConstant, 22, "the address of a constant was taken") \
    each(TextureFetchFailed, 23, "a texture fetch failed") \
    each(TextureNotBound, 24, "the texture is not bound") \
    each(SynchronizationError, 25, "a synchronization failed") \
    each(InvalidFilterSetting, 26, "invalid filter setting for a texture") \
    each(InvalidNormSetting, 27, "invalid normalization setting for a texture") \
    each(MixedDeviceExecution, 28, "device and emulation code are mixed") \
    each(NotYetImplemented, 31, "feature not yet implemented") \
    each(MemoryValueTooLarge, 32, "a pointer or size is too large") \
    each(StubLibrary, 34, "the driver is a stub library") \
    each(InsufficientDriver, 35, "the driver is older than the runtime") \
    each(InvalidSurface, 37, "invalid surface") \
    each(DuplicateVariableName, 43, "two variables have the same name") \
    each(DuplicateTextureName, 44, "two textures have the same name") \
    each(DuplicateSurfaceName, 45, "two surfaces have the same name") \
    each(DevicesUnavailable, 46, "the device is busy or unavailable") \
    each(IncompatibleDriverContext, 49, "incompatible driver context") \
    each(MissingConfiguration, 52, "__global__ function call is not configured") \
    each(PriorLaunchFailure, 53, "unspecified launch failure in prior launch") \
    each(LaunchMaxDepthExceeded, 65, "launches are nested too deeply") \
    each(LaunchFileScopedTex, 66, "a launch uses a file-scoped texture") \
    each(LaunchFileScopedSurf, 67, "a launch uses a file-scoped surface") \
    each(SyncDepthExceeded, 68, "synchronizations are nested too deeply") \
    each(LaunchPendingCountExceeded, 69, "too many launches are pending") \
    each(InvalidDeviceFunction, 98, "invalid device function") \
    each(NoDevice, 100, "no CUDA-capable device is detected") \
    each(InvalidDevice, 101, "invalid device ordinal") \
    each(StartupFailure, 127, "the runtime failed to start") \
    each(InvalidKernelImage, 200, "device kernel image is invalid") \
    each(DeviceUninitialized, 201, "invalid device context") \
    each(MapBufferObjectFailed, 205, "mapping of buffer object failed") \
    each(UnmapBufferObjectFailed, 206, "unmapping of buffer object failed") \
    each(NoKernelImageForDevice, 209, "no kernel image is available for execution on the device") \
    each(ECCUncorrectable, 214, "uncorrectable ECC error encountered") \
    each(UnsupportedLimit, 215, "limit is not supported on this architecture") \
    each(DeviceAlreadyInUse, 216, "the device is in use by another thread") \
    each(PeerAccessUnsupported, 217, "peer access is not supported between these two devices") \
    each(InvalidPtx, 218, "a PTX JIT compilation failed") \
    each(InvalidGraphicsContext, 219, "invalid graphics context") \
    each(NvlinkUncorrectable, 220, "uncorrectable NVLink error") \
    each(JitCompilerNotFound, 221, "the PTX compiler was not found") \
    each(UnsupportedPtxVersion, 222, "the PTX version is not supported") \
    each(InvalidSource, 300, "the kernel's source is invalid") \
    each(FileNotFound, 301, "file not found") \
    each(SharedObjectSymbolNotFound, 302, "shared object symbol not found") \
    each(SharedObjectInitFailed, 303, "shared object initialization failed") \
    each(OperatingSystem, 304, "a call to the operating system failed") \
    each(InvalidResourceHandle, 400, "invalid resource handle") \
    each(IllegalState, 401, "the operation cannot be performed in the present state") \
    each(SymbolNotFound, 500, "named symbol not found") \
    each(NotReady, 600, "device not ready") \
    each(IllegalAddress, 700, "an illegal memory access was encountered") \
    each(LaunchOutOfResources, 701, "too many resources requested for launch") \
    each(LaunchTimeout, 702, "the launch timed out and was terminated") \
    each(PeerAccessAlreadyEnabled, 704, "peer access is already enabled") \
    each(PeerAccessNotEnabled, 705, "peer access has not been enabled") \
    each(SetOnActiveProcess, 708, "cannot set while device is active in this process") \
    each(ContextIsDestroyed, 709, "context is destroyed") \
    each(Assert, 710, "device-side assert triggered") \
    each(TooManyPeers, 711, "peer mapping resources exhausted") \
    each(HostMemoryAlreadyRegistered, 712, "part or all of the memory range is already mapped") \
    each(HostMemoryNotRegistered, 713, "the pointer is not that of a registered memory region") \
    each(HardwareStackError, 714, "hardware stack error") \
    each(IllegalInstruction, 715, "an illegal instruction was encountered") \
    each(MisalignedAddress, 716, "misaligned address") \
    each(InvalidAddressSpace, 717, "operation not supported on this address space") \
    each(InvalidPc, 718, "invalid program counter") \
    each(LaunchFailure, 719, "unspecified launch failure") \
    each(CooperativeLaunchTooLarge, 720, "too many blocks in cooperative launch") \
    each(NotPermitted, 800, "operation not permitted") \
    each(NotSupported, 801, "operation not supported") \
    each(SystemNotReady, 802, "system not yet initialized") \
    each(SystemDriverMismatch, 803, "the drivers do not match") \
    each(CompatNotSupportedOnDevice, 804, "the device has no forward compatibility") \
    each(StreamCaptureUnsupported, 900, "not permitted while a stream is capturing") \
    each(StreamCaptureInvalidated, 901, "the capture was invalidated") \
    each(Timeout, 909, "wait operation timed out") \
    each(InvalidClusterSize, 912, "invalid cluster size") \
    each(Unknown, 999, "unknown error") \
    each(ApiFailureBase, 10000, "unknown driver error")
/* clang-format on */
