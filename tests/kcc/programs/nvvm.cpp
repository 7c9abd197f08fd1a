/* libnvvm, nvJitLink and cuLink, on nvvm.ll. Its function twice() is in nvvm_part.bc, and also in
 * twice.o and libtwice.a. */
#include "check.h"

#include <cuda.h>
#include <fstream>
#include <nvJitLink.h>
#include <nvvm.h>
#include <string>
#include <vector>

using std::string;

#define DONE(call) CHECK((call) == 0)
#define HOLDS(text, part) CHECK((text).find(part) != string::npos)

static string file(const char *path)
{
    std::ifstream stream(path);
    return { std::istreambuf_iterator<char>(stream), {} };
}

/* Gives the result, or after a failure the log. */
static string compile(std::vector<string> modules, std::vector<const char *> options = {},
                      nvvmResult expected = NVVM_SUCCESS)
{
    nvvmProgram program;
    DONE(nvvmCreateProgram(&program));
    for (const string &module : modules)
        DONE(nvvmAddModuleToProgram(program, module.data(), module.size(), "given.ll"));
    nvvmResult result = nvvmCompileProgram(program, options.size(), options.data());
    size_t size;
    DONE((result ? nvvmGetProgramLogSize : nvvmGetCompiledResultSize)(program, &size));
    string text(size, '?');
    DONE((result ? nvvmGetProgramLog : nvvmGetCompiledResult)(program, &text[0]));
    CHECK(result == expected || !fputs(text.c_str(), stderr));
    DONE(nvvmDestroyProgram(&program));
    return text;
}

static string whole(std::vector<const char *> options = { "-arch=compute_80" })
{
    return compile({ file("nvvm.ll"), file("nvvm_part.bc") }, options);
}

static string link(std::vector<string> inputs, nvJitLinkResult expected = NVJITLINK_SUCCESS)
{
    nvJitLinkHandle handle;
    const char *options[] = { "-arch=sm_90a", "-lto", "-O3" };
    DONE(nvJitLinkCreate(&handle, 3, options));
    nvJitLinkResult result = NVJITLINK_SUCCESS;
    for (const string &input : inputs)
        if (!result)
            result = nvJitLinkAddData(handle, NVJITLINK_INPUT_ANY, &input[0], input.size(), 0);
    result = result ? result : nvJitLinkComplete(handle);
    size_t size;
    DONE((result ? nvJitLinkGetErrorLogSize : nvJitLinkGetLinkedCubinSize)(handle, &size));
    string text(size, '?');
    DONE(result ? nvJitLinkGetErrorLog(handle, &text[0])
                : nvJitLinkGetLinkedCubin(handle, &text[0]));
    CHECK(result == expected || !fputs(text.c_str(), stderr));
    DONE(nvJitLinkDestroy(&handle));
    return text;
}

static CUfunction function;
static unsigned out[9][64];

static CUresult run(const void *image, const char *name)
{
    CUcontext context;
    CUmodule module;
    CUdeviceptr buffer;
    DONE(cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context));
    DONE(cuModuleLoadData(&module, image) || cuModuleGetFunction(&function, module, name));
    DONE(cuMemAlloc(&buffer, sizeof out) || cuMemsetD8(buffer, 0, sizeof out));
    void *arguments[] = { &buffer };
    DONE(cuLaunchKernel(function, 1, 1, 1, 64, 1, 1, 0, 0, arguments, 0));
    return cuMemcpyDtoH(out, buffer, sizeof out);
}

CASE(intrinsics_mean_their_instructions)
{
    DONE(run(whole().c_str(), "together"));
    for (unsigned i = 0; i < 64; i++) {
        CHECK(out[0][i] == 63 - i && out[1][i] == (i % 32 < 29 ? i + 3 : ~0u));
        CHECK(out[2][i] == (i ^ 5) && out[3][i] == 0xaaaaaaaa && out[4][i] == 32 && out[5][i] == 1);
        CHECK(out[6][i] == 0x55555555u << i % 2 && out[7][i] == (1u << i % 32) - 1);
    }
    CHECK(out[8][0] == 4);
    int most;
    DONE(cuFuncGetAttribute(&most, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
    CHECK(most == 64);
}

CASE(numbers_are_those_of_a_gpu)
{
    DONE(run(whole().c_str(), "numbers"));
    for (unsigned i = 0; i < 64; i++) {
        CHECK(out[0][i] == 2 * i && out[1][i] == ~i && out[2][i] == i % 5);
        CHECK(out[3][i] == (i < 31 ? 1u << i : 0x7fffffff) && out[4][i] == (i < 32 ? 1u << i : 0));
        CHECK(out[5][i] == (1 << 26) + 8 && out[6][i] == 800 && out[7][i] == 2);
    }
    int height;
    DONE(cuFuncGetAttribute(&height, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT, function));
    CHECK(height == 1);
    DONE(run(whole({ "-ftz=1" }).c_str(), "numbers"));
    CHECK(out[7][0] == 0);
}

CASE(nvjitlink_takes_each_kind_of_input)
{
    string lto = compile({ file("nvvm.ll") }, { "-gen-lto" });
    string ptx = ".version 8.0\n.target sm_80\n.address_size 64\n"
                 ".visible .func (.param .b32 y) twice(.param .b32 x) { .reg .b32 r;\n"
                 "ld.param.u32 r, [x]; add.s32 r, r, r; st.param.b32 [y], r; ret; }\n";
    for (const string &part :
         { compile({ file("nvvm_part.bc") }), file("twice.o"), file("libtwice.a"), ptx }) {
        DONE(run(link({ lto, part, "!<arch>\n" }).data(), "numbers"));
        CHECK(out[0][21] == 42);
    }
    HOLDS(link({ lto }, NVJITLINK_ERROR_INTERNAL), "'twice' is used but never defined");
    HOLDS(link({ lto.substr(0, 99) }, NVJITLINK_ERROR_INVALID_INPUT), "cut short");
    HOLDS(link({ "\177ELF of a GPU" }, NVJITLINK_ERROR_INVALID_INPUT), "that Kiln built");
    HOLDS(link({}, NVJITLINK_ERROR_INTERNAL), "no device code");
}

CASE(the_driver_links)
{
    string ptx = compile({ file("nvvm.ll") });
    HOLDS(ptx, ".extern .func  (.param .b32 func_retval0) twice");
    HOLDS(ptx, "shfl.sync.down.b32 %r");
    char log[200];
    CUjit_option options[] = { CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES };
    void *values[] = { log, (void *)sizeof log }, *image;
    CUlinkState state;
    DONE(cuInit(0) || cuLinkCreate(2, options, values, &state));
    DONE(cuLinkAddData(state, CU_JIT_INPUT_PTX, &ptx[0], ptx.size(), "main", 0, 0, 0));
    CHECK(cuLinkComplete(state, &image, 0) && strstr(log, "'twice'"));
    CHECK(cuLinkAddFile(state, CU_JIT_INPUT_OBJECT, "none.o", 0, 0, 0) == CUDA_ERROR_FILE_NOT_FOUND);
    DONE(cuLinkAddFile(state, CU_JIT_INPUT_OBJECT, "twice.o", 0, 0, 0));
    DONE(cuLinkComplete(state, &image, 0) || run(image, "numbers") || cuLinkDestroy(state));
    CHECK(out[0][21] == 42);
}

CASE(bad_ir_is_an_error_that_says_why)
{
    auto log = [](string ir) { return compile({ ir }, {}, NVVM_ERROR_COMPILATION); };
    string kernel = "!nvvm.annotations = !{!0}\n!0 = !{ptr @f, !\"kernel\", i32 1}\n";
    HOLDS(log("\ndefine void @f( {"), "given.ll:2:");
    HOLDS(log(file("nvvm_part.bc").substr(0, 100)), "error");
    HOLDS(log("target triple = \"x86_64-linux\""), "nvptx64");
    HOLDS(log("define void @f() { %a = add i32 %a, 1\n ret void }\n"
              "!llvm.module.flags = !{!0}\n!0 = !{i32 2, !\"Debug Info Version\", i32 3}"),
          "not valid NVVM IR");
    HOLDS(log(kernel + "@f = global i32 0"), "nvvm.annotations");
    HOLDS(log(kernel + "define i32 @f() { ret i32 0 }"), "no result");
    string unknown = compile({ kernel + "declare void @llvm.nvvm.absent()\n"
                                        "define void @f() { call void @llvm.nvvm.absent()\n"
                                        "ret void }" });
    HOLDS(link({ unknown }, NVJITLINK_ERROR_INTERNAL), "intrinsic llvm.nvvm.absent");
    HOLDS(compile({ "; none" }, { "-opt=7" }, NVVM_ERROR_INVALID_OPTION), "-opt=7");
    compile({}, {}, NVVM_ERROR_NO_MODULE_IN_PROGRAM);
}

CASE(a_fault_has_its_line)
{
    CHECK(run(whole().c_str(), "faulty") == CUDA_ERROR_ILLEGAL_ADDRESS);
}

CASE(a_race_has_its_lines)
{
    DONE(run(whole().c_str(), "_ZN8__main__4racyB2v1E"));
    CHECK(out[0][1] == 0x42800000 && out[0][2] == 64);
}
