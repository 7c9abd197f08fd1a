/* What a kernel's signature says of its body. A variant's manifest has the exact figures. */
#include "runtime/compiler/calls.h"
#include "runtime/compiler/module/module.h"
#include "runtime/compiler/shared.h"

static bool sees_block(LLVMValueRef instruction)
{
    switch (kiln_op_of(instruction)) {
    case KILN_OP_UNIT_ID:
    case KILN_OP_UNIT_RANK:
    case KILN_OP_BLOCK_ID:
    case KILN_OP_BLOCK_SIZE:
    case KILN_OP_FULL_BLOCK_SIZE:
    case KILN_OP_CLUSTER_SIZE:
    case KILN_OP_GRID_SIZE:
        return true;
    default:
        return kiln_level_of(instruction) != KILN__LEVEL__LEVEL_NONE;
    }
}

/* Anything but an array or a struct will be kept in registers. */
static bool takes_memory(LLVMValueRef instruction)
{
    if (!LLVMIsAAllocaInst(instruction))
        return false;
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMGetAllocatedType(instruction));
    return kind == LLVMArrayTypeKind || kind == LLVMStructTypeKind;
}

void kiln_measure_kernel(LLVMValueRef kernel, Kiln__Signature *signature)
{
    LLVMModuleRef module = LLVMGetGlobalParent(kernel);
    g_auto(kiln_calls) calls = kiln_calls_from(kernel);
    FOR_EACH_VALUE (function, calls.functions) {
        FOR_EACH_IN_FUNCTION (instruction, function) {
            signature->widest_barrier = MAX(signature->widest_barrier, kiln_level_of(instruction));
            signature->sees_blocks |= sees_block(instruction);
            if (takes_memory(instruction))
                signature->private_bytes += kiln_variable_bytes(module, instruction);
        }
    }

    g_autoptr(GPtrArray) variables = kiln_variables_of(&calls);
    struct kiln_shared_layout shared = kiln_lay_out_shared(module, variables, 0, NULL);
    signature->shared_bytes = shared.bytes - shared.reserved_bytes;
    signature->sees_blocks |= shared.bytes > 0;
    for (size_t i = 0; i < signature->n_parameters; i++)
        signature->sees_blocks |= signature->parameters[i]->kind == KILN__PARAMETER__KIND__SHARED;
}
