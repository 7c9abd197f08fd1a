#include "runtime/compiler/ops.h"

#include "runtime/compiler/llvm.h"

#include <string.h>

#define PREFIX "__kiln_"
#define SITE_SUFFIX ".at" /* Tells a prepared form from the dialect's, whose type differs. */

enum effect {
    PURE,
    ACTS,  /* On memory, or on the executor's state. */
    WAITS, /* For other units. */
    ENDS,
};

/* A type is the result and then the operands, without the site: void, i32, i64 (long) or ptr. */
static const struct {
    const char *name, *type;
    enum effect effect;
} ops[KILN_OP_COUNT] = {
    [KILN_OP_UNIT_ID] = { "unit_id", "ii", PURE },
    [KILN_OP_UNIT_RANK] = { "unit_rank", "i", PURE },
    [KILN_OP_BLOCK_ID] = { "block_id", "ii", PURE },
    [KILN_OP_BLOCK_SIZE] = { "block_size", "ii", PURE },
    [KILN_OP_FULL_BLOCK_SIZE] = { "full_block_size", "ii", PURE },
    [KILN_OP_CLUSTER_SIZE] = { "cluster_size", "ii", PURE },
    [KILN_OP_GRID_SIZE] = { "grid_size", "ii", PURE },
    [KILN_OP_GLOBAL_ID] = { "global_id", "li", PURE },
    [KILN_OP_GLOBAL_SIZE] = { "global_size", "li", PURE },
    [KILN_OP_GLOBAL_OFFSET] = { "global_offset", "li", PURE },
    [KILN_OP_DIMENSIONS] = { "dimensions", "i", PURE },
    [KILN_OP_DYNAMIC_SHARED_BYTES] = { "dynamic_shared_bytes", "i", PURE },
    [KILN_OP_MEMORY_START] = { "memory_start", "l", PURE },
    [KILN_OP_MEMORY_BYTES] = { "memory_bytes", "l", PURE },
    [KILN_OP_SHARED_START] = { "shared_start", "l", PURE },
    [KILN_OP_SHARED_BYTES] = { "shared_bytes", "l", PURE },
    [KILN_OP_GLOBALS] = { "globals", "p", PURE },
    [KILN_OP_SHARED] = { "shared", "p", PURE },
    [KILN_OP_PRINT] = { "print", "ipp", ACTS },
    [KILN_OP_CLOCK] = { "clock", "l", ACTS },
    [KILN_OP_ONCE_END] = { "once_end", "v", WAITS },
    [KILN_OP_SYNC_BLOCK] = { "sync_block", "v", WAITS },
    [KILN_OP_SYNC_BLOCK_ANY] = { "sync_block_any", "v", WAITS },
    [KILN_OP_SYNC_CLUSTER] = { "sync_cluster", "v", WAITS },
    [KILN_OP_SYNC_GRID] = { "sync_grid", "v", WAITS },
    [KILN_OP_SYNC_OBJECT] = { "sync_object", "vili", WAITS },
    [KILN_OP_ONCE_BEGIN] = { "once_begin", "i", WAITS },
    [KILN_OP_WARP_SYNC] = { "warp_sync", "vi", WAITS },
    [KILN_OP_WARP_SHUFFLE] = { "warp_shuffle", "iiii", WAITS },
    [KILN_OP_WARP_BALLOT] = { "warp_ballot", "iii", WAITS },
    [KILN_OP_WARP_MATCH] = { "warp_match", "iil", WAITS },
    [KILN_OP_WARP_ACTIVE] = { "warp_active", "i", WAITS },
    [KILN_OP_MAP_SHARED] = { "map_shared", "ppi", ACTS },
    [KILN_OP_YIELD] = { "yield", "v", WAITS },
    [KILN_OP_TRAP] = { "stop", "vip", ENDS },
    [KILN_OP_DIVERGED] = { "diverged", "vi", ENDS },
};

enum kiln_op kiln_op_declared_by(LLVMValueRef function)
{
    const char *name = kiln_name_of(function);
    if (!g_str_has_prefix(name, PREFIX))
        return KILN_OP_NONE;
    name += strlen(PREFIX);
    size_t length = strcspn(name, ".");
    for (enum kiln_op op = KILN_OP_NONE + 1; op < KILN_OP_COUNT; op++)
        if (strncmp(ops[op].name, name, length) == 0 && !ops[op].name[length])
            return op;
    return KILN_OP_NONE;
}

enum kiln_op kiln_op_of(LLVMValueRef value)
{
    LLVMValueRef callee = kiln_callee(value);
    return callee ? kiln_op_declared_by(callee) : KILN_OP_NONE;
}

bool kiln_lacks_code(LLVMValueRef function)
{
    return LLVMIsDeclaration(function) && LLVMGetFirstUse(function) &&
           !LLVMGetIntrinsicID(function) && !kiln_op_declared_by(function);
}

bool kiln_op_has_site(enum kiln_op op)
{
    return op >= KILN_OP_SYNC_BLOCK;
}

static LLVMTypeRef type_named(LLVMContextRef context, char letter)
{
    if (letter == 'v')
        return LLVMVoidTypeInContext(context);
    if (letter == 'p')
        return LLVMPointerTypeInContext(context, KILN_SPACE_GENERIC);
    return LLVMIntTypeInContext(context, letter == 'l' ? 64 : 32);
}

static LLVMTypeRef type_of_op(LLVMContextRef context, enum kiln_op op, bool with_site)
{
    LLVMTypeRef operands[4];
    unsigned count = 0;
    for (const char *letter = ops[op].type + 1; *letter; letter++)
        operands[count++] = type_named(context, *letter);
    if (with_site)
        operands[count++] = type_named(context, 'i');
    return LLVMFunctionType(type_named(context, ops[op].type[0]), operands, count, false);
}

static LLVMValueRef declare(LLVMModuleRef module, enum kiln_op op, bool with_site)
{
    static const char *const attributes[][6] = {
        [PURE] = { "nounwind", "memory", "nosync", "speculatable", "willreturn" },
        [ACTS] = { "nounwind" },
        [WAITS] = { "nounwind", "convergent", "nomerge" },
        [ENDS] = { "nounwind", "noreturn", "cold", "nomerge" },
    };
    g_autofree char *name = g_strconcat(PREFIX, ops[op].name, with_site ? SITE_SUFFIX : "", NULL);
    LLVMValueRef function = LLVMGetNamedFunction(module, name);
    if (function)
        return function;

    function =
        LLVMAddFunction(module, name, type_of_op(LLVMGetModuleContext(module), op, with_site));
    /* A value of zero makes "memory" say memory(none). */
    for (const char *const *attribute = attributes[ops[op].effect]; *attribute; attribute++)
        kiln_add_attribute(function, LLVMAttributeFunctionIndex, *attribute, 0);
    return function;
}

static LLVMValueRef build(LLVMBuilderRef builder, enum kiln_op op, LLVMValueRef *operands,
                          bool with_site)
{
    LLVMModuleRef module = kiln_builder_module(builder);
    LLVMTypeRef type = type_of_op(LLVMGetModuleContext(module), op, with_site);
    return LLVMBuildCall2(builder, type, declare(module, op, with_site), operands,
                          LLVMCountParamTypes(type), "");
}

LLVMValueRef kiln_declare_op(LLVMModuleRef module, enum kiln_op op)
{
    return declare(module, op, kiln_op_has_site(op));
}

LLVMValueRef kiln_build_op(LLVMBuilderRef builder, enum kiln_op op, LLVMValueRef *operands)
{
    return build(builder, op, operands, kiln_op_has_site(op));
}

LLVMValueRef kiln_build_dialect_op(LLVMBuilderRef builder, enum kiln_op op, LLVMValueRef *operands)
{
    return build(builder, op, operands, false);
}
