#include "runtime/compiler/front/foreign.h"

#include "runtime/compiler/location.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

/* The files of code that came with no lines. What a library does is blamed on its caller. */
#define KERNELS_FILE "<built without -g>"
#define LIBRARY_FILE KILN_HEADER_FOLDER "/foreign"

static void set_flag(LLVMModuleRef module, unsigned behaviour, const char *name, unsigned value)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMTypeRef word = LLVMInt32TypeInContext(context);
    LLVMMetadataRef fields[] = { LLVMValueAsMetadata(kiln_constant(word, behaviour)),
                                 LLVMMDStringInContext2(context, name, strlen(name)),
                                 LLVMValueAsMetadata(kiln_constant(word, value)) };
    if (!LLVMGetModuleFlag(module, name, strlen(name)))
        LLVMAddModuleFlag(module, LLVMModuleFlagBehaviorWarning, name, strlen(name), fields[2]);
    unsigned count = LLVMGetNamedMetadataNumOperands(module, "llvm.module.flags");
    g_autofree LLVMValueRef *flags = g_new(LLVMValueRef, count);
    LLVMGetNamedMetadataOperands(module, "llvm.module.flags", flags);
    for (unsigned i = 0; i < count; i++)
        if (LLVMValueAsMetadata(kiln_node_operand(flags[i], 1)) == fields[1])
            for (unsigned k = 0; k < G_N_ELEMENTS(fields); k++)
                LLVMReplaceMDNodeOperandWith(flags[i], k, fields[k]);
}

/* With `count`, calls and accesses are numbered as if they were lines, to keep findings apart. */
static void place_instructions(LLVMValueRef function, unsigned *count)
{
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    FOR_EACH_IN_FUNCTION (instruction, function) {
        if (count)
            *count += kiln_is_load_or_store(instruction) || LLVMIsACallInst(instruction);
        if (!LLVMInstructionGetDebugLoc(instruction))
            LLVMInstructionSetDebugLoc(
                instruction, LLVMDIBuilderCreateDebugLocation(context, count ? *count : 0, 0,
                                                              LLVMGetSubprogram(function), NULL));
    }
}

void kiln_give_all_a_place(LLVMModuleRef module, bool is_numbered)
{
    const char *path = is_numbered ? KERNELS_FILE : LIBRARY_FILE;
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(module);
    LLVMMetadataRef file = LLVMDIBuilderCreateFile(builder, path, strlen(path), "", 0);
    LLVMDIBuilderCreateCompileUnit(builder, LLVMDWARFSourceLanguageOpenCL, file, "", 0, true, "", 0,
                                   0, "", 0, LLVMDWARFEmissionLineTablesOnly, 0, false, false, "",
                                   0, "", 0);
    LLVMMetadataRef type = LLVMDIBuilderCreateSubroutineType(builder, file, NULL, 0, 0);
    unsigned count = 1;
    FOR_EACH_FUNCTION (function, module) {
        if (LLVMIsDeclaration(function))
            continue;
        bool has_lines = LLVMGetSubprogram(function);
        if (!has_lines)
            LLVMSetSubprogram(function,
                              LLVMDIBuilderCreateFunction(builder, file, "", 0, "", 0, file, 0,
                                                          type, true, true, 0, 0, true));
        place_instructions(function, is_numbered && !has_lines ? &count : NULL);
    }
    LLVMDIBuilderFinalize(builder);
    LLVMDisposeDIBuilder(builder);
    enum { WARNING = 2, MAXIMUM = 7 }; /* What a link does if two modules differ, as with clang. */
    set_flag(module, WARNING, "Debug Info Version", LLVMDebugMetadataVersion());
    set_flag(module, MAXIMUM, "Dwarf Version", 4);
}

LLVMValueRef kiln_build_named_call(LLVMBuilderRef builder, const char *symbol, LLVMTypeRef type,
                                   LLVMValueRef *operands, unsigned count)
{
    LLVMModuleRef module = kiln_builder_module(builder);
    LLVMValueRef callee =
        LLVMGetNamedFunction(module, symbol) ?: LLVMAddFunction(module, symbol, type);
    return LLVMBuildCall2(builder, type, callee, operands, count, "");
}

LLVMValueRef kiln_build_remainder(LLVMBuilderRef builder, LLVMValueRef remainder)
{
    LLVMTypeRef type = LLVMTypeOf(remainder), scalar = kiln_scalar_type(type);
    LLVMTypeKind kind = LLVMGetTypeKind(scalar);
    const char *letter = kind == LLVMDoubleTypeKind ? "d" : kind == LLVMFloatTypeKind ? "f" : "Dh";
    g_autofree char *symbol =
        type == scalar ? g_strconcat("_Z4fmod", letter, letter, NULL)
                       : g_strdup_printf("_Z4fmodDv%u_%sS_", LLVMGetVectorSize(type), letter);
    return kiln_build_named_call(
        builder, symbol, LLVMFunctionType(type, (LLVMTypeRef[]){ type, type }, 2, false),
        (LLVMValueRef[]){ LLVMGetOperand(remainder, 0), LLVMGetOperand(remainder, 1) }, 2);
}

LLVMValueRef kiln_build_conversion(LLVMBuilderRef builder, LLVMValueRef cast, bool is_signed)
{
    LLVMValueRef real = LLVMGetOperand(cast, 0);
    LLVMTypeRef type = LLVMTypeOf(cast);
    if (type != kiln_scalar_type(type))
        return LLVMBuildFreeze(
            builder, LLVMBuildCast(builder, LLVMGetInstructionOpcode(cast), real, type, ""), "");
    return kiln_build_overloaded(builder, is_signed ? "llvm.fptosi.sat" : "llvm.fptoui.sat",
                                 (LLVMTypeRef[]){ type, LLVMTypeOf(real) }, 2, &real);
}
