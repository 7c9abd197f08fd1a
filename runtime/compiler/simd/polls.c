/* Lets the rest of a block overtake a unit that polls, by holding that unit at an added barrier.
 *
 *   before:  while (!*flag) yield;  work;  barrier
 *   after:   again: if (!*flag) { yield; at = poll; } else { work; at = barrier; }
 *            meet:  added barrier
 *                   if (any unit is at poll) goto at == poll ? again : meet;
 *            barrier
 *
 * Each pass through the added barrier is a round. The result is an ordinary kernel with barriers,
 * whose shapes need no rule of their own. A warp operation after a poll also holds its lanes,
 * until none that it names is held elsewhere. */
#include "runtime/compiler/simd/stops.h"

/* Stops at which units of one block may be at once. They share an added barrier. */
struct group {
    const struct simd_plan *plan;
    GPtrArray *barriers, *holds;
    LLVMBuilderRef builder;
    LLVMValueRef at; /* A variable: the unit's stop. Barriers have the low numbers. */
    /* A variable: the lanes held in the last round, if they kept the unit at a warp operation. */
    LLVMValueRef kept_by;
    LLVMBasicBlockRef arrive; /* Where all stops lead. */
};

static bool starts_with_barrier(LLVMBasicBlockRef block)
{
    return simd_is_barrier(LLVMGetFirstInstruction(block));
}

/* The stops that units may reach from `start` before they pass a barrier. */
static GPtrArray *stops_after(LLVMBasicBlockRef start, GPtrArray *stops)
{
    GPtrArray *reached = g_ptr_array_new();
    g_autoptr(GPtrArray) blocks = simd_reachable(start, starts_with_barrier);
    FOR_EACH (struct stop *, stop, stops)
        if (g_ptr_array_find(blocks, stop->block, NULL))
            g_ptr_array_add(reached, stop);
    return reached;
}

static void gather(struct group *group, struct stop *stop, GPtrArray *regions)
{
    if (stop->is_grouped)
        return;
    stop->is_grouped = true;
    g_ptr_array_add(simd_is_barrier(stop->cause) ? group->barriers : group->holds, stop);
    FOR_EACH (GPtrArray *, region, regions)
        if (g_ptr_array_find(region, stop, NULL))
            FOR_EACH (struct stop *, other, region)
                gather(group, other, regions);
}

static LLVMBasicBlockRef new_block(const struct group *group)
{
    return LLVMAppendBasicBlockInContext(group->plan->context, group->plan->task->kernel, "");
}

static LLVMValueRef where(const struct group *group)
{
    return LLVMBuildLoad2(group->builder, LLVMGetAllocatedType(group->at), group->at, "");
}

static LLVMValueRef is_held(const struct group *group)
{
    return LLVMBuildICmp(group->builder, LLVMIntUGE, where(group),
                         simd_i32(group->builder, group->barriers->len), "");
}

/* Sends the units at the stop to the added barrier. Returns where they go on. */
static LLVMBasicBlockRef divert(const struct group *group, const struct stop *stop, unsigned number)
{
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(stop->block);
    LLVMBasicBlockRef on = LLVMGetSuccessor(jump, 0);
    LLVMPositionBuilderBefore(group->builder, stop->approach ?: jump);
    LLVMBuildStore(group->builder, simd_i32(group->builder, 0), group->kept_by);
    LLVMPositionBuilderBefore(group->builder, jump);
    LLVMBuildStore(group->builder, simd_i32(group->builder, number), group->at);
    LLVMSetSuccessor(jump, 0, group->arrive);
    return on;
}

static void build_release(const struct group *group, LLVMBasicBlockRef release)
{
    LLVMValueRef choice = NULL;
    for (unsigned i = 0; i < group->barriers->len; i++) {
        LLVMBasicBlockRef barrier = divert(group, group->barriers->pdata[i], i);
        LLVMPositionBuilderAtEnd(group->builder, release);
        if (choice)
            LLVMAddCase(choice, simd_i32(group->builder, i), barrier);
        else
            choice = LLVMBuildSwitch(group->builder, where(group), barrier, 0);
    }
    LLVMPositionBuilderAtEnd(group->builder, release);
    if (!choice)
        LLVMBuildUnreachable(group->builder);
}

/* Lanes that each take a lock, fail at another's and start again would do so for ever in lock-step.
 * So in some rounds one unit polls alone, and each gets such a round. */
static LLVMValueRef may_poll(const struct group *group, LLVMValueRef round)
{
    LLVMBuilderRef builder = group->builder;
    const struct simd_layout *layout = &group->plan->layout;
    LLVMTypeRef word = LLVMInt32TypeInContext(group->plan->context);
    LLVMValueRef row = simd_build_marker(builder, MARKER_ROW, word, NULL, 0);
    LLVMValueRef unit =
        LLVMBuildAdd(builder, LLVMBuildMul(builder, row, simd_i32(builder, layout->columns), ""),
                     simd_build_marker(builder, MARKER_COLUMN, word, NULL, 0), "");
    LLVMValueRef count = LLVMBuildTrunc(builder, round, word, "");
    LLVMValueRef period = simd_i32(builder, SIMD_SOLO_PERIOD);
    LLVMValueRef soloist = LLVMBuildURem(builder, LLVMBuildUDiv(builder, count, period, ""),
                                         simd_i32(builder, layout->columns * layout->rows), "");
    return LLVMBuildOr(builder,
                       LLVMBuildIsNotNull(builder, LLVMBuildURem(builder, count, period, ""), ""),
                       LLVMBuildICmp(builder, LLVMIntEQ, unit, soloist, ""), "");
}

static LLVMValueRef lanes_where(LLVMBuilderRef builder, LLVMValueRef holds, LLVMValueRef near)
{
    LLVMValueRef live = active_lanes(builder, near);
    LLVMValueRef vote = LLVMBuildZExt(builder, holds, LLVMTypeOf(live), "");
    return kiln_build_op(builder, KILN_OP_WARP_BALLOT,
                         (LLVMValueRef[]){ live, vote, site_of(near) });
}

/* The held lanes, or none if they only wait for each other at different operations. Those then go
 * ahead, which is found to be a divergence. */
static LLVMValueRef lanes_to_await(const struct group *group)
{
    LLVMBuilderRef builder = group->builder;
    FOR_EACH (const struct stop *, stop, group->holds) {
        if (!stop->absent)
            continue;
        LLVMValueRef held = lanes_where(builder, is_held(group), stop->cause);
        LLVMValueRef before = LLVMBuildLoad2(builder, LLVMTypeOf(held), group->kept_by, "");
        LLVMValueRef stuck =
            lanes_where(builder, LLVMBuildICmp(builder, LLVMIntEQ, before, held, ""), stop->cause);
        return LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntEQ, stuck, held, ""),
                               simd_i32(builder, 0), held, "");
    }
    return NULL;
}

static void build_round(const struct group *group, LLVMBasicBlockRef start, LLVMValueRef round)
{
    LLVMBuilderRef builder = group->builder;
    LLVMPositionBuilderAtEnd(builder, start);
    LLVMValueRef polls = may_poll(group, round), held = lanes_to_await(group);
    LLVMValueRef choice = LLVMBuildSwitch(builder, where(group), group->arrive, 0);
    unsigned number = group->barriers->len;
    FOR_EACH (const struct stop *, stop, group->holds) {
        LLVMBasicBlockRef on = divert(group, stop, number), resume = new_block(group);
        LLVMAddCase(choice, simd_i32(builder, number++), resume);
        LLVMPositionBuilderAtEnd(builder, resume);
        if (!stop->absent) {
            LLVMBuildCondBr(builder, polls, on, group->arrive);
            continue;
        }
        LLVMValueRef elsewhere = LLVMBuildNot(builder, active_lanes(builder, stop->cause), "");
        LLVMBuildStore(builder, LLVMBuildAnd(builder, held, elsewhere, ""), stop->absent);
        LLVMBuildStore(builder, held, group->kept_by);
        LLVMBuildBr(builder, on);
    }
}

static void build_meeting(struct group *group)
{
    LLVMBuilderRef builder = group->builder;
    LLVMContextRef context = group->plan->context;
    const struct stop *first = (group->barriers->len ? group->barriers : group->holds)->pdata[0];
    kiln_build_before(builder, first->cause);
    group->at = kiln_build_local(builder, LLVMInt32TypeInContext(context));
    group->kept_by = kiln_build_local(builder, LLVMInt32TypeInContext(context));
    group->arrive = new_block(group);
    LLVMBasicBlockRef hold = new_block(group), meet = new_block(group);
    LLVMBasicBlockRef resume = new_block(group), release = new_block(group);

    LLVMPositionBuilderAtEnd(builder, group->arrive);
    LLVMBuildCondBr(builder, is_held(group), hold, meet);
    LLVMPositionBuilderAtEnd(builder, hold);
    simd_build_marker(builder, MARKER_HOLD, LLVMVoidTypeInContext(context), NULL, 0);
    LLVMBuildBr(builder, meet);

    LLVMPositionBuilderAtEnd(builder, meet);
    kiln_build_op(builder, KILN_OP_SYNC_BLOCK, &(LLVMValueRef){ site_of(first->cause) });
    LLVMValueRef round =
        simd_build_marker(builder, MARKER_ROUND, LLVMInt64TypeInContext(context), NULL, 0);
    LLVMBuildCondBr(builder, LLVMBuildIsNotNull(builder, round, ""), resume, release);
    build_round(group, resume, round);
    build_release(group, release);
}

static bool stores_before(LLVMValueRef instruction, LLVMValueRef variable)
{
    while ((instruction = LLVMGetPreviousInstruction(instruction)))
        if (LLVMIsAStoreInst(instruction) && LLVMGetOperand(instruction, 1) == variable)
            return true;
    return false;
}

/* The blocks at whose start the variable holds a value that may yet be read. */
static GHashTable *live_blocks(LLVMValueRef variable)
{
    GHashTable *live = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) work = g_ptr_array_new();
    FOR_EACH_USE (use, variable)
        if (LLVMIsALoadInst(LLVMGetUser(use)))
            g_ptr_array_add(work, LLVMGetUser(use));
    while (work->len) {
        LLVMValueRef place = g_ptr_array_steal_index(work, work->len - 1);
        LLVMBasicBlockRef block = LLVMGetInstructionParent(place);
        if (!stores_before(place, variable) && g_hash_table_add(live, block))
            FOR_EACH_USE (use, LLVMBasicBlockAsValue(block))
                g_ptr_array_add(work, LLVMGetUser(use));
    }
    return live;
}

/* Any stop seems to lead to any other, so what one needs would stay live all over the kernel. */
static void forget_dead_values(LLVMValueRef kernel, GPtrArray *stops)
{
    g_auto(LLVMBuilderRef) builder = kiln_new_builder(LLVMGetGlobalParent(kernel));
    FOR_EACH_INSTRUCTION (variable, LLVMGetEntryBasicBlock(kernel)) {
        if (!LLVMIsAAllocaInst(variable))
            continue;
        g_autoptr(GHashTable) live = live_blocks(variable);
        bool is_needed = false;
        FOR_EACH (const struct stop *, stop, stops)
            is_needed |= g_hash_table_contains(live, stop->block);
        FOR_EACH (const struct stop *, stop, stops)
            if (is_needed && !g_hash_table_contains(live, stop->block)) {
                LLVMPositionBuilderBefore(builder, LLVMGetBasicBlockTerminator(stop->block));
                LLVMBuildStore(builder, LLVMGetUndef(LLVMGetAllocatedType(variable)), variable);
            }
    }
}

static void build_meetings(const struct simd_plan *plan, GPtrArray *stops)
{
    g_autoptr(GPtrArray) regions =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_ptr_array_add(regions, stops_after(LLVMGetEntryBasicBlock(plan->task->kernel), stops));
    FOR_EACH (const struct stop *, stop, stops)
        if (simd_is_barrier(stop->cause))
            g_ptr_array_add(regions,
                            stops_after(next_block(LLVMGetInstructionParent(stop->cause)), stops));

    g_auto(LLVMBuilderRef) builder = LLVMCreateBuilderInContext(plan->context);
    FOR_EACH (struct stop *, stop, stops) {
        if (stop->is_grouped || simd_is_barrier(stop->cause))
            continue;
        g_autoptr(GPtrArray) barriers = g_ptr_array_new();
        g_autoptr(GPtrArray) holds = g_ptr_array_new();
        struct group group = { plan, barriers, holds, builder };
        gather(&group, stop, regions);
        build_meeting(&group);
    }
}

static void hoist(LLVMValueRef value, LLVMBuilderRef entry)
{
    if (!LLVMIsAInstruction(value) || LLVMGetInstructionParent(value) == LLVMGetInsertBlock(entry))
        return;
    for (unsigned i = 0; i < simd_operand_count(value); i++)
        hoist(LLVMGetOperand(value, i), entry);
    simd_move(value, entry);
}

/* What follows from ids and arguments alone would lose its shape at the added barrier, which some
 * units reach before they have computed it. */
static void hoist_recomputed_values(LLVMValueRef kernel)
{
    g_auto(LLVMBuilderRef) entry =
        simd_builder_before(LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(kernel)));
    g_autoptr(GPtrArray) instructions = simd_instructions(kernel);
    FOR_EACH (LLVMValueRef, value, instructions)
        FOR_EACH_USE (use, value)
            if (LLVMGetInstructionParent(LLVMGetUser(use)) != LLVMGetInstructionParent(value) &&
                simd_is_recomputed(value))
                hoist(value, entry);
}

int simd_hold_polls(struct simd_plan *plan, struct kiln_failure *failure)
{
    g_autoptr(GPtrArray) stops = g_ptr_array_new_with_free_func(g_free);
    KILN_TRY(simd_add_stops(plan->task->kernel, stops, failure));
    if (stops->len == 0)
        return 0;
    hoist_recomputed_values(plan->task->kernel);
    /* With every value in a variable, edges can be moved freely. */
    KILN_TRY(kiln_run_passes(plan->module, plan->task->machine, "function(reg2mem)", failure));
    forget_dead_values(plan->task->kernel, stops);
    build_meetings(plan, stops);
    return kiln_run_passes(plan->module, plan->task->machine, "function(mem2reg,dce)", failure);
}
