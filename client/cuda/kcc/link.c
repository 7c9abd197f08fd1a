#include "client/cuda/kcc/build.h"
#include "client/cuda/kcc/toolkit.h"
#include "config.h"

#include <glib/gstdio.h>
#include <glob.h>

static void require_device_files(GPtrArray *command, const char *archive)
{
    if (g_str_has_suffix(archive, ".a"))
        add_for_symbols(command, archive, " V (" FILE_SYMBOL_PREFIX "\\w+)$", "-u\\1");
}

/* Only device code may need an archive's member, which the host's linker cannot know. */
static void require_all_device_files(GPtrArray *command, const struct invocation *invocation)
{
    for (guint i = 0; i < invocation->inputs->len; i++)
        require_device_files(command, invocation->inputs->pdata[i]);
    char **flags = (char **)invocation->link_flags->pdata;
    for (guint library = 0; library < invocation->link_flags->len; library++)
        for (guint i = 0; i < invocation->link_flags->len && g_str_has_prefix(flags[library], "-l");
             i++) {
            g_autofree char *path = g_strdup_printf("%s/lib%s.a", flags[i] + 2, flags[library] + 2);
            if (g_str_has_prefix(flags[i], "-L") && g_file_test(path, G_FILE_TEST_EXISTS))
                require_device_files(command, path);
        }
}

static bool has_word(GPtrArray *list, const char *word)
{
    return g_ptr_array_find_with_equal_func(list, word, g_str_equal, NULL);
}

/* clang's OpenMP code needs LLVM's library, which also stands in for GCC's. Debian lets only one
 * release of it be installed, and any will do. */
static void add_openmp(GPtrArray *command, const struct invocation *invocation)
{
    glob_t found;
    if ((!has_word(invocation->host_flags, "-fopenmp") &&
         !has_word(invocation->link_flags, "-lgomp")) ||
        glob("/usr/lib/llvm-*/lib/libomp.so", 0, NULL, &found) != 0)
        return;
    g_autofree char *folder = g_path_get_dirname(found.gl_pathv[0]);
    add_words(command, "-L", folder, "-lomp", NULL);
    globfree(&found);
}

static bool link_program(const struct build *build, const char *output)
{
    g_autoptr(GPtrArray) command = new_clang_command(true);
    g_autofree char *folder = installed_path(KILN_LIBDIR);
    g_autofree char *runtime = g_build_filename(folder, "libkiln-cudart.so", NULL);
    require_all_device_files(command, build->invocation);
    add_list(command, build->objects);
    /* Before the user's libraries, so that none of them can stand in for it. */
    add_words(command, runtime, "-Xlinker", "-rpath", "-Xlinker", folder, NULL);
    add_openmp(command, build->invocation);
    add_list(command, build->invocation->link_flags);
    add_list(command, build->invocation->host_flags);
    /* The linker would look there for what shared libraries need, but clang may run without it. */
    const char *library_path = g_getenv("LD_LIBRARY_PATH");
    if (library_path && *library_path)
        add_words(command, "-Xlinker", "-rpath-link", "-Xlinker", library_path, NULL);
    add_words(command, "-o", output, NULL);
    return status_of(build->invocation, command) == 0;
}

int link_and_run(const struct build *build)
{
    const struct invocation *invocation = build->invocation;
    g_autofree char *output = output_path(invocation, "a.out");
    if (!link_program(build, output))
        return KCC_EXIT_FAILURE;
    if (invocation->goal != GOAL_RUN)
        return 0;
    g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(command, g_canonicalize_filename(output, NULL));
    add_list(command, invocation->run_arguments);
    return status_of(invocation, command);
}

bool archive(const struct build *build)
{
    g_autofree char *output = output_path(build->invocation, "a.a");
    if (!build->invocation->dry_run)
        g_remove(output);
    g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
    add_words(command, "ar", "qcs", output, NULL);
    add_list(command, build->objects);
    return status_of(build->invocation, command) == 0;
}

bool link_device_code(const struct invocation *invocation)
{
    g_autofree char *output = output_path(invocation, "a_dlink.o");
    g_autoptr(GPtrArray) command = new_clang_command(false);
    add_words(command, "-r", "-x", "c", "/dev/null", "-o", output, NULL);
    require_all_device_files(command, invocation);
    return status_of(invocation, command) == 0;
}
