/* Indices of the forms that a vectoriser takes for adjacent lanes, and of forms that only look so.
 * Each is built with its largest value, so it is known to stay in bounds. */
#include "tests/random/writer.h"

struct index {
    const char *text;
    unsigned max;
};

static struct index counter(struct writer *w)
{
    for (unsigned i = w->variable_count; i-- > w->first_variable;) {
        const struct variable *variable = &w->variables[i];
        if (variable->counts_to && (variable->uniform || !w->uniform) && chance(w, 70))
            return (struct index){ variable->name, variable->counts_to };
    }
    return (struct index){ "k", w->kernel->k };
}

static struct index base(struct writer *w)
{
    const struct shape *shape = &w->kernel->shape;
    if (w->uniform && chance(w, 30))
        return (struct index){ "bx", shape->grid[0] - 1 };
    if (w->uniform || chance(w, 10))
        return counter(w);
    if (!w->huge_offset && chance(w, 25))
        return (struct index){ "gx", shape->offset[0] + shape->global[0] - 1 };
    const struct index ids[] = {
        { "lx", shape->block[0] - 1 }, { "lx", shape->block[0] - 1 },
        { "ly", shape->block[1] - 1 }, { "rank", w->units - 1 },
        { "rank", w->units - 1 },      { "slot", w->kernel->out_words - 1 },
    };
    return PICK(w, ids);
}

static struct index transform(struct writer *w, struct index x)
{
    unsigned c = 1 + below(w, 9), stride = 2 + below(w, 3), mask = (4u << below(w, 6)) - 1;
    struct index other = chance(w, 60) ? counter(w) : base(w);
    switch (below(w, 14)) {
    case 0:
        return (struct index){ text(w, "(%s + %u)", x.text, c), x.max + c };
    case 1:
        return (struct index){ text(w, "(%s * %u + %u)", x.text, stride, c), x.max * stride + c };
    case 2:
        return (struct index){ text(w, "(%u - %s)", x.max, x.text), x.max };
    case 3:
        return (struct index){ text(w, "(%s ^ %u)", x.text, c), x.max | 15 };
    case 4:
        return (struct index){ text(w, "((%s + %u) & %u)", x.text, c, mask), mask };
    case 5:
        return (struct index){ text(w, "(%s / %u)", x.text, stride), x.max / stride };
    case 6:
        return (struct index){ text(w, "min(max((int)%s - %u, 0), %u)", x.text, c, mask), mask };
    case 7:
        return (struct index){ text(w, "(uchar)(%s + %u)", x.text, 256 - c), 255 };
    case 8:
        return (struct index){ text(w, "((signed char)(%s + %u) + 128)", x.text, 128 - c), 255 };
    case 9:
        return (struct index){ text(w, "(ushort)(%s + %u)", x.text, 65536 - c), 65535 };
    case 10:
        return (struct index){ text(w, "((ulong)((uint)%s + wrap) %% 251)", x.text), 250 };
    case 11:
        return (struct index){ text(w, "(%s ^ %s)", x.text, other.text),
                               (2u << g_bit_storage(x.max | other.max) >> 1) - 1 };
    case 12:
        return (struct index){ text(w, "(%s * %u + %s)", other.text, mask + 1, x.text),
                               other.max * (mask + 1) + x.max };
    default:
        return (struct index){ text(w, "(%s + %s)", x.text, other.text), x.max + other.max };
    }
}

const char *index_below(struct writer *w, unsigned length)
{
    if (w->depth < 3 && chance(w, 12)) {
        w->depth += 3;
        const char *computed = text(w, "%s %% %u", expand(w, "$I", uint_type), length);
        w->depth -= 3;
        return computed;
    }
    struct index index = base(w);
    for (unsigned steps = below(w, 3); steps > 0; steps--)
        index = transform(w, index);
    if (index.max < length)
        return index.text;
    if (chance(w, 50))
        return text(w, "%s %% %u", index.text, length);
    return text(w, "min((uint)%s, %uu)", index.text, length - 1);
}

struct place input_load(struct writer *w)
{
    const struct type *type = any_type(w);
    if (type->kind == 'f')
        type = uint_type;
    unsigned c = 1 + below(w, 9);
    const char *index = index_below(w, INPUT_WORDS / (type->bits == 64 ? 2 : 1) / type->lanes);
    const char *load;
    if (type->scalar && (type->lanes == 3 || chance(w, 40)))
        load =
            text(w, "vload%u(%s, (__global const %s *)in)", type->lanes, index, type->scalar->name);
    else if (type != uint_type)
        load = text(w, "((__global const %s *)in)[%s]", type->name, index);
    else if (chance(w, 15))
        load = text(w, "((%s) >= %u ? in[(%s) - %u] : 0)", index, c, index, c);
    else
        load = text(w, "in[%s]", index);
    return (struct place){ load, type };
}
