/* The comparisons that are a plain `setp` and a little more. The library would need a thousand
 * functions for them.
 *
 *   before:  set.lt.and.f32.s32 d, a, b, c;
 *   after:   setp.lt.s32 p|q, a, b;  and.pred p, p, c;  selp.b32 d, 0x3f800000, 0, p; */
#include "runtime/compiler/ptx/ptx.h"

/* No program can declare these. */
#define FIRST "<first>"
#define SECOND "<second>"
#define LOW "<low>"
#define HIGH "<high>"

__attribute__((format(printf, 3, 4))) static void build(struct ptx *ptx, const char *mnemonic,
                                                        const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *operands = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    ptx_build_instruction(ptx, mnemonic, operands);
}

/* The bits that stand for true in a target of this type, or in each of its halves. */
static const char *truth_of(const char *type)
{
    return g_str_equal(type, "f32")                 ? "0x3f800000"
           : ptx_is_listed(type, "f16 f16x2")       ? "0x3c00"
           : ptx_is_listed(type, "bf16 bf16x2")     ? "0x3f80"
           : ptx_is_listed(type, "u16 s16 u32 s32") ? "-1"
                                                    : NULL;
}

static void write_number(struct ptx *ptx, const char *target, const char *type, bool is_pair)
{
    const char *truth = truth_of(type);
    if (!truth)
        return ptx_fail(ptx, "the PTX instruction 'set' with a result of type '%s'", type);
    if (!is_pair)
        return build(ptx, "selp.b32", "%s, %s, 0, " FIRST, target, truth);
    build(ptx, "selp.b16", LOW ", %s, 0, " FIRST, truth);
    build(ptx, "selp.b16", HIGH ", %s, 0, " SECOND, truth);
    build(ptx, "mov.b32", "%s, {" LOW ", " HIGH "}", target);
}

static void write_predicates(struct ptx *ptx, const char *target)
{
    g_auto(GStrv) targets = g_strsplit(target, "|", 2);
    for (unsigned i = 0; targets[i]; i++)
        build(ptx, "mov.pred", "%s, %s", targets[i], i ? SECOND : FIRST);
}

bool ptx_build_comparison(struct ptx *ptx, GStrv words, GStrv operands)
{
    bool gives_number = g_str_equal(words[0], "set");
    unsigned count = g_strv_length(words);
    if ((!gives_number && !g_str_equal(words[0], "setp")) || count < 3)
        return false;
    g_autofree char *logic = NULL;
    g_autoptr(GString) plain = g_string_new("setp");
    for (unsigned i = 1; i < count; i++)
        if (!logic && ptx_is_listed(words[i], "and or xor"))
            logic = g_strconcat(words[i], ".pred", NULL);
        else if (!gives_number || i != count - 2)
            g_string_append_printf(plain, ".%s", words[i]);
    if ((!gives_number && !logic) || g_strv_length(operands) != (logic ? 4 : 3))
        return false;

    ptx_open_scope(ptx);
    ptx_declare(ptx, FIRST, (struct ptx_name){ ptx_type_named(ptx, "pred") });
    ptx_declare(ptx, SECOND, (struct ptx_name){ ptx_type_named(ptx, "pred") });
    ptx_declare(ptx, LOW, (struct ptx_name){ ptx_type_named(ptx, "b16") });
    ptx_declare(ptx, HIGH, (struct ptx_name){ ptx_type_named(ptx, "b16") });
    build(ptx, plain->str, FIRST "|" SECOND ", %s, %s", operands[1], operands[2]);
    if (logic) {
        build(ptx, logic, FIRST ", " FIRST ", %s", operands[3]);
        build(ptx, logic, SECOND ", " SECOND ", %s", operands[3]);
    }
    if (gives_number)
        write_number(ptx, operands[0], words[count - 2], g_str_has_suffix(words[count - 1], "x2"));
    else
        write_predicates(ptx, operands[0]);
    ptx_forget_scope(ptx);
    return true;
}
