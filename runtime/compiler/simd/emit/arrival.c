#include "runtime/compiler/simd/emit/arrival.h"

void arrival_free(void *data)
{
    struct arrival *arrival = data;
    if (!arrival)
        return;
    arrival_free(arrival->again);
    g_array_unref(arrival->phis);
    g_free(arrival);
}

struct arrival *arrival_of(const struct emitter *e, const struct node *node)
{
    return g_hash_table_lookup(e->arrivals, node);
}

struct arrival *arrival_for_edge(const struct emitter *e, const struct node *from,
                                 const struct node *to)
{
    return flow_closes_loop(from, to) ? arrival_of(e, to)->again : arrival_of(e, to);
}

/* Poison, so that LLVM need not keep an earlier chunk's value alive. */
static LLVMValueRef fresh_variable(struct emitter *e, LLVMTypeRef type)
{
    LLVMValueRef variable = emit_variable(e, type);
    emit_set(e, variable, LLVMGetPoison(type));
    return variable;
}

static GArray *phi_variables(struct emitter *e, const struct node *node)
{
    GArray *phis = g_array_new(false, false, sizeof(struct value));
    FOR_EACH_PHI (phi, node->block) {
        const struct shape *shape = emit_shape(e, phi);
        struct value variables = { 0 };
        if (shape_has_base(shape))
            FOR_EACH_PART (part, e, shape_base_variation(shape))
                variables.bases[part] = fresh_variable(e, LLVMTypeOf(phi));
        if (shape_has_vector(shape))
            FOR_EACH_PART (part, e, shape->variation)
                variables.vectors[part] = fresh_variable(e, emit_wide(e, LLVMTypeOf(phi)));
        g_array_append_val(phis, variables);
    }
    return phis;
}

static struct arrival *new_arrival(struct emitter *e, const struct node *node,
                                   const struct scope *scope, unsigned narrowing, bool is_arm)
{
    struct arrival *arrival = g_new(struct arrival, 1);
    bool by_mask = narrowing & e->spread;
    *arrival = (struct arrival){ .node = node,
                                 .scope = scope,
                                 .entry = emit_new_block(e),
                                 .takes_jumps = !by_mask,
                                 .by_mask = by_mask,
                                 .is_arm = by_mask && is_arm,
                                 .variation = scope->variation | narrowing };
    if (!by_mask) {
        arrival->flag = emit_variable(e, LLVMInt1TypeInContext(e->plan->context));
        emit_set(e, arrival->flag, simd_bool(e->builder, false));
    } else if (!is_arm) {
        FOR_EACH_PART (part, e, arrival->variation)
            arrival->masks[part] = emit_variable(e, LLVMTypeOf(e->no_lanes));
        arrival_set_units(e, arrival, NULL);
    }
    return arrival;
}

void arrival_open(struct emitter *e, const struct node *node, const struct scope *scope)
{
    bool is_arm = node->predecessors->len == 1 && node->predecessors->pdata[0] == node->parent &&
                  node->order < node->parent->loop_end;
    struct arrival *arrival = new_arrival(e, node, scope, node->partial, is_arm);
    arrival->phis = phi_variables(e, node);
    g_hash_table_insert(e->arrivals, (void *)node, arrival);
}

struct arrival *arrival_open_again(struct emitter *e, const struct node *header,
                                   const struct scope *scope)
{
    struct arrival *first = arrival_of(e, header);
    arrival_free(first->again);
    first->again = new_arrival(e, header, scope, header->uneven, false);
    first->again->phis = g_array_ref(first->phis);
    return first->again;
}

struct scope arrival_units(struct emitter *e, const struct arrival *arrival)
{
    struct scope units = { .variation = arrival->variation };
    for (unsigned part = 0; part < e->parts; part++) {
        unsigned owner = emit_owner(e, part, arrival->variation);
        if (owner != part)
            units.masks[part] = units.masks[owner];
        else
            units.masks[part] =
                arrival->is_arm ? arrival->masks[part] : emit_get(e, arrival->masks[part]);
    }
    return units;
}

void arrival_set_units(struct emitter *e, struct arrival *arrival, const struct scope *units)
{
    FOR_EACH_PART (part, e, arrival->variation)
        emit_set(e, arrival->masks[part], units ? units->masks[part] : e->no_lanes);
}

static void set_phi(struct emitter *e, LLVMValueRef phi, const struct value *variables,
                    LLVMValueRef source, const struct scope *only)
{
    const struct shape *shape = emit_shape(e, phi);
    for (unsigned part = 0; part < e->parts; part++) {
        if (variables->bases[part]) {
            LLVMValueRef base = emit_base(e, source, part);
            if (only) {
                struct piece piece = scope_piece(e, only, phi, part, shape_base_variation(shape));
                base = LLVMBuildSelect(e->builder, mask_any(e, piece.mask), base,
                                       emit_get(e, variables->bases[part]), "");
            }
            emit_set(e, variables->bases[part], base);
        }
        if (variables->vectors[part]) {
            LLVMValueRef vector = emit_vector(e, source, part);
            if (only)
                vector = mask_blend(e, scope_piece(e, only, phi, part, shape->variation).mask,
                                    vector, emit_get(e, variables->vectors[part]));
            emit_set(e, variables->vectors[part], vector);
        }
    }
}

void arrival_set_phis(struct emitter *e, const struct arrival *arrival, const struct node *from,
                      const struct scope *units)
{
    bool blends = (arrival->node->mixed & e->spread) && !flow_closes_loop(from, arrival->node);
    unsigned index = 0;
    FOR_EACH_PHI (phi, arrival->node->block) {
        LLVMValueRef source = kiln_incoming(phi, from->block);
        const struct value *variables = &g_array_index(arrival->phis, struct value, index++);
        if (!LLVMIsUndef(source))
            set_phi(e, phi, variables, source, blends ? units : NULL);
    }
}

void arrival_get_phis(struct emitter *e, const struct arrival *arrival)
{
    unsigned index = 0;
    FOR_EACH_PHI (phi, arrival->node->block) {
        const struct value *variables = &g_array_index(arrival->phis, struct value, index++);
        struct value *value = emit_value(e, phi);
        for (unsigned part = 0; part < e->parts; part++) {
            if (variables->bases[part])
                value->bases[part] = emit_get(e, variables->bases[part]);
            if (variables->vectors[part])
                value->vectors[part] = emit_get(e, variables->vectors[part]);
        }
    }
}

void arrival_expect(struct emitter *e, struct arrival *arrival)
{
    if (arrival->by_mask)
        return;
    arrival->waited_for = true;
    emit_set(e, arrival->flag, simd_bool(e->builder, true));
}

void arrival_send(struct emitter *e, const struct node *from, const struct node *to,
                  const struct scope *units)
{
    struct arrival *arrival = arrival_for_edge(e, from, to);
    arrival_set_phis(e, arrival, from, units);
    if (arrival->takes_jumps && arrival->scope == units) {
        emit_jump(e, arrival->entry);
        return;
    }
    arrival_expect(e, arrival);
    arrival->waited_for = true;
    if (!arrival->by_mask)
        return;
    FOR_EACH_PART (part, e, arrival->variation)
        if (arrival->is_arm)
            arrival->masks[part] = units->masks[part];
        else
            emit_set(e, arrival->masks[part],
                     mask_or(e, emit_get(e, arrival->masks[part]), units->masks[part]));
}
