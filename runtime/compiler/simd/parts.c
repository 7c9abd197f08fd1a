/* Chooses how many vectors of a region run in lock-step, across and down.
 *
 * More of them hide latency and share loads, until registers run out or lanes wait for each other.
 * The estimate is in cycles of an out-of-order CPU; only the order of the candidates matters. */
#include "runtime/compiler/simd/plan.h"

#include <math.h>

enum {
    ISSUED_PER_CYCLE = 3,
    OVERLAPPED_INSTRUCTIONS = 128, /* The CPU overlaps shorter trips by itself. */
    LOOP_OVERHEAD = 2,
    TRIPS = 16,
    DEEPEST = 3,
    LARGEST_CHUNK = 1600, /* In instructions; compile time grows with it. */
};
#define WORTHWHILE_GAIN 0.92

struct step {
    unsigned variation;
    double work, registers;
    unsigned last_use;
    double ready;   /* Cycles from the start of a trip. */
    double carried; /* Cycles from a vector of the trip before, or negative. */
};

/* The nodes of one loop, without those of the loops in it. */
struct level {
    GArray *steps;
    double weight, path, carried;
    unsigned uneven;
};

static bool is_address_step(const struct shape *shape, LLVMValueRef instruction)
{
    bool extends = (LLVMIsASExtInst(instruction) || LLVMIsAZExtInst(instruction)) &&
                   LLVMGetIntTypeWidth(LLVMTypeOf(instruction)) == 64;
    return shape_has_base(shape) || extends || LLVMIsAGetElementPtrInst(instruction);
}

static double registers_of(const struct simd_plan *plan, LLVMTypeRef type)
{
    uint64_t bytes = LLVMTypeIsSized(type) ? simd_size_of(plan->module, type) : 0;
    return (double)(MAX(bytes, sizeof(float)) * plan->layout.lanes) / plan->register_bytes;
}

static double latency_of(LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMFDiv || simd_is_division(instruction) || simd_calls(instruction, "llvm.sqrt"))
        return 14;
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(instruction));
    bool is_real = kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
    return (is_real && opcode != LLVMSelect) || opcode == LLVMMul || opcode == LLVMFCmp ? 4 : 1;
}

/* Sets the step's work and registers, and returns its latency. */
static double price(const struct simd_plan *plan, LLVMValueRef instruction, struct step *step)
{
    const struct shape *shape = simd_shape(plan, instruction);
    bool is_store = LLVMIsAStoreInst(instruction);
    double width =
        registers_of(plan, LLVMTypeOf(is_store ? LLVMGetOperand(instruction, 0) : instruction));
    bool is_vector = shape_has_vector(shape) && LLVMGetFirstUse(instruction) &&
                     !simd_component_count(LLVMTypeOf(instruction));
    if (is_store || LLVMIsALoadInst(instruction)) {
        const struct shape *pointer = simd_shape(plan, LLVMGetOperand(instruction, is_store));
        bool scattered = pointer->form == FORM_VARYING;
        step->work = scattered ? 3.0 * plan->layout.lanes : 1.5 * width;
        step->registers = is_vector ? width : 0;
        return scattered ? 20 : 6;
    }
    bool is_free = LLVMIsAPHINode(instruction) || LLVMIsAExtractElementInst(instruction) ||
                   LLVMIsAInsertElementInst(instruction);
    if (is_address_step(shape, instruction)) {
        step->work = is_free ? 0 : 0.3;
        return 0;
    }
    step->registers = is_vector ? width : 0;
    if (is_free)
        return 0;
    double latency = latency_of(instruction);
    if (simd_is_lanewise(instruction) || simd_marker_of(instruction))
        step->work = width * (latency > 4 ? latency : 1);
    else
        step->work = 3.0 * plan->layout.lanes;
    return latency;
}

static void add_step(const struct simd_plan *plan, struct level *level, const struct node *node,
                     LLVMValueRef instruction, GHashTable *numbers)
{
    struct step step = { .variation = simd_shape(plan, instruction)->variation,
                         .last_use = level->steps->len,
                         .carried = -INFINITY };
    double latency = price(plan, instruction, &step);
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        unsigned number =
            GPOINTER_TO_UINT(g_hash_table_lookup(numbers, LLVMGetOperand(instruction, i)));
        if (!number)
            continue;
        struct step *operand = &g_array_index(level->steps, struct step, number - 1);
        operand->last_use = level->steps->len;
        step.ready = MAX(step.ready, operand->ready);
        step.carried = MAX(step.carried, operand->carried);
    }
    if (LLVMIsAPHINode(instruction) && node->loop == node && step.registers > 0)
        step.carried = 0;
    step.ready += latency;
    step.carried += latency;
    level->path = MAX(level->path, step.ready);

    FOR_EACH_USE (use, instruction) {
        LLVMValueRef user = LLVMGetUser(use);
        if (node->loop && LLVMIsAPHINode(user) &&
            LLVMGetInstructionParent(user) == node->loop->block) {
            level->carried = MAX(level->carried, step.carried);
            step.last_use = UINT_MAX;
        }
    }
    if (LLVMIsATerminatorInst(instruction) && node->splits && level->uneven)
        level->carried = MAX(level->carried, step.carried);
    g_array_append_val(level->steps, step);
    g_hash_table_insert(numbers, instruction, GUINT_TO_POINTER(level->steps->len));
}

static struct level measure(const struct simd_plan *plan, const struct flow *flow,
                            const struct node *header)
{
    struct level level = { .steps = g_array_new(false, false, sizeof(struct step)),
                           .weight = header ? pow(TRIPS, MIN(header->depth, DEEPEST)) : 1,
                           .uneven = header ? header->uneven : 0 };
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (unsigned i = header ? header->order : 0;
         i < (header ? header->loop_end : flow->nodes->len); i++) {
        const struct node *node = flow->nodes->pdata[i];
        if (node->loop == header)
            FOR_EACH_INSTRUCTION (instruction, node->block)
                add_step(plan, &level, node, instruction, numbers);
    }
    return level;
}

static double cycles_of(const struct simd_plan *plan, const struct level *level, unsigned across,
                        unsigned down)
{
    unsigned count = level->steps->len;
    g_autofree double *freed = g_new0(double, count + 1);
    double work = 0, live = level->uneven & BY_LANE ? across * down : 0;
    for (unsigned i = 0; i < count; i++) {
        const struct step *step = &g_array_index(level->steps, struct step, i);
        unsigned copies =
            (step->variation & BY_COLUMN ? across : 1) * (step->variation & BY_ROW ? down : 1);
        freed[MIN(step->last_use, count)] += step->registers * copies;
        live += step->registers * copies - freed[i];
        double spilled = live > plan->registers ? 1 - plan->registers / live : 0;
        work += step->work * copies + 2 * spilled * step->registers * copies;
    }
    double exposed = level->path * MIN(1.0, (double)count / OVERLAPPED_INSTRUCTIONS);
    return MAX(work / ISSUED_PER_CYCLE, MAX(level->carried, exposed)) + LOOP_OVERHEAD;
}

/* The more units share a branch, the more of them sit idle on each side. */
static double idleness(const struct simd_region *region, unsigned across, unsigned down)
{
    unsigned spread = (across > 1 ? BY_COLUMN : 0) | (down > 1 ? BY_ROW : 0);
    double worst = 1;
    FOR_EACH (struct node *, node, region->flow->nodes) {
        if (!(node->splits & spread))
            continue;
        double each_doubling = node->splits & BY_DATA ? 0.2 : 0.05;
        worst = MAX(worst, node->splits & BY_LANE ? 1 + each_doubling * log2(across * down) : 1.6);
    }
    return worst;
}

static bool fits(const struct simd_plan *plan, const struct simd_region *region, unsigned across,
                 unsigned down)
{
    const struct simd_layout *layout = &plan->layout;
    unsigned vectors = layout->fused ? 4 : MAX(layout->columns / layout->lanes, 1);
    return layout->lanes > 1 && vectors % across == 0 && layout->rows % down == 0 &&
           (down == 1 || !plan->job->key->partial_blocks) &&
           region->size * across * down *
                   registers_of(plan, LLVMFloatTypeInContext(plan->context)) <=
               LARGEST_CHUNK;
}

static void count_instructions(const struct simd_plan *plan, struct simd_region *region)
{
    FOR_EACH (struct node *, node, region->flow->nodes) {
        FOR_EACH_INSTRUCTION (instruction, node->block) {
            bool is_store = LLVMIsAStoreInst(instruction);
            node->size++;
            node->accesses += (is_store || LLVMIsALoadInst(instruction)) &&
                              simd_shape(plan, LLVMGetOperand(instruction, is_store))->variation;
        }
        region->size += node->size;
    }
}

void simd_choose_parts(const struct simd_plan *plan, struct simd_region *region)
{
    count_instructions(plan, region);
    g_autoptr(GArray) levels = g_array_new(false, false, sizeof(struct level));
    FOR_EACH (struct node *, node, region->flow->nodes)
        if (node->order == 0 || node->loop == node) {
            struct level level = measure(plan, region->flow, node->loop);
            g_array_append_val(levels, level);
        }

    double best = INFINITY;
    for (unsigned parts = 1; parts <= MOST_PARTS; parts++)
        for (unsigned down = 1, earlier = 1; down <= parts; down++) {
            unsigned across = parts / down;
            if (parts % down || (parts > 1 && !fits(plan, region, across, down)))
                continue;
            double cycles = 0;
            for (unsigned i = 0; i < levels->len; i++) {
                const struct level *level = &g_array_index(levels, struct level, i);
                cycles += level->weight * cycles_of(plan, level, across, down);
            }
            cycles *= idleness(region, across, down) / parts;
            if (cycles < best * (earlier ? WORTHWHILE_GAIN : 1)) {
                best = cycles;
                earlier = false;
                region->parts_x = across;
                region->parts_y = down;
            }
        }
    for (unsigned i = 0; i < levels->len; i++)
        g_array_unref(g_array_index(levels, struct level, i).steps);
}
