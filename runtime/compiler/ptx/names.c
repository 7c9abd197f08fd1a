/* Scopes, and the names that they declare. */
#include "runtime/compiler/ptx/ptx.h"

static GHashTable *new_table(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void ptx_open_scope(struct ptx *ptx)
{
    if (ptx->scopes->len > KILN_MAX_PTX_DEPTH)
        ptx_fail(ptx, "PTX braces that nest more than %d deep", KILN_MAX_PTX_DEPTH);
    struct ptx_scope scope = { new_table(), new_table(), new_table() };
    g_ptr_array_add(ptx->scopes, g_memdup2(&scope, sizeof scope));
}

void ptx_forget_scope(struct ptx *ptx)
{
    g_autofree struct ptx_scope *scope = g_ptr_array_steal_index(ptx->scopes, ptx->scopes->len - 1);
    g_hash_table_unref(scope->names);
    g_hash_table_unref(scope->ranges);
    g_hash_table_unref(scope->labels);
}

void ptx_forget_scopes(struct ptx *ptx)
{
    while (ptx->scopes->len > 0)
        ptx_forget_scope(ptx);
}

static struct ptx_name *add(GHashTable *table, const char *name, struct ptx_name declared)
{
    struct ptx_name *added = g_memdup2(&declared, sizeof declared);
    g_hash_table_insert(table, g_strdup(name), added);
    return added;
}

void ptx_declare(struct ptx *ptx, const char *name, struct ptx_name declared)
{
    bool is_operand = !ptx->is_file && name[0] == '$' && g_ascii_isdigit(name[1]);
    struct ptx_scope *scope = ptx->scopes->pdata[is_operand ? 0 : ptx->scopes->len - 1];
    add(declared.count ? scope->ranges : scope->names, name, declared);
}

void ptx_forget_operand(struct ptx *ptx, const char *name)
{
    g_hash_table_remove(((struct ptx_scope *)ptx->scopes->pdata[0])->names, name);
}

/* A range may be large and little used, so each of its registers is declared when it is met. */
static struct ptx_name *find_in_ranges(struct ptx_scope *scope, const char *name)
{
    enum { MAX_DIGITS = 10 };
    size_t length = strlen(name);
    for (size_t digits = 1; digits < length && digits <= MAX_DIGITS; digits++) {
        size_t at = length - digits;
        if (!g_ascii_isdigit(name[at]))
            break;
        g_autofree char *prefix = g_strndup(name, at);
        const struct ptx_name *range = g_hash_table_lookup(scope->ranges, prefix);
        if (range && g_ascii_strtoull(name + at, NULL, 10) < range->count &&
            (name[at] != '0' || digits == 1))
            return add(scope->names, name, (struct ptx_name){ range->type, .lasts = range->lasts });
    }
    return NULL;
}

struct ptx_name *ptx_find_name(const struct ptx *ptx, const char *name)
{
    for (unsigned i = ptx->scopes->len; i-- > 0;) {
        struct ptx_scope *scope = ptx->scopes->pdata[i];
        struct ptx_name *found =
            g_hash_table_lookup(scope->names, name) ?: find_in_ranges(scope, name);
        if (found)
            return found;
    }
    return NULL;
}

LLVMTypeRef ptx_type_named(const struct ptx *ptx, const char *name)
{
    if (g_str_equal(name, "f32"))
        return LLVMFloatTypeInContext(ptx->context);
    if (g_str_equal(name, "f64"))
        return LLVMDoubleTypeInContext(ptx->context);
    unsigned bits = g_str_equal(name, "pred")             ? 1
                    : ptx_is_listed(name, "f16 bf16")     ? 16
                    : ptx_is_listed(name, "f16x2 bf16x2") ? 32
                    : *name && strchr("bsu", *name) && ptx_is_listed(name + 1, "8 16 32 64 128")
                        ? g_ascii_strtoull(name + 1, NULL, 10)
                        : 0;
    return bits ? LLVMIntTypeInContext(ptx->context, bits) : NULL;
}
