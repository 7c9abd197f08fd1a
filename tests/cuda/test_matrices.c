#include "tests/cuda/cuda_fixture.h"

#include <stdlib.h>

#define WMMA(...) ((struct cuda_case){ "wmma.cu", __VA_ARGS__ })
#define MMA(...) ((struct cuda_case){ "mma.cu", __VA_ARGS__ })

CUDA_SUITE(matrices);

CUDA_TEST(matrices, wmma_multiplies_each_type_shape_and_layout)
{
    assert_passes(WMMA("products", .grid = { 2 }, .block = { 64 }));
    assert_passes(WMMA("elements_under_a_byte", .block = { 8, 8 }));
    assert_passes(WMMA("arrays_of_fragments", .grid = { 2 }, .block = { 96 }));
    assert_passes(WMMA("warps_on_their_own", .grid = { 2 }, .block = { 128, 8 }));
}

CUDA_TEST(matrices, ptx_has_the_manuals_layouts)
{
    assert_passes(MMA("real_products", .block = { 32, 2 }));
    assert_passes(MMA("integer_products", .block = { 64 }));
    assert_passes(MMA("four_products", .grid = { 3 }, .block = { 32 }));
    assert_passes(MMA("extremes", .block = { 32 }));
    assert_passes(MMA("moves", .block = { 96 }));
}

#ifdef __x86_64__
static void start_with_narrow_vectors(void)
{
    setenv("KILN_CPU", "x86-64", 1);
    fixture_start();
}

TestSuite(narrow_matrices, .init = start_with_narrow_vectors, .fini = fixture_stop);

CUDA_TEST(narrow_matrices, products_go_band_by_band)
{
    assert_passes(MMA("integer_products", .block = { 32 }));
    assert_passes(MMA("moves", .block = { 32 }));
    assert_passes(WMMA("arrays_of_fragments", .block = { 64 }));
}
#endif

CUDA_TEST(matrices, misuse_is_an_error_at_its_line)
{
    assert_fails(WMMA("half_a_warp", .block = { 48 }), KILN_ERROR_ASSERTION, "all 32 lanes");
    assert_fails(WMMA("matrix_outside_memory", .block = { 32 }), KILN_ERROR_MEMORY_FAULT, "");
    assert_fails(MMA("row_outside_memory", .block = { 32 }), KILN_ERROR_MEMORY_FAULT, "");
}

CUDA_TEST(matrices, what_does_not_exist_is_a_compile_error)
{
    const char *log = build_errors_of(
        "__global__ void kernel(char *p) {\n"
        "    asm volatile(\"wgmma.commit_group.sync.aligned;\");\n"
        "    asm volatile(\"cp.async.bulk.prefetch.tensor.1d.L2.global [%0, {0}];\" :: \"l\"(p));\n"
        "    asm volatile(\"ldmatrix.sync.aligned.m8n8.x3.b16 {_, _, _}, [%0];\" :: \"l\"(p));\n"
        "}\n");
    assert_error_at(log, 2, "instruction 'wgmma.commit_group");
    assert_error_at(log, 3, "instruction 'cp.async.bulk.prefetch.tensor");
    assert_error_at(log, 4, "instruction 'ldmatrix.sync.aligned.m8n8.x3.b16'");

    log = build_errors_of("#include <mma.h>\n"
                          "using namespace nvcuda::wmma;\n"
                          "__device__ fragment<accumulator, 16, 8, 16, float> sums;\n");
    cr_assert(strstr(log, "no fragment of this use, shape and type") && strstr(log, "refused.cu:3"),
              "%s", log);
}
