/* Statements, and the control flow around them. */
#include "tests/random/writer.h"

enum { MAX_NESTING = 5, MAX_TRIPS = 60 };

void push_target(struct writer *w, enum jump jump, const char *statement, bool divergent)
{
    g_assert(w->target_count < MAX_TARGETS);
    w->targets[w->target_count++] =
        (struct target){ jump, statement, divergent, w->level, w->modes };
}

void write_body(struct writer *w)
{
    struct modes modes = w->modes;
    unsigned first = w->variable_count;
    w->nesting++;
    write_statements(w, 1 + below(w, 4));
    w->nesting--;
    fold_variables(w, first);
    w->variable_count = first;
    restore_modes(w, &modes);
}

/* Decides whether units may take a new construct differently, and enters it. */
static bool enter(struct writer *w)
{
    bool divergent = chance(w, w->has_barriers && !w->level ? 45 : 65);
    w->level += divergent;
    return divergent;
}

static bool write_if(struct writer *w)
{
    bool divergent = enter(w);
    line(w, "if %s {", condition(w, !divergent));
    write_body(w);
    if (chance(w, 15)) {
        line(w, "} else if %s {", condition(w, !divergent));
        write_body(w);
    }
    if (chance(w, 45)) {
        line(w, "} else {");
        write_body(w);
    }
    line(w, "}");
    w->level -= divergent;
    return true;
}

static bool write_switch(struct writer *w)
{
    bool divergent = enter(w);
    unsigned cases = 2 + below(w, 3);
    line(w, "switch (%s %% %u) {", expression(w, uint_type, !divergent || chance(w, 15)),
         cases + 2);
    push_target(w, JUMP_BREAK, "break;", divergent);
    for (unsigned i = 0; i < cases; i++) {
        if (i == 1 && chance(w, 60))
            line(w, "default: {");
        else
            line(w, "%scase %u: {", i == 0 && chance(w, 30) ? text(w, "case %u: ", cases) : "", i);
        write_body(w);
        line(w, chance(w, 70) ? "} break;" : "}");
    }
    line(w, "}");
    w->target_count--;
    w->level -= divergent;
    return true;
}

/* Opens a loop whose counter `i` stays at or below *max, and returns the line that closes it. */
static const char *open_loop(struct writer *w, const char *i, bool divergent, unsigned *max)
{
    unsigned trips = *max, choice = below(w, divergent ? 7 : 5);
    const char *end = text(w, "%u", trips);
    if (chance(w, 75))
        end = text(w, "%s %% %u", expression(w, uint_type, !divergent || chance(w, 30)), trips + 1);
    if (chance(w, 6))
        end = text(w, "%s + %s", end, polled_zero(w));
    switch (choice) {
    case 0:
        line(w, "do {");
        return text(w, "} while (++%s < %s);", i, end);
    case 1:
        line(w, "while (%s++ < %s) {", i, end);
        *max = trips + 1;
        break;
    case 2:
        line(w, "for (%s = %s; %s > 0; %s--) {", i, end, i, i);
        break;
    case 5:
        line(w, "for (%s = rank; %s < %u; %s += count) {", i, i, w->units * trips / 2 + 1, i);
        *max = w->units * (trips / 2 + 2);
        break;
    case 6:
        line(w, "for (%s = lx %% %u; %s < %u; %s++) {", i, trips + 1, i, trips, i);
        break;
    default:
        line(w, "for (; %s < %s; %s++) {", i, end, i);
    }
    return "}";
}

static bool write_loop(struct writer *w)
{
    unsigned trips = 2 + below(w, 5), outer_trips = w->trips, variables = w->variable_count;
    if (outer_trips * trips > MAX_TRIPS)
        return false;
    const char *i = new_name(w, "i");
    line(w, "{");
    line(w, "uint %s = 0;", i);
    bool divergent = enter(w);
    struct variable counter = { i, uint_type, .uniform = !divergent, .counts_to = trips };
    const char *closing = open_loop(w, i, divergent, &counter.counts_to);

    add_variable(w, counter);
    push_target(w, JUMP_BREAK, "break;", divergent);
    push_target(w, JUMP_CONTINUE, "continue;", divergent);
    w->trips *= trips;
    write_body(w);
    w->trips = outer_trips;
    w->target_count -= 2;
    w->variable_count = variables;
    w->level -= divergent;

    line(w, "%s", closing);
    if (chance(w, 60))
        assign_varying(w, (struct place){ i, uint_type });
    line(w, "}");
    return true;
}

static void write_scope(struct writer *w, const char *label)
{
    line(w, "%s{", label ? text(w, "%s: ", label) : "");
    write_body(w);
    line(w, "}");
}

static bool write_goto_region(struct writer *w)
{
    bool divergent = enter(w);
    const char *label = new_name(w, "past");
    push_target(w, JUMP_GOTO, text(w, "goto %s;", label), divergent);
    write_scope(w, NULL);
    line(w, "%s:;", label);
    w->target_count--;
    w->level -= divergent;
    return true;
}

/* A loop of gotos, which is irreducible if it is also entered in the middle. */
static bool write_goto_loop(struct writer *w)
{
    if (w->trips * 3 > MAX_TRIPS)
        return false;
    bool divergent = enter(w);
    const char *i = new_name(w, "i"), *top = new_name(w, "top"), *middle = new_name(w, "middle");
    line(w, "{");
    line(w, "uint %s = 0;", i);
    if (chance(w, 50))
        line(w, "if %s goto %s;", condition(w, !divergent), middle);
    w->trips *= 3;
    write_scope(w, top);
    write_scope(w, middle);
    w->trips /= 3;
    line(w, "if (++%s < 3 && %s) goto %s;", i, condition(w, !divergent), top);
    line(w, "}");
    w->level -= divergent;
    return true;
}

static const struct target *pick_target(struct writer *w)
{
    const struct target *chosen = NULL;
    bool hidden[JUMP_EXIT + 1] = { false };
    for (unsigned i = w->target_count, seen = 0; i-- > w->first_target;) {
        const struct target *target = &w->targets[i];
        bool reachable = !hidden[target->jump] && (target->divergent || target->level == w->level);
        hidden[target->jump] = target->jump != JUMP_GOTO;
        /* Each exit hides the rest of the kernel from the units that take it. */
        if (reachable && (target->jump != JUMP_EXIT || chance(w, 50)) && below(w, ++seen) == 0)
            chosen = target;
    }
    return chosen;
}

static bool write_jump(struct writer *w)
{
    const struct target *target = pick_target(w);
    if (!target)
        return false;
    w->may_have_left |= target->jump == JUMP_EXIT;
    struct modes modes = w->modes;
    bool divergent = target->divergent && chance(w, 80);
    const char *test = condition(w, !divergent);
    if (target->jump == JUMP_EXIT)
        test = text(w, "(%s && %s)", test, condition(w, !divergent));
    w->level += divergent;
    line(w, "if %s {", test);
    if (chance(w, 40))
        write_piece(w, write_assignment);
    if (target->jump == JUMP_EXIT)
        fold_variables(w, w->variable_count - MIN(w->variable_count, 2));
    else
        restore_modes(w, &target->modes);
    line(w, "%s", target->statement);
    line(w, "}");
    w->level -= divergent;
    w->modes = modes;
    return true;
}

static void write_helper(struct writer *w, const char *name, const struct variable *parameter,
                         bool divergent)
{
    g_autoptr(GString) body = g_string_new(NULL);
    GString *out = w->out;
    const char *warp_mask = w->warp_mask;
    unsigned indent = w->indent, first_variable = w->first_variable, first_target = w->first_target;
    w->out = body;
    w->indent = 0;
    w->first_variable = w->variable_count;
    w->first_target = w->target_count;
    if (w->warp_level)
        w->warp_mask = NULL;

    line(w, "HELPER %suint %s(%s, %s %s, __private uint *result) {",
         chance(w, 30) ? "NO_INLINE " : "", name, parameter_list(w, true), parameter->type->name,
         parameter->name);
    declare_ids(w);
    add_variable(w, *parameter);
    push_target(w, JUMP_RETURN, "return h;", divergent);
    write_body(w);
    line(w, "*result ^= %s;", expression(w, uint_type, false));
    line(w, "return h + 1;");
    line(w, "}");
    g_string_append(w->helpers, body->str);

    w->variable_count = w->first_variable;
    w->target_count = w->first_target;
    w->first_variable = first_variable;
    w->first_target = first_target;
    w->warp_mask = warp_mask;
    w->indent = indent;
    w->out = out;
}

static bool write_call(struct writer *w)
{
    const char *name = new_name(w, text(w, "%s_helper", w->kernel->name));
    struct variable parameter = { .name = new_name(w, "v"), .type = any_type(w) };
    parameter.uniform = chance(w, 30);
    bool divergent = enter(w);
    write_helper(w, name, &parameter, divergent);
    w->level -= divergent;
    for (unsigned calls = chance(w, 20) ? 2 : 1; calls > 0; calls--) {
        line(w, "{");
        line(w, "uint got = %s(%s, %s, &h);", name, parameter_list(w, false),
             expression(w, parameter.type, parameter.uniform));
        assign_varying(w, (struct place){ "got", uint_type });
        line(w, "}");
    }
    return true;
}

static const struct {
    bool (*write)(struct writer *w);
    unsigned weight;
    bool nests;
} kinds[] = {
    { write_declaration, 10 },
    { write_assignment, 20 },
    { write_aliased_assignment, 5 },
    { write_memory_access, 22 },
    { write_global_access, 6 },
    { write_guarded_fault, 3 },
    { write_exchange, 4 },
    { write_warp_operation, 25 },
    { write_block_collective, 4 },
    { write_jump, 18 },
    { write_if, 12, true },
    { write_loop, 14, true },
    { write_switch, 2, true },
    { write_goto_region, 2, true },
    { write_goto_loop, 1, true },
    { write_call, 2, true },
    { write_warp_branch, 8, true },
    { write_input_record, 5 },
    { write_turn, 3 },
    { write_lock, 1 },
    { write_walk, 3 },
};

static bool try_statement(struct writer *w)
{
    size_t chosen = 0;
    for (size_t i = 0, total = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (kinds[i].nests && (w->nesting == MAX_NESTING || w->budget <= 0))
            continue;
        total += kinds[i].weight;
        if (below(w, total) < kinds[i].weight)
            chosen = i;
    }
    return write_piece(w, kinds[chosen].write);
}

void write_statements(struct writer *w, unsigned count)
{
    do {
        w->budget--;
        if (w->has_barriers && !w->level && chance(w, 35))
            write_barrier(w);
        while (!try_statement(w))
            continue;
    } while (--count > 0 && w->budget > 0);
}
