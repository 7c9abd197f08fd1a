/* Finds a kernel by what a user would call it. */
#include "client/lib/error.h"
#include "client/lib/module/handle.h"
#include "client/lib/report.h"

#include <ctype.h>
#include <string.h>

enum { MAX_LISTED = 12 };

/* Only the best kind of match counts. */
enum match { NONE, WITHOUT_NAMESPACE, WITHOUT_ARGUMENTS, NAME, SYMBOL };

/* Moves `*wanted` past `text`, or else fails. White space is of no account. */
static bool take(const char **wanted, const char *text, size_t length)
{
    const char *at = *wanted;
    for (const char *end = text + length;; text++) {
        while (isspace((unsigned char)*at))
            at++;
        if (text == end)
            break;
        if (!isspace((unsigned char)*text) && *text != *at++)
            return false;
    }
    *wanted = at;
    return true;
}

static bool take_text(const char **wanted, const char *text)
{
    return take(wanted, text, strlen(text));
}

/* An overload is told from others by its parameters' types, as in "scale(float*, int)". */
static bool fits_rest(const kiln_signature *kernel, const char *rest)
{
    if (!take_text(&rest, "("))
        return !*rest;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        if (i > 0 && !take_text(&rest, ","))
            return false;
        take_text(&rest, "const");
        if (!take_text(&rest, kernel->parameters[i]->type_name))
            return false;
    }
    return take_text(&rest, ")") && !*rest;
}

static bool fits(const kiln_signature *kernel, const char *wanted, const char *name, size_t length)
{
    return take(&wanted, name, length) && fits_rest(kernel, wanted);
}

static enum match match_of(const kiln_signature *kernel, const char *wanted)
{
    const char *name = kernel->name, *arguments = name + strcspn(name, "<");
    if (strcmp(kernel->symbol, wanted) == 0)
        return SYMBOL;
    if (fits(kernel, wanted, name, strlen(name)))
        return NAME;
    if (fits(kernel, wanted, name, arguments - name))
        return WITHOUT_ARGUMENTS;
    while ((name = strstr(name, "::")) && (name += strlen("::")) < arguments)
        if (fits(kernel, wanted, name, strlen(name)) ||
            fits(kernel, wanted, name, arguments - name))
            return WITHOUT_NAMESPACE;
    return NONE;
}

static void print_kernel(FILE *out, const kiln_signature *kernel)
{
    (void)fputs(kernel->name, out);
    if (strcmp(kernel->name, kernel->symbol) == 0)
        return;
    (void)fputc('(', out);
    for (size_t i = 0; i < kernel->parameter_count; i++)
        (void)fprintf(out, "%s%s", i ? ", " : "", kernel->parameters[i]->type_name);
    (void)fputc(')', out);
}

static kiln_code refuse(const kiln_module_info *info, const char *name, enum match best,
                        size_t count)
{
    KILN_AUTO_FREE char *list = NULL;
    size_t size, listed = 0;
    FILE *out = open_memstream(&list, &size);
    if (!out)
        return kiln_report_no_memory();
    for (size_t i = 0; i < info->kernel_count && listed < MAX_LISTED; i++) {
        if (match_of(info->kernels[i], name) != best)
            continue;
        (void)fputs(listed++ ? ", " : "", out);
        print_kernel(out, info->kernels[i]);
    }
    (void)fputs(count == 0 ? "none" : count > listed ? " and more" : "", out);
    if (!kiln_close_text(out, &list))
        return kiln_report_no_memory();
    if (best == NONE)
        return kiln_report_fail(KILN_ERROR_NOT_FOUND, "no kernel is named '%s'; the module has %s",
                                name, list);
    return kiln_report_fail(KILN_ERROR_INVALID, "'%s' could be any of %zu kernels: %s", name, count,
                            list);
}

kiln_code kiln_module_find(const kiln_module *module, const char *name, size_t *ret_index)
{
    KILN_REQUIRE(module);
    KILN_REQUIRE(name);
    KILN_REQUIRE(ret_index);
    enum match best = NONE;
    size_t count = 0, index = 0;
    for (size_t i = 0; i < module->info.kernel_count; i++) {
        enum match match = match_of(module->info.kernels[i], name);
        if (match > best) {
            best = match;
            count = 0;
            index = i;
        }
        count += match == best;
    }
    if (best == NONE || count > 1)
        return refuse(&module->info, name, best, count);
    *ret_index = index;
    return KILN_OK;
}
