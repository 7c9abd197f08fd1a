/* Sources as users save them, build options, and the messages about both. */
#include "tests/compiler/helpers.h"

#include "proto/device_limits.h"

TestSuite(sources, .init = enter_folder, .fini = fixture_stop, .timeout = 60);

#define WINDOWS_SOURCE                                                                             \
    "\xEF\xBB\xBF#define N \\\r\n  3\r\nkernel void k(global int *out)\r\n{ *out = N + oops; "     \
    "}\r\n"

Test(sources, an_error_names_the_users_file_and_line_whatever_they_look_like)
{
    static const char *const paths[] = { "mes fichiers/\xC3\xA9t\xC3\xA9 \"1\".cl", "-dash.cl",
                                         "@at.cl" };
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        write_file(paths[i], WINDOWS_SOURCE);
        g_autofree char *place = g_strconcat(paths[i], ":4:14: error: use of undeclared", NULL);
        kiln_module *module;
        cr_assert_eq(try_compile((kiln_source){ .path = paths[i] }, &module), KILN_ERROR_BUILD);
        assert_report_has(place);
        cr_assert(g_str_has_suffix(kiln_last_report()->text, "1 error generated.\n"));
        if (i > 0)
            continue;
        cr_assert_eq(
            try_compile((kiln_source){ .path = paths[i], .text = WINDOWS_SOURCE }, &module),
            KILN_ERROR_BUILD);
        assert_report_has(place);
    }
}

Test(sources, warnings_are_kept_and_can_be_errors)
{
    const char *text = "#warning mind this\nkernel void k() {}";
    for (int round = 0; round < 2; round++) {
        g_autoptr(kiln_module) module = compile((kiln_source){ .text = text });
        cr_assert(strstr(kiln_module_describe(module)->log, "<source>:1:2: warning: mind this"));
    }
    kiln_module *none;
    cr_assert_eq(try_compile((kiln_source){ .text = text, OPTIONS("-Werror") }, &none),
                 KILN_ERROR_BUILD);
}

Test(sources, options_reach_the_compiler_and_unknown_ones_are_refused)
{
    write_file("with space/name.h", "#define NAME from_header\n");
    g_autoptr(kiln_module) module = compile((kiln_source){
        .text = "#include <name.h>\n#if A == 2 && B && __FAST_RELAXED_MATH__ && "
                "__OPENCL_C_VERSION__ == 300\n"
                "kernel void NAME() {}\n#endif",
        OPTIONS("-D", "A=2", "-DB", "-I", "with space", "-cl-fast-relaxed-math", "-cl-std=CL3.0",
                "-cl-opt-disable"),
    });
    signature_of(module, "from_header");

    static const char *const wrong[] = {
        "-cl-nonsense", "-cl-std=CL9.0", "-o", "-Wl,-z", "-std=c++17", "-D", ""
    };
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++) {
        kiln_module *none;
        cr_assert_eq(try_compile((kiln_source){ .text = "", OPTIONS(wrong[i]) }, &none),
                     KILN_ERROR_INVALID, "%s", wrong[i]);
        assert_report_has(wrong[i]);
    }
}

Test(sources, given_headers_come_before_files_and_the_first_of_a_name_counts)
{
    write_file("name.h", "#define NAME from_file\n");
    const kiln_header headers[] = { { "name.h", "#include \"sub/one.h\"" },
                                    { "sub/one.h", "#include \"two.h\"" },
                                    { "sub/two.h", "#define NAME first" },
                                    { "sub/two.h", "#define NAME second" } };
    kiln_source source = { .text = "#include \"name.h\"\nkernel void NAME() {}" };
    g_autoptr(kiln_module) plain = compile(source);
    signature_of(plain, "from_file");
    source.headers = headers;
    source.header_count = G_N_ELEMENTS(headers);
    g_autoptr(kiln_module) module = compile(source);
    signature_of(module, "first");
}

Test(sources, a_call_of_what_nobody_defines_names_its_line)
{
    kiln_module *none;
    kiln_source source = {
        .path = "a.cl",
        .text = "int helper(int);\nkernel void k(global int *o)\n{ *o = helper(1); }"
    };
    cr_assert_eq(try_compile(source, &none), KILN_ERROR_BUILD);
    assert_report_has("a.cl:3:8: error: 'helper' is used but never defined");
}

Test(sources, a_source_may_be_as_long_as_the_limit_and_no_longer)
{
    g_autofree char *text = g_strnfill(KILN_MAX_SOURCE_BYTES + 1, ' ');
    g_autoptr(kiln_module) module = compile((kiln_source){ .text = text + 1 });
    cr_assert_eq(kiln_module_describe(module)->kernel_count, 0);
    kiln_module *none;
    cr_assert_eq(try_compile((kiln_source){ .text = text }, &none), KILN_ERROR_LIMIT);
    write_file("long.cl", text);
    cr_assert_eq(try_compile((kiln_source){ .path = "long.cl" }, &none), KILN_ERROR_LIMIT);
    assert_report_has("16777216");
}

Test(sources, a_path_that_is_no_file_is_named)
{
    kiln_module *none;
    cr_assert_neq(try_compile((kiln_source){ .path = "absent.cl" }, &none), KILN_OK);
    assert_report_has("cannot read absent.cl");
    cr_assert_neq(try_compile((kiln_source){ .path = "." }, &none), KILN_OK);
    assert_report_has("directory");
}
