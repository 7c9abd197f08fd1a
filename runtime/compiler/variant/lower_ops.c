/* The code of the dialect's operations: loads from the kernel ABI's structs, and calls of the
 * executor's services. */
#include "runtime/compiler/ops.h"
#include "runtime/compiler/variant/variant.h"
#include "runtime/device/abi.h"

enum holder { UNIT = 1, BLOCK, GRID, SERVICES };

#define FIELD(holder, type, member) { holder, offsetof(struct type, member) }
#define SERVICE(member) FIELD(SERVICES, kiln_services, member)
#define SYNC(kind) { SERVICES, offsetof(struct kiln_services, sync), kind }

static const struct field {
    enum holder holder;
    size_t offset;
    enum kiln_sync sync;
} fields[KILN_OP_COUNT] = {
    [KILN_OP_UNIT_ID] = FIELD(UNIT, kiln_unit, id),
    [KILN_OP_UNIT_RANK] = FIELD(UNIT, kiln_unit, rank),
    [KILN_OP_BLOCK_ID] = FIELD(BLOCK, kiln_block, id),
    [KILN_OP_BLOCK_SIZE] = FIELD(BLOCK, kiln_block, size),
    [KILN_OP_SHARED] = FIELD(BLOCK, kiln_block, shared),
    [KILN_OP_FULL_BLOCK_SIZE] = FIELD(GRID, kiln_grid, block_size),
    [KILN_OP_CLUSTER_SIZE] = FIELD(GRID, kiln_grid, cluster_size),
    [KILN_OP_GRID_SIZE] = FIELD(GRID, kiln_grid, blocks),
    [KILN_OP_GLOBAL_SIZE] = FIELD(GRID, kiln_grid, global_size),
    [KILN_OP_GLOBAL_OFFSET] = FIELD(GRID, kiln_grid, global_offset),
    [KILN_OP_DIMENSIONS] = FIELD(GRID, kiln_grid, dimensions),
    [KILN_OP_DYNAMIC_SHARED_BYTES] = FIELD(GRID, kiln_grid, dynamic_shared_bytes),
    [KILN_OP_MEMORY_START] = FIELD(GRID, kiln_grid, memory),
    [KILN_OP_MEMORY_BYTES] = FIELD(GRID, kiln_grid, memory_bytes),
    [KILN_OP_SHARED_START] = FIELD(BLOCK, kiln_block, shared),
    [KILN_OP_SHARED_BYTES] = FIELD(GRID, kiln_grid, shared_bytes),
    [KILN_OP_GLOBALS] = FIELD(GRID, kiln_grid, globals),
    [KILN_OP_PRINT] = SERVICE(print),
    [KILN_OP_CLOCK] = SERVICE(clock),
    [KILN_OP_ONCE_END] = SERVICE(once_end),
    [KILN_OP_SYNC_BLOCK] = SYNC(KILN_SYNC_BLOCK),
    [KILN_OP_SYNC_BLOCK_ANY] = SYNC(KILN_SYNC_BLOCK_ANY),
    [KILN_OP_SYNC_CLUSTER] = SYNC(KILN_SYNC_CLUSTER),
    [KILN_OP_SYNC_GRID] = SYNC(KILN_SYNC_GRID),
    [KILN_OP_SYNC_OBJECT] = SERVICE(sync_object),
    [KILN_OP_ONCE_BEGIN] = SERVICE(once_begin),
    [KILN_OP_WARP_SYNC] = SERVICE(warp_sync),
    [KILN_OP_WARP_SHUFFLE] = SERVICE(warp_shuffle),
    [KILN_OP_WARP_BALLOT] = SERVICE(warp_ballot),
    [KILN_OP_WARP_MATCH] = SERVICE(warp_match),
    [KILN_OP_WARP_ACTIVE] = SERVICE(warp_active),
    [KILN_OP_MAP_SHARED] = SERVICE(map_shared),
    [KILN_OP_YIELD] = SERVICE(yield),
    [KILN_OP_TRAP] = SERVICE(trap),
    [KILN_OP_DIVERGED] = SERVICE(diverged),
};

/* Each struct points to the next. */
static const struct field links[] = {
    [BLOCK] = FIELD(UNIT, kiln_unit, block),
    [GRID] = FIELD(BLOCK, kiln_block, grid),
    [SERVICES] = FIELD(GRID, kiln_grid, services),
};

/* `index` picks an element if the field is an array, and is else NULL. */
static LLVMValueRef load(LLVMBuilderRef builder, LLVMValueRef unit, struct field field,
                         LLVMTypeRef type, LLVMValueRef index)
{
    LLVMValueRef holder = field.holder == UNIT
                              ? unit
                              : load(builder, unit, links[field.holder], LLVMTypeOf(unit), NULL);
    LLVMValueRef address = kiln_build_offset(builder, holder, field.offset);
    if (index)
        address = LLVMBuildInBoundsGEP2(builder, type, address, &index, 1, "");
    LLVMValueRef value = LLVMBuildLoad2(builder, type, address, "");
    /* The simd engine changes the ids between the units for which it calls a function. */
    if (field.holder >= GRID || type == LLVMTypeOf(unit))
        kiln_mark_invariant(value);
    return value;
}

LLVMValueRef kiln_load_shared(LLVMBuilderRef builder, LLVMValueRef unit)
{
    return load(builder, unit, fields[KILN_OP_SHARED], LLVMTypeOf(unit), NULL);
}

LLVMValueRef kiln_load_arguments(LLVMBuilderRef builder, LLVMValueRef unit)
{
    return load(builder, unit, (struct field)FIELD(GRID, kiln_grid, arguments), LLVMTypeOf(unit),
                NULL);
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
    enum { MAX_OPERANDS = 6 };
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
    if (fields[op].holder == SERVICES)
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
