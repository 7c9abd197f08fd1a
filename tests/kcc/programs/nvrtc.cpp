/* NVRTC, and the driver API on what it gives. */
#define NVRTC_GET_TYPE_NAME 1
#include "check.h"

#include <cuda.h>
#include <nvrtc.h>
#include <string>
#include <vector>

#define CU(call) CHECK((call) == CUDA_SUCCESS)
#define RTC(call) CHECK((call) == NVRTC_SUCCESS)
#define OUTPUT(program, kind) output(program, nvrtcGet##kind##Size, nvrtcGet##kind)

using words = std::vector<const char *>;

static std::string output(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, size_t *),
                          nvrtcResult (*get)(nvrtcProgram, char *))
{
    size_t size;
    RTC(get_size(program, &size));
    std::string bytes(size, '?');
    RTC(get(program, bytes.data()));
    return bytes;
}

static struct programs : std::vector<nvrtcProgram> {
    ~programs()
    {
        for (nvrtcProgram &program : *this)
            nvrtcDestroyProgram(&program);
    }
} compiled;

static nvrtcProgram compile(const char *source, words options = {}, words names = {},
                            nvrtcResult expected = NVRTC_SUCCESS)
{
    const char *header = "#define FROM_HEADER 40\n", *header_name = "in/memory.h";
    nvrtcProgram program;
    RTC(nvrtcCreateProgram(&program, source, "k.cu", 1, &header, &header_name));
    compiled.push_back(program);
    for (const char *name : names)
        RTC(nvrtcAddNameExpression(program, name));
    nvrtcResult result = nvrtcCompileProgram(program, options.size(), options.data());
    fputs(OUTPUT(program, ProgramLog).c_str(), stderr);
    CHECK(result == expected);
    return program;
}

static bool logs(nvrtcProgram program, const char *part)
{
    return OUTPUT(program, ProgramLog).find(part) != std::string::npos;
}

static const char *lowered(nvrtcProgram program, const char *expression)
{
    const char *symbol;
    RTC(nvrtcGetLoweredName(program, expression, &symbol));
    return symbol;
}

static CUmodule load(const std::string &image)
{
    CUcontext context;
    CUmodule module;
    CU(cuInit(0));
    CU(cuDevicePrimaryCtxRetain(&context, 0));
    CU(cuCtxSetCurrent(context));
    CU(cuModuleLoadData(&module, image.data()));
    return module;
}

/* For a kernel that takes a pointer to its result. */
static int run(CUmodule module, const char *name = "k")
{
    CUfunction function;
    CUdeviceptr place;
    void *arguments[] = { &place };
    int result;
    CU(cuModuleGetFunction(&function, module, name));
    CU(cuMemAlloc(&place, sizeof result));
    CU(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0));
    CU(cuMemcpyDtoH(&result, place, sizeof result));
    return result;
}

CASE(names_are_lowered)
{
    nvrtcProgram program = compile(
        "#include <in/memory.h>\n"
        "namespace n { __constant__ int c[2] = { 1, 2 }; static __device__ int unused = 7;\n"
        "template <class T, int N> __global__ void k(T *x) { *x = FROM_HEADER + c[N] + A; } }",
        { "-arch", "sm_80", " -DA=100 " }, { "n::k<int, 1>", "&n::c", "&n::unused" });
    CHECK(!strcmp(lowered(program, "&n::c"), "_ZN1n1cE"));
    CHECK(OUTPUT(program, ProgramLog).size() == 1);
    CUmodule module = load(OUTPUT(program, CUBIN));
    CHECK(run(module, lowered(program, "n::k<int, 1>")) == 142);
    CUdeviceptr place;
    int value;
    CU(cuModuleGetGlobal(&place, 0, module, lowered(program, "&n::unused")));
    CU(cuMemcpyDtoH(&value, place, sizeof value));
    CHECK(value == 7);

    const char *symbol;
    CHECK(nvrtcGetLoweredName(program, "c", &symbol) == NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID);
    CHECK(nvrtcAddNameExpression(program, "c") ==
          NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION);
    RTC(nvrtcDestroyProgram(&compiled.back()));
    CHECK(nvrtcDestroyProgram(&compiled.back()) == NVRTC_ERROR_INVALID_PROGRAM);
    CHECK(logs(compile("__device__ void d() {}", {}, { "d" }, NVRTC_ERROR_COMPILATION),
               "neither a kernel"));

    std::string type;
    RTC(nvrtcGetTypeName<const int>(&type));
    CHECK(type == "int const");
}

CASE(errors_are_in_the_log)
{
    CHECK(logs(compile("\n#include <stdint.h>", {}, {}, NVRTC_ERROR_COMPILATION), "k.cu:2:"));
    for (const char *option : { "--fast", "-arch=sm_1", "--ftz=1", "-I", "-optix-ir", "", "-wx" })
        CHECK(logs(compile("", { option }, {}, NVRTC_ERROR_INVALID_OPTION), "error"));
    CHECK(!strcmp(nvrtcGetErrorString(NVRTC_ERROR_CANCELLED), "NVRTC_ERROR_CANCELLED"));
    static_assert(NVRTC_ERROR_CANCELLED == 16);

    nvrtcProgram program;
    RTC(nvrtcCreateProgram(&program, "", NULL, 0, NULL, NULL));
    RTC(nvrtcSetFlowCallback(program, [](void *, void *) { return 1; }, NULL));
    CHECK(nvrtcCompileProgram(program, 0, NULL) == NVRTC_ERROR_CANCELLED);
    RTC(nvrtcDestroyProgram(&program));
}

CASE(the_environment_has_no_host)
{
    const char *source = R"(
        #if !__CUDACC_RTC__ || __CUDA_ARCH__ != 750 || __clang__ || __GNUC__
        #error
        #endif
        #include <cooperative_groups.h>
        #include <cooperative_groups/reduce.h>
        #include <cuComplex.h>
        #include <cuda_fp8.h>
        #include <cuda_runtime.h>
        #include <curand_kernel.h>
        #include <mma.h>
        typedef long long int64_t;
        typedef unsigned long long ulong;
        constexpr int M_PI = 3, INFINITY = 4;
        int plain = 100;
        int twice(int x) { return 2 * x; }
        extern "C" __global__ void k(int *x)
        {
            new (x) int(std::move(plain));
            for (int each : { M_PI, INFINITY })
                *x += twice(each);
            assert(sizeof(cudaError_t) == 4 && x != NULL);
        })";
    nvrtcProgram program =
        compile(source, { "--gpu-architecture=compute_75", "-default-device", "-lineinfo" });
    std::string text = OUTPUT(program, PTX);
    CHECK(strlen(text.c_str()) + 1 == text.size() && OUTPUT(program, CUBIN).empty());
    CHECK(run(load(text)) == 114);
}

CASE(relocatable_code_may_lack_definitions)
{
    const char *source = "extern __device__ int f(); __global__ void k(int *x) { *x = f(); }";
    CHECK(logs(compile(source, {}, {}, NVRTC_ERROR_COMPILATION), "never defined"));
    nvrtcProgram program = compile(source, { "-dlto", "-rdc", "true", "--std=c++03" });
    CHECK(!OUTPUT(program, LTOIR).empty() && OUTPUT(program, PTX).size() == 1);
    source = "extern \"C\" __global__ void k(int *x) { *x = 5; }";
    CHECK(run(load(OUTPUT(compile(source, { "-dc" }), PTX))) == 5);
}

CASE(ftz_flushes_floats_and_not_doubles)
{
    const char *source = R"(
        #define BITS __float_as_uint
        __device__ float tiny = 0x1p-140f, small = 0x1p-100f;
        __device__ double tiny_double = 0x1p-1060;
        extern "C" __global__ void k(int *x)
        {
            bool flushed[] = { BITS(tiny * 0x1p60f) == 0,
                               BITS(small * -0x1p-40f) == 1u << 31, tiny == 0, (double)tiny == 0,
                               BITS(tiny_double * 0x1p920) == 0, BITS(sqrtf(tiny)) == 0, BITS(fabsf(tiny)) == 0,
                               BITS(__fmul_rn(tiny, 0x1p60f)) == 0, BITS(small * 0x1p-40f + tiny) == 0,
                               BITS(max(tiny, 0.0f)) == 0, BITS(ceilf(tiny)) == 0 };
            bool kept[] = { BITS(tiny) == 512, BITS(copysignf(tiny, 1)) == 512,
                            BITS(__shfl_sync(1, tiny, 0)) == 512, tiny_double * 2 > 0 };
            *x = 0;
            for (bool each : flushed)
                *x += each;
            for (bool each : kept)
                *x += 100 * each;
        })";
    CHECK(run(load(OUTPUT(compile(source, { "-ftz=true" }), PTX))) == 411);
    CHECK(run(load(OUTPUT(compile(source, { "-ftz=true", "--ftz=false" }), PTX))) == 400);
}

CASE(launches_may_be_staged)
{
    const char *source = "extern \"C\" __global__ void k(int *x, int n, float f)\n"
                         "{ extern __shared__ int s[]; atomicAdd(x, s[threadIdx.x] = n * f); }";
    CUfunction function;
    CUdeviceptr place;
    int sum = 0;
    CU(cuModuleGetFunction(&function, load(OUTPUT(compile(source), PTX)), "k"));
    CU(cuMemAlloc(&place, sizeof sum));
    CU(cuMemcpyHtoD(place, &sum, sizeof sum));
    CHECK(cuLaunch(function) != CUDA_SUCCESS);
    CU(cuFuncSetBlockShape(function, 5, 1, 1));
    CU(cuFuncSetSharedSize(function, 20));
    CU(cuParamSetv(function, 0, &place, sizeof place));
    CU(cuParamSeti(function, 8, 4));
    CU(cuParamSetf(function, 12, 2.5f));
    CHECK(cuParamSeti(function, 4093, 0) == CUDA_ERROR_INVALID_VALUE);
    CU(cuParamSetSize(function, 16));
    CU(cuLaunchGrid(function, 2, 3));
    CU(cuLaunch(function));
    CU(cuMemcpyDtoH(&sum, place, sizeof sum));
    CHECK(sum == 7 * 5 * 10);
}
