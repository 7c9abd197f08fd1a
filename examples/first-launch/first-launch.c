/* libkiln from a first launch to a drained error.
 *
 *   cc first-launch.c $(pkg-config --cflags --libs kiln) -o first-launch && ./first-launch */
#include <inttypes.h>
#include <kiln.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 4096 };

static const char scale_source[] = "__kernel void scale(__global float *data, float factor)\n"
                                   "{\n"
                                   "    data[get_global_id(0)] *= factor;\n"
                                   "}\n";

static void check(kiln_code code)
{
    if (code != KILN_OK) {
        fputs(kiln_last_report()->text, stderr);
        exit(EXIT_FAILURE);
    }
}

static kiln_kernel *build_kernel(kiln_context *context)
{
    kiln_source source = { .size = sizeof source, .path = "scale.cl", .text = scale_source };
    kiln_module *module;
    kiln_program *program;
    kiln_kernel *kernel;
    check(kiln_module_compile(&source, &module));
    check(kiln_program_load(context, module, &program));
    kiln_module_release(module);
    check(kiln_program_kernel(program, "scale", &kernel));
    return kernel;
}

static void submit_doubling(kiln_stream *stream, kiln_kernel *kernel, kiln_buffer *buffer,
                            uint64_t block)
{
    float factor = 2;
    uint64_t units = COUNT;
    kiln_argument arguments[] = {
        { .kind = KILN_ARGUMENT_BUFFER, .buffer = buffer },
        { .kind = KILN_ARGUMENT_VALUE, .value = &factor, .size = sizeof factor },
    };
    kiln_launch_options launch = { .size = sizeof launch,
                                   .dimensions = 1,
                                   .global_size = &units,
                                   .block = &block,
                                   .arguments = arguments,
                                   .argument_count = 2 };
    check(kiln_launch(stream, kernel, &launch));
}

/* A read waits for the stream, and gives either the data or all that went wrong before it. */
static void read_and_tell(kiln_stream *stream, kiln_buffer *buffer)
{
    float last;
    if (kiln_read(stream, buffer, (COUNT - 1) * sizeof last, &last, sizeof last) == KILN_OK) {
        printf("The last element is %g.\n", last);
        return;
    }
    const kiln_report *report = kiln_last_report();
    for (size_t i = 0; i < report->error_count; i++)
        printf("The read gave no data but the error '%s': %s\n",
               kiln_code_name(report->errors[i]->code), report->errors[i]->sentence);
    printf("Commands skipped: %" PRIu64 "\n", report->skipped);
}

int main(void)
{
    static float data[COUNT];
    for (int i = 0; i < COUNT; i++)
        data[i] = (float)(i + 1);

    kiln_context *context;
    kiln_stream *stream;
    kiln_buffer *buffer;
    check(kiln_context_open(NULL, &context));
    check(kiln_stream_open(context, &stream));
    check(kiln_buffer_create(context, sizeof data, &buffer));
    check(kiln_write(stream, buffer, 0, data, sizeof data));
    kiln_kernel *kernel = build_kernel(context);

    submit_doubling(stream, kernel, buffer, 256);
    read_and_tell(stream, buffer);

    /* Submitting does not fail. The daemon refuses the first launch, and skips the second. */
    submit_doubling(stream, kernel, buffer, 2048);
    submit_doubling(stream, kernel, buffer, 256);
    read_and_tell(stream, buffer);

    /* That read drained the errors, so the stream works again. */
    submit_doubling(stream, kernel, buffer, 256);
    read_and_tell(stream, buffer);

    check(kiln_context_close(context));
    return EXIT_SUCCESS;
}
