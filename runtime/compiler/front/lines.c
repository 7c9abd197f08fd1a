/* LLVM's pass for this gives every line the file of its function, which is wrong after an #include
 * or a #line in the function's body. So those files are noted first, and put back. */
#include "runtime/compiler/front/front.h"

#include <llvm-c/DebugInfo.h>

static GHashTable *note_other_files(LLVMModuleRef module)
{
    GHashTable *files = g_hash_table_new(NULL, NULL);
    FOR_EACH_FUNCTION (function, module) {
        LLVMMetadataRef own = LLVMGetSubprogram(function);
        FOR_EACH_IN_FUNCTION (instruction, function) {
            LLVMMetadataRef location = own ? LLVMInstructionGetDebugLoc(instruction) : NULL;
            LLVMMetadataRef file =
                location ? LLVMDIScopeGetFile(LLVMDILocationGetScope(location)) : NULL;
            if (file && file != LLVMDIScopeGetFile(own))
                g_hash_table_insert(files, instruction, file);
        }
    }
    return files;
}

static void move_to_file(LLVMModuleRef module, LLVMDIBuilderRef builder, LLVMValueRef instruction,
                         LLVMMetadataRef file)
{
    LLVMMetadataRef old = LLVMInstructionGetDebugLoc(instruction);
    LLVMMetadataRef scope =
        LLVMDIBuilderCreateLexicalBlockFile(builder, LLVMDILocationGetScope(old), file, 0);
    LLVMInstructionSetDebugLoc(
        instruction, LLVMDIBuilderCreateDebugLocation(
                         LLVMGetModuleContext(module), LLVMDILocationGetLine(old),
                         LLVMDILocationGetColumn(old), scope, LLVMDILocationGetInlinedAt(old)));
}

int kiln_keep_only_lines(LLVMModuleRef module, struct kiln_failure *failure)
{
    g_autoptr(GHashTable) files = note_other_files(module);
    KILN_TRY(kiln_run_passes(module, NULL, "strip-nonlinetable-debuginfo", failure));
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(module);
    FOR_EACH_FUNCTION (function, module)
        FOR_EACH_IN_FUNCTION (instruction, function)
            if (g_hash_table_contains(files, instruction))
                move_to_file(module, builder, instruction, g_hash_table_lookup(files, instruction));
    LLVMDisposeDIBuilder(builder);
    return 0;
}
