#include "tests/cuda/cuda_fixture.h"

#include <glib.h>

#define PTX(...) ((struct cuda_case){ "ptx.cu", __VA_ARGS__ })

CUDA_SUITE(ptx);

CUDA_TEST(ptx, computes_with_registers_literals_and_predicates)
{
    assert_passes(PTX("arithmetic", .block = { 128 }));
}

CUDA_TEST(ptx, reads_operands_and_modifiers_as_ptxas_does)
{
    assert_passes(PTX("operand_forms", .block = { 32 }));
    assert_passes(PTX("mixed_carries", .block = { 32 }));
    assert_passes(PTX("approximations"));
    assert_passes(PTX("asynchronous_copies", .block = { 64 }));
}

CUDA_TEST(ptx, never_tears_eight_or_sixteen_bytes)
{
    assert_passes(PTX("whole_vectors", .block = { 64 }));
    assert_passes(
        (struct cuda_case){ "tearing.cu", "side_by_side", .grid = { 2 }, .block = { 37 } });
    assert_passes((struct cuda_case){ "tearing.cu", "in_ptx", .grid = { 2 }, .block = { 2 },
                                      .engines = FIBERS_WILL_DO });
    assert_passes((struct cuda_case){ "tearing.cu", "with_cache_hints", .grid = { 2 },
                                      .block = { 2 }, .engines = FIBERS_WILL_DO });
}

CUDA_TEST(ptx, shuffles_and_votes)
{
    assert_passes(PTX("warp_instructions", .block = { 64 }));
}

CUDA_TEST(ptx, accesses_global_and_shared_memory)
{
    assert_passes(PTX("memory_instructions", .block = { 64 }));
}

CUDA_TEST(ptx, has_named_barriers)
{
    assert_passes(PTX("named_barriers", .block = { 128 }, .engines = FIBERS_WILL_DO));
}

CUDA_TEST(ptx, exits_from_inside_a_function)
{
    assert_passes(PTX("exits", .block = { 64 }));
}

CUDA_TEST(ptx, branches_and_keeps_registers_between_statements)
{
    assert_passes(PTX("branches", .block = { 40 }));
    assert_passes(PTX("across_statements", .block = { 40 }));
}

CUDA_TEST(ptx, has_what_cccl_uses_at_compute_capability_9)
{
    assert_passes(PTX("dots_and_elections", .block = { 64 }, .engines = FIBERS_WILL_DO));
    assert_passes(PTX("wide_atomics", .block = { 40 }, .engines = FIBERS_WILL_DO));
    assert_passes(PTX("address_spaces", .grid = { 4 }, .block = { 8 }, .cluster = { 2 }));
    assert_passes(PTX("split_barriers", .block = { 64 }, .engines = FIBERS_WILL_DO));
}

CUDA_TEST(ptx, a_literal_of_another_kernel_is_global_memory)
{
    kiln_program *program = load_program(fixture.context, "ptx.cu");
    kiln_launch_options options = { .grid = EXTENTS(1),
                                    ARGUMENTS(BUFFER(make_buffer(NULL, sizeof(void *)))) };
    launch(find_kernel(program, "keep_a_literal"), options);
    launch(find_kernel(program, "test_what_was_kept"), options);
    assert_ok(kiln_stream_sync(fixture.stream));
}

CUDA_TEST(ptx, the_rest_is_an_error_at_its_line)
{
    static const struct {
        const char *text, *words;
    } refusals[] = {
        { "wgmma.fence.sync.aligned;", "instruction 'wgmma.fence.sync.aligned'" },
        { "add.sat.u32 %0, %0, 1;", "instruction 'add.sat.u32'" },
        { "add.s32 %0, 1;", "with 2 operands" },
        { "ldmatrix.sync.aligned.m8n8.x4.b16 {%0, %0}, [%0];", "2 registers in place of 4" },
        { "ldmatrix.sync.aligned.m8n8.x2.b16 %0, [%0];", "1 register in place of 2" },
        { "stmatrix.sync.aligned.m8n8.x1.b16 [%0], {%0, %0};", "2 registers in place of 1" },
        { "mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %0}, {%0}, {%0}, {%0, %0, %0};",
          "3 registers in place of 2" },
        { "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %0}, {%0, %0}, {%0}, {%0, %0};",
          "2 registers in place of 1" },
        { "ld.v4.u32 {%0, %0}, [%0];", "2 registers in place of 4" },
        { "mov.b64 {%0, %0, %0}, 0;", "3 registers in place of 4" },
        { "add.s32 %0, {%0, %0}, 1;", "2 registers in place of 1" },
        { "add.s32 %0, , [];", "operand ''" },
        { "mov.u32 %0, %%smid;", "operand '%smid'" },
        { "{ .reg .u32 gone; } mov.u32 %0, gone;", "operand 'gone'" },
        { "mov.f32 %0, !1;", "operand '!1'" },
        { "mov.u32 {}, %0;", "operand '{}'" },
        { "ld.u32 %0, [];", "operand ''" },
        { "{ inner: } bra inner;", "'inner', which is no label" },
        { "twice: twice:", "two PTX labels" },
        { "addc.u32 %0, %0, 0;", "carry" },
        { "mov.b16 %0, 1.5;", "operand '1.5'" },
        { "add.ftz.s32 %0, %0;", "instruction 'add.ftz.s32'" },
        { "}", "braces" },
    };
    g_autoptr(GString) text = g_string_new("__global__ void kernel(int *x) {\n");
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
        g_string_append_printf(text, "asm(\"%s\" : \"+r\"(*x));\n", refusals[i].text);
    g_string_append(text, "}\n");

    const char *log = build_errors_of(text->str);
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
        assert_error_at(log, 2 + i, refusals[i].words);
}
