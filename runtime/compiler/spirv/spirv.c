/* The pipeline, and what the translator's code needs to mean what clang's does. */
#include "runtime/compiler/spirv/spirv.h"

#include "runtime/compiler/front/foreign.h"
#include "runtime/compiler/front/front.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

static bool has_kernel_without_lines(LLVMModuleRef module)
{
    FOR_EACH_FUNCTION (function, module)
        if (LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv &&
            !LLVMGetSubprogram(function))
            return true;
    return false;
}

/* As in OpenCL C. Left undefined, it would give one result in a vector and another alone. */
static void wrap_shift(LLVMBuilderRef builder, LLVMValueRef shift)
{
    LLVMTypeRef type = LLVMTypeOf(shift);
    LLVMValueRef width = kiln_constant(type, LLVMGetIntTypeWidth(kiln_scalar_type(type)));
    LLVMSetOperand(shift, 1, LLVMBuildURem(builder, LLVMGetOperand(shift, 1), width, ""));
}

/* The translator has no OpenCL C for the dot products of four bytes. A packed one has them in an
 * integer, and ends with an operand that says so. NULL for any other call. */
static LLVMValueRef build_dot_product(LLVMBuilderRef builder, LLVMValueRef call)
{
    static const struct {
        const char *name, *symbol;
        unsigned operand_count;
    } products[] = {
        { "__spirv_SDotKHR_R", "_Z3dotDv4_cS_", 2 },
        { "__spirv_UDotKHR_R", "_Z3dotDv4_hS_", 2 },
        { "__spirv_SUDotKHR_R", "_Z3dotDv4_cDv4_h", 2 },
        { "__spirv_SDotAccSatKHR_R", "_Z11dot_acc_satDv4_cS_i", 3 },
        { "__spirv_UDotAccSatKHR_R", "_Z11dot_acc_satDv4_hS_j", 3 },
        { "__spirv_SUDotAccSatKHR_R", "_Z11dot_acc_satDv4_cDv4_hi", 3 },
    };
    LLVMValueRef callee = kiln_callee(call);
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(call));
    LLVMTypeRef word = LLVMInt32TypeInContext(context);
    LLVMTypeRef bytes = LLVMVectorType(LLVMInt8TypeInContext(context), 4);
    if (!callee || !LLVMIsDeclaration(callee) || LLVMTypeOf(call) != word)
        return NULL;
    for (size_t p = 0; p < G_N_ELEMENTS(products); p++) {
        unsigned count = products[p].operand_count;
        if (!strstr(kiln_name_of(callee), products[p].name) || LLVMGetNumArgOperands(call) < count)
            continue;
        LLVMTypeRef types[] = { bytes, bytes, word };
        LLVMValueRef operands[G_N_ELEMENTS(types)];
        for (unsigned i = 0; i < count; i++) {
            LLVMValueRef operand = LLVMGetOperand(call, i);
            if (LLVMTypeOf(operand) != word && LLVMTypeOf(operand) != bytes)
                return NULL;
            operands[i] = LLVMBuildBitCast(builder, operand, types[i], "");
        }
        return kiln_build_named_call(builder, products[p].symbol,
                                     LLVMFunctionType(word, types, count, false), operands, count);
    }
    return NULL;
}

/* What takes the instruction's place, or NULL. */
static LLVMValueRef conformed(LLVMBuilderRef builder, LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    switch (opcode) {
    case LLVMBitCast:
        return LLVMTypeOf(LLVMGetOperand(instruction, 0)) == LLVMTypeOf(instruction)
                   ? LLVMGetOperand(instruction, 0)
                   : NULL;
    case LLVMCall:
        return build_dot_product(builder, instruction);
    case LLVMFRem:
        return kiln_build_remainder(builder, instruction);
    case LLVMFPToSI:
    case LLVMFPToUI:
        return kiln_build_conversion(builder, instruction, opcode == LLVMFPToSI);
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
        wrap_shift(builder, instruction);
        return NULL;
    default:
        return NULL;
    }
}

static void conform_instructions(LLVMModuleRef module)
{
    g_auto(LLVMBuilderRef) builder = kiln_new_builder(module);
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_IN_FUNCTION (instruction, function) {
            kiln_build_before(builder, instruction);
            LLVMValueRef value = conformed(builder, instruction);
            if (value)
                kiln_replace_instruction(instruction, value);
        }
    }
}

static int drop_special_variables(LLVMModuleRef module, struct kiln_failure *failure)
{
    if (LLVMGetNamedGlobal(module, "llvm.global_ctors"))
        return KILN_FAIL(failure, BUILD, "Kiln does not run constructors of a program's variables");
    LLVMValueRef annotations = LLVMGetNamedGlobal(module, "llvm.global.annotations");
    if (annotations)
        LLVMDeleteGlobal(annotations);
    return 0;
}

int kiln_read_spirv(struct kiln_build *build, const Kiln__SourceTask *task, Kiln__Module *message,
                    LLVMModuleRef *ret)
{
    struct kiln_failure *failure = &build->failure;
    struct kiln_options options = { g_ptr_array_new() };
    KILN_TRY(kiln_translate_options(task, &options, failure));
    bool uniform_blocks = g_ptr_array_find_with_equal_func(
        options.words, "-cl-uniform-work-group-size", g_str_equal, NULL);

    LLVMModuleRef module;
    KILN_TRY(kiln_translate_spirv(build, task, &module));
    KILN_TRY(kiln_after_pass(module, "spirv", failure));
    KILN_TRY(drop_special_variables(module, failure));
    KILN_TRY(kiln_keep_only_lines(module, failure));
    KILN_TRY(kiln_leave_spir_target(build, &module));
    kiln_give_all_a_place(module, has_kernel_without_lines(module));
    conform_instructions(module);
    KILN_TRY(kiln_match_builtins(build, module));
    kiln_describe_spirv_kernels(module, uniform_blocks, message);
    *ret = module;
    return 0;
}
