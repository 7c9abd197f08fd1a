/* Gives instructions the forms that clang gives them, which the later passes count on. */
#include "runtime/compiler/front/foreign.h"
#include "runtime/compiler/nvvm/nvvm.h"

static bool is_operation(LLVMValueRef value, LLVMOpcode opcode)
{
    return LLVMGetInstructionOpcode(value) == opcode;
}

static bool is_lone_product(LLVMValueRef value)
{
    return is_operation(value, LLVMFMul) && !LLVMGetNextUse(LLVMGetFirstUse(value));
}

/* Decided here, so that every engine gives the same bits. NULL if neither operand is a product. */
static LLVMValueRef build_fused(LLVMBuilderRef builder, LLVMValueRef sum)
{
    unsigned side = is_lone_product(LLVMGetOperand(sum, 0)) ? 0 : 1;
    LLVMValueRef product = LLVMGetOperand(sum, side);
    if (!is_lone_product(product))
        return NULL;
    LLVMValueRef operands[] = { LLVMGetOperand(product, 0), LLVMGetOperand(product, 1),
                                LLVMGetOperand(sum, !side) };
    LLVMValueRef *subtracted = &operands[side ? 0 : 2];
    if (is_operation(sum, LLVMFSub))
        *subtracted = LLVMBuildFNeg(builder, *subtracted, "");
    return kiln_build_intrinsic(builder, "llvm.fmuladd", operands);
}

/* Code that is marked as fast still uses infinities, and the C API cannot take a flag away. */
static LLVMValueRef build_without_flags(LLVMBuilderRef builder, LLVMValueRef operation)
{
    if (LLVMGetFastMathFlags(operation) == LLVMFastMathNone)
        return NULL;
    LLVMValueRef left = LLVMGetOperand(operation, 0), right = LLVMGetOperand(operation, 1);
    return is_operation(operation, LLVMFCmp)
               ? LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(operation), left, right, "")
               : LLVMBuildBinOp(builder, LLVMGetInstructionOpcode(operation), left, right, "");
}

/* Numba adds strides as integers, which hides from the checker and from simd what is addressed. */
static LLVMValueRef build_offset(LLVMBuilderRef builder, LLVMValueRef cast)
{
    LLVMValueRef sum = LLVMGetOperand(cast, 0);
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(cast));
    if (!is_operation(sum, LLVMAdd) || LLVMTypeOf(sum) != LLVMInt64TypeInContext(context))
        return NULL;
    LLVMValueRef base = LLVMGetOperand(sum, 0), offset = LLVMGetOperand(sum, 1);
    if (!is_operation(base, LLVMPtrToInt) ||
        LLVMTypeOf(LLVMGetOperand(base, 0)) != LLVMTypeOf(cast))
        return NULL;
    return LLVMBuildGEP2(builder, LLVMInt8TypeInContext(context), LLVMGetOperand(base, 0), &offset,
                         1, "");
}

/* A loop of compare-and-swap starts with a volatile load, which on a GPU is a relaxed atomic one.
 */
static void make_first_loads_atomic(LLVMValueRef swap)
{
    LLVMModuleRef module = LLVMGetGlobalParent(kiln_function_of(swap));
    uint64_t bytes = LLVMStoreSizeOfType(LLVMGetModuleDataLayout(module), kiln_accessed_type(swap));
    FOR_EACH_USE (use, kiln_address_of(swap)) {
        LLVMValueRef load = LLVMIsALoadInst(LLVMGetUser(use));
        if (!load || !LLVMGetVolatile(load) || !kiln_is_plain_access(load))
            continue;
        LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(load));
        if ((LLVMTypeOf(load) == kiln_accessed_type(swap) ||
             (kind == LLVMFloatTypeKind && bytes == 4) ||
             (kind == LLVMDoubleTypeKind && bytes == 8)) &&
            LLVMGetAlignment(load) >= bytes)
            LLVMSetOrdering(load, LLVMAtomicOrderingMonotonic);
    }
}

/* What takes the instruction's place, or NULL. */
static LLVMValueRef conformed(LLVMBuilderRef builder, LLVMValueRef instruction, bool fuses)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    switch (opcode) {
    case LLVMBitCast:
        return LLVMTypeOf(LLVMGetOperand(instruction, 0)) == LLVMTypeOf(instruction)
                   ? LLVMGetOperand(instruction, 0)
                   : NULL;
    case LLVMIntToPtr:
        return build_offset(builder, instruction);
    case LLVMFAdd:
    case LLVMFSub:
        return (fuses ? build_fused(builder, instruction) : NULL)
                   ?: build_without_flags(builder, instruction);
    case LLVMFMul:
    case LLVMFDiv:
    case LLVMFCmp:
        return build_without_flags(builder, instruction);
    case LLVMFRem:
        return kiln_build_remainder(builder, instruction);
    case LLVMFPToSI:
    case LLVMFPToUI:
        return kiln_build_conversion(builder, instruction, opcode == LLVMFPToSI);
    case LLVMAtomicCmpXchg:
        make_first_loads_atomic(instruction);
        return NULL;
    case LLVMAtomicRMW:
        /* LLVM reads NVVM's relaxed intrinsic for this as an ordered operation. */
        if (LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpFAdd &&
            LLVMGetOrdering(instruction) == LLVMAtomicOrderingSequentiallyConsistent)
            LLVMSetOrdering(instruction, LLVMAtomicOrderingMonotonic);
        return NULL;
    default:
        return NULL;
    }
}

void nvvm_conform_instructions(LLVMModuleRef module, bool fuses)
{
    g_auto(LLVMBuilderRef) builder = kiln_new_builder(module);
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_IN_FUNCTION (instruction, function) {
            kiln_build_before(builder, instruction);
            LLVMValueRef value = conformed(builder, instruction, fuses);
            /* In code that is never reached, an instruction may be its own operand. */
            if (value && value != instruction)
                kiln_replace_instruction(instruction, value);
        }
    }
}
