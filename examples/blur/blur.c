/* kiln-blur: blurs a picture with the kernel in blur.cl. */
#include "blur_source.h"
#include "picture.h"

#include <kiln.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>

#define SAMPLE_PATH "kiln-sample.png"

enum { TILE_WIDTH = 32, TILE_HEIGHT = 32, MAX_RADIUS = 32, EXIT_USAGE = 2 };

struct outcome {
    double milliseconds;
    kiln_engine engine;
    uint32_t workers;
};

/* Ends the program if a call to libkiln failed. The daemon frees all that a client leaves. */
static void check(kiln_code code)
{
    if (code != KILN_OK) {
        g_printerr("%s", kiln_last_report()->text);
        exit(EXIT_FAILURE);
    }
}

static kiln_kernel *build_kernel(kiln_context *context, int radius)
{
    g_autofree char *defines = g_strdup_printf("-DRADIUS=%d -DTILE_WIDTH=%d -DTILE_HEIGHT=%d",
                                               radius, TILE_WIDTH, TILE_HEIGHT);
    g_auto(GStrv) options = g_strsplit(defines, " ", -1);
    kiln_source source = { .size = sizeof source,
                           .path = "blur.cl",
                           .text = BLUR_SOURCE,
                           .options = (const char *const *)options,
                           .option_count = g_strv_length(options) };
    kiln_module *module;
    kiln_program *program;
    kiln_kernel *kernel;
    check(kiln_module_compile(&source, &module));
    check(kiln_program_load(context, module, &program));
    kiln_module_release(module);
    check(kiln_program_kernel(program, "blur", &kernel));
    return kernel;
}

static kiln_buffer *upload(kiln_context *context, kiln_stream *stream, const void *data,
                           size_t size)
{
    kiln_buffer *buffer;
    check(kiln_buffer_create(context, size, &buffer));
    check(kiln_write(stream, buffer, 0, data, size));
    return buffer;
}

/* A Gaussian whose standard deviation is half the radius. */
static kiln_buffer *upload_weights(kiln_context *context, kiln_stream *stream, int radius)
{
    float weights[2 * MAX_RADIUS + 1], total = 0;
    int count = 2 * radius + 1;
    for (int tap = 0; tap < count; tap++) {
        float distance = (float)(tap - radius) / (float)radius;
        weights[tap] = expf(-2 * distance * distance);
        total += weights[tap];
    }
    for (int tap = 0; tap < count; tap++)
        weights[tap] /= total;
    return upload(context, stream, weights, count * sizeof *weights);
}

static double time_launch(kiln_stream *stream, kiln_kernel *kernel,
                          const kiln_launch_options *launch)
{
    kiln_event *start, *end;
    uint64_t start_ns, end_ns;
    check(kiln_event_record(stream, &start));
    check(kiln_launch(stream, kernel, launch));
    check(kiln_event_record(stream, &end));
    check(kiln_stream_sync(stream));
    check(kiln_event_time(start, &start_ns));
    check(kiln_event_time(end, &end_ns));
    return (double)(end_ns - start_ns) / 1e6;
}

static struct outcome blur(GdkPixbuf *picture, int radius)
{
    int width = gdk_pixbuf_get_width(picture), height = gdk_pixbuf_get_height(picture);
    size_t size = gdk_pixbuf_get_byte_length(picture);
    void *pixels = gdk_pixbuf_get_pixels(picture);

    kiln_context *context;
    kiln_stream *stream;
    kiln_buffer *result;
    check(kiln_context_open(NULL, &context));
    check(kiln_stream_open(context, &stream));
    check(kiln_buffer_create(context, size, &result));
    kiln_kernel *kernel = build_kernel(context, radius);

    kiln_argument arguments[] = {
        { KILN_ARGUMENT_BUFFER, .buffer = upload(context, stream, pixels, size) },
        { KILN_ARGUMENT_BUFFER, .buffer = result },
        { KILN_ARGUMENT_BUFFER, .buffer = upload_weights(context, stream, radius) },
        { KILN_ARGUMENT_VALUE, &width, sizeof width },
        { KILN_ARGUMENT_VALUE, &height, sizeof height },
    };
    uint64_t grid[] = { (width + TILE_WIDTH - 1) / TILE_WIDTH,
                        (height + TILE_HEIGHT - 1) / TILE_HEIGHT };
    kiln_launch_options launch = { .size = sizeof launch,
                                   .dimensions = 2,
                                   .grid = grid,
                                   .arguments = arguments,
                                   .argument_count = G_N_ELEMENTS(arguments) };

    /* Planning builds the native code, which keeps the compiler out of the time. */
    kiln_launch_plan plan = { .size = sizeof plan };
    check(kiln_plan_launch(kernel, &launch, &plan));
    struct outcome outcome = { time_launch(stream, kernel, &launch), plan.engine,
                               kiln_context_device(context)->workers };
    check(kiln_read(stream, result, 0, pixels, size));
    check(kiln_context_close(context));
    return outcome;
}

static char *default_output(const char *input)
{
    g_autofree char *name = g_path_get_basename(input);
    char *extension = strrchr(name, '.');
    if (extension)
        *extension = '\0';
    return g_strconcat(name, "-blurred.png", NULL);
}

static bool blur_file(const char *input, const char *output, int radius, GError **error)
{
    g_autoptr(GdkPixbuf) picture = input ? picture_load(input, error) : picture_draw_sample();
    if (!picture || (!input && !picture_save(picture, SAMPLE_PATH, error)))
        return false;
    input = input ? input : SAMPLE_PATH;

    struct outcome outcome = blur(picture, radius);
    g_autofree char *path = output ? g_strdup(output) : default_output(input);
    if (!picture_save(picture, path, error))
        return false;
    printf("Blurred %s (%d x %d, radius %d) in %.1f ms on the %s engine with %u worker%s.\n"
           "Wrote %s\n",
           input, gdk_pixbuf_get_width(picture), gdk_pixbuf_get_height(picture), radius,
           outcome.milliseconds, outcome.engine == KILN_ENGINE_SIMD ? "simd" : "fibers",
           outcome.workers, outcome.workers == 1 ? "" : "s", path);
    return true;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    int radius = 8;
    const GOptionEntry entries[] = {
        { "radius", 'r', 0, G_OPTION_ARG_INT, &radius, "From 1 to 32 (default: 8)", "PIXELS" },
        { NULL },
    };
    g_autoptr(GOptionContext) options = g_option_context_new("[PICTURE [OUTPUT]]");
    g_option_context_set_summary(options, "Blurs a PNG or JPEG on Kiln. With no PICTURE, it draws "
                                          "one as " SAMPLE_PATH ".");
    g_option_context_add_main_entries(options, entries, NULL);

    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(options, &argc, &argv, &error) || argc > 3 || radius < 1 ||
        radius > MAX_RADIUS) {
        g_printerr("kiln-blur: %s; see --help\n", error      ? error->message
                                                  : argc > 3 ? "give one picture and one output"
                                                             : "the radius is from 1 to 32");
        return EXIT_USAGE;
    }
    if (!blur_file(argc > 1 ? argv[1] : NULL, argc > 2 ? argv[2] : NULL, radius, &error)) {
        g_printerr("kiln-blur: %s\n", error->message);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
