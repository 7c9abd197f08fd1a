/* Stored modules, and links. */
#include "proto/module.pb-c.h"
#include "tests/compiler/helpers.h"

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

/* The files were built from the sources beside them, and must never be built again. */
Test(modules, those_stored_by_the_first_release_still_run)
{
    g_autoptr(kiln_module) opencl = open_stored("format1.cl.kiln");
    ASSERT_WRITES(kernel_of(opencl, "mirror"), 1, 4, 709, 604, 501, 400);
    g_autoptr(kiln_module) cuda = open_stored("format1.cu.kiln");
    ASSERT_WRITES(kernel_of(cuda, "swap<3>"), 1, 4, 14, 0, 42, 28);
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
static kiln_code open_changed(void (*change)(Kiln__Module *), kiln_module **ret)
{
    g_autoptr(kiln_module) module = open_stored("format1.cl.kiln");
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
    cr_assert_eq(open_changed(raise_format, &module), KILN_ERROR_BUILD);
    assert_report_has("format 99");
    cr_assert_eq(open_changed(relocate_past_the_end, &module), KILN_ERROR_BUILD);
    assert_report_has("damaged");
    assert_ok(open_changed(cut_bitcode, &module));
    kiln_variant *none;
    cr_assert_eq(kiln_module_build_variant(module, 0, NULL, &none), KILN_ERROR_BUILD);
    assert_report_has("damaged");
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
