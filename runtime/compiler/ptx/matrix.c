/* ptxas takes the modifiers of a matrix instruction in any order, but for its layouts and types.
 *
 *   before:  ldmatrix.sync.aligned.x4.trans.m8n8.shared.b16
 *   after:   ldmatrix.m8n8.x4.trans.shared.b16 */
#include "runtime/compiler/ptx/ptx.h"

enum { SHAPE, LAYOUT, COUNT, OPTION, OTHER, IMPLIED };

static unsigned place_of(const char *modifier)
{
    if (modifier[0] == 'm' && g_ascii_isdigit(modifier[1]))
        return SHAPE;
    return ptx_is_listed(modifier, "row col")           ? LAYOUT
           : ptx_is_listed(modifier, "x1 x2 x4")        ? COUNT
           : ptx_is_listed(modifier, "trans satfinite") ? OPTION
           : ptx_is_listed(modifier, "sync aligned rn") ? IMPLIED
                                                        : OTHER;
}

GStrv ptx_split_mnemonic(const char *mnemonic)
{
    g_auto(GStrv) words = g_strsplit(mnemonic, ".", -1);
    if (!ptx_is_listed(words[0], PTX_MATRIX_INSTRUCTIONS))
        return g_steal_pointer(&words);
    g_autoptr(GStrvBuilder) ordered = g_strv_builder_new();
    g_strv_builder_add(ordered, words[0]);
    for (unsigned place = 0; place < IMPLIED; place++)
        for (GStrv modifier = words + 1; *modifier; modifier++)
            if (place_of(*modifier) == place)
                g_strv_builder_add(ordered, *modifier);
    return g_strv_builder_end(ordered);
}
