/* A lambda is known in symbols by its number among those of its function, so one that only one side
 * sees shifts the rest. The places in the source do not shift, and kernels are paired by those. */
#include "client/cuda/kcc/agreement.h"

#include "client/cuda/kcc/layout.h"

struct kernel {
    const struct entry *entry;
    char *identity; /* The same on both sides. */
    char *rank;     /* Orders those of one identity, such as the lambdas of a macro. */
    const struct kernel *twin;
};

static char *replace(const char *pattern, const char *text, const char *form)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, form, 0, NULL);
}

/* The symbol loses the numbers of lambdas, unnamed types and local classes. The name gives where
 * they are written, and loses its folders, which a host flag may have mapped. */
static char *identity_of(const struct entry *entry)
{
    if (!g_regex_match_simple("^_Z.*(Ul|Ut|\\$_|Z)", entry->symbol, G_REGEX_RAW, 0))
        return g_strdup(entry->symbol);
    g_autofree char *symbol =
        replace("(?<=E|Ut)\\d+(?=_)|\\d+\\$_\\d+|(?<=[^ST\\d])_\\d(?=E)", entry->symbol, "");
    g_autofree char *name = replace("(?<= at )[^:]*/", node_text(entry->node, "name"), "");
    return g_strconcat(symbol, " ", name, NULL);
}

static int compare_kernels(const void *left, const void *right)
{
    const struct kernel *a = left, *b = right;
    return strcmp(a->identity, b->identity) ?: strverscmp(a->rank, b->rank);
}

static void kernel_done(void *data)
{
    struct kernel *kernel = data;
    g_free(kernel->identity);
    g_free(kernel->rank);
}

static GArray *sorted_kernels(const struct listing *listing)
{
    GArray *kernels = g_array_new(false, false, sizeof(struct kernel));
    g_array_set_clear_func(kernels, kernel_done);
    for (guint i = 0; i < listing->kernels->len; i++) {
        const struct entry *entry = &g_array_index(listing->kernels, struct entry, i);
        /* The first of each kind has no number, and must sort before the digits. */
        struct kernel kernel = { entry, identity_of(entry),
                                 replace("(?<=E|Ut)(?=_)|(?=E)", entry->symbol, "!") };
        g_array_append_val(kernels, kernel);
    }
    g_array_sort(kernels, compare_kernels);
    return kernels;
}

#define KERNEL_AT(kernels, index) (&g_array_index(kernels, struct kernel, index))

static guint count_alike(GArray *kernels, guint first, const char *identity)
{
    guint end = first;
    while (end < kernels->len && g_str_equal(KERNEL_AT(kernels, end)->identity, identity))
        end++;
    return end - first;
}

static bool refuse_to_guess(const struct kernel *kernel)
{
    return complain_at(kernel->entry,
                       "host and device code disagree on which kernel is '%s'; its launch and "
                       "its lambda must not depend on __CUDA_ARCH__",
                       node_text(kernel->entry->node, "name"));
}

static bool pair_by_identity(GArray *host, GArray *device)
{
    for (guint h = 0, d = 0, count; h < host->len; h += count) {
        const char *identity = KERNEL_AT(host, h)->identity;
        while (d < device->len && strcmp(KERNEL_AT(device, d)->identity, identity) < 0)
            d++;
        count = count_alike(host, h, identity);
        guint twins = count_alike(device, d, identity);
        if (twins > 0 && twins != count)
            return refuse_to_guess(KERNEL_AT(host, h));
        for (guint i = 0; i < twins; i++) {
            KERNEL_AT(host, h + i)->twin = KERNEL_AT(device, d + i);
            KERNEL_AT(device, d + i)->twin = KERNEL_AT(host, h + i);
        }
    }
    return true;
}

/* For a lambda that is written once for each side. One that the device lacks fails at its launch.
 */
static bool pair_by_symbol(struct kernel *kernel, GArray *device)
{
    for (guint i = 0; i < device->len && !kernel->twin; i++) {
        struct kernel *other = KERNEL_AT(device, i);
        if (!g_str_equal(other->entry->symbol, kernel->entry->symbol))
            continue;
        if (other->twin)
            return refuse_to_guess(kernel);
        kernel->twin = other;
        other->twin = kernel;
    }
    return true;
}

static const struct kernel *find_numbered_leftover(GArray *kernels)
{
    for (guint i = 0; i < kernels->len; i++) {
        const struct kernel *kernel = KERNEL_AT(kernels, i);
        if (!kernel->twin && !g_str_equal(kernel->identity, kernel->entry->symbol))
            return kernel;
    }
    return NULL;
}

static bool reconcile_kernels(const struct listing *host_side, const struct listing *device_side,
                              GString *aliases)
{
    g_autoptr(GArray) host = sorted_kernels(host_side), device = sorted_kernels(device_side);
    if (!pair_by_identity(host, device))
        return false;
    bool agree = true;
    for (guint i = 0; i < host->len; i++) {
        struct kernel *kernel = KERNEL_AT(host, i);
        agree &= pair_by_symbol(kernel, device);
        if (!kernel->twin)
            continue;
        agree &= check_parameters(kernel->entry, kernel->twin->entry);
        const char *own = kernel->entry->symbol, *other = kernel->twin->entry->symbol;
        if (!g_str_equal(own, other))
            g_string_append_printf(aliases, "%s%c%s%c", own, '\0', other, '\0');
    }
    /* One left on each side shows a shift, which pairing by symbol would have fallen for. */
    const struct kernel *leftover = find_numbered_leftover(host);
    return agree && (!leftover || !find_numbered_leftover(device) || refuse_to_guess(leftover));
}

static bool check_variables(GArray *host, GArray *device)
{
    bool agree = true;
    for (guint h = 0; h < host->len; h++)
        for (guint d = 0; d < device->len; d++) {
            const struct entry *own = &g_array_index(host, struct entry, h);
            const struct entry *other = &g_array_index(device, struct entry, d);
            if (g_str_equal(own->symbol, other->symbol))
                agree &= check_variable(own, other);
        }
    return agree;
}

static GPtrArray *new_listing_command(const struct source *source, enum side side)
{
    /* Without an image, clang would register nothing. */
    GPtrArray *command = new_source_command(source, side, "/dev/null");
    add_words(command, "-D__KILN_LIST_KERNELS", "-S", "-emit-llvm", "-Xclang",
              "-disable-llvm-passes", "-Xclang", "-debug-info-kind=standalone",
              "-fdebug-compilation-dir=.", NULL);
    return command;
}

bool reconcile_sides(const struct source *source, GString *aliases)
{
    g_autoptr(GPtrArray) on_host = new_listing_command(source, SIDE_HOST);
    g_autoptr(GPtrArray) on_device = new_listing_command(source, SIDE_DEVICE);
    g_auto(GStrv) irs = outputs_of(source->build, (GPtrArray *[]){ on_host, on_device }, 2);
    if (!irs)
        return false;
    g_autoptr(owned_listing) host = listing_read(irs[0]), device = listing_read(irs[1]);
    bool kernels_agree = reconcile_kernels(host, device, aliases);
    return check_variables(host->variables, device->variables) && kernels_agree;
}
