#include "tests/kctl/shell.h"

TestSuite(help, .init = fixture_make_folder, .fini = fixture_stop, .timeout = 120);

static void expect_options_in(const char *command, const char *page)
{
    g_autoptr(GString) text = g_string_new(output_of("cat '%s'", source_path(page)));
    g_string_replace(text, "\\-", "-", 0);
    g_auto(GStrv) options =
        g_strsplit(output_of("%s --help | grep -oE -e '--[a-z-]+'", command), " ", -1);
    cr_assert_gt(g_strv_length(options), 1);
    for (char **option = options; *option; option++)
        cr_expect(g_str_equal(*option, "--help") || strstr(text->str, *option), "%s lacks %s of %s",
                  page, *option, command);
}

Test(help, lists_no_option_that_the_manual_lacks)
{
    static const char *const commands[] = { "kctl run", "kctl build",  "kctl check", "kctl status",
                                            "kctl top", "kctl cancel", "kctl trace", "kctl cuda" };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        expect_options_in(commands[i], "man/kctl.1");
        expect_options_in(commands[i], "docs/kctl.md");
    }
    expect_options_in("kilnd", "man/kilnd.8");
}

Test(help, feeds_the_shells_completion)
{
    static const char *const cases[][2] = {
        { "kctl c", "cuda check cancel" },
        { "kctl run --gr", "--grid" },
        { "kctl build --engine f", "fibers" },
        { "kilnd --soc", "--socket" },
    };
    save_text("complete", "source \"$1\"; shift; COMP_WORDS=(\"$@\"); COMP_CWORD=$(($# - 1))\n"
                          "\"_$1\" \"$1\" \"${@: -1}\" \"${@: -2:1}\"; echo \"${COMPREPLY[@]}\"\n");
    const char *script = installed_path("share/bash-completion/completions/kilnd");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_expect_str_eq(output_of("bash complete '%s' %s", script, cases[i][0]), cases[i][1]);
}
