/* Cuts the kernel at its barriers into phases, each a function that a unit runs without waiting.
 *
 *   before:  a = f();  barrier();  g(a, id)
 *   after:   0: save(slot, f()); leave(1)       1: g(restore(slot), id); leave(return)
 *
 * A phase is a copy of all that its barrier reaches before the next one, so code may be in
 * several. A value that crosses a barrier is computed again if it follows cheaply from ids and
 * arguments, and otherwise waits in a slot. Barrier exits meet in one block and all exits in
 * another, so that the divergence analysis can tell whether the block's units agree on them. */
#include "runtime/compiler/simd/plan.h"

enum { MOST_EXITS = 64, RECOMPUTED_INSTRUCTIONS = 24 };

struct cutter {
    struct simd_plan *plan;
    GHashTable *phase_at; /* By the block that a barrier leads to. */
    GHashTable *live;     /* By phase: the values that cross its barrier, in program order. */
    GHashTable *slot_of;  /* By value: its slot plus one, unless it is computed again. */
};

/* A phase while it is being built. */
struct copy {
    struct cutter *cutter;
    struct simd_phase *phase;
    GHashTable *copies;    /* Of blocks and values. */
    GHashTable *variables; /* For values that cross the barrier and are also defined here. */
    LLVMBuilderRef entry, builder;
};

static LLVMValueRef barrier_of(LLVMBasicBlockRef block)
{
    LLVMValueRef last = LLVMGetPreviousInstruction(LLVMGetBasicBlockTerminator(block));
    return last && simd_is_barrier(last) ? last : NULL;
}

static bool ends_phase(LLVMBasicBlockRef block)
{
    return barrier_of(block) || LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block));
}

static LLVMBasicBlockRef start_of(const struct simd_plan *plan, const struct simd_phase *phase)
{
    return phase->barrier ? LLVMGetSuccessor(LLVMGetNextInstruction(phase->barrier), 0)
                          : LLVMGetEntryBasicBlock(plan->task->kernel);
}

static void add_phase(struct cutter *cutter, LLVMValueRef barrier)
{
    struct simd_phase *phase = g_new0(struct simd_phase, 1);
    phase->barrier = barrier;
    phase->exits = g_ptr_array_new();
    FOR_EACH_INSTRUCTION (instruction, start_of(cutter->plan, phase))
        phase->is_round |= simd_marker_of(instruction) == MARKER_ROUND;
    g_ptr_array_add(cutter->plan->phases, phase);
    g_hash_table_insert(cutter->phase_at, start_of(cutter->plan, phase), phase);
    g_hash_table_insert(cutter->live, phase, g_ptr_array_new());
}

static bool is_recomputed(LLVMValueRef value, int *budget)
{
    if (!LLVMIsAInstruction(value))
        return true;
    enum simd_marker marker = simd_marker_of(value);
    if (marker || simd_is_query(value))
        return true;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (!simd_is_lanewise(value) || simd_is_division(value) || opcode == LLVMFDiv ||
        opcode == LLVMFRem || opcode == LLVMFreeze || --*budget < 0)
        return false;
    for (unsigned i = 0; i < simd_operand_count(value); i++)
        if (!is_recomputed(LLVMGetOperand(value, i), budget))
            return false;
    return true;
}

bool simd_is_recomputed(LLVMValueRef value)
{
    return is_recomputed(value, &(int){ RECOMPUTED_INSTRUCTIONS });
}

/* Walks back from each use to the definition, and lists the barriers on the way. */
static void find_crossings(struct cutter *cutter, LLVMValueRef value, GHashTable *seen,
                           GPtrArray *crossed)
{
    LLVMBasicBlockRef home = LLVMGetInstructionParent(value);
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    FOR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (!LLVMIsAPHINode(user))
            g_ptr_array_add(work, LLVMGetInstructionParent(user));
        else
            for (unsigned i = 0; i < LLVMCountIncoming(user); i++)
                if (LLVMGetIncomingValue(user, i) == value)
                    g_ptr_array_add(work, LLVMGetIncomingBlock(user, i));
    }
    while (work->len) {
        LLVMBasicBlockRef block = g_ptr_array_steal_index(work, work->len - 1);
        if (block == home || g_hash_table_lookup(seen, block) == value)
            continue;
        g_hash_table_insert(seen, block, value);
        struct simd_phase *phase = g_hash_table_lookup(cutter->phase_at, block);
        if (phase)
            g_ptr_array_add(crossed, phase);
        FOR_EACH_USE (use, LLVMBasicBlockAsValue(block))
            g_ptr_array_add(work, LLVMGetInstructionParent(LLVMGetUser(use)));
    }
}

static unsigned slot_of(const struct cutter *cutter, LLVMValueRef value)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(cutter->slot_of, value));
}

static bool is_free_at(const struct cutter *cutter, unsigned slot, GPtrArray *crossed)
{
    FOR_EACH (struct simd_phase *, phase, crossed)
        FOR_EACH (LLVMValueRef, other, (GPtrArray *)g_hash_table_lookup(cutter->live, phase))
            if (slot_of(cutter, other) == slot)
                return false;
    return true;
}

/* A value shares the slot of a phi that it feeds, so that going round a loop copies nothing. */
static unsigned choose_slot(struct cutter *cutter, LLVMValueRef value, GPtrArray *crossed)
{
    FOR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        unsigned slot = LLVMIsAPHINode(user) ? slot_of(cutter, user) : 0;
        if (slot && is_free_at(cutter, slot, crossed))
            return slot;
    }
    struct simd_slot slot = { .type = LLVMTypeOf(value) };
    g_array_append_val(cutter->plan->slots, slot);
    return cutter->plan->slots->len;
}

static void find_live_values(struct cutter *cutter)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) crossed = g_ptr_array_new();
    g_autoptr(GPtrArray) instructions = simd_instructions(cutter->plan->task->kernel);
    FOR_EACH (LLVMValueRef, value, instructions) {
        g_ptr_array_set_size(crossed, 0);
        find_crossings(cutter, value, seen, crossed);
        if (crossed->len && !simd_is_recomputed(value))
            g_hash_table_insert(cutter->slot_of, value,
                                GUINT_TO_POINTER(choose_slot(cutter, value, crossed)));
        FOR_EACH (struct simd_phase *, phase, crossed)
            g_ptr_array_add(g_hash_table_lookup(cutter->live, phase), value);
    }
}

static LLVMValueRef recompute(struct copy *copy, LLVMValueRef value, GHashTable *done)
{
    if (LLVMIsAArgument(value))
        return g_hash_table_lookup(copy->copies, value);
    if (!LLVMIsAInstruction(value))
        return value;
    LLVMValueRef again = g_hash_table_lookup(done, value);
    if (!again) {
        again = LLVMInstructionClone(value);
        for (unsigned i = 0; i < simd_operand_count(value); i++)
            LLVMSetOperand(again, i, recompute(copy, LLVMGetOperand(value, i), done));
        simd_move(again, copy->entry);
        g_hash_table_insert(done, value, again);
    }
    return again;
}

static void restore_live_values(struct copy *copy)
{
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    FOR_EACH (LLVMValueRef, value,
              (GPtrArray *)g_hash_table_lookup(copy->cutter->live, copy->phase)) {
        unsigned slot = slot_of(copy->cutter, value);
        LLVMValueRef defined = g_hash_table_lookup(copy->copies, value);
        LLVMValueRef restored =
            slot ? simd_build_marker(copy->entry, MARKER_RESTORE, LLVMTypeOf(value),
                                     &(LLVMValueRef){ simd_i32(copy->entry, slot - 1) }, 1)
                 : recompute(copy, value, done);
        if (!slot || !defined) {
            g_hash_table_insert(copy->copies, value, restored);
            continue;
        }
        LLVMValueRef variable = LLVMBuildAlloca(copy->entry, LLVMTypeOf(value), "");
        LLVMBuildStore(copy->entry, restored, variable);
        simd_position_after(copy->builder, defined);
        LLVMBuildStore(copy->builder, defined, variable);
        g_hash_table_insert(copy->variables, value, variable);
    }
}

static void connect_operands(struct copy *copy)
{
    g_autoptr(GPtrArray) instructions = simd_instructions(copy->phase->function);
    FOR_EACH (LLVMValueRef, user, instructions)
        for (int i = 0; i < LLVMGetNumOperands(user); i++) {
            LLVMValueRef original = LLVMGetOperand(user, i);
            LLVMValueRef value = g_hash_table_lookup(copy->copies, original);
            LLVMValueRef variable = g_hash_table_lookup(copy->variables, original);
            /* A switch may have several edges to one phi, which must all bring the same value. */
            if (variable && LLVMIsAPHINode(user) &&
                kiln_incoming(user, LLVMGetIncomingBlock(user, i)) != original) {
                value = kiln_incoming(user, LLVMGetIncomingBlock(user, i));
            } else if (variable) {
                LLVMPositionBuilderBefore(
                    copy->builder, LLVMIsAPHINode(user)
                                       ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(user, i))
                                       : user);
                value = LLVMBuildLoad2(copy->builder, LLVMTypeOf(original), variable, "");
            }
            if (value)
                LLVMSetOperand(user, i, value);
        }
}

static void build_leave(struct copy *copy, unsigned exit, LLVMBasicBlockRef to)
{
    LLVMTypeRef none = LLVMVoidTypeInContext(copy->cutter->plan->context);
    simd_build_marker(copy->builder, MARKER_LEAVE, none,
                      &(LLVMValueRef){ simd_i32(copy->builder, exit) }, 1);
    LLVMBuildBr(copy->builder, to);
}

static void build_barrier_exit(struct copy *copy, LLVMValueRef barrier, LLVMBasicBlockRef waiting)
{
    struct cutter *cutter = copy->cutter;
    struct simd_phase *next =
        g_hash_table_lookup(cutter->phase_at, LLVMGetSuccessor(LLVMGetNextInstruction(barrier), 0));
    FOR_EACH (LLVMValueRef, value, (GPtrArray *)g_hash_table_lookup(cutter->live, next))
        if (slot_of(cutter, value))
            simd_build_marker(
                copy->builder, MARKER_SAVE, LLVMVoidTypeInContext(cutter->plan->context),
                (LLVMValueRef[]){ simd_i32(copy->builder, slot_of(cutter, value) - 1), value }, 2);
    LLVMInstructionEraseFromParent(g_hash_table_lookup(copy->copies, barrier));
    build_leave(copy, copy->phase->exits->len, waiting);
    g_ptr_array_add(copy->phase->exits, next);
}

static void build_exits(struct copy *copy, GPtrArray *blocks)
{
    LLVMContextRef context = copy->cutter->plan->context;
    LLVMValueRef function = copy->phase->function;
    LLVMBasicBlockRef waiting = LLVMAppendBasicBlockInContext(context, function, FLOW_WAITING);
    LLVMBasicBlockRef end = LLVMAppendBasicBlockInContext(context, function, FLOW_END);
    FOR_EACH (LLVMBasicBlockRef, block, blocks)
        if (barrier_of(block)) {
            LLVMPositionBuilderAtEnd(copy->builder, g_hash_table_lookup(copy->copies, block));
            build_barrier_exit(copy, barrier_of(block), waiting);
        }
    FOR_EACH (LLVMBasicBlockRef, block, blocks)
        if (ends_phase(block) && !barrier_of(block)) {
            LLVMPositionBuilderAtEnd(copy->builder, g_hash_table_lookup(copy->copies, block));
            build_leave(copy, copy->phase->exits->len, end);
        }
    LLVMPositionBuilderAtEnd(copy->builder, waiting);
    LLVMBuildBr(copy->builder, end);
    LLVMPositionBuilderAtEnd(copy->builder, end);
    LLVMBuildRetVoid(copy->builder);
}

static void build_phase(struct cutter *cutter, struct simd_phase *phase)
{
    const struct simd_plan *plan = cutter->plan;
    LLVMValueRef kernel = plan->task->kernel;
    phase->function = simd_add_function(kernel, "kiln.phase", LLVMGlobalGetValueType(kernel));

    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) variables = g_hash_table_new(NULL, NULL);
    g_auto(LLVMBuilderRef) entry = LLVMCreateBuilderInContext(plan->context);
    g_auto(LLVMBuilderRef) builder = LLVMCreateBuilderInContext(plan->context);
    struct copy copy = { cutter, phase, copies, variables, entry, builder };
    for (unsigned i = 0; i < LLVMCountParams(kernel); i++)
        g_hash_table_insert(copies, LLVMGetParam(kernel, i), LLVMGetParam(phase->function, i));
    LLVMPositionBuilderAtEnd(entry,
                             LLVMAppendBasicBlockInContext(plan->context, phase->function, ""));

    g_autoptr(GPtrArray) blocks = simd_reachable(start_of(plan, phase), ends_phase);
    simd_copy_blocks(blocks, ends_phase, phase->function, copies);
    build_exits(&copy, blocks);
    restore_live_values(&copy);
    LLVMBuildBr(entry, g_hash_table_lookup(copies, blocks->pdata[0]));
    connect_operands(&copy);
}

int simd_cut_phases(struct simd_plan *plan, struct kiln_failure *failure)
{
    g_autoptr(GHashTable) starts = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) slots = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) live =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    struct cutter cutter = { plan, starts, live, slots };

    g_autoptr(GPtrArray) instructions = simd_instructions(plan->task->kernel);
    FOR_EACH (LLVMValueRef, instruction, instructions)
        if (simd_is_barrier(instruction))
            simd_split_before(LLVMGetNextInstruction(instruction));
    add_phase(&cutter, NULL);
    FOR_EACH (LLVMValueRef, instruction, instructions)
        if (simd_is_barrier(instruction))
            add_phase(&cutter, instruction);
    if (plan->phases->len > 1)
        find_live_values(&cutter);

    FOR_EACH (struct simd_phase *, phase, plan->phases) {
        build_phase(&cutter, phase);
        if (phase->exits->len > MOST_EXITS)
            return simd_refuse(failure, ((struct simd_phase *)phase->exits->pdata[0])->barrier,
                               "more than 64 barriers may come next");
    }
    return 0;
}
