#include "runtime/compiler/location.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* From the Itanium C++ ABI, whose header is not C. */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

const char *kiln_location_file(LLVMMetadataRef location)
{
    LLVMMetadataRef file = LLVMDIScopeGetFile(LLVMDILocationGetScope(location));
    unsigned length = 0;
    const char *name = file ? LLVMDIFileGetFilename(file, &length) : NULL;
    g_autofree char *copy = g_strndup(length ? name : "", length);
    return g_intern_string(copy);
}

bool kiln_is_library_file(const char *file)
{
    return g_str_has_prefix(file, KILN_HEADER_FOLDER) || g_str_has_prefix(file, "/usr/include/") ||
           g_str_has_prefix(file, "/usr/lib/") || strstr(file, "/include/sycl/") ||
           strstr(file, "/include/c++/") || strstr(file, "-packages/numba") ||
           strstr(file, "/triton/language/");
}

/* SPIR-V keeps a file's folder apart from its name. */
static bool is_in_library(LLVMMetadataRef location)
{
    LLVMMetadataRef file = LLVMDIScopeGetFile(LLVMDILocationGetScope(location));
    unsigned length = 0;
    const char *folder = file ? LLVMDIFileGetDirectory(file, &length) : NULL;
    g_autofree char *start = length > 1 ? g_strdup_printf("%.*s/", (int)length, folder) : NULL;
    return kiln_is_library_file(kiln_location_file(location)) ||
           (start && kiln_is_library_file(start));
}

LLVMMetadataRef kiln_user_location(LLVMValueRef instruction)
{
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    while (location && LLVMDILocationGetInlinedAt(location) && is_in_library(location))
        location = LLVMDILocationGetInlinedAt(location);
    return location;
}

char *kiln_place_text(LLVMValueRef instruction)
{
    LLVMMetadataRef location = instruction ? kiln_user_location(instruction) : NULL;
    if (!location || LLVMDILocationGetLine(location) == 0)
        return g_strdup("");
    return g_strdup_printf("%s:%u:%u: ", kiln_location_file(location),
                           LLVMDILocationGetLine(location), LLVMDILocationGetColumn(location));
}

char *kiln_demangle(const char *symbol)
{
    char *text = g_str_has_prefix(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    return text ? text : g_strdup(symbol);
}

char *kiln_written_name(const char *symbol)
{
    g_autofree char *text = kiln_demangle(symbol);
    size_t end = strlen(text);
    if (g_str_has_suffix(text, ")")) {
        int depth = 0;
        do {
            end--;
            depth += (text[end] == ')') - (text[end] == '(');
        } while (depth > 0 && end > 0);
    }
    text[end] = '\0';

    /* Only a template's symbol has the result, which for a kernel is void. */
    GString *name = g_string_new(g_str_has_prefix(text, "void ") ? text + strlen("void ") : text);
    g_string_replace(name, "(anonymous namespace)::", "", 0);
    return g_string_free(name, false);
}
