#include "tests/support/fixture.h"

#include <glib.h>

TestSuite(collectives, .init = fixture_start, .fini = fixture_stop);

static kiln_kernel *build_collectives(const char *name)
{
    kiln_source source = {
        .size = sizeof source,
        .path = source_path("tests/builtins/collectives.cl"),
        .options = (const char *[]){ "-cl-std=CL3.0" },
        .option_count = 1,
    };
    kiln_module *module;
    kiln_program *program;
    kiln_kernel *kernel;
    assert_ok(kiln_module_compile(&source, &module));
    assert_ok(kiln_program_load(fixture.context, module, &program));
    kiln_module_release(module);
    assert_ok(kiln_program_kernel(program, name, &kernel));
    return kernel;
}

/* Two blocks and a partial one. */
static void check_block(kiln_kernel *kernel, kiln_engine engine, const uint64_t block[2])
{
    const uint64_t global_size[] = { 2 * block[0] + (block[0] + 1) / 2, block[1] };
    size_t count = global_size[0] * global_size[1], bytes = count * sizeof(int32_t);
    g_autofree int32_t *values = g_malloc(bytes);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < count; i++)
        values[i] = g_rand_int_range(random, -1000, 1000);

    kiln_buffer *failures = make_buffer(NULL, bytes);
    launch(kernel, (kiln_launch_options){
                       .dimensions = 2,
                       .global_size = global_size,
                       .block = block,
                       .engine = engine,
                       ARGUMENTS(BUFFER(make_buffer(values, bytes)), BUFFER(failures),
                                 BUFFER(make_buffer(NULL, bytes))),
                   });
    read_buffer(failures, values, bytes);
    for (size_t i = 0; i < count; i++)
        cr_assert_eq(values[i], 0, "line %d fails for unit %zu on engine %d, block %zu by %zu",
                     values[i], i, engine, (size_t)block[0], (size_t)block[1]);
}

static void check_kernel(const char *name)
{
    kiln_kernel *kernel = build_collectives(name);
    const uint64_t blocks[][2] = { { 1, 1 }, { 13, 5 }, { 256, 1 } };
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
        check_block(kernel, KILN_ENGINE_FIBERS, blocks[i]);
        check_block(kernel, KILN_ENGINE_SIMD, blocks[i]);
    }
}

Test(collectives, work_groups_agree_with_a_loop, .timeout = 120)
{
    check_kernel("work_groups");
}

Test(collectives, sub_groups_agree_with_a_loop, .timeout = 120)
{
    check_kernel("sub_groups");
}

Test(collectives, copies_are_complete_after_the_wait, .timeout = 120)
{
    check_kernel("copies");
}

Test(collectives, units_that_have_returned_add_nothing, .timeout = 120)
{
    check_kernel("after_a_return");
}
