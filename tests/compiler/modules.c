/* Stored modules, and links. */
#include "proto/module.pb-c.h"
#include "tests/compiler/helpers.h"

#include <criterion/redirect.h>
#include <xxhash.h>

TestSuite(modules, .init = fixture_start, .fini = fixture_stop, .timeout = 60);

enum { HEADER_BYTES = 16 };

static kiln_module *open_stored(const char *name)
{
    g_autofree char *relative = g_strconcat("tests/compiler/stored/", name, NULL);
    g_autofree char *bytes = NULL;
    size_t count;
    cr_assert(g_file_get_contents(source_path(relative), &bytes, &count, NULL));
    kiln_module *module;
    assert_ok(kiln_module_open(bytes, count, &module));
    return module;
}

static kiln_module *link_stored(const char *name)
{
    g_autoptr(kiln_module) object = open_stored(name);
    kiln_module *module;
    assert_ok(kiln_module_link(&object, 1, KILN_MODULE_EXECUTABLE, &module));
    return module;
}

#define ASSERT_CHECKS_HOLD(module, name)                                                           \
    ASSERT_WRITES(kernel_of(module, name), 2, 4, 1, 1, 1, 1, 1, 1, 1, 1)

static void run_stored(kiln_module *opencl, kiln_module *cuda)
{
    ASSERT_WRITES(kernel_of(opencl, "mirror"), 1, 4, 709, 604, 501, 400);
    ASSERT_CHECKS_HOLD(opencl, "language");
    ASSERT_WRITES(kernel_of(cuda, "swap<3>"), 1, 4, 14, 0, 42, 28);
    ASSERT_WRITES(kernel_of(cuda, "waits"), 1, 4, 8, 8, 8, 8);
    ASSERT_CHECKS_HOLD(cuda, "dialect");
    ASSERT_CHECKS_HOLD(cuda, "language");
}

/* The files were built from the sources beside them, and must never be built again. Together they
 * call every operation of the first release. */
Test(modules, those_stored_by_the_first_release_still_run)
{
    g_autoptr(kiln_module) opencl = open_stored("format1.cl.kiln");
    g_autoptr(kiln_module) cuda = open_stored("format1.cu.kiln");
    run_stored(opencl, cuda);
}

Test(modules, objects_stored_by_the_first_release_still_link_and_run)
{
    g_autoptr(kiln_module) opencl = link_stored("format1.cl.object.kiln");
    g_autoptr(kiln_module) cuda = link_stored("format1.cu.object.kiln");
    run_stored(opencl, cuda);
}

/* The tests of overloads do this for OpenCL, whose symbols follow from its specification. */
Test(modules, every_cuda_function_that_a_stored_object_may_call_is_defined)
{
    g_autofree char *list = NULL;
    cr_assert(g_file_get_contents(source_path("tests/compiler/stored/format1.cu.symbols"), &list,
                                  NULL, NULL));
    g_auto(GStrv) symbols = g_strsplit(g_strchomp(list), "\n", -1);
    g_autoptr(GString) text = g_string_new("__global__ void k() {\n");
    for (size_t i = 0; symbols[i]; i++)
        g_string_append_printf(text, "__device__ void f%zu() asm(\"%s\"); f%zu();\n", i, symbols[i],
                               i);
    g_string_append(text, "}\n");
    kiln_module_release(
        compile((kiln_source){ .language = KILN_LANGUAGE_CUDA, .text = text->str }));
}

Test(modules, stored_kernels_take_their_arguments_and_print)
{
    struct {
        char tag;
        double value;
    } record = { 1, 2.5 };
    float vector[4] = { 1, 2, 3 };
    int64_t constants[] = { 0, -5000000000 };
    g_autoptr(kiln_module) module = open_stored("format1.cl.kiln");
    cr_redirect_stdout();
    launch(kernel_of(module, "arguments"),
           (kiln_launch_options){ .grid = EXTENTS(1),
                                  ARGUMENTS(VALUE(int8_t, -1),
                                            { .value = vector, .size = sizeof vector },
                                            { .value = &record, .size = sizeof record }, SHARED(4),
                                            BUFFER(make_buffer(constants, sizeof constants))) });
    assert_ok(kiln_stream_sync(fixture.stream));
    cr_assert_stdout_eq_str("-1 1,2,3 2.5 -300 -5000000000 text\n");
}

Test(modules, stored_kernels_stop_with_their_cause_and_line)
{
    static const char *const causes[] = { "format1.cu:80:", "how != 1" };
    static const kiln_code codes[] = { KILN_ERROR_TRAP, KILN_ERROR_ASSERTION };
    g_autoptr(kiln_module) module = open_stored("format1.cu.kiln");
    kiln_kernel *kernel = kernel_of(module, "stops");
    for (int how = 0; how < 2; how++) {
        launch(kernel, (kiln_launch_options){ .grid = EXTENTS(1), ARGUMENTS(VALUE(int, how)) });
        cr_assert_eq(kiln_stream_sync(fixture.stream), codes[how]);
        assert_report_has(causes[how]);
    }
}

Test(modules, every_damaged_or_cut_copy_is_refused)
{
    g_autoptr(kiln_module) module = open_stored("format1.cl.kiln");
    const kiln_module_info *info = kiln_module_describe(module);
    g_autofree uint8_t *bytes = g_memdup2(info->bytes, info->byte_count);
    kiln_module *none;
    for (size_t i = 0; i < info->byte_count; i++) {
        cr_assert_eq(kiln_module_open(bytes, i, &none), KILN_ERROR_BUILD, "cut at %zu", i);
        bytes[i] ^= 1 << i % 8;
        cr_assert_eq(kiln_module_open(bytes, info->byte_count, &none), KILN_ERROR_BUILD, "byte %zu",
                     i);
        bytes[i] ^= 1 << i % 8;
    }
}

/* Opens a stored module after `change`, with a hash that fits. */
static kiln_code open_changed(const char *name, void (*change)(Kiln__Module *), kiln_module **ret)
{
    g_autoptr(kiln_module) module = open_stored(name);
    const kiln_module_info *info = kiln_module_describe(module);
    Kiln__Module *message = kiln__module__unpack(NULL, info->byte_count - HEADER_BYTES,
                                                 (const uint8_t *)info->bytes + HEADER_BYTES);
    change(message);
    g_autofree uint8_t *bytes = g_malloc(HEADER_BYTES + kiln__module__get_packed_size(message));
    size_t size = kiln__module__pack(message, bytes + HEADER_BYTES);
    kiln__module__free_unpacked(message, NULL);
    uint64_t header[] = { *(const uint64_t *)info->bytes, XXH3_64bits(bytes + HEADER_BYTES, size) };
    memcpy(bytes, header, sizeof header);
    return kiln_module_open(bytes, HEADER_BYTES + size, ret);
}

static void raise_format(Kiln__Module *message)
{
    message->format = 99;
}

static void relocate_past_the_end(Kiln__Module *message)
{
    message->relocations[0] = message->globals_bytes - 1;
}

static void cut_bitcode(Kiln__Module *message)
{
    message->bitcode.len = message->bitcode.len / 8 * 4;
}

Test(modules, parts_that_do_not_fit_are_refused_with_the_cause)
{
    g_autoptr(kiln_module) module = NULL;
    cr_assert_eq(open_changed("format1.cl.kiln", raise_format, &module), KILN_ERROR_BUILD);
    assert_report_has("format 99");
    cr_assert_eq(open_changed("format1.cl.kiln", relocate_past_the_end, &module), KILN_ERROR_BUILD);
    assert_report_has("damaged");
    assert_ok(open_changed("format1.cl.kiln", cut_bitcode, &module));
    kiln_variant *none;
    cr_assert_eq(kiln_module_build_variant(module, 0, NULL, &none), KILN_ERROR_BUILD);
    assert_report_has("damaged");
}

static void call_it_executable(Kiln__Module *message)
{
    message->kind = KILN__MODULE_KIND__MODULE_KIND_EXECUTABLE;
}

Test(modules, a_call_that_this_release_has_no_code_for_is_named)
{
    g_autoptr(kiln_module) module = NULL;
    assert_ok(open_changed("format1.cl.object.kiln", call_it_executable, &module));
    kiln_variant *none;
    cr_assert_eq(kiln_module_build_variant(module, 0, NULL, &none), KILN_ERROR_BUILD);
    assert_report_has("from a later release: it calls _Z");
}

Test(modules, objects_and_libraries_link_into_an_executable)
{
    g_autoptr(kiln_module) user = compile((kiln_source){
        .kind = KILN_MODULE_OBJECT,
        .path = "user.cl",
        .text = "extern constant int base; int twice(int); static int own(void) { return 1; }\n"
                "kernel void k(global int *out) { *out = twice(base) + own(); }" });
    g_autoptr(kiln_module) helper = compile(
        (kiln_source){ .kind = KILN_MODULE_OBJECT,
                       .text = "constant int base = 20; static int own(void) { return 2; }\n"
                               "int twice(int x) { return own() * max(x, 0); }" });
    g_autoptr(kiln_module) library = NULL;
    g_autoptr(kiln_module) whole = NULL;
    assert_ok(kiln_module_link(&helper, 1, KILN_MODULE_LIBRARY, &library));
    assert_ok(
        kiln_module_link((kiln_module *[]){ library, user }, 2, KILN_MODULE_EXECUTABLE, &whole));
    ASSERT_WRITES(kernel_of(whole, "k"), 1, 1, 41);

    kiln_module *none;
    cr_assert_eq(kiln_module_link(&user, 1, KILN_MODULE_EXECUTABLE, &none), KILN_ERROR_BUILD);
    assert_report_has("user.cl:2:41: error: 'twice' is used but never defined");
    cr_assert_eq(
        kiln_module_link((kiln_module *[]){ library, helper }, 2, KILN_MODULE_LIBRARY, &none),
        KILN_ERROR_BUILD);
    assert_report_has("multiply defined");
    cr_assert_eq(kiln_module_link(&whole, 1, KILN_MODULE_EXECUTABLE, &none), KILN_ERROR_INVALID);
}
