/* PTX has only integers. This finds those that are one pointer plus numbers, and computes them as
 * pointers too, so that later passes see which buffer or variable an access goes to.
 *
 *   before:  a = ptrtoint p;  b = add a, i;  load (inttoptr b)
 *   after:   load (getelementptr p, i)
 *
 * An address that has two pointers in it, such as p + (q - p), stays an integer. */
#include "runtime/compiler/ptx/file/file.h"

/* A lattice: NUMBER and POINTER lie side by side, between the two before and MIXED. */
enum kind { UNSEEN, ZERO, NUMBER, POINTER, MIXED };

struct analysis {
    GHashTable *kinds;
    /* Any 64 bits from elsewhere may be a pointer, and what is scaled or widened is not. */
    bool guesses;
};

static unsigned width_of(LLVMValueRef value)
{
    LLVMTypeRef type = LLVMTypeOf(value);
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type) : 0;
}

static enum kind kind_of(const struct analysis *analysis, LLVMValueRef value)
{
    if (LLVMIsAInstruction(value))
        return GPOINTER_TO_UINT(g_hash_table_lookup(analysis->kinds, value));
    if (LLVMIsAConstant(value))
        return LLVMIsUndef(value) || LLVMIsNull(value) ? ZERO : NUMBER;
    return analysis->guesses && width_of(value) == 64 ? POINTER : NUMBER;
}

static enum kind kind_at(const struct analysis *analysis, LLVMValueRef user, int operand)
{
    return kind_of(analysis, LLVMGetOperand(user, operand));
}

static enum kind join(enum kind a, enum kind b)
{
    return MIN(a, b) == NUMBER && MAX(a, b) == POINTER ? MIXED : MAX(a, b);
}

static enum kind kind_of_sum(const struct analysis *analysis, LLVMValueRef sum, bool commutes)
{
    enum kind a = kind_at(analysis, sum, 0), b = kind_at(analysis, sum, 1);
    if (a == UNSEEN || b == UNSEEN)
        return UNSEEN;
    if (b == POINTER && (a == POINTER || !commutes))
        return MIXED;
    return MAX(MAX(a, b), NUMBER);
}

/* Of an operation that keeps no pointer whole. */
static enum kind kind_of_other(const struct analysis *analysis, LLVMValueRef instruction)
{
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
        if (kind_at(analysis, instruction, i) >= POINTER)
            return MIXED;
    return analysis->guesses && width_of(instruction) == 64 ? MIXED : NUMBER;
}

static bool rounds_down(LLVMValueRef masking)
{
    LLVMValueRef mask = LLVMIsAConstantInt(LLVMGetOperand(masking, 1));
    return mask && LLVMConstIntGetSExtValue(mask) < 0;
}

/* The first of the operands that a phi or a select chooses from. */
static int first_choice(LLVMValueRef merge)
{
    return LLVMIsASelectInst(merge) ? 1 : 0;
}

static enum kind work_out(const struct analysis *analysis, LLVMValueRef instruction)
{
    unsigned width = width_of(instruction);
    if (width == 1 || LLVMIsALoadInst(instruction) || (analysis->guesses && width != 64))
        return analysis->guesses && width == 64 ? POINTER : NUMBER;
    if (width != 32 && width != 64)
        return LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMPointerTypeKind
                   ? NUMBER
                   : kind_of_other(analysis, instruction);
    enum kind kind = UNSEEN;
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMPtrToInt:
        return POINTER;
    case LLVMAdd:
        return kind_of_sum(analysis, instruction, true);
    case LLVMSub:
        return kind_of_sum(analysis, instruction, false);
    case LLVMOr:
    case LLVMXor:
        /* It may be putting a pointer together from its halves. */
        if (analysis->guesses && !LLVMIsAConstant(LLVMGetOperand(instruction, 1)))
            return MIXED;
        return kind_of_sum(analysis, instruction, true);
    case LLVMAnd:
        if (rounds_down(instruction))
            return kind_of_sum(analysis, instruction, false);
        return analysis->guesses ? NUMBER : kind_of_other(analysis, instruction);
    case LLVMTrunc: /* An address in shared memory needs only 32 bits. */
    case LLVMZExt:
    case LLVMSExt:
        return kind_at(analysis, instruction, 0);
    case LLVMMul:
    case LLVMShl:
        return analysis->guesses ? NUMBER : kind_of_other(analysis, instruction);
    case LLVMPHI:
    case LLVMSelect:
        for (int i = first_choice(instruction); i < LLVMGetNumOperands(instruction); i++)
            kind = join(kind, kind_at(analysis, instruction, i));
        return kind;
    default:
        return kind_of_other(analysis, instruction);
    }
}

static struct analysis analyse(LLVMValueRef function, bool guesses)
{
    struct analysis analysis = { g_hash_table_new(NULL, NULL), guesses };
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    FOR_EACH_IN_FUNCTION (instruction, function)
        g_ptr_array_add(work, instruction);
    FOR_EACH_VALUE (instruction, work) {
        enum kind old = kind_of(&analysis, instruction);
        enum kind kind = join(old, work_out(&analysis, instruction));
        if (kind == old)
            continue;
        g_hash_table_insert(analysis.kinds, instruction, GUINT_TO_POINTER(kind));
        FOR_EACH_USE (use, instruction)
            g_ptr_array_add(work, LLVMGetUser(use));
    }
    return analysis;
}

static bool makes_shared_pointer(LLVMValueRef instruction)
{
    LLVMValueRef callee = kiln_callee(instruction);
    return callee && g_str_equal(kiln_name_of(callee), "ptx " PTX_SHARED_ADDRESS);
}

/* Those that are all that could be the pointer in some address. */
GHashTable *ptx_find_pointer_parameters(LLVMValueRef function)
{
    struct analysis analysis = analyse(function, true);
    g_autoptr(GHashTable) kinds = analysis.kinds;
    g_autoptr(GHashTable) shared = g_hash_table_new(NULL, NULL);
    FOR_EACH_IN_FUNCTION (call, function)
        if (makes_shared_pointer(call))
            g_hash_table_add(shared, kiln_pointer_root(LLVMGetOperand(call, 0)));
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    FOR_EACH_IN_FUNCTION (cast, function)
        if (LLVMIsAIntToPtrInst(cast) && !g_hash_table_contains(shared, cast))
            g_ptr_array_add(work, LLVMGetOperand(cast, 0));

    GHashTable *pointers = g_hash_table_new(NULL, NULL);
    FOR_EACH_VALUE (value, work)
        if (kind_of(&analysis, value) == POINTER && g_hash_table_add(pointers, value) &&
            LLVMIsAInstruction(value))
            for (int i = 0; i < LLVMGetNumOperands(value); i++)
                g_ptr_array_add(work, LLVMGetOperand(value, i));
    return pointers;
}

struct recovery {
    struct analysis analysis;
    LLVMBuilderRef builder;
    LLVMValueRef blank; /* Stands for operands until all twins exist. */
    GHashTable *twins;  /* From an integer to the pointer that it stands for. */
};

static int pointer_operand(const struct recovery *recovery, LLVMValueRef instruction)
{
    return kind_at(&recovery->analysis, instruction, 0) == POINTER ? 0 : 1;
}

static LLVMValueRef build_distance(struct recovery *recovery, LLVMValueRef instruction)
{
    if (LLVMIsACastInst(instruction))
        return LLVMConstNull(LLVMTypeOf(instruction));
    int base = pointer_operand(recovery, instruction);
    LLVMValueRef other = LLVMGetOperand(instruction, 1 - base);
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMAdd:
        return other;
    case LLVMSub:
        return LLVMBuildNeg(recovery->builder, other, "");
    default:
        return LLVMBuildSub(recovery->builder, instruction, LLVMGetOperand(instruction, base), "");
    }
}

static LLVMValueRef build_twin(struct recovery *recovery, LLVMValueRef instruction)
{
    LLVMBuilderRef builder = recovery->builder;
    LLVMValueRef blank = recovery->blank;
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(blank));
    kiln_build_before(builder, instruction);
    if (LLVMIsAPHINode(instruction))
        return LLVMBuildPhi(builder, LLVMTypeOf(blank), "");
    if (LLVMIsASelectInst(instruction))
        return LLVMBuildSelect(builder, LLVMGetOperand(instruction, 0), blank, blank, "");
    LLVMPositionBuilderBefore(builder, LLVMGetNextInstruction(instruction));
    LLVMValueRef distance = LLVMBuildSExt(builder, build_distance(recovery, instruction),
                                          LLVMInt64TypeInContext(context), "");
    return LLVMBuildGEP2(builder, LLVMInt8TypeInContext(context), blank, &distance, 1, "");
}

/* What has none is zero, unset or unreachable. */
static LLVMValueRef twin_at(const struct recovery *recovery, LLVMValueRef user, int operand)
{
    return g_hash_table_lookup(recovery->twins, LLVMGetOperand(user, operand))
               ?: LLVMConstNull(LLVMTypeOf(recovery->blank));
}

static void connect_twin(struct recovery *recovery, LLVMValueRef instruction)
{
    LLVMValueRef twin = g_hash_table_lookup(recovery->twins, instruction);
    if (LLVMIsAPHINode(instruction)) {
        for (int i = 0; i < LLVMGetNumOperands(instruction); i++)
            LLVMAddIncoming(twin, &(LLVMValueRef){ twin_at(recovery, instruction, i) },
                            &(LLVMBasicBlockRef){ LLVMGetIncomingBlock(instruction, i) }, 1);
    } else if (LLVMIsASelectInst(instruction)) {
        LLVMSetOperand(twin, 1, twin_at(recovery, instruction, 1));
        LLVMSetOperand(twin, 2, twin_at(recovery, instruction, 2));
    } else if (LLVMIsAPtrToIntInst(instruction)) {
        LLVMSetOperand(twin, 0, LLVMGetOperand(instruction, 0));
    } else {
        LLVMSetOperand(twin, 0,
                       twin_at(recovery, instruction, pointer_operand(recovery, instruction)));
    }
}

/* An address that was recovered has its top half. */
static bool is_whole(const struct recovery *recovery, LLVMValueRef pointer)
{
    LLVMValueRef root = kiln_pointer_root(pointer);
    return LLVMIsAGlobalVariable(root) ||
           (LLVMIsAIntToPtrInst(root) &&
            g_hash_table_contains(recovery->twins, LLVMGetOperand(root, 0)));
}

void ptx_recover_pointers(LLVMValueRef function)
{
    LLVMModuleRef module = LLVMGetGlobalParent(function);
    g_auto(LLVMBuilderRef) builder = kiln_new_builder(module);
    g_autoptr(GHashTable) twins = g_hash_table_new(NULL, NULL);
    struct recovery recovery = { analyse(function, false), builder, .twins = twins };
    g_autoptr(GHashTable) kinds = recovery.analysis.kinds;
    g_autoptr(GPtrArray) integers = g_ptr_array_new();
    FOR_EACH_IN_FUNCTION (instruction, function)
        if (kind_of(&recovery.analysis, instruction) == POINTER)
            g_ptr_array_add(integers, instruction);

    kiln_build_before(builder, kiln_first_instruction(function));
    recovery.blank =
        LLVMBuildAlloca(builder, LLVMInt8TypeInContext(LLVMGetModuleContext(module)), "");
    FOR_EACH_VALUE (integer, integers)
        g_hash_table_insert(twins, integer, build_twin(&recovery, integer));
    FOR_EACH_VALUE (integer, integers)
        connect_twin(&recovery, integer);
    LLVMInstructionEraseFromParent(recovery.blank);

    FOR_EACH_IN_FUNCTION (call, function)
        if (makes_shared_pointer(call) && is_whole(&recovery, LLVMGetOperand(call, 0)))
            kiln_replace_instruction(call, LLVMGetOperand(call, 0));
    FOR_EACH_IN_FUNCTION (cast, function)
        if (LLVMIsAIntToPtrInst(cast) && g_hash_table_contains(twins, LLVMGetOperand(cast, 0)))
            kiln_replace_instruction(cast, twin_at(&recovery, cast, 0));
}
