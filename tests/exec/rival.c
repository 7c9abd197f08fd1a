#include "tests/exec/rival.h"

#include "tests/support/fixture.h"

#include <glib.h>

struct rival {
    kiln_context *context;
    kiln_stream *stream;
};

static const char source[] = "kernel void churn(global uint *out, ulong trips)\n"
                             "{\n"
                             "    uint x = get_global_id(0);\n"
                             "    for (ulong i = 0; i < trips; i++)\n"
                             "        x = x * x + 12345;\n"
                             "    out[get_global_id(0)] = x;\n"
                             "}\n";

struct rival *rival_start(void)
{
    struct rival *rival = g_new(struct rival, 1);
    kiln_module *module;
    kiln_program *program;
    kiln_kernel *kernel;
    kiln_buffer *out;
    assert_ok(kiln_context_open(NULL, &rival->context));
    assert_ok(kiln_stream_open(rival->context, &rival->stream));
    assert_ok(kiln_module_compile(&(kiln_source){ sizeof(kiln_source), .text = source }, &module));
    assert_ok(kiln_program_load(rival->context, module, &program));
    kiln_module_release(module);
    assert_ok(kiln_program_kernel(program, "churn", &kernel));
    const uint64_t workers = kiln_context_device(rival->context)->workers;
    assert_ok(kiln_buffer_create(rival->context, workers * sizeof(uint32_t), &out));

    uint64_t trips = 1;
    const kiln_launch_options options = {
        sizeof options, 1, .grid = &workers,
        ARGUMENTS(BUFFER(out), (kiln_argument){ .value = &trips, .size = sizeof trips })
    };
    assert_ok(kiln_launch(rival->stream, kernel, &options));
    assert_ok(kiln_stream_sync(rival->stream));
    trips = UINT64_MAX;
    assert_ok(kiln_launch(rival->stream, kernel, &options));
    assert_ok(kiln_stream_flush(rival->stream));
    return rival;
}

void rival_stop(struct rival *rival)
{
    assert_ok(kiln_stream_cancel(rival->stream));
    cr_assert_eq(kiln_context_close(rival->context), KILN_ERROR_CANCELLED);
    g_free(rival);
}
