/* A .cu file's device side becomes a Kiln module, which clang embeds in the host side's object file
 * together with the calls that register it. */
#include "client/cuda/image.h"
#include "client/cuda/kcc/agreement.h"
#include "client/cuda/kcc/bodies.h"
#include "client/cuda/kcc/cccl.h"
#include "client/cuda/kcc/macros.h"
#include "client/cuda/kcc/managed.h"
#include "client/cuda/kcc/survey.h"
#include "kiln.h"

#include <glib/gstdio.h>
#include <stdio.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(kiln_module, kiln_module_release)

static bool write_image(const struct build *build, const kiln_module *module,
                        const GString *aliases, const char *path)
{
    const struct invocation *invocation = build->invocation;
    bool is_ptx =
        invocation->goal == GOAL_DEVICE_CODE && g_str_equal(invocation->device_form, "ptx");
    struct image_recipe recipe = { invocation->architecture, is_ptx, build->tag, aliases->str,
                                   aliases->len };
    size_t size;
    g_autofree char *image = image_write(module, &recipe, &size);
    if (!image)
        g_error("no memory for the device code of %s", path);
    return write_text(path, image, (gssize)size);
}

/* A dry run gives no module. */
static bool compile_device_side(const struct source *source, kiln_module **ret)
{
    const struct invocation *invocation = source->build->invocation;
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
    add_device_flags(flags, source);
    if (invocation->verbose) {
        g_autofree char *step = g_strdup_printf(" (device code of %s)", source->path);
        show_step(step, flags);
    }
    if (invocation->dry_run)
        return true;

    kiln_source device_side = {
        .size = sizeof device_side,
        .language = KILN_LANGUAGE_CUDA,
        .kind = invocation->relocatable ? KILN_MODULE_OBJECT : KILN_MODULE_EXECUTABLE,
        .path = source->path,
        .options = (const char *const *)flags->pdata,
        .option_count = flags->len,
    };
    if (kiln_module_compile(&device_side, ret) != KILN_OK) {
        (void)fputs(kiln_last_report()->text, stderr);
        advise_on_cccl(kiln_last_report()->text);
        return false;
    }
    const kiln_module_info *info = kiln_module_describe(*ret);
    for (size_t i = 0; i < info->mended_count; i++)
        g_hash_table_insert(source->mended, g_strdup(info->mended[i].name),
                            g_strdup(info->mended[i].text));
    return true;
}

/* clang keeps the host's stand-in for a device variable local, but with -rdc other files may name
 * it. Every variable that is really private to its file says so in its mangled name. */
static bool export_variables(const struct invocation *invocation, const char *object)
{
    g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
    add_words(command, "objcopy", object, NULL);
    add_for_symbols(command, object, " [bd] (?!.*_GLOBAL__N)((?!__|_Z)\\w+|_ZN(?!.*L\\d)\\w+)$",
                    "--globalize-symbol=\\1");
    return status_of(invocation, command) == 0;
}

/* One source may be compiled twice, with other macros. */
static void choose_tag(struct build *build, const char *input)
{
    g_autofree char *path = g_canonicalize_filename(input, NULL);
    g_autoptr(GString) identity = g_string_new(path);
    for (guint i = 0; i < build->invocation->source_flags->len; i++)
        g_string_append_printf(identity, "\n%s", (char *)build->invocation->source_flags->pdata[i]);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, identity->str, -1);
    g_strlcpy(build->tag, digest, sizeof build->tag);
}

/* `step` is such as "-c". */
static bool compile_host_side(const struct source *source, const char *image, const char *step,
                              const char *output)
{
    const struct invocation *invocation = source->build->invocation;
    g_autoptr(GPtrArray) command = new_source_command(source, SIDE_HOST, image);
    add_list(command, invocation->dependency_flags);
    add_words(command, step, output ? "-o" : NULL, output, NULL);
    return status_of(invocation, command) == 0;
}

/* The assembly goes by the object's name, which a dependency file or a profile takes from it. */
static bool compile_with_gaps(const struct source *source, const char *image, const char *output)
{
    if (!compile_host_side(source, image, "-S", output))
        return false;
    if (assemble_with_gaps(source->build, output))
        return true;
    if (g_file_test(output, G_FILE_TEST_IS_REGULAR))
        g_remove(output);
    return false;
}

static bool compile_around_module(struct source *source, const kiln_module *module,
                                  const char *output)
{
    struct build *build = source->build;
    struct survey survey;
    if (!prepare_files(source) || !survey_source(source, &survey))
        return false;
    const char *image = temporary(build, ".kiln");
    if (build->invocation->dry_run)
        return compile_host_side(source, image, "-c", output);

    g_autoptr(GString) aliases = g_string_new("");
    return (!survey.sides_may_differ || reconcile_sides(source, aliases)) &&
           write_image(build, module, aliases, image) &&
           (survey.has_managed_variables ? compile_with_gaps(source, image, output)
                                         : compile_host_side(source, image, "-c", output)) &&
           (!build->invocation->relocatable || export_variables(build->invocation, output));
}

static bool compile_both_sides(struct source *source, const char *output)
{
    g_autoptr(kiln_module) module = NULL;
    if (!adopt_host_macros(source) || !compile_device_side(source, &module))
        return false;
    g_autofree char *earlier = NULL;
    for (;;) {
        struct held_messages held = hold_messages(temporary(source->build, ".txt"));
        bool compiled = compile_around_module(source, module, output);
        g_autofree char *messages = take_messages(&held);
        bool is_misled = !compiled && earlier && misses_a_body(messages);
        if (module &&
            close_device_bodies(messages, kiln_module_describe(module)->log, source->mended))
            continue;
        if (compiled || is_misled || !drop_device_bodies(messages, source->mended)) {
            (void)fputs(is_misled ? earlier : messages, stderr);
            return compiled;
        }
        g_free(earlier);
        earlier = g_steal_pointer(&messages);
    }
}

static bool compile_device_code(struct source *source, const char *output)
{
    g_autoptr(kiln_module) module = NULL;
    g_autoptr(GString) aliases = g_string_new("");
    if (!adopt_host_macros(source) || !compile_device_side(source, &module) ||
        (module && !write_image(source->build, module, aliases, output)))
        return false;
    if (source->build->invocation->dependency_flags->len == 0)
        return true;
    if (!prepare_files(source))
        return false;
    /* For the dependency file alone, which takes its name and its target from the output. */
    g_autoptr(GPtrArray) command = new_source_command(source, SIDE_DEVICE, NULL);
    add_list(command, source->build->invocation->dependency_flags);
    add_words(command, "-w", "-fsyntax-only", "-o", output, NULL);
    return status_of(source->build->invocation, command) == 0;
}

bool compile(struct build *build, const char *input, enum kind kind, const char *output)
{
    g_autoptr(GHashTable) mended = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) as_host = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    struct source source = { build, input, kind, mended, as_host, files };
    if (build->invocation->relocatable)
        choose_tag(build, input);
    if (build->invocation->goal == GOAL_DEVICE_CODE)
        return compile_device_code(&source, output);
    bool preprocess = build->invocation->goal == GOAL_PREPROCESS;
    if (kind == KIND_CUDA && !preprocess)
        return compile_both_sides(&source, output);
    return prepare_files(&source) &&
           compile_host_side(&source, NULL, preprocess ? "-E" : "-c", output);
}
