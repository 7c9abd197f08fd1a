/* The code of the dialect's operations: loads from the kernel ABI's structs, and calls of the
 * executor's services. */
#include "runtime/compiler/ops.h"
#include "runtime/compiler/variant/variant.h"
#include "runtime/device/abi.h"

enum holder { IN_UNIT = 1, IN_BLOCK, IN_GRID, IN_SERVICES };

/* The forms of the last column of KILN_OPS. */
#define UNIT(member) { IN_UNIT, offsetof(struct kiln_unit, member) }
#define BLOCK(member) { IN_BLOCK, offsetof(struct kiln_block, member) }
#define GRID(member) { IN_GRID, offsetof(struct kiln_grid, member) }
#define SERVICE(member) { IN_SERVICES, offsetof(struct kiln_services, member) }
#define SYNC(kind) { IN_SERVICES, offsetof(struct kiln_services, sync), KILN_SYNC_##kind }
#define COMPUTED { 0 } /* By lower(). */

static const struct field {
    enum holder holder;
    size_t offset;
    enum kiln_sync sync;
} fields[] = {
#define X(NAME, name, type, effect, kind, level, ...) [KILN_OP_##NAME] = __VA_ARGS__,
    KILN_OPS(X)
#undef X
};

/* Each struct points to the next. */
static const struct field links[] = {
    [IN_BLOCK] = UNIT(block),
    [IN_GRID] = BLOCK(grid),
    [IN_SERVICES] = GRID(services),
};

/* `index` picks an element if the field is an array, and is else NULL. */
static LLVMValueRef load(LLVMBuilderRef builder, LLVMValueRef unit, struct field field,
                         LLVMTypeRef type, LLVMValueRef index)
{
    LLVMValueRef holder = field.holder == IN_UNIT
                              ? unit
                              : load(builder, unit, links[field.holder], LLVMTypeOf(unit), NULL);
    LLVMValueRef address = kiln_build_offset(builder, holder, field.offset);
    if (index)
        address = LLVMBuildInBoundsGEP2(builder, type, address, &index, 1, "");
    LLVMValueRef value = LLVMBuildLoad2(builder, type, address, "");
    /* The simd engine changes the ids between the units for which it calls a function. */
    if (field.holder >= IN_GRID || type == LLVMTypeOf(unit))
        kiln_mark_invariant(value);
    return value;
}

LLVMValueRef kiln_load_shared(LLVMBuilderRef builder, LLVMValueRef unit)
{
    return load(builder, unit, fields[KILN_OP_SHARED], LLVMTypeOf(unit), NULL);
}

LLVMValueRef kiln_load_arguments(LLVMBuilderRef builder, LLVMValueRef unit)
{
    return load(builder, unit, (struct field)GRID(arguments), LLVMTypeOf(unit), NULL);
}

static LLVMValueRef global_id(LLVMBuilderRef builder, LLVMValueRef unit, LLVMValueRef call)
{
    LLVMValueRef dimension = LLVMGetOperand(call, 0);
    LLVMTypeRef narrow = LLVMTypeOf(dimension), wide = LLVMTypeOf(call);
    static const enum kiln_op ops[] = { KILN_OP_BLOCK_ID, KILN_OP_FULL_BLOCK_SIZE,
                                        KILN_OP_UNIT_ID };
    LLVMValueRef terms[G_N_ELEMENTS(ops)];
    for (size_t i = 0; i < G_N_ELEMENTS(ops); i++)
        terms[i] = LLVMBuildZExt(builder, load(builder, unit, fields[ops[i]], narrow, dimension),
                                 wide, "");
    LLVMValueRef id =
        LLVMBuildNUWAdd(builder, LLVMBuildNUWMul(builder, terms[0], terms[1], ""), terms[2], "");
    return LLVMBuildAdd(builder, id,
                        load(builder, unit, fields[KILN_OP_GLOBAL_OFFSET], wide, dimension), "");
}

static LLVMValueRef call_service(LLVMBuilderRef builder, LLVMValueRef unit, LLVMValueRef call,
                                 enum kiln_op op)
{
    enum { MAX_OPERANDS = 2 + KILN_MAX_OP_OPERANDS }; /* The unit and a barrier's kind go first. */
    LLVMValueRef operands[MAX_OPERANDS] = { unit };
    LLVMTypeRef types[MAX_OPERANDS];
    unsigned count = 1;
    if (fields[op].offset == offsetof(struct kiln_services, sync))
        operands[count++] = kiln_constant(LLVMTypeOf(LLVMGetOperand(call, 0)), fields[op].sync);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        operands[count++] = LLVMGetOperand(call, i);
    if (op == KILN_OP_DIVERGED) {
        operands[1] = LLVMGetOperand(call, 1);
        operands[2] = LLVMGetOperand(call, 0);
    }
    for (unsigned i = 0; i < count; i++)
        types[i] = LLVMTypeOf(operands[i]);
    LLVMValueRef service = LLVMBuildCall2(
        builder, LLVMFunctionType(LLVMTypeOf(call), types, count, false),
        load(builder, unit, fields[op], LLVMTypeOf(unit), NULL), operands, count, "");
    /* A fault in a service is traced to the kernel by its return address. */
    LLVMSetTailCallKind(service, LLVMTailCallKindNoTail);
    return service;
}

static LLVMValueRef lower(LLVMBuilderRef builder, LLVMValueRef unit, LLVMValueRef call,
                          enum kiln_op op)
{
    if (op == KILN_OP_GLOBAL_ID)
        return global_id(builder, unit, call);
    if (op == KILN_OP_INTERLEAVED_BYTES || op == KILN_OP_INTERLEAVED)
        return LLVMConstNull(LLVMTypeOf(call));
    if (fields[op].holder == IN_SERVICES)
        return call_service(builder, unit, call, op);
    return load(builder, unit, fields[op], LLVMTypeOf(call),
                LLVMGetNumArgOperands(call) ? LLVMGetOperand(call, 0) : NULL);
}

void kiln_lower_ops(LLVMValueRef function)
{
    g_auto(LLVMBuilderRef) builder = kiln_new_builder(LLVMGetGlobalParent(function));
    FOR_EACH_IN_FUNCTION (call, function) {
        enum kiln_op op = kiln_op_of(call);
        if (!op)
            continue;
        kiln_build_before(builder, call);
        kiln_replace_instruction(
            call, lower(builder, LLVMGetParam(function, KILN_KERNEL_UNIT), call, op));
    }
}
