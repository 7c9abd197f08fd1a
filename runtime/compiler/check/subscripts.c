/* A subscript can leave its row, or an array in a struct, and yet stay inside the variable. Only
 * clang's own code still shows that, so here such an access is sent far out of bounds, by a
 * distance that the executor recognises.
 *
 *   before:  load &tile[y][x]
 *   after:   load &tile[y][x] + (x < 16 ? 0 : KILN_STRAY_BYTES) */
#include "runtime/compiler/check/pass.h"

static bool is_operation(LLVMValueRef value, LLVMOpcode opcode)
{
    return opcode == (LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value)
                                                 : LLVMGetInstructionOpcode(value));
}

/* NULL unless it is a variable. */
static LLVMTypeRef type_of_variable(LLVMValueRef root)
{
    if (LLVMIsAAllocaInst(root))
        return LLVMGetAllocatedType(root);
    return LLVMIsAGlobalVariable(root) ? LLVMGlobalGetValueType(root) : NULL;
}

/* An array of one element, or of none, often stands for one of any length. */
static bool has_own_bounds(LLVMTypeRef array, LLVMTypeRef whole)
{
    return array != whole && LLVMGetArrayLength2(array) > 1;
}

/* Adds to `strays`, which may be NULL, whether a subscript of this GEP leaves its array. */
static LLVMValueRef test_subscripts(struct kiln_checks *checks, LLVMValueRef gep, LLVMTypeRef whole,
                                    LLVMValueRef strays)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (int i = 2; i < LLVMGetNumOperands(gep); i++) {
        LLVMValueRef index = LLVMGetOperand(gep, i);
        if (LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            type = LLVMStructGetTypeAtIndex(type, LLVMConstIntGetZExtValue(index));
            continue;
        }
        if (LLVMGetTypeKind(type) == LLVMArrayTypeKind && has_own_bounds(type, whole)) {
            LLVMValueRef length = kiln_constant(LLVMTypeOf(index), LLVMGetArrayLength2(type));
            LLVMValueRef past = LLVMBuildICmp(checks->builder, LLVMIntUGE, index, length, "");
            strays = strays ? LLVMBuildOr(checks->builder, strays, past, "") : past;
        }
        type = LLVMGetElementType(type);
    }
    return strays;
}

void divert_stray_access(struct kiln_checks *checks, LLVMValueRef instruction)
{
    if (!kiln_is_load_or_store(instruction))
        return;
    unsigned operand = kiln_address_operand(instruction);
    LLVMValueRef address = LLVMGetOperand(instruction, operand), strays = NULL;
    LLVMTypeRef whole = type_of_variable(kiln_pointer_root(address));
    /* Arithmetic on a pointer, which has a first index, may lead back into the array. */
    for (LLVMValueRef gep = address;
         whole && is_operation(gep, LLVMGetElementPtr) && LLVMIsNull(LLVMGetOperand(gep, 1));
         gep = LLVMGetOperand(gep, 0))
        strays = test_subscripts(checks, gep, whole, strays);
    if (!strays || LLVMIsNull(strays))
        return;

    LLVMValueRef distance = LLVMBuildSelect(
        checks->builder, strays, number(checks, KILN_STRAY_BYTES), number(checks, 0), "");
    LLVMTypeRef byte = LLVMInt8TypeInContext(LLVMGetModuleContext(checks->module));
    LLVMSetOperand(instruction, operand,
                   LLVMBuildGEP2(checks->builder, byte, address, &distance, 1, ""));
}
