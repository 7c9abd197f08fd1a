/* Builds the variant's entry function: for each block, runs one phase after another until all
 * units have returned. */
#include "runtime/compiler/simd/emit/arrival.h"
#include "runtime/device/abi.h"

#include <llvm-c/DebugInfo.h>
#include <stddef.h>

enum { ROUND_BYTES = 512 };

struct driver {
    struct emitter *e;
    LLVMValueRef block, columns, rows;
    LLVMValueRef pollers_before; /* A variable: those of the round before. */
    GHashTable *starts;          /* By phase. */
    LLVMBasicBlockRef block_end;
};

static uint64_t reserve(struct simd_plan *plan, uint64_t bytes)
{
    uint64_t offset = plan->scratch_bytes;
    /* Arrays that are a power of two apart would all want the same few lines of the cache. */
    bool is_round = bytes > 0 && bytes % ROUND_BYTES == 0;
    plan->scratch_bytes += kiln_align(bytes + is_round, KILN_ABI_ALIGNMENT);
    return offset;
}

static void lay_out_scratch(struct simd_plan *plan, struct emitter *e)
{
    const struct simd_phase *first = plan->phases->pdata[0];
    uint64_t vectors = plan->has_barriers
                           ? (uint64_t)plan->layout.vectors_per_row * plan->layout.rows
                           : (uint64_t)first->parts_x * first->parts_y;
    reserve(plan, SPARE_BYTES);
    plan->live_units_offset = reserve(plan, plan->units_leave ? vectors * sizeof(uint32_t) : 0);
    for (unsigned i = 0; i < plan->slots->len; i++) {
        struct simd_slot *slot = &g_array_index(plan->slots, struct simd_slot, i);
        uint64_t bytes = vectors * simd_size_of(plan->module, slot->type);
        if (!(slot->shape.variation & BY_UNIT)) {
            slot->variable = emit_variable(e, slot->type);
            continue;
        }
        slot->base_offset = reserve(plan, shape_has_base(&slot->shape) ? bytes : 0);
        slot->vector_offset = reserve(plan, shape_has_vector(&slot->shape) ? bytes * e->lanes : 0);
    }
    for (unsigned i = 0; i < plan->privates->len; i++) {
        struct simd_private *array = &g_array_index(plan->privates, struct simd_private, i);
        array->offset = reserve(plan, (array->is_shared ? 1 : vectors) * array->lanes *
                                          array->elements * array->element_bytes);
    }
}

static LLVMValueRef field(struct emitter *e, LLVMTypeRef type, LLVMValueRef object, size_t offset)
{
    return LLVMBuildLoad2(e->prologue, type, kiln_build_offset(e->prologue, object, offset), "");
}

static void load_context(struct driver *driver)
{
    struct emitter *e = driver->e;
    LLVMValueRef unit = LLVMGetParam(e->function, 0), kernel = e->plan->task->kernel;
    LLVMTypeRef pointer = LLVMTypeOf(unit);
    driver->block = field(e, pointer, unit, offsetof(struct kiln_unit, block));
    LLVMValueRef grid = field(e, pointer, driver->block, offsetof(struct kiln_block, grid));
    e->scratch = field(e, pointer, driver->block, offsetof(struct kiln_block, scratch));
    e->parameters[KERNEL_UNIT] = unit;
    e->parameters[KERNEL_SHARED] = field(e, LLVMTypeOf(LLVMGetParam(kernel, KERNEL_SHARED)),
                                         driver->block, offsetof(struct kiln_block, shared));
    e->parameters[KERNEL_ARGUMENTS] = field(e, LLVMTypeOf(LLVMGetParam(kernel, KERNEL_ARGUMENTS)),
                                            grid, offsetof(struct kiln_grid, arguments));
}

/* LLVM makes masked loads of those that go to the spare bytes. One with no active lane never brings
 * in the page, and while that is absent each takes a detour through microcode. */
static void touch_spare(struct emitter *e)
{
    LLVMSetVolatile(LLVMBuildStore(e->prologue, simd_i32(e->prologue, 0), e->scratch), true);
}

static void measure_block(struct driver *driver)
{
    struct emitter *e = driver->e;
    const Kiln__VariantKey *key = e->plan->task->key;
    LLVMValueRef size[3];
    for (unsigned d = 0; d < 3; d++)
        size[d] = key->partial_blocks && key->block[d] > 1
                      ? kiln_build_op(e->prologue, KILN_OP_BLOCK_SIZE,
                                      &(LLVMValueRef){ simd_i32(e->prologue, d) })
                      : simd_i32(e->prologue, key->block[d]);
    driver->columns = size[e->plan->layout.along_y];
    driver->rows = LLVMBuildMul(e->prologue, size[!e->plan->layout.along_y], size[2], "");
    if (e->plan->layout.flat) {
        driver->columns = LLVMBuildMul(e->prologue, driver->columns, driver->rows, "");
        driver->rows = simd_i32(e->prologue, 1);
    } else if (e->plan->layout.across_blocks) {
        driver->rows = simd_i32(e->prologue, e->plan->layout.rows);
    } else if (e->plan->layout.fused) {
        driver->columns = LLVMBuildMul(e->prologue, size[0], LLVMGetParam(e->function, 1), "");
    }
}

static LLVMValueRef lowest_site(struct emitter *e, const struct simd_phase *phase,
                                LLVMValueRef exits)
{
    LLVMValueRef site = simd_i32(e->builder, 0);
    for (unsigned i = phase->exits->len; i-- > 0;) {
        const struct simd_phase *next = phase->exits->pdata[i];
        LLVMValueRef bit =
            LLVMBuildAnd(e->builder, exits, simd_i64(e->builder, (int64_t)(UINT64_C(1) << i)), "");
        site = LLVMBuildSelect(e->builder, LLVMBuildIsNotNull(e->builder, bit, ""),
                               LLVMGetOperand(next->barrier, 0), site, "");
    }
    return site;
}

static void emit_dispatch(const struct driver *driver, const struct simd_phase *phase)
{
    struct emitter *e = driver->e;
    LLVMValueRef reached = emit_get(e, e->reached);
    LLVMBasicBlockRef several = emit_new_block(e);
    LLVMValueRef choice = LLVMBuildSwitch(e->builder, reached, several, phase->exits->len + 1);
    if (phase->may_return)
        LLVMAddCase(choice, simd_i64(e->builder, 0), driver->block_end);
    for (unsigned i = 0; i < phase->exits->len; i++)
        LLVMAddCase(choice, simd_i64(e->builder, (int64_t)(UINT64_C(1) << i)),
                    g_hash_table_lookup(driver->starts, phase->exits->pdata[i]));

    emit_enter(e, several);
    if (phase->exits_differ) {
        LLVMValueRef site = lowest_site(e, phase, reached);
        LLVMValueRef rest = LLVMBuildAnd(e->builder, reached, emit_plus(e, reached, -1), "");
        kiln_build_op(e->builder, KILN_OP_DIVERGED,
                      (LLVMValueRef[]){ lowest_site(e, phase, rest), site });
    }
    LLVMBuildUnreachable(e->builder);
}

/* Adds to a count in the block, by which the executor tells work from a wait. */
static void report(const struct driver *driver, size_t offset, LLVMValueRef amount)
{
    LLVMBuilderRef builder = driver->e->builder;
    LLVMValueRef at = kiln_build_offset(builder, driver->block, offset);
    LLVMValueRef count = LLVMBuildLoad2(builder, LLVMTypeOf(amount), at, "");
    LLVMBuildStore(builder, LLVMBuildAdd(builder, count, amount, ""), at);
}

/* How many fewer units polled in the round that has ended than in the one before. A round for one
 * unit puts the others out of step until the next is over. */
static LLVMValueRef freed_units(const struct driver *driver)
{
    struct emitter *e = driver->e;
    LLVMBuilderRef builder = e->builder;
    LLVMValueRef round = emit_get(e, e->round), period = simd_i64(builder, SIMD_SOLO_PERIOD);
    LLVMValueRef in_step =
        LLVMBuildOr(builder, LLVMBuildICmp(builder, LLVMIntULT, round, period, ""),
                    LLVMBuildICmp(builder, LLVMIntUGT, LLVMBuildURem(builder, round, period, ""),
                                  simd_i64(builder, 1), ""),
                    "");
    LLVMValueRef fewer = kiln_build_intrinsic(
        builder, "llvm.usub.sat",
        (LLVMValueRef[]){ emit_get(e, driver->pollers_before), emit_get(e, e->pollers) });
    return LLVMBuildSelect(builder, in_step, fewer, simd_i32(builder, 0), "");
}

static void count_rounds(const struct driver *driver, const struct simd_phase *phase)
{
    struct emitter *e = driver->e;
    LLVMValueRef round = simd_i64(e->builder, 0), zero = simd_i32(e->builder, 0);
    if (phase->is_round) {
        report(driver, offsetof(struct kiln_block, freed_units), freed_units(driver));
        round = LLVMBuildSelect(e->builder, emit_get(e, e->holds),
                                emit_plus(e, emit_get(e, e->round), 1), round, "");
    } else if (phase->barrier && kiln_is_block_barrier(phase->barrier)) {
        report(driver, offsetof(struct kiln_block, calm_barriers), simd_i32(e->builder, 1));
    }
    emit_set(e, driver->pollers_before, phase->is_round ? emit_get(e, e->pollers) : zero);
    emit_set(e, e->pollers, zero);
    emit_set(e, e->round, round);
    emit_set(e, e->holds, simd_bool(e->builder, false));
}

static void emit_stage(const struct driver *driver, const struct simd_phase *phase)
{
    struct emitter *e = driver->e;
    LLVMBasicBlockRef start = g_hash_table_lookup(driver->starts, phase);
    emit_enter(e, start);
    if (!emit_is_live(e)) {
        /* A later phase may yet lead here. */
        LLVMBasicBlockRef body = emit_new_block(e);
        LLVMBuildBr(e->builder, body);
        emit_enter(e, body);
    }
    if (phase->barrier && !kiln_is_block_barrier(phase->barrier))
        emit_clone(e, phase->barrier, &(LLVMValueRef){ LLVMGetOperand(phase->barrier, 0) });

    for (unsigned i = 0; i < e->plan->slots->len; i++) {
        LLVMValueRef variable = g_array_index(e->plan->slots, struct simd_slot, i).variable;
        e->restored->pdata[i] = variable ? emit_get(e, variable) : NULL;
    }
    if (e->plan->polls)
        count_rounds(driver, phase);
    emit_set(e, e->reached, simd_i64(e->builder, 0));
    emit_set(e, e->once_done, simd_bool(e->builder, false));
    emit_chunks(e, phase, driver->columns, driver->rows);
    if (emit_is_live(e))
        emit_dispatch(driver, phase);
}

static void emit_blocks(struct driver *driver)
{
    struct emitter *e = driver->e;
    LLVMValueRef zero = simd_i32(e->builder, 0);
    LLVMValueRef id =
        kiln_build_offset(e->prologue, driver->block, offsetof(struct kiln_block, id));
    LLVMValueRef first = LLVMBuildLoad2(e->prologue, LLVMTypeOf(zero), id, "");
    const struct simd_layout *layout = &e->plan->layout;
    LLVMValueRef count = LLVMGetParam(e->function, 1);
    struct counter block = emit_count(e, zero, layout->fused ? simd_i32(e->builder, 1) : count,
                                      layout->across_blocks ? e->lanes : 1);
    e->block_x = LLVMBuildNSWAdd(e->builder, first, block.value, "");
    if (layout->across_blocks)
        driver->columns =
            kiln_build_intrinsic(e->builder, "llvm.umin",
                                 (LLVMValueRef[]){ LLVMBuildSub(e->builder, count, block.value, ""),
                                                   simd_i32(e->builder, e->lanes) });
    LLVMValueRef current = layout->fused || layout->across_blocks
                               ? simd_i32(e->builder, KILN_SEVERAL_BLOCKS)
                               : e->block_x;
    LLVMSetVolatile(LLVMBuildStore(e->builder, current, id), true);

    driver->block_end = emit_new_block(e);
    FOR_EACH (struct simd_phase *, phase, e->plan->phases)
        g_hash_table_insert(driver->starts, phase, emit_new_block(e));
    FOR_EACH (struct simd_phase *, phase, e->plan->phases)
        emit_stage(driver, phase);
    emit_enter(e, driver->block_end);
    emit_count_end(e, &block);
    LLVMBuildRetVoid(e->builder);
}

static LLVMValueRef add_entry(const struct simd_plan *plan)
{
    LLVMValueRef kernel = plan->task->kernel;
    LLVMTypeRef parameters[] = { LLVMTypeOf(LLVMGetParam(kernel, KERNEL_UNIT)),
                                 LLVMInt32TypeInContext(plan->context) };
    LLVMValueRef entry = simd_add_function(
        kernel, KILN_ENTRY_SYMBOL,
        LLVMFunctionType(LLVMVoidTypeInContext(plan->context), parameters, 2, false));
    LLVMSetLinkage(entry, LLVMExternalLinkage);
    LLVMSetSubprogram(entry, LLVMGetSubprogram(kernel));
    return entry;
}

LLVMValueRef simd_emit_entry(struct simd_plan *plan)
{
    g_auto(LLVMBuilderRef) builder = LLVMCreateBuilderInContext(plan->context);
    g_auto(LLVMBuilderRef) prologue = LLVMCreateBuilderInContext(plan->context);
    g_autoptr(GHashTable) values = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) arrivals = g_hash_table_new_full(NULL, NULL, NULL, arrival_free);
    g_autoptr(GHashTable) starts = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) restored = g_ptr_array_new();
    g_ptr_array_set_size(restored, (int)plan->slots->len);
    LLVMTypeRef bit = LLVMInt1TypeInContext(plan->context);
    LLVMTypeRef mask = LLVMVectorType(bit, plan->layout.lanes);
    struct emitter e = { .plan = plan,
                         .lanes = plan->layout.lanes,
                         .function = add_entry(plan),
                         .builder = builder,
                         .prologue = prologue,
                         .all_lanes = LLVMConstAllOnes(mask),
                         .no_lanes = LLVMConstNull(mask),
                         .restored = restored,
                         .values = values,
                         .arrivals = arrivals };
    LLVMPositionBuilderAtEnd(prologue, emit_new_block(&e));
    LLVMBasicBlockRef start = emit_new_block(&e);
    LLVMPositionBuilderBefore(prologue, LLVMBuildBr(prologue, start));
    LLVMPositionBuilderAtEnd(builder, start);
    e.reached = emit_variable(&e, LLVMInt64TypeInContext(plan->context));
    e.once_done = emit_variable(&e, bit);
    e.holds = emit_variable(&e, bit);
    e.pollers = emit_variable(&e, LLVMInt32TypeInContext(plan->context));
    e.round = emit_variable(&e, LLVMInt64TypeInContext(plan->context));
    e.missed_site = emit_variable(&e, LLVMInt32TypeInContext(plan->context));

    struct driver driver = { .e = &e, .starts = starts };
    driver.pollers_before = emit_variable(&e, LLVMInt32TypeInContext(plan->context));
    lay_out_scratch(plan, &e);
    load_context(&driver);
    touch_spare(&e);
    measure_block(&driver);
    emit_blocks(&driver);
    return e.function;
}
