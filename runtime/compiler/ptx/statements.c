/* Cuts text into braces, labels, declarations of registers and instructions. */
#include "runtime/compiler/ptx/ptx.h"

#define SPACES " \t\n\v\f\r"

void ptx_fail(struct ptx *ptx, const char *format, ...)
{
    if (ptx->problem)
        return;
    va_list arguments;
    va_start(arguments, format);
    ptx->problem = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

bool ptx_is_listed(const char *word, const char *list)
{
    size_t length = strlen(word);
    for (const char *at = list; length && (at = strstr(at, word)); at++)
        if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return !strchr(word, ' ');
    return false;
}

size_t ptx_word_length(const char *text)
{
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || (text[length] && strchr("_$%", text[length])))
        length++;
    return length;
}

void ptx_blank_comments(char *text)
{
    for (char *at = text; *at;) {
        char *end = at;
        if (at[0] == '/' && at[1] == '/') {
            end += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            end = strstr(at + 2, "*/");
            if (!end)
                return; /* It is then refused as a statement. */
            end += 2;
        } else {
            at += *at == '"' ? 1 + strcspn(at + 1, "\"\n") : 0;
            at += *at != '\0';
            continue;
        }
        for (; at < end; at++)
            *at = *at == '\n' ? '\n' : ' ';
    }
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, SPACES);
}

/* "r<3>" declares r0, r1 and r2. */
static bool declare_register(struct ptx *ptx, LLVMTypeRef type, const char *text)
{
    g_autofree char *name = g_strndup(text, ptx_word_length(text));
    const char *rest = skip_spaces(text + strlen(name));
    struct ptx_name declared = { type, .lasts = true };
    if (*rest == '<') {
        char *end;
        uint64_t count = g_ascii_strtoull(rest + 1, &end, 10);
        declared.count = MIN(count, UINT_MAX);
        if (!g_str_equal(skip_spaces(end), ">"))
            return false;
    } else if (*rest) {
        return false;
    }
    if (*name && (declared.count || !*rest))
        ptx_declare(ptx, name, declared);
    return *name;
}

/* `text` is what follows ".reg". */
static bool declare_registers(struct ptx *ptx, const char *text)
{
    text = skip_spaces(text);
    if (*text++ != '.')
        return false;
    g_autofree char *type_name = g_strndup(text, strcspn(text, SPACES "%"));
    LLVMTypeRef type = ptx_type_named(ptx, type_name);
    g_auto(GStrv) names = ptx_split_operands(text + strlen(type_name));
    for (GStrv name = names; type && *name; name++)
        if (!declare_register(ptx, type, *name))
            return false;
    return type && *names;
}

static bool build_instruction(struct ptx *ptx, const char *text)
{
    g_autofree char *guard = NULL;
    if (*text == '@') {
        text = skip_spaces(text + 1);
        guard = g_strndup(text, strcspn(text, SPACES));
        text = skip_spaces(text + strlen(guard));
    }
    if (!g_ascii_islower(*text))
        return false;
    size_t length = 0;
    while (g_ascii_isalnum(text[length]) || (text[length] && strchr("_.:", text[length])))
        length++;
    g_autofree char *mnemonic = g_strndup(text, length);
    LLVMBasicBlockRef after = guard ? ptx_begin_guard(ptx, guard) : NULL;
    ptx_build_instruction(ptx, mnemonic, skip_spaces(text + length));
    if (after)
        ptx_end_guard(ptx, after);
    return true;
}

static void build_statement(struct ptx *ptx, const char *text)
{
    if (strlen(text) > KILN_MAX_PTX_STATEMENT_BYTES)
        return ptx_fail(ptx, "a PTX statement of more than %d bytes", KILN_MAX_PTX_STATEMENT_BYTES);
    bool is_known = g_str_has_prefix(text, ".reg")
                        ? declare_registers(ptx, text + strlen(".reg"))
                        : g_str_has_prefix(text, ".pragma") || build_instruction(ptx, text);
    if (!is_known)
        ptx_fail(ptx, "the PTX statement '%s'", text);
}

static void close_scope(struct ptx *ptx)
{
    if (ptx->scopes->len == 1)
        return ptx_fail(ptx, "PTX braces that close without having opened");
    ptx_close_labels(ptx, ptx->scopes->len - 1);
    ptx_forget_scope(ptx);
}

size_t ptx_build_next(struct ptx *ptx, const char *text)
{
    if (*text == '{')
        ptx_open_scope(ptx);
    else if (*text == '}')
        close_scope(ptx);
    if (strchr("{};", *text))
        return 1;

    size_t length = ptx_word_length(text);
    const char *colon = skip_spaces(text + length);
    if (length && colon[0] == ':' && colon[1] != ':') {
        g_autofree char *name = g_strndup(text, length);
        ptx_build_label(ptx, name);
        return colon + 1 - text;
    }
    length = strcspn(text, ";");
    g_autofree char *statement = g_strchomp(g_strndup(text, length));
    build_statement(ptx, statement);
    return length;
}
