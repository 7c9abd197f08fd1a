/* Rule 9 of the stream contract, as libkiln has it: a mark goes with the read that reports it. */
#include "tests/library/common.h"

TestSuite(spoiled, .init = fixture_start, .fini = fixture_stop, .timeout = 60);

static kiln_code try_read(kiln_buffer *buffer)
{
    return kiln_read(fixture.stream, buffer, 0, &(uint32_t){ 0 }, sizeof(uint32_t));
}

static void skip(kiln_kernel *kernel, kiln_argument argument)
{
    submit_refusal(fixture.stream);
    launch(kernel, (kiln_launch_options){ .grid = EXTENTS(1), ARGUMENTS(argument) });
    assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_LIMIT);
}

static kiln_argument address_in(kiln_buffer *buffer, uint64_t offset)
{
    return (kiln_argument){ KILN_ARGUMENT_ADDRESS,
                            .address = kiln_buffer_address(buffer) + offset };
}

static kiln_kernel *cuda_kernel(const char *text, kiln_program **ret_program)
{
    kiln_source source = { sizeof source, KILN_LANGUAGE_CUDA, .path = "k.cu", .text = text };
    kiln_module *module;
    kiln_kernel *kernel;
    assert_ok(kiln_module_compile(&source, &module));
    assert_ok(kiln_program_load(fixture.context, module, ret_program));
    kiln_module_release(module);
    assert_ok(kiln_program_kernel(*ret_program, "k", &kernel));
    return kernel;
}

Test(spoiled, a_map_on_another_stream_fails_once_with_the_first_cause_which_is_logged_once)
{
    kiln_buffer *buffer = make_buffer(NULL, 4);
    launch(test_kernel("store"),
           (kiln_launch_options){ .grid = EXTENTS(1),
                                  ARGUMENTS(BUFFER(buffer), VALUE(uint32_t, UINT32_MAX)) });
    await_idle(fixture.stream);
    kiln_stream *other = open_stream();
    void *mapped = NULL;
    assert_fails(kiln_map(other, buffer, &mapped), KILN_ERROR_MEMORY_FAULT);
    const kiln_error *cause = kiln_last_report()->errors[0];
    cr_assert(!mapped && cause->command == 1 && cause->location.line == 15, "%s", cause->text);
    cr_assert_str_eq(cause->kernel, "store");
    assert_ok(kiln_map(other, buffer, &mapped));

    json_auto_t *status = daemon_status();
    cr_assert_eq(json_array_size(json_at(status, "errors")), 1);
    assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_MEMORY_FAULT);
}

Test(spoiled, a_launch_that_the_library_refuses_spoils_its_output)
{
    kiln_buffer *buffer = make_buffer(NULL, 4), *other = make_buffer(NULL, 4);
    launch(test_kernel("add"),
           (kiln_launch_options){ .grid = EXTENTS(1),
                                  .block = EXTENTS(2048),
                                  ARGUMENTS(BUFFER(buffer), VALUE(uint32_t, 1)) });
    assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_LIMIT);
    assert_ok(try_read(other));
    assert_fails(try_read(buffer), KILN_ERROR_LIMIT);
}

Test(spoiled, a_refused_write_spoils_its_buffer_and_a_copy_does_not_pass_that_on_in_silence)
{
    kiln_region from = { make_buffer(NULL, 4) }, to = { make_buffer(NULL, 4) };
    assert_ok(kiln_write(fixture.stream, from.buffer, 0, "abcde", 5));
    assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_INVALID);
    assert_fails(kiln_transfer(fixture.stream, &to, &from, &(kiln_extent){ 4, 1, 1 }, true),
                 KILN_ERROR_INVALID);
    assert_fails(try_read(to.buffer), KILN_ERROR_INVALID);
    assert_fails(try_read(from.buffer), KILN_ERROR_INVALID);
    assert_ok(try_read(from.buffer));
}

Test(spoiled, a_failure_that_nobody_has_heard_of_removes_no_mark)
{
    kiln_region from = { make_buffer(NULL, 4) };
    skip(test_kernel("add"), BUFFER(from.buffer));
    kiln_stream *other = open_stream();
    uint32_t word;
    assert_ok(kiln_transfer(other, &(kiln_region){ .host = &word }, &from,
                            &(kiln_extent){ 4, 1, 1 }, false));
    await_idle(other);
    assert_fails(try_read(from.buffer), KILN_ERROR_LIMIT);
}

Test(spoiled, an_address_or_a_variable_names_its_buffer)
{
    kiln_program *program;
    kiln_kernel *kernel = cuda_kernel("__device__ int count;\n"
                                      "__device__ void down(int *p) { if (*p) --*p, down(p); }\n"
                                      "__global__ void k(int *end) { down(end - 1), count++; }",
                                      &program);
    kiln_buffer *buffer = make_buffer(NULL, 4), *other = make_buffer(NULL, 4), *globals;
    assert_ok(kiln_program_global(program, "count", &globals, &(uint64_t){ 0 }, &(uint64_t){ 0 }));
    skip(kernel, address_in(buffer, 4));
    assert_ok(try_read(other));
    assert_fails(try_read(buffer), KILN_ERROR_LIMIT);
    assert_fails(try_read(globals), KILN_ERROR_LIMIT);
}

Test(spoiled, a_stored_pointer_may_lead_to_any_buffer_that_there_was)
{
    kiln_program *program;
    kiln_kernel *kernel = cuda_kernel("__global__ void k(int **p) { **p = 1; }", &program);
    kiln_buffer *target = make_buffer(NULL, 4);
    skip(kernel, BUFFER(make_buffer(&(uint64_t){ kiln_buffer_address(target) }, 8)));
    assert_ok(try_read(make_buffer(NULL, 4)));
    assert_fails(try_read(target), KILN_ERROR_LIMIT);
    assert_ok(try_read(target));
}

Test(spoiled, an_empty_launch_neither_spoils_nor_renews)
{
    kiln_buffer *sound = make_buffer(NULL, 4), *spoiled = make_buffer(NULL, 4);
    submit_refusal(fixture.stream);
    assert_ok(submit_add(fixture.stream, test_kernel("add"), sound, 0, 1));
    add_to(fixture.stream, spoiled, 1);
    assert_fails(kiln_stream_sync(fixture.stream), KILN_ERROR_LIMIT);
    assert_ok(submit_add(fixture.stream, test_kernel("add"), spoiled, 0, 1));
    assert_ok(try_read(sound));
    assert_fails(try_read(spoiled), KILN_ERROR_LIMIT);
}
