/* What CUDA kernels declare and mean. The device library has tests of its own. */
#include "tests/compiler/helpers.h"

TestSuite(cuda, .init = fixture_start, .fini = fixture_stop, .timeout = 60);

static kiln_kernel *build(const char *text)
{
    return build_kernel(KILN_LANGUAGE_CUDA, text, "k");
}

Test(cuda, a_kernel_is_found_by_as_much_of_its_name_as_is_unique)
{
    g_autoptr(kiln_module) module = compile((kiln_source){
        .language = KILN_LANGUAGE_CUDA,
        .text =
            "namespace a { template <class T, int N> __global__ void scale(const T *x, T by) {}\n"
            "template __global__ void scale<float, 2>(const float *, float);\n"
            "template __global__ void scale<int, 2>(const int *, int);\n"
            "template <class T> __global__ void only(T) {} template __global__ void only(uchar4); "
            "}\n"
            "__global__ void twin(float *) {} __global__ void twin(unsigned *, bool) {}\n"
            "namespace { __global__ void __launch_bounds__(64) __cluster_dims__(2) hidden() {} }\n"
            "extern \"C\" __global__ void plain(size_t n) {}" });
    static const char *const found[][2] = {
        { "a::scale<float,2>", "_ZN1a5scaleIfLi2EEEvPKT_S1_" },
        { "scale<int, 2>", "_ZN1a5scaleIiLi2EEEvPKT_S1_" },
        { "scale(const int *, int)", "_ZN1a5scaleIiLi2EEEvPKT_S1_" },
        { "twin(unsigned int*, bool)", "_Z4twinPjb" },
        { "_Z4twinPf", "_Z4twinPf" },
        { "plain", "plain" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(found); i++)
        cr_assert_str_eq(signature_of(module, found[i][0])->symbol, found[i][1]);

    const kiln_parameter *vector = signature_of(module, "only")->parameters[0];
    cr_assert_str_eq(vector->name, "arg0");
    cr_assert(vector->scalar == KILN_SCALAR_UINT8 && vector->lanes == 4 && vector->size == 4);
    cr_assert_eq(signature_of(module, "plain")->parameters[0]->scalar, KILN_SCALAR_UINT64);
    const kiln_signature *hidden = signature_of(module, "hidden");
    cr_assert_eq(hidden->max_units_per_block, 64);
    cr_assert_arr_eq(hidden->required_cluster, ((uint32_t[]){ 2, 1, 1 }), 3 * sizeof(uint32_t));

    size_t index;
    cr_assert_eq(kiln_module_find(module, "twin", &index), KILN_ERROR_INVALID);
    assert_report_has("twin(float*), twin(unsigned int*, bool)");
    cr_assert_eq(kiln_module_find(module, "cale", &index), KILN_ERROR_NOT_FOUND);
}

Test(cuda, function_pointers_and_objects_pass_from_one_kernel_to_another)
{
    g_autoptr(kiln_module) module = compile((kiln_source){
        .language = KILN_LANGUAGE_CUDA,
        .text = "#include <new>\n"
                "struct shape { __device__ virtual int area() = 0; };\n"
                "struct square : shape { int side = 3; __device__ int area() { return side * side "
                "+ threadIdx.x; } };\n"
                "__device__ int fib(int n) { return n < 2 ? n * blockDim.x : fib(n - 1) + fib(n - "
                "2); }\n"
                "__device__ int negate(int n) { return -n; }\n"
                "__device__ int (*table[3])(int) = { fib }; __device__ shape *kept;\n"
                "__global__ void make() { table[1] = negate; kept = new square; }\n"
                "__global__ void use(int *out) { out[threadIdx.x] = "
                "table[threadIdx.x](kept->area()); }" });
    kiln_program *program;
    kiln_kernel *make, *use;
    assert_ok(kiln_program_load(fixture.context, module, &program));
    assert_ok(kiln_program_kernel(program, "make", &make));
    assert_ok(kiln_program_kernel(program, "use", &use));
    launch(make, (kiln_launch_options){ .grid = EXTENTS(1) });
    ASSERT_WRITES(use, 1, 2, 68, -10);

    launch(use, (kiln_launch_options){ .grid = EXTENTS(1),
                                       .block = EXTENTS(3),
                                       ARGUMENTS(BUFFER(make_buffer(NULL, 12))) });
    cr_assert_eq(kiln_stream_sync(fixture.stream), KILN_ERROR_ASSERTION);
    assert_report_has("<source>:8:");
}

Test(cuda, a_recursive_function_may_use_shared_memory_and_barriers)
{
    kiln_kernel *kernel =
        build("__shared__ int cells[4];\n"
              "__device__ void fold(int half) { if (!half) return; __syncthreads();\n"
              "  if (threadIdx.x < half) cells[threadIdx.x] += cells[threadIdx.x + half];\n"
              "  fold(half / 2); __syncthreads(); }\n"
              "__global__ void k(int *out) { cells[threadIdx.x] = 1 << threadIdx.x; fold(2); "
              "out[threadIdx.x] = cells[0]; }");
    ASSERT_WRITES(kernel, 1, 4, 15, 15, 15, 15);
}

Test(cuda, static_and_dynamic_shared_arrays_do_not_overlap)
{
    kiln_kernel *kernel = build("extern __shared__ int4 wide[];\n"
                                "__global__ void k(int *out) { extern __shared__ int narrow[]; "
                                "__shared__ char a[3], b[3];\n"
                                "  char *both[] = { a, b }; int i = threadIdx.x; both[i][2] = 1 + "
                                "i; wide[i] = { 10 << i, 0, 0, 0 };\n"
                                "  __syncthreads(); out[i] = both[1 - i][2] + narrow[4 * (1 - i)] "
                                "+ (size_t)narrow % 16; }");
    kiln_buffer *out = make_buffer(NULL, 2 * sizeof(int));
    launch(kernel, (kiln_launch_options){ .grid = EXTENTS(1),
                                          .block = EXTENTS(2),
                                          .dynamic_shared_bytes = 32,
                                          ARGUMENTS(BUFFER(out)) });
    int sums[2];
    read_buffer(out, sums, sizeof sums);
    cr_assert_arr_eq(sums, ((int[]){ 22, 11 }), sizeof sums);
}

Test(cuda, a_warp_is_in_lock_step_over_volatile_shared_memory)
{
    kiln_kernel *kernel =
        build("__device__ void fold(volatile int *v, int t) { for (int n = 32; n; n /= 2) v[t] += "
              "v[t + n]; }\n"
              "__global__ void k(int *out) { __shared__ int s[64]; int t = threadIdx.x; s[t] = t;\n"
              "  __syncthreads(); if (t < 32) fold(s, t); if (t == 0) out[blockIdx.x] = s[0]; }");
    ASSERT_WRITES(kernel, 2, 64, 2016, 2016);
}

Test(cuda, a_shift_by_the_whole_width_gives_what_a_gpu_gives)
{
    kiln_kernel *kernel = build(
        "__global__ void k(int *out) { unsigned n = 31 + threadIdx.x;\n"
        "  out[threadIdx.x] = (1u << n) - 1; out[2 + threadIdx.x] = (-8 >> n) + (~0u >> n); }");
    ASSERT_WRITES(kernel, 1, 2, INT32_MAX, -1, 0, -1);
}

Test(cuda, a_conversion_out_of_range_saturates)
{
    kiln_kernel *kernel = build(
        "__global__ void k(int *out) { float zero = out[0], huge = 1e20f + zero;\n"
        "  out[0] = (unsigned)(zero - 3); out[1] = huge; out[2] = -huge; out[3] = zero / zero;\n"
        "  out[4] = (unsigned)huge; out[5] = (long long)(double)huge >> 32; out[6] = zero - 2.5f; "
        "}");
    ASSERT_WRITES(kernel, 1, 1, 0, INT32_MAX, INT32_MIN, 0, -1, INT32_MAX, -2);
}

Test(cuda, variables_of_any_type_get_their_first_values)
{
    kiln_kernel *kernel = build(
        "__device__ __int128 wide = ((__int128)5 << 64) + 7; __constant__ double2 pair[2] = { {}, "
        "{ 1, 9 } };\n"
        "struct node { node *next; char name[3]; }; __device__ node ring = { &ring, \"ab\" };\n"
        "__device__ const char *text = \"xyz\" + 1;\n"
        "__global__ void k(int *out) { out[0] = wide >> 64; out[1] = wide % 100; out[2] = "
        "pair[1].y;\n"
        "  out[3] = ring.next->next->name[1]; out[4] = *text; }");
    ASSERT_WRITES(kernel, 1, 1, 5, 87, 9, 'b', 'y');
}

Test(cuda, the_kernels_of_a_whole_program_run_by_themselves)
{
    kiln_kernel *kernel = build("__global__ void k(int *out) { *out = 3; }\n"
                                "int main() { int *out; cudaMalloc(&out, 4); k<<<1, 1>>>(out); }");
    ASSERT_WRITES(kernel, 1, 1, 3);
}

Test(cuda, reaching_the_unreachable_is_an_error_with_its_line)
{
    kiln_kernel *kernel = build(
        "__global__ void k(int *out) {\n if (*out == 0) __builtin_unreachable();\n *out = 1; }");
    launch(kernel,
           (kiln_launch_options){ .grid = EXTENTS(1), ARGUMENTS(BUFFER(make_buffer(NULL, 4))) });
    cr_assert_eq(kiln_stream_sync(fixture.stream), KILN_ERROR_TRAP);
    assert_report_has("test.cu:2:");
}
