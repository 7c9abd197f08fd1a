#include "tests/opencl/session.h"

TestSuite(programs, .init = session_start, .fini = session_stop, .timeout = 60);

#define BUILD_INFO(type, program, name)                                                            \
    INFO(type, clGetProgramBuildInfo, program, session.device, name)

static cl_int result_of(cl_program program)
{
    cl_mem buffer = new_buffer(NULL, 4);
    cl_kernel kernel = CREATE(clCreateKernel, program, "k");
    set_buffer(kernel, 0, buffer);
    enqueue(kernel, 1, NULL);
    assert_cl(clReleaseKernel(kernel));
    return read_int(buffer, 0);
}

static void assert_log_has(cl_program program, const char *text)
{
    char log[4096];
    assert_cl(clGetProgramBuildInfo(program, session.device, CL_PROGRAM_BUILD_LOG, sizeof log, log,
                                    NULL));
    cr_assert(strstr(log, text), "%s", log);
}

Test(programs, a_failed_build_has_a_log_and_no_kernels)
{
    cl_program program = new_program("kernel void k(global int *out)\n{ *out = VALUE; }");
    assert_status(clBuildProgram(program, 0, NULL, "-no-such-option", NULL, NULL),
                  CL_INVALID_BUILD_OPTIONS);
    assert_status(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    cr_assert_eq(BUILD_INFO(cl_build_status, program, CL_PROGRAM_BUILD_STATUS), CL_BUILD_ERROR);
    assert_log_has(program, ":2:10: error");
    assert_status(STATUS_OF(clCreateKernel, program, "k"), CL_INVALID_PROGRAM_EXECUTABLE);
}

Test(programs, a_program_is_rebuilt_once_it_has_no_kernels)
{
    cl_program program = new_program("kernel void k(global int *out) { *out = VALUE; }");
    assert_cl(clBuildProgram(program, 0, NULL, "-D \"VALUE=1 + 2\"", NULL, NULL));
    cr_assert_eq(result_of(program), 3);

    cl_kernel kernel = CREATE(clCreateKernel, program, "k");
    assert_status(clBuildProgram(program, 0, NULL, "-DVALUE=4", NULL, NULL), CL_INVALID_OPERATION);
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clBuildProgram(program, 0, NULL, "-DVALUE=4", NULL, NULL));
    cr_assert_eq(result_of(program), 4);
}

Test(programs, a_binary_loads_again_unless_it_is_damaged)
{
    cl_program program = new_program("kernel void k(global int *out) { *out = VALUE; }");
    assert_cl(clBuildProgram(program, 0, NULL, "-DVALUE=4", NULL, NULL));
    size_t size = INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    g_autofree unsigned char *bytes = g_malloc(size);
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL));

    const unsigned char *binary = bytes;
    cl_program loaded = CREATE(clCreateProgramWithBinary, session.context, 1, &session.device,
                               &size, &binary, NULL);
    assert_cl(clBuildProgram(loaded, 0, NULL, NULL, NULL, NULL));
    cr_assert_eq(result_of(loaded), 4);
    assert_cl(clReleaseProgram(loaded));

    size /= 2;
    assert_status(STATUS_OF(clCreateProgramWithBinary, session.context, 1, &session.device, &size,
                            &binary, NULL),
                  CL_INVALID_BINARY);
}

Test(programs, objects_link_through_a_library)
{
    cl_program header = new_program("int answer(void);");
    cl_program caller = new_program("#include \"lib/answer.h\"\n"
                                    "kernel void k(global int *out) { *out = answer(); }");
    cl_program callee = new_program("int answer(void) { return 42; }");
    const char *name = "lib/answer.h";
    assert_cl(clCompileProgram(caller, 0, NULL, NULL, 1, &header, &name, NULL, NULL));
    assert_cl(clCompileProgram(callee, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));

    cl_int status;
    cl_program alone =
        clLinkProgram(session.context, 0, NULL, NULL, 1, &caller, NULL, NULL, &status);
    assert_status(status, CL_LINK_PROGRAM_FAILURE);
    assert_log_has(alone, "answer");
    assert_cl(clReleaseProgram(alone));

    cl_program library =
        CREATE(clLinkProgram, session.context, 0, NULL, "-create-library", 1, &callee, NULL, NULL);
    cr_assert_eq(BUILD_INFO(cl_program_binary_type, library, CL_PROGRAM_BINARY_TYPE),
                 CL_PROGRAM_BINARY_TYPE_LIBRARY);
    cl_program parts[] = { caller, library };
    cl_program linked = CREATE(clLinkProgram, session.context, 0, NULL, NULL, 2, parts, NULL, NULL);
    assert_cl(clReleaseProgram(library));
    cr_assert_eq(result_of(linked), 42);
    assert_cl(clReleaseProgram(linked));
}

Test(programs, a_kernel_is_found_by_its_whole_name_only)
{
    cl_program program = new_program("kernel void scale_rows(void) {}");
    assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    assert_status(STATUS_OF(clCreateKernel, program, "scale"), CL_INVALID_KERNEL_NAME);
}

Test(programs, parameters_are_described_on_request)
{
    const char *source = "kernel void k(global const uint4 *restrict rows) {}";
    assert_status(
        clGetKernelArgInfo(new_kernel(source, NULL), 0, CL_KERNEL_ARG_NAME, 0, NULL, NULL),
        CL_KERNEL_ARG_INFO_NOT_AVAILABLE);

    cl_kernel kernel = new_kernel(source, "-cl-kernel-arg-info");
    char type[16];
    assert_cl(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, NULL));
    cr_assert_str_eq(type, "uint4*");
    cr_assert_eq(INFO(cl_bitfield, clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER),
                 CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
}
