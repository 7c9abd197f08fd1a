/* Private variables: scalars, vectors, arrays and structs. Each ends up folded into the hash `h`.
 */
#include "tests/random/writer.h"

void add_variable(struct writer *w, struct variable variable)
{
    variable.level = w->level;
    if (w->variable_count < MAX_VARIABLES)
        w->variables[w->variable_count++] = variable;
}

static bool is_readable(const struct writer *w, const struct variable *variable)
{
    return variable->uniform || !w->uniform;
}

static bool is_assignable(const struct writer *w, const struct variable *variable)
{
    return !variable->counts_to && (!variable->uniform || variable->level == w->level);
}

static bool is_varying(const struct writer *w, const struct variable *variable)
{
    return is_assignable(w, variable) && !variable->uniform;
}

static const struct variable *pick_variable(struct writer *w,
                                            bool (*suits)(const struct writer *w,
                                                          const struct variable *variable))
{
    const struct variable *chosen = NULL;
    for (unsigned i = w->first_variable, seen = 0; i < w->variable_count; i++)
        if (suits(w, &w->variables[i]) && below(w, ++seen) == 0)
            chosen = &w->variables[i];
    return chosen;
}

static const char *subscript(struct writer *w, unsigned length)
{
    if (chance(w, 25))
        return text(w, "%u", below(w, length));
    bool uniform = w->uniform;
    w->uniform |= chance(w, 40);
    const char *index = index_below(w, length);
    w->uniform = uniform;
    return index;
}

static struct place part_of(struct writer *w, const struct variable *variable)
{
    const char *name = variable->name;
    if (variable->length)
        name = text(w, "%s[%s]", name, subscript(w, variable->length));
    if (variable->type)
        return (struct place){ name, variable->type };
    unsigned field = below(w, G_N_ELEMENTS(w->fields));
    return (struct place){ field == 1 ? text(w, "%s.b[%s]", name, subscript(w, 3))
                                      : text(w, "%s.%c", name, 'a' + field),
                           w->fields[field] };
}

bool readable_variable(struct writer *w, struct place *ret)
{
    const struct variable *variable = pick_variable(w, is_readable);
    if (variable)
        *ret = part_of(w, variable);
    return variable;
}

static const char *initialiser(struct writer *w, const struct variable *variable, bool uniform)
{
    if (variable->type)
        return expression(w, variable->type, uniform);
    const char *first = expression(w, w->fields[0], uniform);
    return text(w, "{ %s, { %s } }", first, expression(w, w->fields[1], uniform));
}

bool write_declaration(struct writer *w)
{
    struct variable variable = { .name = new_name(w, "v") };
    variable.uniform = chance(w, 25);
    variable.type = chance(w, 12) ? NULL : any_type(w);
    variable.length = !chance(w, 20) ? 0 : chance(w, 15) ? 37 : 2 + below(w, 7);
    const char *type = variable.type ? variable.type->name : text(w, "%s_record", w->kernel->name);
    const char *first = initialiser(w, &variable, variable.uniform || chance(w, 20));

    if (!variable.length) {
        line(w, "%s %s = %s;", type, variable.name, first);
    } else if (!variable.type || chance(w, 40)) {
        line(w, "%s %s[%u] = { %s };", type, variable.name, variable.length, first);
    } else {
        const char *step = converted(w, (struct place){ "j", uint_type }, variable.type);
        line(w, "%s %s[%u];", type, variable.name, variable.length);
        line(w, "for (uint j = 0; j < %u; j++) %s[j] = j %% 3 ? %s : %s;", variable.length,
             variable.name, step, first);
    }
    add_variable(w, variable);
    return true;
}

bool write_assignment(struct writer *w)
{
    static const char *const updates[] = { "=", "=", "+=", "-=", "^=", "|=" };
    const struct variable *variable = pick_variable(w, is_assignable);
    if (!variable) {
        assign_varying(w, (struct place){ expression(w, uint_type, false), uint_type });
        return true;
    }
    w->uniform = variable->uniform;
    struct place place = part_of(w, variable);
    if (place.type->scalar && chance(w, 30))
        place = (struct place){ text(w, "%s.s%u", place.text, below(w, place.type->lanes)),
                                place.type->scalar };
    const char *update = place.type->kind == 'u' ? PICK(w, updates) : "=";
    bool uniform = variable->uniform || chance(w, 25);
    line(w, "%s %s %s;", place.text, update, expression(w, place.type, uniform));
    return true;
}

/* Copies a whole struct, or stores through a pointer to one of two variables. */
bool write_aliased_assignment(struct writer *w)
{
    const struct variable *first = pick_variable(w, is_varying);
    const struct variable *second = pick_variable(w, is_varying);
    if (!first || first->type != second->type || (first == second && !first->length))
        return false;
    if (!first->type) {
        const char *to = first->length ? text(w, "[%s]", subscript(w, first->length)) : "";
        const char *from = second->length ? text(w, "[%s]", subscript(w, second->length)) : "";
        line(w, "%s%s = %s%s;", first->name, to, second->name, from);
        return true;
    }
    const char *one = part_of(w, first).text;
    const char *other = part_of(w, second).text;
    const char *choice = condition(w, false);
    line(w, "*(%s ? &%s : &%s) = %s;", choice, one, other, expression(w, first->type, false));
    return true;
}

void assign_varying(struct writer *w, struct place value)
{
    const struct variable *variable = chance(w, 50) ? pick_variable(w, is_varying) : NULL;
    if (variable) {
        struct place place = part_of(w, variable);
        line(w, "%s = %s;", place.text, converted(w, value, place.type));
    } else {
        line(w, "h = h * 33 + %s;", converted(w, value, uint_type));
    }
}

static const char *digest(struct writer *w, struct place place)
{
    if (!place.type->scalar && place.type->bits == 64 && place.type->kind != 'f')
        return text(w, "(uint)(%s ^ %s >> 32)", place.text, place.text);
    if (!place.type->scalar)
        return converted(w, place, uint_type);
    const char *sum = "0";
    for (unsigned lane = 0; lane < place.type->lanes; lane++) {
        struct place part = { text(w, "%s.s%u", place.text, lane), place.type->scalar };
        sum = text(w, "%s + %s * %u", sum, digest(w, part), 2 * lane + 1);
    }
    return sum;
}

void fold_variables(struct writer *w, unsigned first)
{
    for (unsigned i = first; i < w->variable_count; i++) {
        const struct variable *variable = &w->variables[i];
        bool omitted = next_piece_omitted(w);
        const char *statement;
        if (variable->length && variable->type && chance(w, 60)) {
            struct place element = { text(w, "%s[j]", variable->name), variable->type };
            statement = text(w, "for (uint j = 0; j < %u; j++) h = h * 31 + %s;", variable->length,
                             digest(w, element));
        } else {
            statement = text(w, "h = h * 31 + %s;", digest(w, part_of(w, variable)));
        }
        if (!omitted)
            line(w, "%s", statement);
    }
}
