/* kcc and the runtime, through the programs in programs/ and project/. */
#include "config.h"
#include "tests/support/fixture.h"

#include <glib.h>
#include <glib/gstdio.h>

static void start(void)
{
    fixture_start();
    cr_assert_eq(g_chdir(fixture.folder), 0);
    g_setenv("SOURCE", source_path("tests/kcc"), true);
    g_autofree char *path = g_strconcat(installed_path("bin"), ":", g_getenv("PATH"), NULL);
    g_setenv("PATH", path, true);
    /* Programs must find the runtime by themselves. */
    g_unsetenv("LD_LIBRARY_PATH");
}

TestSuite(kcc, .init = start, .fini = fixture_stop, .timeout = 300);

static struct run_result shell(const char *command)
{
    return run_program((const char *[]){ "sh", "-ec", command, NULL });
}

static struct run_result succeed(const char *command)
{
    struct run_result result = shell(command);
    cr_assert_eq(result.status, 0, "%s:\n%s%s", command, result.out, result.err);
    return result;
}

static void expect_once(const char *text, const char *part)
{
    const char *first = strstr(text, part);
    cr_expect(first && !strstr(first + 1, part), "'%s' is not once in: %s", part, text);
}

static void write_file(const char *path, const char *text)
{
    cr_assert(g_file_set_contents(path, text, -1, NULL));
}

static void run_each_case(const char *build)
{
    succeed(build);
    g_auto(GStrv) cases = g_strsplit(succeed("./a.out").out, "\n", -1);
    cr_assert_gt(g_strv_length(cases), 5);
    for (char **name = cases; **name; name++) {
        struct run_result result = run_program((const char *[]){ "./a.out", *name, NULL });
        cr_expect_eq(result.status, 0, "%s: %s", *name, result.err);
    }
}

Test(kcc, the_runtime_behaves_as_cuda_documents)
{
    run_each_case("kcc \"$SOURCE/programs/runtime.cu\"");
}

Test(kcc, graphs_behave_as_cuda_documents)
{
    run_each_case("kcc \"$SOURCE/programs/graphs.cu\"");
}

Test(kcc, the_driver_api_behaves_as_cuda_documents)
{
    run_each_case("kctl build \"$SOURCE/programs/loaded.cu\" -o loaded.kiln\n"
                  "kcc \"$SOURCE/programs/driver.cu\" -lcuda");
    expect_once(succeed("./a.out an_absent_call_says_so").err, "cuMemCreate()");
}

Test(kcc, nvrtc_behaves_as_cuda_documents)
{
    run_each_case("kcc \"$SOURCE/programs/nvrtc.cpp\" -lnvrtc -lcuda");
}

Test(kcc, kctl_runs_a_cubin_and_ptx_that_flush_denormals)
{
    write_file("k.cu", "__global__ void k(float *x) { *x = *x * 0x1p-140f * 0x1p70f * 0x1p70f; }");
    const char *run = "kcc -cubin k.cu; kcc -ptx -ftz=true k.cu\n"
                      "for f in k.cubin k.ptx; do kctl run $f --grid 1 x=2 --print x; done";
    cr_expect_str_eq(succeed(run).out, "2\n0\n");
}

Test(kcc, nvvm_ir_is_compiled_and_linked_as_cuda_documents)
{
    g_setenv("KILN_ENGINE", "simd", true);
    run_each_case("cp \"$SOURCE\"/programs/nvvm*.ll .\n"
                  "echo 'extern \"C\" __device__ int twice(int x) { return 2 * x; }' > twice.cu\n"
                  "kcc -rdc=true -c twice.cu; ar rc libtwice.a twice.o\n" KILN_CLANG
                  " -c -emit-llvm -target nvptx64-nvidia-cuda -w nvvm_part.ll\n"
                  "kcc \"$SOURCE/programs/nvvm.cpp\" -lcuda -lnvvm -lnvJitLink");
    g_unsetenv("KILN_ENGINE");
    expect_once(succeed("./a.out a_fault_has_its_line").err, "/home/user/kernel.py:31:1: memory");
    struct run_result checked = shell("kctl check -- ./a.out a_race_has_its_lines");
    expect_once(checked.err, "kctl check: 1 finding");
    expect_once(checked.err, "race in racy,");
    cr_expect(strstr(checked.err, "/home/user/kernel.py:21:"), "%s", checked.err);
}

Test(kcc, textures_and_surfaces_behave_as_cuda_documents)
{
    g_setenv("KILN_ENGINE", "simd", true);
    run_each_case("kcc \"$SOURCE/programs/textures.cu\"");
    g_unsetenv("KILN_ENGINE");
    struct run_result faults =
        succeed("for name in $(./a.out | grep ^fault); do ./a.out $name; done");
    g_auto(GStrv) parts = g_strsplit(
        succeed("sed -n 's|.*// -> ||p' \"$SOURCE/programs/textures.cu\"").out, "\n", -1);
    for (char **part = parts; **part; part++) {
        g_autofree char *pattern = g_strconcat("textures.cu:\\d+:.*", *part, NULL);
        cr_expect(g_regex_match_simple(pattern, faults.err, 0, 0), "no '%s' in: %s", *part,
                  faults.err);
    }

    succeed("for name in volumes surfaces cubes; do kctl check -- ./a.out $name; done");
    expect_once(shell("kctl check -- ./a.out fault_of_a_destroyed_texture").err, "no findings");
    expect_once(shell("kctl check -- ./a.out racing_stores").err, ": race: ");
}

Test(kcc, cublas_agrees_with_plain_loops)
{
    run_each_case("kcc -O1 \"$SOURCE/programs/cublas.cpp\" -lcublas -lcublasLt_static");
}

Test(kcc, curand_gives_nvidias_numbers)
{
    run_each_case("kcc -O1 \"$SOURCE/programs/curand.cu\" -lcurand");
    succeed("kctl check -- ./a.out a_replay_goes_on_with_the_sequence\n"
            "KILN_SOCKET=/nonexistent ./a.out host_generators_give_nvidias_numbers");
}

Test(kcc, cufft_agrees_with_plain_sums)
{
    run_each_case("kcc -O1 \"$SOURCE/programs/cufft.cpp\" -lcufft");
}

Test(kcc, the_checker_finds_a_matrix_that_is_too_small_for_cublas)
{
    write_file(
        "a.c",
        "#include <cublas_v2.h>\n"
        "int main(int count, char **words) {\n"
        "    cublasHandle_t h; float *a, *c, one = 1, zero = 0;\n"
        "    cudaMalloc((void **)&a, 4 * 63); cudaMalloc((void **)&c, 4 * 64); cublasCreate(&h);\n"
        "    cublasSgemm(h, 0, 0, 8, 8, 8, count > 1 ? &one : &zero, a, 8, a, 8, &one, c, 8);\n"
        "    return cudaDeviceSynchronize() || cublasDestroy(h);\n"
        "}\n");
    succeed("kcc a.c -lcublas; kctl check -- ./a.out");
    struct run_result result = shell("kctl check -- ./a.out reads");
    cr_expect_eq(result.status, 1);
    cr_expect(strstr(result.err, "out-of-bounds") && strstr(result.err, "cublas_gemm"), "%s",
              result.err);
}

Test(kcc, host_and_device_code_agree_on_macros_and_lambdas)
{
    succeed("mkdir path quote; echo '#define BY_PATH 1' >path/found_by_path.h\n"
            "echo '#define BY_QUOTE 1' >quote/found_by_quote.h");
    run_each_case("CPATH=path kcc -w -c \"$SOURCE/programs/sides.cu\" -Xcompiler \"-march=native"
                  " -fopenmp -pthread -ffast-math -DFROM_FLAG -iquote quote"
                  " -ffile-prefix-map=$SOURCE=there\" -Xcompiler '-Wp,-DFROM_WP(x)=x'\n"
                  "kcc sides.o");
}

Test(kcc, what_host_and_device_code_cannot_agree_on_is_an_error)
{
    struct run_result result = shell("kcc -w -c \"$SOURCE/programs/disagreements.cu\"");
    cr_assert_eq(result.status, 1);
    cr_expect_not(g_file_test("disagreements.o", G_FILE_TEST_EXISTS));
    g_auto(GStrv) parts = g_strsplit(
        succeed("sed -n 's|.*// -> ||p' \"$SOURCE/programs/disagreements.cu\"").out, "\n", -1);
    cr_assert_gt(g_strv_length(parts), 10);
    for (char **part = parts; **part; part++)
        cr_expect(strstr(result.err, *part), "'%s' is not in: %s", *part, result.err);

    write_file("b.cu", "template <class F> __global__ void run(F) {}\n"
                       "void launch() {\n"
                       "#ifdef __CUDA_ARCH__\n"
                       "    auto a = [] __device__ {}; auto b = [] __device__ {};\n"
                       "#else\n"
                       "    [] {}(); auto a = [] __device__ {}; auto b = [] __device__ {};\n"
                       "#endif\n"
                       "    run<<<1, 1>>>(a); run<<<1, 1>>>(b);\n"
                       "}\n");
    expect_once(shell("kcc -c b.cu").err, "b.cu:1: error: host and device code disagree on which");

    write_file("a.cu", "__global__ void scale(long double *x) {}\n");
    expect_once(shell("kcc -c a.cu").err,
                "a.cu:1: error: host and device code disagree on argument 1 of 'scale'");
}

Test(kcc, constructors_and_destructors_of_any_file_can_use_the_device)
{
    succeed("echo 'int main() {}' >main.c; L=$SOURCE/programs/lifetime.cu\n"
            "kcc -O2 -g -dc -DOWN=a -DOTHER=b \"$L\" -o a.o\n"
            "kcc -dc -DOWN=b -DOTHER=a \"$L\" -o b.o\n"
            "kcc -c -MMD -DOWN=c -DOTHER=c \"$L\" -o c.o; grep -q '^c.o:' c.d\n"
            "kcc -shared c.o -o libc_user.so\n"
            "kcc main.c a.o b.o c.o -o forwards; kcc main.c c.o b.o a.o -o backwards\n"
            "kcc main.c a.o b.o ./libc_user.so -o with_library");
    cr_assert_str_eq(
        succeed("for p in forwards backwards with_library; do ./$p; done | uniq -c | tr -d ' '")
            .out,
        "63right\n");
}

Test(kcc, exit_ends_a_program_whatever_is_running)
{
    succeed("kcc -o faults \"$SOURCE/programs/faults.cu\"");
    expect_once(succeed("./faults exit_beside_an_endless_kernel").err, "abandoned");
    expect_once(succeed("./faults exit_from_another_thread").err, "abandoned");
    expect_once(succeed("./faults exit_from_a_signal_handler").err, "abandoned");
    expect_once(succeed("./faults exit_from_a_callback").err, "abandoned");
}

static void expect_refusals(const char *text)
{
    expect_once(text, "a copy's source takes 64 bytes, but its allocation has only 32");
    expect_once(text, "further refusals of this kind");
    expect_once(text, "cannot allocate 1152921504606846976 bytes: ");
    expect_once(text, "cudaErrorInvalidSymbol: ");
    expect_once(text, "is no stream");
    expect_once(text, "cudaGetDeviceCount() was given NULL");
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    cr_expect_eq(g_strv_length(lines) - 1, 11, "%s", text);
}

Test(kcc, a_fault_stays_and_is_printed_once_whether_or_not_the_program_looks)
{
    succeed("kcc -o faults \"$SOURCE/programs/faults.cu\"");
    expect_once(succeed("./faults seen_by_a_copy_in_another_stream").err, ": memory-fault: ");
    expect_once(succeed("./faults seen_by_an_event").err, "faults.cu:16:5: assertion: ");
    expect_once(succeed("./faults seen_beside_a_callback_that_waits").err, ": memory-fault: ");
    static const char *const unrelated[] = {
        "./faults seen_by_a_program_that_only_asks",
        "./faults seen_by_a_wait_for_an_unrelated_stream",
        "./faults seen_by_a_query_of_an_unrelated_event",
        "./faults seen_by_an_unrelated_symbol_copy",
        "./faults seen_by_every_thread_that_waits",
        "./faults seen_while_waiting_for_what_the_failed_kernel_would_write",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(unrelated); i++)
        expect_once(succeed(unrelated[i]).err, ": memory-fault: ");
    expect_refusals(succeed("./faults refusals_that_nobody_looks_at").err);
    struct run_result result = succeed("./faults never_checked");
    expect_once(result.err, "value < 3");
    cr_expect_str_eq(result.out, "value 3\n");
    expect_once(succeed("./faults never_launched").err, "2048");
    expect_once(succeed("./faults a_managed_variables_host_address_in_a_buffer").err,
                "cudaGetSymbolAddress");
    expect_once(succeed("./faults a_larger_heap").err, "the limit is fixed at");
    result = shell("KILN_SOCKET=\"$PWD/nobody\" ./faults seen_by_an_event");
    cr_expect_eq(result.status, 1);
    expect_once(result.err, "no kilnd answers");
}

Test(kcc, each_thread_can_have_its_own_default_stream)
{
    succeed("kcc --default-stream per-thread \"$SOURCE/programs/per_thread.cu\""
            " --run --run-args the_null_stream_waits_for_no_other");
}

Test(kcc, builds_mixed_files_with_a_makefiles_flags_beside_another_toolkit)
{
    succeed(
        "mkdir -p 'other kit/include' && cd 'other kit' && echo junk >libcudart.so && cd include"
        " && for h in cuda_runtime cuda_runtime_api cuda_device_runtime_api; do"
        " echo '#error the wrong toolkit' >$h.h; done");
    struct run_result result = succeed(
        "P=$SOURCE/project; export CPATH=\"$PWD/other kit/include\"\n"
        "set -- -ccbin g++ -m64 -O2 -g -G --std=c++14 -arch=sm_70 --threads 0 -lineinfo"
        " -gencode arch=compute_80,code=sm_80 '--generate-code=arch=compute_90,code=[sm_90]'"
        " -maxrregcount=32 --use_fast_math -Xptxas -v -Xcompiler -Wall,-fPIC"
        " -I'other kit/include' --include-path 'other kit/include'\n"
        "kcc \"$@\" -dc -MMD \"$P/kernel.cu\"\n"
        "kcc \"$@\" -rdc=true --compiler-options '-Wextra -DFACTOR=3' -shared \"$P/scale.cu\""
        " kernel.o -o libanswer.so\n"
        "kcc \"$@\" -L'other kit' -lcudart -lcublas -L. -lanswer -Xlinker -rpath,. \"$P/main.cpp\""
        " \"$P/fetch.c\" \"$P/handle.c\" --output-file answer\n"
        "grep -q '^kernel.o:' kernel.d; ./answer");
    cr_assert_str_eq(result.out, "42\n");
    cr_assert_null(strstr(result.err, "[-W"), "%s", result.err);
}

Test(kcc, builds_whatever_its_parent_left_in_its_surroundings)
{
    write_file("a.cu", "#include <late.h>\n#include <errno.h>\n"
                       "extern \"C\" int outer();\n"
                       "template <class T> __global__ void k(T *p) { *p = LATE; }\n"
                       "int main() { return outer() != 4; }\n");
    succeed(
        "mkdir lib after; echo '#define LATE 1' >after/late.h; echo '#error' >after/errno.h\n"
        "echo 'int inner() { return 4; }' >i.c; echo 'int outer() { return inner(); }' >o.c\n"
        "kcc -shared i.c -o lib/libinner.so; kcc -w -shared o.c -Llib -linner -o lib/libouter.so\n"
        "for name in $(ldd " KILN_CLANG " | grep -o '^.libLLVM[^ ]*'); do\n"
        "  cp lib/libinner.so lib/$name; done\n"
        "LD_LIBRARY_PATH=$PWD/lib env --ignore-signal=CHLD kcc a.cu -Llib -louter --run"
        " -Xcompiler -idirafterafter -DParameters=1 -DArguments=1 -DSharedBytes=1");
}

Test(kcc, hides_a_toolkit_that_is_linked_or_copied_into_a_system_folder)
{
    g_setenv("HIDE", installed_path("share/kiln/hide-toolkit"), true);
    succeed("mkdir -p kit/inner \"it's linked\" copied\n"
            "for h in cuda_runtime_api unheard_of inner/part; do"
            " echo '/* NOTICE TO LICENSEE: */' >kit/$h.h; done\n"
            "ln -s \"$PWD\"/kit/* \"it's linked\"; cp -r kit/* copied");
    write_file("a.c", "#if __has_include(<unheard_of.h>) || __has_include(<inner/part.h>)\n"
                      "#error found\n"
                      "#endif\n"
                      "#include <mpi_like.h>\n");
    succeed("for folder in \"$PWD/it's linked\" \"$PWD/copied\"; do\n"
            "  echo '/* Copyright NVIDIA Corporation */' >\"$folder/mpi_like.h\"\n"
            "  \"$HIDE\" overlay \"$folder\"\n"
            "  kcc -c a.c -isystem \"$folder\" -Xcompiler '-ivfsoverlay overlay'\n"
            "done");
}

Test(kcc, refuses_to_fill_in_the_properties_of_nvidias_headers)
{
    write_file("a.c",
               "int cudaGetDeviceProperties(void *, int);\n"
               "int main() { char p[2000]; return cudaGetDeviceProperties(p, 0) != 801; }\n");
    expect_once(succeed("kcc a.c --run").err, "NVIDIA's headers");
}

Test(kcc, files_share_a_shared_variable_that_has_a_constructor)
{
    write_file("c.h", "struct C { int a = 1; };\n");
    write_file("a.cu", "__shared__ C x, y; namespace n2 { __shared__ C z; }\n"
                       "__device__ void set() { x.a = 3; y.a = 4; n2::z.a = 5; }\n"
                       "static_assert(__is_same(decltype(n2::z), C), \"no reference\");\n");
    write_file("b.cu", "extern __shared__ C y;\nnamespace n2 { extern __shared__ C z; }\n"
                       "__device__ void set();\n"
                       "__global__ void show() { set(); printf(\"%d %d\", y.a, n2::z.a); }\n"
                       "int main() { show<<<1, 1>>>(); return cudaDeviceSynchronize(); }\n");
    cr_assert_str_eq(
        succeed("kcc -std=c++14 -Xcompiler -Wall,-Werror -rdc=true -include c.h a.cu b.cu --run")
            .out,
        "4 5");
}

Test(kcc, tells_a_build_script_which_compiler_the_host_has)
{
    expect_once(succeed("kcc .c -Xcompiler --version").out, "clang version 19");
}

Test(kcc, builds_an_unchanged_cmake_project)
{
    struct run_result result =
        succeed("cmake -G Ninja -B build -S \"$SOURCE/project\""
                " --toolchain \"$(kcc --print-toolkit)/toolchain.cmake\" >&2\n"
                "cmake --build build >&2; build/answer\n"
                "ldd build/libshared_user.so | grep -q 'kiln/cuda/lib64/libcublas'");
    cr_assert_str_eq(result.out, "42\n");
}

Test(kcc, takes_what_nvcc_lets_pass_and_the_architecture_that_was_named)
{
    write_file("launch.h", "#define LAUNCH(kernel) kernel < < < 1, 1 > > > (2)\n");
    write_file("a.cu", "#include \"launch.h\"\n"
                       "#include <crt/device_functions.h>\n"
                       "#include <cuda_device_runtime_api.h>\n"
                       "__global__ void show(int n) {\n"
                       "#ifdef __CUDA_ARCH__\n"
                       "    printf(\"%d << < %d\\n\", n, __CUDA_ARCH__); // isn't a launch\n"
                       "#endif\n"
                       "}\n"
                       "int first(long n) { dim3 grid{ n }; show << <grid, 1 >> >(1); }\n"
                       "int main() {\n"
                       "    first(1); LAUNCH(show); cudaDeviceSynchronize();\n"
                       "    cudaFuncAttributes about; cudaFuncGetAttributes(&about, show);\n"
                       "    return about.ptxVersion != 75;\n"
                       "}\n");
    struct run_result result =
        succeed("kcc -w -gencode arch=compute_75,code=sm_75 -arch=sm_70 a.cu --run");
    cr_assert_str_eq(result.out, "1 << < 750\n2 << < 750\n");
}

Test(kcc, takes_nvccs_dialect)
{
    run_each_case("kcc -w \"$SOURCE/programs/dialect.cu\"");
}

Test(kcc, mends_no_macro_that_other_shared_variables_use)
{
    write_file("a.cu", "#define SHARED __shared__\n"
                       "extern SHARED int dynamic;\n"
                       "SHARED int fixed;\n");
    expect_once(shell("kcc -cubin a.cu").err, "'dynamic' cannot be 'extern'");
}

Test(kcc, names_an_error_on_the_hosts_side_of_what_looks_like_a_device_function)
{
    write_file("a.cu", "#define DEVICE_FUNC __host__ __device__\n"
                       "DEVICE_FUNC inline int value() {\n"
                       "#ifndef __CUDA_ARCH__\n"
                       "    return misspelt;\n"
                       "#endif\n"
                       "    return 0; }\n"
                       "int main() { return value(); }\n");
    expect_once(shell("kcc -c a.cu").err, "undeclared identifier 'misspelt'");
}

Test(kcc, warns_of_a_missing_return_only_on_a_side_that_has_the_function)
{
    write_file("a.cu", "#ifdef __CUDA_ARCH__\n"
                       "#define ON_DEVICE(code) code\n"
                       "#else\n"
                       "#define ON_DEVICE(code)\n"
                       "#endif\n"
                       "__device__ int whole(int x) { ON_DEVICE(return x;) }\n"
                       "__device__ int lacking(int x) { if (x) return 1; }\n"
                       "__host__ __device__ int both(int x) { ON_DEVICE(return x;) }\n");
    const char *messages = succeed("kcc -c a.cu").err;
    cr_expect(!strstr(messages, "a.cu:6:"), "%s", messages);
    expect_once(messages, "a.cu:7:");
    expect_once(messages, "a.cu:8:");
}

Test(kcc, builds_anew_when_a_file_that_was_mended_changes)
{
    write_file("a.cu", "#include \"value.h\"\n"
                       "int main() { show<<<1, 1>>>(); return cudaDeviceSynchronize(); }\n");
    const char *command = "for n in 1 2; do\n"
                          "  echo '__global__ void show() { __shared__ alignas(8) int x; "
                          "printf(\"'$n'\"); }' >value.h\n"
                          "  kcc -w a.cu --run; done";
    cr_assert_str_eq(succeed(command).out, "12");
}

Test(kcc, finds_an_installed_cccl_and_nothing_beside_it)
{
    write_file("a.cu", "#include <thrust/version.h>\n"
                       "#if __has_include(<closed.h>)\n#error found\n#endif\n");
    succeed("P=env/lib/python3.11/site-packages/nvidia/cu13/include/cccl\n"
            "for d in $P kit/include; do\n"
            "  mkdir -p $d/thrust $d/cuda/std; : >$d/cuda/std/version\n"
            "  echo \"int from_${d%%/*};\" >$d/thrust/version.h; done; : >kit/include/closed.h\n"
            "VIRTUAL_ENV=$PWD/env kcc -E a.cu | grep -q from_env\n"
            "KILN_CCCL=kit kcc -c a.cu; nm a.o | grep -q from_kit");
    expect_once(shell("KILN_CCCL= kcc -c a.cu").err, "pip install nvidia-cuda-cccl");
}

Test(kcc, adapts_two_macros_of_cccl_to_clang)
{
    succeed("mkdir -p cuda/std/__cccl thrust/system/cuda/detail\n"
            "echo '#define _CCCL_DEDUCTION_GUIDE_ATTRIBUTES' >cuda/std/__cccl/execution_space.h\n"
            "echo '#define THRUST_CDP_DISPATCH(a, b) NV_IF_TARGET(, a)' "
            ">thrust/system/cuda/detail/cdp_dispatch.h");
    write_file("a.cu", "#include <cuda/std/__cccl/execution_space.h>\n"
                       "#include <thrust/system/cuda/detail/cdp_dispatch.h>\n"
                       "#define ALL(...) __VA_ARGS__\n"
                       "#define NV_IF_TARGET(target, code) { ALL code }\n"
                       "template <class T> struct box { T value; };\n"
                       "_CCCL_DEDUCTION_GUIDE_ATTRIBUTES box(int) -> box<long>;\n"
                       "template <class T> __global__ void k();\n"
                       "template <class T> int launch() { k<T><<<1, 1>>>(); return 0; }\n"
                       "template <class T> __host__ __device__ int run() {\n"
                       "    THRUST_CDP_DISPATCH((return { launch<T>() };), (return 7;)); }\n"
                       "template <class T> __global__ void k() {\n"
                       "    printf(\"%d %d\", run<T>(), (int)sizeof box{ 1 }); }\n"
                       "int main() { return run<int>() || cudaDeviceSynchronize(); }\n");
    cr_assert_str_eq(succeed("kcc -w -I. a.cu --run").out, "7 8");
}

Test(kcc, writes_device_code_alone_for_the_driver_api)
{
    write_file("k.cu", "extern \"C\" __global__ void show(int n) { printf(\"%d\", n); }\n");
    write_file(
        "main.c",
        "#include <cuda.h>\n#include <stdio.h>\n"
        "char image[1 << 20];\n"
        "int main(int n, char **names) {\n"
        "    CUcontext c; CUmodule m; CUfunction f;\n"
        "    if (cuInit(0) || cuDevicePrimaryCtxRetain(&c, 0) || cuCtxSetCurrent(c)) return 1;\n"
        "    fread(image, 1, sizeof image, fopen(names[1], \"r\"));\n"
        "    for (n = 0; n < 2; n++)\n"
        "        if ((n ? cuModuleLoadData(&m, image) : cuModuleLoad(&m, names[1])) ||\n"
        "            cuModuleGetFunction(&f, m, \"show\") ||\n"
        "            cuLaunchKernel(f, 1, 1, 1, 1, 1, 1, 0, 0, (void *[]){ &n }, 0) ||\n"
        "            cuCtxSynchronize()) return 1;\n"
        "}\n");
    struct run_result result =
        succeed("kcc -w main.c -lcuda; kcc --cubin -arch sm_90 k.cu; kcc -fatbin -c k.cu -o fat\n"
                "kcc -ptx -MD k.cu; grep -q '^k.ptx:' k.d; tr -d '\\0' <k.ptx >text\n"
                "for image in k.cubin fat text; do ./a.out $image; done");
    cr_assert_str_eq(result.out, "010101");
}

Test(kcc, names_a_flag_that_it_cannot_honour)
{
    static const char *const flags[][2] = {
        { "--optix-ir", "optix-ir" },
        { "-m32", "-m=32" },
        { "--ftz=maybe", "ftz" },
        { "-Xcompiler -fshort-enums", "-fshort-enums" },
        { "--no-such-flag", "--no-such-flag" },
        { "-o a.cu", "overwrite" },
        { "-I", "'-I' needs a value" },
    };
    write_file("a.cu", "");
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        g_autofree char *command = g_strconcat("kcc -c a.cu ", flags[i][0], NULL);
        struct run_result result = shell(command);
        cr_expect(result.status == 2 && strstr(result.err, flags[i][1]), "%s: %s", command,
                  result.err);
    }
}

Test(kcc, what_is_not_supported_is_an_error_with_its_line)
{
    write_file("a.cu", "__global__ void child() {}\n"
                       "__global__ void parent() { child<<<1, 1>>>(); }\n"
                       "void bind(float *x) { cudaBindTexture(0, 0, x); }\n"
                       "void share() { cudaIpcMemHandle_t memory; }\n");
    struct run_result result = shell("kcc -c a.cu");
    cr_assert_eq(result.status, 1);
    cr_expect(g_regex_match_simple("a.cu:2:\\d+: error.*a.cu:3:[^\n]*support texture ref.*"
                                   "a.cu:4:[^\n]*support sharing memory",
                                   result.err, G_REGEX_DOTALL, 0),
              "%s", result.err);
    cr_expect_not(g_file_test("a.o", G_FILE_TEST_EXISTS));
}
