/* Reads the tokens of directives. */
#include "runtime/compiler/ptx/file/file.h"

char ptx_peek(struct ptx_file *file)
{
    while (g_ascii_isspace(*file->at))
        file->at++;
    return *file->at;
}

void ptx_fail_here(struct ptx_file *file, const char *wanted)
{
    enum { QUOTED_BYTES = 40 };
    if (file->ptx.problem)
        return;
    if (!ptx_peek(file))
        return ptx_fail(&file->ptx, "PTX that ends where %s should be", wanted);
    size_t length = strcspn(file->at, "\r\n;");
    ptx_fail(&file->ptx, "PTX with '%.*s' where %s should be", (int)CLAMP(length, 1, QUOTED_BYTES),
             file->at, wanted);
}

bool ptx_take(struct ptx_file *file, const char *token)
{
    size_t length = strlen(token);
    if (file->ptx.problem || ptx_peek(file) != *token || strncmp(file->at, token, length) != 0 ||
        (ptx_word_length(token + length - 1) && ptx_word_length(file->at + length)))
        return false;
    file->at += length;
    return true;
}

void ptx_need(struct ptx_file *file, const char *token)
{
    if (ptx_take(file, token))
        return;
    g_autofree char *wanted = g_strdup_printf("'%s'", token);
    ptx_fail_here(file, wanted);
}

static char *take_bytes(struct ptx_file *file, size_t length)
{
    file->at += length;
    return g_string_chunk_insert_len(file->words, file->at - length, (gssize)length);
}

const char *ptx_need_word(struct ptx_file *file)
{
    ptx_peek(file);
    size_t length = ptx_word_length(file->at);
    if (length == 0)
        ptx_fail_here(file, "a name");
    return take_bytes(file, length);
}

uint64_t ptx_need_number(struct ptx_file *file)
{
    if (!g_ascii_isdigit(ptx_peek(file))) {
        ptx_fail_here(file, "a number");
        return 0;
    }
    return g_ascii_strtoull(file->at, (char **)&file->at, 0);
}

const char *ptx_take_until(struct ptx_file *file, const char *ends)
{
    return g_strstrip(take_bytes(file, strcspn(file->at, ends)));
}

const char *ptx_need_string(struct ptx_file *file)
{
    ptx_need(file, "\"");
    const char *text = take_bytes(file, strcspn(file->at, "\"\n"));
    ptx_need(file, "\"");
    /* LLVM writes what is not ASCII in octal. */
    g_autofree char *plain = g_str_has_suffix(text, "\\") ? g_strdup(text) : g_strcompress(text);
    return g_string_chunk_insert(file->words, plain);
}

const char *ptx_take_directive(struct ptx_file *file, const char *list)
{
    if (file->ptx.problem || ptx_peek(file) != '.')
        return NULL;
    g_autofree char *word = g_strndup(file->at + 1, ptx_word_length(file->at + 1));
    if (!ptx_is_listed(word, list))
        return NULL;
    file->at += 1 + strlen(word);
    return g_string_chunk_insert_const(file->words, word);
}
