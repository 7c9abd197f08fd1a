#include "check.h"

#include <cuda.h>
#include <dlfcn.h>
#include <thread>
#include <unistd.h>

#define CU(call) CHECK((call) == CUDA_SUCCESS)

static CUcontext start()
{
    CUcontext context;
    CU(cuInit(0));
    CU(cuCtxCreate(&context, 0, 0));
    return context;
}

static CUfunction load(const char *name, CUmodule *module)
{
    CUfunction function;
    CU(cuModuleLoad(module, "loaded.kiln"));
    CU(cuModuleGetFunction(&function, *module, name));
    return function;
}

static CUdeviceptr upload(double value)
{
    CUdeviceptr pointer;
    CU(cuMemAlloc(&pointer, sizeof value));
    CU(cuMemcpyHtoD(pointer, &value, sizeof value));
    return pointer;
}

template <class T> static T fetch(CUdeviceptr pointer)
{
    T value;
    CU(cuMemcpyDtoH(&value, pointer, sizeof value));
    return value;
}

static CUresult triple(CUfunction function, CUdeviceptr values, CUstream stream = 0)
{
    char factor = 3;
    int count = 1;
    void *arguments[] = { &factor, &values, &count };
    return cuLaunchKernel(function, 1, 1, 1, 32, 1, 1, 0, stream, arguments, 0);
}

CASE(calls_need_cuinit_and_then_a_context)
{
    int count;
    CUdeviceptr pointer;
    CHECK(cuDeviceGetCount(&count) == CUDA_ERROR_NOT_INITIALIZED);
    CU(cuInit(0));
    CHECK(cuMemAlloc(&pointer, 8) == CUDA_ERROR_INVALID_CONTEXT);
    CUcontext first = start(), second = start(), found;
    std::thread([] {
        CUcontext none;
        CU(cuCtxGetCurrent(&none));
        CHECK(!none);
    }).join();
    CU(cuCtxPopCurrent(&found));
    CHECK(found == second);
    CU(cuCtxGetCurrent(&found));
    CHECK(found == first);
    CHECK(cudaGetLastError() == cudaSuccess);
}

CASE(a_module_has_functions_and_its_own_variables)
{
    start();
    CUmodule module, other;
    CUfunction scale = load("scale", &module), none;
    load("scale", &other);
    CUdeviceptr values = upload(2), calls, other_calls;
    CU(triple(scale, values));
    struct {
        char factor;
        CUdeviceptr values;
        int count;
    } packed = { 5, values, 1 };
    size_t size = sizeof packed;
    void *extra[] = { CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                      CU_LAUNCH_PARAM_END };
    CU(cuLaunchKernel(scale, 1, 1, 1, 1, 1, 1, 0, 0, 0, extra));
    size = 8;
    CHECK(cuLaunchKernel(scale, 1, 1, 1, 1, 1, 1, 0, 0, 0, extra) == CUDA_ERROR_INVALID_VALUE);
    CU(cuModuleGetGlobal(&calls, &size, module, "calls"));
    CU(cuModuleGetGlobal(&other_calls, 0, other, "calls"));
    CHECK(fetch<double>(values) == 30 && fetch<int>(calls) == 7 && fetch<int>(other_calls) == 5);
    CHECK(size == sizeof(int));
    CHECK(cuModuleGetFunction(&none, module, "sca") == CUDA_ERROR_NOT_FOUND);
    CU(cuModuleUnload(module));
    CHECK(triple(scale, values) == CUDA_ERROR_INVALID_HANDLE);
}

CASE(ptx_is_compiled_when_it_is_loaded)
{
    start();
    CUmodule module;
    CUfunction function;
    CUdeviceptr total;
    CU(cuModuleLoadData(&module, ".version 8.0\n.target sm_80\n.global .u32 total = 5;\n"
                                 ".entry count() { red.global.add.u32 [total], 1; }"));
    CU(cuModuleGetFunction(&function, module, "count"));
    CU(cuLaunchKernel(function, 2, 1, 1, 8, 1, 1, 0, 0, 0, 0));
    CU(cuModuleGetGlobal(&total, 0, module, "total"));
    CHECK(fetch<int>(total) == 21);

    char log[200];
    CUjit_option options[] = { CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES };
    void *values[] = { log, (void *)sizeof log };
    CHECK(cuModuleLoadDataEx(&module, ".version 8.0\n.entry k() {\nfly;\n}", 2, options, values) ==
          CUDA_ERROR_INVALID_PTX);
    CHECK(strstr(log, "<ptx>:3:1: error") && strstr(log, "'fly'"));
    CHECK((size_t)values[1] == strlen(log));
}

CASE(code_that_is_not_kilns_is_refused)
{
    start();
    CUmodule module;
    CHECK(cuModuleLoad(&module, "absent") == CUDA_ERROR_FILE_NOT_FOUND);
    CHECK(cuModuleLoad(&module, "a.out") == CUDA_ERROR_NO_BINARY_FOR_GPU);
    CHECK(system("head -c 200 loaded.kiln >short.kiln") == 0);
    CHECK(cuModuleLoad(&module, "short.kiln") == CUDA_ERROR_INVALID_IMAGE);
}

CASE(a_librarys_kernel_runs_in_any_context)
{
    CU(cuInit(0));
    CUlibrary library;
    CUkernel kernel;
    CU(cuLibraryLoadFromFile(&library, "loaded.kiln", 0, 0, 0, 0, 0, 0));
    CU(cuLibraryGetKernel(&kernel, library, "scale"));
    size_t offset, size;
    CU(cuKernelGetParamInfo(kernel, 2, &offset, &size));
    CHECK(offset == 16 && size == 4);
    for (int round = 0; round < 2; round++) {
        CUcontext context = start();
        CUdeviceptr values = upload(1), calls;
        CU(triple((CUfunction)kernel, values));
        CU(cuLibraryGetGlobal(&calls, 0, library, "calls"));
        CHECK(fetch<double>(values) == 3 && fetch<int>(calls) == 6);
        CU(cuCtxDestroy(context));
        CHECK(cuPointerGetAttribute(&size, CU_POINTER_ATTRIBUTE_RANGE_SIZE, values) ==
              CUDA_ERROR_INVALID_VALUE);
    }
    CU(cuLibraryUnload(library));
}

CASE(a_kernels_attribute_holds_in_every_context_unless_a_function_has_its_own)
{
    const auto bytes = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    CUlibrary library;
    CUkernel kernel;
    CUmodule module;
    CUfunction earlier, own, later;
    int value;
    start();
    CU(cuLibraryLoadFromFile(&library, "loaded.kiln", 0, 0, 0, 0, 0, 0));
    CU(cuLibraryGetKernel(&kernel, library, "scale"));
    CU(cuKernelGetFunction(&earlier, kernel));
    start();
    CU(cuKernelGetFunction(&own, kernel));
    CU(cuFuncSetAttribute(own, bytes, 100));
    CU(cuKernelSetAttribute(bytes, 60000, kernel, 0));
    CHECK(cuKernelSetAttribute(bytes, 1 << 30, kernel, 0) == CUDA_ERROR_INVALID_VALUE);
    CHECK(!cuKernelGetAttribute(&value, bytes, kernel, 0) && value == 60000);
    start();
    CU(cuLibraryGetModule(&module, library));
    CU(cuModuleGetFunction(&later, module, "scale"));
    for (CUfunction function : { earlier, own, later })
        CHECK(!cuFuncGetAttribute(&value, bytes, function) &&
              value == (function == own ? 100 : 60000));
}

__global__ void add_one(int *value)
{
    ++*value;
}

CASE(both_apis_share_the_primary_context)
{
    int *value;
    OK(cudaMalloc(&value, 8));
    CUcontext current, primary, owner;
    CU(cuCtxGetCurrent(&current));
    CU(cuDevicePrimaryCtxRetain(&primary, 0));
    CU(cuPointerGetAttribute(&owner, CU_POINTER_ATTRIBUTE_CONTEXT, (CUdeviceptr)(value + 1)));
    CHECK(current == primary && owner == primary);
    CU(cuDevicePrimaryCtxRelease(0));
    cudaFunction_t function;
    OK(cudaGetFuncBySymbol(&function, (void *)add_one));
    CU(cuMemsetD32((CUdeviceptr)value, 70000, 2));
    void *arguments[] = { &value };
    CU(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0));
    add_one<<<1, 1>>>(value);
    CHECK(fetch<int>((CUdeviceptr)value) == 70002);
}

CASE(copies_and_fills_take_parts_of_rows)
{
    start();
    CUdeviceptr rows;
    size_t pitch;
    CU(cuMemAllocPitch(&rows, &pitch, 8, 3, 4));
    CU(cuMemsetD2D16(rows + pitch + 2, pitch, 0x1234, 2, 2));
    short host[2][3] = { { 1, 1, 1 }, { 1, 1, 1 } };
    CUDA_MEMCPY2D copy = { 4, 1, CU_MEMORYTYPE_DEVICE, 0, rows, 0, pitch };
    copy.dstMemoryType = CU_MEMORYTYPE_HOST;
    copy.dstHost = host;
    copy.dstPitch = sizeof host[0];
    copy.WidthInBytes = 4;
    copy.Height = 2;
    CU(cuMemcpy2D(&copy));
    CHECK(host[0][0] == 0x1234 && host[1][0] == 0x1234 && host[1][1] == 0 && host[1][2] == 1);
    CHECK(cuMemsetD32(rows + 1, 0, 1) == CUDA_ERROR_INVALID_VALUE);
}

CASE(a_pool_may_be_of_managed_memory)
{
    start();
    CUmemPoolProps properties = { CU_MEM_ALLOCATION_TYPE_MANAGED };
    CUmemoryPool pool;
    CUdeviceptr place;
    int is_managed = 0, has_host_pools = 0;
    CU(cuMemPoolCreate(&pool, &properties));
    CU(cuMemAllocFromPoolAsync(&place, 4, pool, 0));
    CU(cuMemsetD32(place, 7, 1));
    CU(cuCtxSynchronize());
    CU(cuPointerGetAttribute(&is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, place));
    CU(cuDeviceGetAttribute(&has_host_pools, (CUdevice_attribute)144, 0));
    CHECK(is_managed && has_host_pools && *(int *)place == 7);
}

CASE(a_pool_keeps_accounts_and_its_limit)
{
    start();
    CUmemPoolProps properties = { CU_MEM_ALLOCATION_TYPE_PINNED };
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    properties.maxSize = 1 << 20;
    CUmemoryPool pool;
    CUdeviceptr first, second;
    cuuint64_t used, most;
    CU(cuMemPoolCreate(&pool, &properties));
    CU(cuMemAllocFromPoolAsync(&first, 3 << 18, pool, 0));
    CHECK(cuMemAllocFromPoolAsync(&second, 3 << 18, pool, 0) == CUDA_ERROR_OUT_OF_MEMORY);
    CU(cuMemFreeAsync(first, 0));
    CU(cuMemAllocFromPoolAsync(&second, 256, pool, 0));
    CU(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_CURRENT, &used));
    CU(cuMemPoolGetAttribute(pool, CU_MEMPOOL_ATTR_USED_MEM_HIGH, &most));
    CHECK(used == 256 && most == 3 << 18);
    CU(cuMemPoolDestroy(pool));
    CU(cuMemFree(second));
}

CASE(a_graph_keeps_the_module_of_its_kernel)
{
    start();
    CUmodule module;
    CUfunction scale = load("scale", &module);
    CUdeviceptr values = upload(1);
    CUstream stream;
    CUgraph graph;
    CUgraphExec replay;
    CU(cuStreamCreate(&stream, 0));
    CU(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CU(triple(scale, values, stream));
    CU(cuStreamEndCapture(stream, &graph));
    CU(cuGraphInstantiate(&replay, graph, 0));
    CUgraphNode node;
    size_t count = 1;
    CUDA_KERNEL_NODE_PARAMS launch;
    CU(cuGraphGetNodes(graph, &node, &count));
    CU(cuGraphKernelNodeGetParams(node, &launch));
    CHECK(launch.func == scale && launch.blockDimX == 32 && *(char *)launch.kernelParams[0] == 3);
    CU(cuModuleUnload(module));
    CU(cuGraphLaunch(replay, stream));
    CU(cuGraphLaunch(replay, 0));
    CHECK(fetch<double>(values) == 9);
}

CASE(a_fault_fails_both_apis)
{
    start();
    CUmodule module;
    CUdeviceptr nowhere = 0, pointer;
    void *arguments[] = { &nowhere };
    CU(cuLaunchKernel(load("store", &module), 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0));
    CHECK(cuCtxSynchronize() == CUDA_ERROR_ILLEGAL_ADDRESS);
    CHECK(cuMemAlloc(&pointer, 8) == CUDA_ERROR_ILLEGAL_ADDRESS);
    CHECK(cudaGetLastError() == cudaErrorIllegalAddress);
}

static void *look_up(const char *name, int version, int flags = 0)
{
    void *function;
    CUdriverProcAddressQueryResult status;
    CU(cuGetProcAddress(name, &function, version, flags, &status));
    CHECK(status ==
          (function ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND));
    return function;
}

CASE(functions_are_found_by_name_and_version)
{
    CHECK(look_up("cuMemAlloc", 12000) == (void *)cuMemAlloc_v2);
    CHECK(look_up("cuCtxCreate", 11000) == (void *)cuCtxCreate_v2);
    CHECK(look_up("cuCtxCreate", 12000) == (void *)cuCtxCreate_v3);
    CHECK(look_up("cuStreamGetCtx", 12000) == (void *)cuStreamGetCtx);
    CHECK(look_up("cuMemcpyHtoD", 12000, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) ==
          dlsym(RTLD_DEFAULT, "cuMemcpyHtoD_v2_ptds"));
    CHECK(!look_up("cudaMalloc", 12000) && !look_up("cuserid", 12000) && !look_up("", 12000));
    CHECK(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuInit") == (void *)cuInit);
}

CASE(an_absent_call_says_so)
{
    for (int i = 0; i < 2; i++)
        CHECK(cuMemCreate(0, 0, 0, 0) == CUDA_ERROR_NOT_SUPPORTED);
    const char *name;
    CU(cuGetErrorName(CUDA_ERROR_NOT_SUPPORTED, &name));
    CHECK(strcmp(name, "CUDA_ERROR_NOT_SUPPORTED") == 0);
}

CASE(a_user_object_outlives_its_graphs_and_their_launches)
{
    static _Atomic(int) destroyed, may_end;
    CUuserObject object;
    CUgraph graph, plain;
    CUgraphNode node;
    CUgraphExec replay;
    CUgraphExecUpdateResultInfo outcome;
    CUDA_HOST_NODE_PARAMS wait = { [](void *) {
        while (!may_end)
            usleep(100);
    } };
    start();
    CU(cuGraphCreate(&graph, 0));
    CU(cuGraphAddHostNode(&node, graph, NULL, 0, &wait));
    CU(cuGraphClone(&plain, graph));
    CU(cuUserObjectCreate(
        &object, NULL, [](void *) { destroyed++; }, 2, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
    CU(cuGraphRetainUserObject(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE));
    CHECK(cuUserObjectRelease(object, 2) == CUDA_ERROR_INVALID_VALUE);
    CU(cuUserObjectRelease(object, 1));
    CU(cuGraphInstantiate(&replay, graph, 0));
    CU(cuGraphReleaseUserObject(graph, object, 1));
    CU(cuGraphLaunch(replay, 0));
    CU(cuGraphExecUpdate(replay, plain, &outcome));
    usleep(20000);
    CHECK(destroyed == 0);
    may_end = 1;
    for (int i = 0; i < 10000 && !destroyed; i++)
        usleep(1000);
    CHECK(destroyed == 1 && cuUserObjectRetain(object, 1) == CUDA_ERROR_INVALID_VALUE);
}
