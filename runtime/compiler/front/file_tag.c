/* Host code finds kernels and variables by symbol, so a link must not merge or rename those that
 * are private to a file. With --file-tag=TAG, their symbols end in ".TAG". That goes for every
 * kernel, since no other file's device code can name one. */
#include "runtime/compiler/front/front.h"

#include <llvm-c/Comdat.h>
#include <string.h>

/* Whether a mangled name has `static` or an anonymous namespace in it. */
static bool is_private(const char *symbol)
{
    if (!g_str_has_prefix(symbol, "_Z"))
        return false;
    char *at = (char *)symbol + strlen(symbol[2] == 'N' ? "_ZN" : "_Z");
    while (g_ascii_isdigit(*at)) {
        size_t length = strtoul(at, &at, 10);
        if (g_str_has_prefix(at, "_GLOBAL__N"))
            return true;
        at += strnlen(at, length);
    }
    return *at == 'L';
}

static char *add_tag(LLVMValueRef global, const char *tag)
{
    char *symbol = g_strconcat(kiln_name_of(global), ".", tag, NULL);
    LLVMSetValueName2(global, symbol, strlen(symbol));
    LLVMSetComdat(global, NULL);
    return symbol;
}

void kiln_apply_file_tag(const Kiln__SourceTask *task, LLVMModuleRef module, Kiln__Module *message)
{
    const char *tag = NULL;
    for (size_t i = 0; i < task->n_options; i++)
        if (g_str_has_prefix(task->options[i], KILN_FILE_TAG_OPTION))
            tag = task->options[i] + strlen(KILN_FILE_TAG_OPTION);
    if (!tag)
        return;
    for (size_t i = 0; i < message->n_kernels; i++) {
        Kiln__Signature *kernel = message->kernels[i];
        kernel->symbol = add_tag(LLVMGetNamedFunction(module, kernel->symbol), tag);
    }
    for (LLVMValueRef variable = LLVMGetFirstGlobal(module); variable;
         variable = LLVMGetNextGlobal(variable))
        if (is_private(kiln_name_of(variable)))
            g_free(add_tag(variable, tag));
}
