/* Gives each instruction a place: that of the last .loc, or else its own line in the PTX. */
#include "runtime/compiler/ptx/file/file.h"

#include <inttypes.h>
#include <sys/stat.h>

static LLVMMetadataRef new_file(struct ptx_file *file, const char *path)
{
    return LLVMDIBuilderCreateFile(file->debug, path, strlen(path), "", 0);
}

/* The checker quotes from it. */
static bool is_source(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
           (uint64_t)status.st_size <= KILN_MAX_SOURCE_BYTES;
}

/* Compilers put .file after the code that refers to it. The main pass reports a wrong one. */
static void read_files(struct ptx_file *file, GPtrArray *included)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    const char *start = file->at;
    while (ptx_peek(file)) {
        if (ptx_take(file, ".file")) {
            uint64_t number = ptx_need_number(file);
            const char *path = ptx_need_string(file);
            g_hash_table_insert(file->files, GSIZE_TO_POINTER(number), new_file(file, path));
            if (g_hash_table_add(seen, (char *)path) && is_source(path))
                g_ptr_array_add(included, g_strdup(path));
            g_clear_pointer(&file->ptx.problem, g_free);
        }
        file->at += strcspn(file->at, "\n");
    }
    file->at = start;
}

static void add_flag(struct ptx_file *file, const char *name, unsigned value)
{
    LLVMValueRef number = kiln_constant(LLVMInt32TypeInContext(file->ptx.context), value);
    LLVMAddModuleFlag(file->module, LLVMModuleFlagBehaviorWarning, name, strlen(name),
                      LLVMValueAsMetadata(number));
}

void ptx_begin_lines(struct ptx_file *file, GPtrArray *included)
{
    file->counted = file->line_start = file->statement = file->at;
    file->line = 1;
    file->files = g_hash_table_new(NULL, NULL);
    file->scopes = g_hash_table_new(NULL, NULL);
    file->locations = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    file->debug = LLVMCreateDIBuilder(file->module);
    file->own_file = new_file(file, file->path);
    LLVMDIBuilderCreateCompileUnit(file->debug, LLVMDWARFSourceLanguageC, file->own_file, "", 0,
                                   true, "", 0, 0, "", 0, LLVMDWARFEmissionLineTablesOnly, 0, false,
                                   false, "", 0, "", 0);
    add_flag(file, "Debug Info Version", LLVMDebugMetadataVersion());
    read_files(file, included);
}

void ptx_end_lines(struct ptx_file *file)
{
    LLVMDIBuilderFinalize(file->debug);
    LLVMDisposeDIBuilder(file->debug);
    g_hash_table_unref(file->files);
    g_hash_table_unref(file->scopes);
    g_hash_table_unref(file->locations);
}

static void use_own_line(struct ptx_file *file)
{
    LLVMSetCurrentDebugLocation2(
        file->ptx.builder,
        LLVMDIBuilderCreateDebugLocation(file->ptx.context, file->line,
                                         file->statement - file->line_start + 1,
                                         LLVMGetSubprogram(file->function->value), NULL));
}

void ptx_begin_function_lines(struct ptx_file *file, LLVMValueRef function)
{
    const char *name = kiln_name_of(function);
    LLVMMetadataRef type =
        LLVMDIBuilderCreateSubroutineType(file->debug, file->own_file, NULL, 0, 0);
    LLVMSetSubprogram(function, LLVMDIBuilderCreateFunction(
                                    file->debug, file->own_file, name, strlen(name), "", 0,
                                    file->own_file, file->line, type, true, true, 0, 0, true));
    g_hash_table_remove_all(file->scopes);
    g_hash_table_remove_all(file->locations);
    file->has_location = false;
    use_own_line(file);
}

void ptx_begin_statement(struct ptx_file *file)
{
    ptx_peek(file);
    file->statement = file->at;
    for (; file->counted < file->at; file->counted++) {
        if (*file->counted == '\n') {
            file->line++;
            file->line_start = file->counted + 1;
        }
    }
    if (file->function && !file->has_location)
        use_own_line(file);
}

struct place {
    uint64_t file, line, column;
};

static struct place read_place(struct ptx_file *file)
{
    struct place place;
    place.file = ptx_need_number(file);
    place.line = ptx_need_number(file);
    place.column = ptx_need_number(file);
    return place;
}

static char *key_of(struct place place)
{
    return g_strdup_printf("%" PRIu64 " %" PRIu64 " %" PRIu64, place.file, place.line,
                           place.column);
}

/* NULL if no .file has its number. */
static LLVMMetadataRef new_location(struct ptx_file *file, struct place place,
                                    LLVMMetadataRef caller)
{
    LLVMMetadataRef source = g_hash_table_lookup(file->files, GSIZE_TO_POINTER(place.file));
    if (!source)
        return NULL;
    if (!g_hash_table_contains(file->scopes, source))
        g_hash_table_insert(file->scopes, source,
                            LLVMDIBuilderCreateLexicalBlockFile(
                                file->debug, LLVMGetSubprogram(file->function->value), source, 0));
    return LLVMDIBuilderCreateDebugLocation(file->ptx.context, place.line, place.column,
                                            g_hash_table_lookup(file->scopes, source), caller);
}

/* `inlined_at` names an earlier .loc, which may have a caller of its own. */
static LLVMMetadataRef read_caller(struct ptx_file *file)
{
    ptx_need(file, "function_name");
    ptx_take_until(file, ",\n");
    ptx_need(file, ",");
    ptx_need(file, "inlined_at");
    struct place place = read_place(file);
    g_autofree char *key = key_of(place);
    LLVMMetadataRef caller = g_hash_table_lookup(file->locations, key);
    unsigned depth = 0;
    for (LLVMMetadataRef at = caller; at; at = LLVMDILocationGetInlinedAt(at))
        depth++;
    return caller && depth < KILN_MAX_PTX_DEPTH ? caller : new_location(file, place, NULL);
}

void ptx_read_location(struct ptx_file *file)
{
    struct place place = read_place(file);
    LLVMMetadataRef caller = ptx_take(file, ",") ? read_caller(file) : NULL;
    /* Line zero is code that several lines share. The one before is the best guess. */
    LLVMMetadataRef location = place.line ? new_location(file, place, caller) : NULL;
    if (!location)
        return;
    g_hash_table_insert(file->locations, key_of(place), location);
    LLVMSetCurrentDebugLocation2(file->ptx.builder, location);
    file->has_location = true;
}
