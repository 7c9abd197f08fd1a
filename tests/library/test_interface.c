/* What every later release must keep. */
#include "tests/library/common.h"

#include <dlfcn.h>

TestSuite(interface, .timeout = 60);

Test(interface, every_released_symbol_is_exported_under_its_version)
{
    void *library = dlopen(installed_path("lib/libkiln.so.1"), RTLD_NOW);
    cr_assert_not_null(library, "%s", dlerror());
    g_autofree char *text = NULL;
    cr_assert(
        g_file_get_contents(source_path("tests/library/released.symbols"), &text, NULL, NULL));
    g_auto(GStrv) lines = g_strsplit(g_strstrip(text), "\n", -1);
    cr_assert_gt(g_strv_length(lines), 0);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, "@", 2);
        cr_expect_not_null(dlvsym(library, parts[0], parts[1]), "%s has gone", *line);
    }
}

Test(interface, every_function_of_the_header_is_on_the_released_list)
{
    g_autofree char *header = NULL, *released = NULL;
    cr_assert(g_file_get_contents(installed_path("include/kiln.h"), &header, NULL, NULL));
    cr_assert(
        g_file_get_contents(source_path("tests/library/released.symbols"), &released, NULL, NULL));
    g_autoptr(GRegex) pattern = g_regex_new("\nKILN_API [^(]*\\b(kiln_\\w+)\\(", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    cr_assert(g_regex_match(pattern, header, 0, &match));
    do {
        g_autofree char *entry = g_match_info_expand_references(match, "\\1@", NULL);
        cr_expect_not_null(strstr(released, entry), "%s is not listed", entry);
    } while (g_match_info_next(match, NULL));
}

/* A struct may grow only at its end, which leaves its last field where it is. */
Test(interface, fields_and_codes_keep_their_places)
{
    cr_expect_eq(offsetof(kiln_error, count), 88);
    cr_expect_eq(offsetof(kiln_report, text), 32);
    cr_expect_eq(offsetof(kiln_context_options, data), 40);
    cr_expect_eq(offsetof(kiln_context_options, flags), 48);
    cr_expect_eq(offsetof(kiln_device, max_queued_commands), 136);
    cr_expect_eq(offsetof(kiln_source, header_count), 64);
    cr_expect_eq(offsetof(kiln_parameter, qualifiers), 36);
    cr_expect_eq(offsetof(kiln_signature, uniform_blocks), 80);
    cr_expect_eq(offsetof(kiln_module_info, byte_count), 48);
    cr_expect_eq(offsetof(kiln_launch_options, timeout_seconds), 96);
    cr_expect_eq(offsetof(kiln_launch_plan, max_resident_blocks), 32);
    cr_expect_eq(offsetof(kiln_launch_plan, polls), 40);
    /* These carry no size, so they cannot grow at all. */
    cr_expect_eq(sizeof(kiln_argument), 40);
    cr_expect_eq(sizeof(kiln_region), 40);
    cr_expect_eq(sizeof(kiln_extent), 24);
    cr_expect_eq(sizeof(kiln_note), 24);
    cr_expect_eq(sizeof(kiln_header), 16);
    cr_expect_str_eq(kiln_code_name(25), "division-by-zero");
}

Test(interface, takes_options_of_an_older_or_newer_size, .init = fixture_start,
     .fini = fixture_stop)
{
    kiln_buffer *buffer = make_buffer(NULL, 4);
    struct {
        kiln_launch_options known;
        uint64_t later;
    } options = { { offsetof(kiln_launch_options, dynamic_shared_bytes), 1, EXTENTS(1),
                    ARGUMENTS(BUFFER(buffer), VALUE(uint32_t, 1)), .flags = UINT32_MAX } };
    kiln_kernel *add = test_kernel("add");
    assert_ok(kiln_launch(fixture.stream, add, &options.known));
    options.known.flags = 0;
    options.known.size = sizeof options;
    assert_ok(kiln_launch(fixture.stream, add, &options.known));
    cr_assert_eq(first_word(fixture.stream, buffer), 2);

    options.later = 1;
    assert_fails(kiln_launch(fixture.stream, add, &options.known), KILN_ERROR_UNSUPPORTED);
    options.known.size = 0;
    assert_fails(kiln_launch(fixture.stream, add, &options.known), KILN_ERROR_INVALID);
}

Test(interface, refuses_null_handles_by_name)
{
    assert_fails(kiln_stream_sync(NULL), KILN_ERROR_INVALID);
    assert_mentions(kiln_last_report()->text, "kiln_stream_sync: 'stream' is NULL");
    assert_fails(kiln_launch(NULL, NULL, NULL), KILN_ERROR_INVALID);
    assert_fails(kiln_read(NULL, NULL, 0, NULL, 0), KILN_ERROR_INVALID);
    assert_fails(kiln_context_open(NULL, NULL), KILN_ERROR_INVALID);
    assert_ok(kiln_context_close(NULL));
    assert_ok(kiln_stream_close(NULL));
}
