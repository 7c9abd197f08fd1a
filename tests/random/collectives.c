/* Operations in which the lanes of a warp, or the units of a block, take part together. */
#include "tests/random/writer.h"

static bool warp_is_together(const struct writer *w)
{
    return w->warp_mask && w->level == w->warp_level;
}

static void assign_expansion(struct writer *w, const char *pattern)
{
    assign_varying(w, (struct place){ expand(w, pattern, uint_type), uint_type });
}

bool write_warp_operation(struct writer *w)
{
    static const char *const operations[][2] = {
        { "__shfl_sync", "$I, $K" },
        { "__shfl_sync", "$I, (int)($I % 32)" },
        { "__shfl_sync", "$I, (int)($I % 32), 8" },
        { "__shfl_up_sync", "$I, $K" },
        { "__shfl_down_sync", "$I, $K" },
        { "__shfl_down_sync", "$I, k, 16" },
        { "__shfl_xor_sync", "$I, $K" },
        { "__shfl_xor_sync", "(long long)$J * 0x10001, 16" },
        { "__ballot_sync", "$C" },
        { "__any_sync", "$C" },
        { "__all_sync", "$C" },
        { "__match_any_sync", "$I % $K" },
        { "__reduce_add_sync", "$I" },
        { "__reduce_max_sync", "$I" },
    };
    if (!warp_is_together(w))
        return false;
    if (chance(w, 8)) {
        line(w, "__syncwarp(%s);", w->warp_mask);
    } else if (chance(w, 10)) {
        line(w, "for (int s = 16; s > 0; s /= 2) h += __shfl_down_sync(%s, h, s);", w->warp_mask);
    } else {
        const char *const *operation = PICK(w, operations);
        assign_expansion(w, text(w, "(uint)%s(%s, %s)", operation[0], w->warp_mask, operation[1]));
    }
    return true;
}

/* A branch whose sides each know the mask of their lanes. */
bool write_warp_branch(struct writer *w)
{
    if (!warp_is_together(w))
        return false;
    const char *outer = w->warp_mask, *mask = new_name(w, "mask"), *taken = new_name(w, "taken");
    bool by_warp = chance(w, 25);
    line(w, "{");
    line(w, "bool %s = %s;", taken,
         by_warp ? text(w, "rank / 32 %% 2 == %u", below(w, 2)) : condition(w, false));
    if (!by_warp)
        line(w, "uint %s = __ballot_sync(%s, %s);", mask, outer, taken);
    w->warp_level = ++w->level;
    for (unsigned side = 0, sides = 1 + below(w, 2); side < sides; side++) {
        w->warp_mask = by_warp ? outer : side ? text(w, "(%s & ~%s)", outer, mask) : mask;
        line(w, "%s", side ? "} else {" : text(w, "if (%s) {", taken));
        write_piece(w, write_warp_operation);
        write_body(w);
    }
    w->warp_level = --w->level;
    w->warp_mask = outer;
    line(w, "}");
    line(w, "}");
    return true;
}

bool write_block_collective(struct writer *w)
{
    static const char *const patterns[] = { "(uint)__syncthreads_count($C)",
                                            "(uint)__syncthreads_or($C)",
                                            "(uint)__syncthreads_and($C)" };
    if (!w->cuda || !w->has_barriers || w->level)
        return false;
    assign_expansion(w, PICK(w, patterns));
    return true;
}
