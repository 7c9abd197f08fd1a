#include "client/kctl/json.h"
#include "config.h"
#include "tests/kctl/shell.h"

#define PYTHON "/usr/bin/python3"

static void start(void)
{
    fixture_start();
    save_text("capability.py", "from ctypes import *\n"
                               "cuda, major, minor = CDLL('libcuda.so.1'), c_int(), c_int()\n"
                               "assert cuda.cuInit(0) == 0\n"
                               "cuda.cuDeviceComputeCapability(byref(major), byref(minor), 0)\n"
                               "print(f'{major.value}.{minor.value}')\n");
}

TestSuite(cuda, .init = start, .fini = fixture_stop, .timeout = 120);

Test(cuda, gives_a_program_and_its_children_the_driver_and_the_tools)
{
    cr_expect_str_eq(output_of("kctl cuda -- sh -c '" PYTHON " capability.py'"), "8.9");
    cr_expect_str_eq(output_of("kctl check -- " PYTHON " capability.py"), "8.9");
    expect_holds(output_of("kctl cuda -- nvcc --version"), "Kiln");
    expect_holds(output_of("kctl check -- nvcc --version"), "Kiln");
    cr_expect_eq(shell("kctl cuda -- sh -c 'exit 7'").status, 7);
}

Test(cuda, comes_before_a_library_that_a_package_brings)
{
    save_text("wheel.c", "int curandGetVersion(int *version) { return *version = -1; }");
    save_text("package.c", "int curandGetVersion(int *);\n"
                           "int version(void) { int v; curandGetVersion(&v); return v; }");
    output_of("cc -shared wheel.c -Wl,-soname,libcurand.so.10 -o libcurand.so.10 && "
              "cc -shared -fPIC package.c libcurand.so.10 -o package.so "
              "'-Wl,--disable-new-dtags,-rpath,$ORIGIN'");
    const char *run =
        PYTHON " -c 'import ctypes; print(ctypes.CDLL(\"./package.so\").version() > 0)'";
    cr_expect_str_eq(output_of("%s", run), "False");
    cr_expect_str_eq(output_of("kctl cuda -- %s", run), "True");
}

Test(cuda, asks_numba_for_lines_and_still_runs_the_users_sitecustomize)
{
    output_of("mkdir -p own/numba/cuda && echo 'mark = 7' > own/sitecustomize.py");
    save_text("own/numba/cuda/dispatcher.py", "def compile_cuda(**options): return options\n");
    save_text("lines.py", "import sitecustomize\n"
                          "from numba.cuda.dispatcher import compile_cuda as c\n"
                          "print(sitecustomize.mark, c()['lineinfo'], c(debug=1)['lineinfo'])\n");
    cr_expect_str_eq(output_of("PYTHONPATH=own kctl cuda -- " PYTHON " -B -S -c 'import site; "
                               "site.execsitecustomize(); import lines'"),
                     "7 True False");
}

Test(cuda, reports_the_capability_that_is_set)
{
    cr_expect_str_eq(output_of("kctl cuda --capability 7.5 -- " PYTHON " capability.py"), "7.5");
    cr_expect_str_eq(output_of("KILN_COMPUTE_CAPABILITY=9.0 kctl cuda " PYTHON " capability.py"),
                     "9.0");
    expect_failure(shell("kctl cuda --capability 89 -- true"), 2, "from 6.0 to 9.0");
    expect_failure(shell("KILN_COMPUTE_CAPABILITY=9.1 kctl cuda " PYTHON " capability.py"), 1,
                   "KILN_COMPUTE_CAPABILITY must be");
}

Test(cuda, reports_no_less_than_a_program_was_built_for)
{
    save_text("own.cu", "#include <stdio.h>\n"
                        "__global__ void k() {}\n"
                        "int main() { cudaDeviceProp p; cudaGetDeviceProperties(&p, 0);\n"
                        "  printf(\"%d.%d %d\", p.major, p.minor, p.clusterLaunch); }\n");
    cr_expect_str_eq(output_of("kcc own.cu && kctl cuda -- ./a.out"), "9.0 1");
    cr_expect_str_eq(output_of("kcc -arch=sm_70 own.cu && kctl cuda -- ./a.out"), "8.9 0");
}

Test(cuda, prints_the_same_variables_for_a_shell_and_a_notebook)
{
    const char *odd = "export LD_LIBRARY_PATH=\"/a b/it's/\\$(false)\";";
    const char *show = "printenv PATH LD_LIBRARY_PATH LD_PRELOAD CUDA_HOME";
    const char *given = output_of("%s kctl cuda -- %s", odd, show);
    expect_holds(given, "/lib64:/a b/it's/$(false) ");
    const char *set = "eval \"$(kctl cuda --env)\";";
    cr_expect_str_eq(output_of("%s %s %s %s", odd, set, set, show), given);

    g_autoptr(json_t) object = json_loads(shell("kctl cuda --env --json").out, 0, NULL);
    cr_expect(member_is(object, "CUDA_HOME", output_of("kcc --print-toolkit")));
}

Test(cuda, has_an_assembler_for_the_command_line_that_triton_gives)
{
    save_text("seven.ptx", ".version 8.0\n.target sm_89\n.address_size 64\n"
                           ".visible .entry seven(.param .u64 .ptr .global out) {\n"
                           "  .reg .b64 %at;\n"
                           "  ld.param.u64 %at, [out];\n"
                           "  st.global.u32 [%at], 7;\n"
                           "  ret;\n}\n");
    const char *ptxas = "kctl cuda -- sh -c '\"$TRITON_PTXAS_PATH\" \"$@\"' ptxas";
    expect_holds(output_of("%s --version", ptxas), "release 12.5");
    output_of("%s -lineinfo --fmad=false -v --opt-level 1 --regAllocOptLevel=2 --gpu-name=sm_89 "
              "seven.ptx -o seven.cubin",
              ptxas);
    expect_holds(output_of("kctl build seven.cubin"), "seven(");
    expect_failure(shell("sed -i s/st.global/sx/ seven.ptx; %s seven.ptx", ptxas), 1,
                   "seven.ptx:7");
    expect_failure(shell("%s --unheard-of seven.ptx", ptxas), 2, "unheard-of");
}

Test(cuda, refuses_a_wrong_command_line)
{
    expect_failure(shell("kctl cuda"), 2, "PROGRAM or --env");
    expect_failure(shell("kctl cuda --env -- true"), 2, "PROGRAM or --env");
    expect_failure(shell("kctl cuda -- ./absent"), 2, "cannot run ./absent");
}
