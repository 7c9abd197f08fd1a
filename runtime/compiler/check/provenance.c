/* Follows a pointer back to what it was derived from, through offsets, casts, phis and selects. */
#include "runtime/compiler/check/pass.h"

static bool is_merge(LLVMValueRef value)
{
    return LLVMIsAPHINode(value) || LLVMIsASelectInst(value);
}

static bool points_nowhere(const struct kiln_checks *checks, LLVMValueRef root)
{
    return LLVMIsNull(root) || LLVMIsUndef(root) ||
           (LLVMIsALoadInst(root) && marker_origin(checks, LLVMGetOperand(root, 0)));
}

/* Leaves out those that point nowhere. */
static GPtrArray *roots_of(const struct kiln_checks *checks, LLVMValueRef pointer)
{
    GPtrArray *roots = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    g_ptr_array_add(work, pointer);
    FOR_EACH_VALUE (value, work) {
        LLVMValueRef root = kiln_pointer_root(value);
        if (!g_hash_table_add(seen, root) || points_nowhere(checks, root))
            continue;
        if (!is_merge(root))
            g_ptr_array_add(roots, root);
        else
            for (int i = LLVMIsASelectInst(root) ? 1 : 0; i < LLVMGetNumOperands(root); i++)
                g_ptr_array_add(work, LLVMGetOperand(root, i));
    }
    return roots;
}

static uint16_t flags_for_root(const struct kiln_checks *checks, LLVMValueRef root)
{
    enum kiln_variable_kind kind = kind_of(checks, variable_of(checks, root));
    if (kind == KILN_VARIABLE_UNKNOWN)
        return KILN_ACCESS_LOADED_BASE | KILN_ACCESS_MAY_BE_GLOBAL | KILN_ACCESS_MAY_BE_SHARED;
    if (kind == KILN_VARIABLE_POINTER)
        return KILN_ACCESS_LOADED_BASE | KILN_ACCESS_MAY_BE_GLOBAL;
    if (kind == KILN_VARIABLE_GLOBAL)
        return KILN_ACCESS_MAY_BE_GLOBAL;
    return kind >= KILN_VARIABLE_SHARED ? KILN_ACCESS_MAY_BE_SHARED : 0;
}

void trace_pointer(const struct kiln_checks *checks, LLVMValueRef pointer,
                   struct kiln_access *access)
{
    g_autoptr(GPtrArray) roots = roots_of(checks, pointer);
    access->variable = roots->len == 1 ? variable_of(checks, roots->pdata[0]) : 0;
    if (access->variable)
        return;
    FOR_EACH_VALUE (root, roots)
        access->flags |= flags_for_root(checks, root);
    if (kiln_space_of(pointer) == KILN_SPACE_SHARED)
        access->flags &= ~KILN_ACCESS_MAY_BE_GLOBAL;
    else if (kiln_space_of(pointer) != KILN_SPACE_GENERIC)
        access->flags &= ~KILN_ACCESS_MAY_BE_SHARED;
}

static LLVMValueRef merged_base(struct kiln_checks *checks, LLVMValueRef pointer);

static LLVMValueRef cast_base(struct kiln_checks *checks, LLVMValueRef cast)
{
    LLVMValueRef base = merged_base(checks, LLVMGetOperand(cast, 0));
    if (LLVMIsAConstant(base))
        return LLVMConstPointerCast(base, LLVMTypeOf(cast));
    kiln_build_before(checks->builder, cast);
    return LLVMBuildPointerCast(checks->builder, base, LLVMTypeOf(cast), "");
}

static LLVMValueRef select_base(struct kiln_checks *checks, LLVMValueRef select)
{
    LLVMValueRef first = merged_base(checks, LLVMGetOperand(select, 1));
    LLVMValueRef second = merged_base(checks, LLVMGetOperand(select, 2));
    kiln_build_before(checks->builder, select);
    return LLVMBuildSelect(checks->builder, LLVMGetOperand(select, 0), first, second, "");
}

static LLVMValueRef phi_base(struct kiln_checks *checks, LLVMValueRef phi)
{
    kiln_build_before(checks->builder, phi);
    LLVMValueRef base = LLVMBuildPhi(checks->builder, LLVMTypeOf(phi), "");
    g_hash_table_insert(checks->bases, phi, base);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef incoming = merged_base(checks, LLVMGetIncomingValue(phi, i));
        LLVMAddIncoming(base, &incoming, &(LLVMBasicBlockRef){ LLVMGetIncomingBlock(phi, i) }, 1);
    }
    return base;
}

/* Has the pointer's own type, and is available wherever that is. */
static LLVMValueRef merged_base(struct kiln_checks *checks, LLVMValueRef pointer)
{
    LLVMValueRef base = g_hash_table_lookup(checks->bases, pointer);
    if (base)
        return base;
    if (LLVMIsAPHINode(pointer))
        base = phi_base(checks, pointer);
    else if (LLVMIsASelectInst(pointer))
        base = select_base(checks, pointer);
    else if (kiln_pointer_root(pointer) != pointer)
        base = cast_base(checks, pointer);
    else
        base = pointer;
    g_hash_table_insert(checks->bases, pointer, base);
    return base;
}

LLVMValueRef base_of(struct kiln_checks *checks, LLVMValueRef pointer)
{
    g_autoptr(GPtrArray) roots = roots_of(checks, pointer);
    if (roots->len == 1 && variable_of(checks, roots->pdata[0]))
        return roots->pdata[0];
    return merged_base(checks, pointer);
}
