/* Atomic operations whose order does not show in the result. */
#include "tests/random/writer.h"

enum { TOTALS_PER_ATOMIC = 8, TICKETS = ATOMICS * TOTALS_PER_ATOMIC };
/* Each of the two locks has a word that it guards. */
enum { LOCKS = TICKETS + TOTALS_PER_ATOMIC, GUARDED = LOCKS + 2, ZERO = GUARDED + 2, TURN };

static const struct {
    const char *name, *before, *after; /* The new value has the old one between these. */
} atomics[ATOMICS] = {
    { "add", "", " + x" },     { "sub", "", " - x" }, { "xor", "", " ^ x" },
    { "or", "", " | x" },      { "and", "", " & x" }, { "min", "min(", ", x)" },
    { "max", "max(", ", x)" },
};

static const char *swap(struct writer *w, unsigned atomic, const char *space, const char *from)
{
    return text(w, "atomic_cmpxchg((%s uint *)p, old, %s%s%s)", space, atomics[atomic].before, from,
                atomics[atomic].after);
}

void write_atomic(struct writer *w, unsigned atomic, const char *space, const char *place,
                  bool in_block)
{
    const char *operand = expression(w, uint_type, chance(w, 30));
    if (chance(w, 60)) {
        line(w, "atomic_%s(&%s, %s);", atomics[atomic].name, place, operand);
        return;
    }
    bool peeks = chance(w, 60);
    w->kernel->peeks |= peeks;
    line(w, "{");
    line(w, "%s%s uint *p = &%s;", chance(w, 50) ? "volatile " : "", space, place);
    line(w, "uint x = %s, old;", operand);
    if (peeks && chance(w, 60)) {
        /* Another block could change the word and change it back between two reads. */
        const char *from = in_block && chance(w, 30) ? "(uint)*p" : "old";
        line(w, "do old = *p; while (%s != old);", swap(w, atomic, space, from));
    } else {
        line(w, "uint seen = %s;", peeks ? "*p" : "0");
        line(w, "do old = seen; while ((seen = %s) != old);", swap(w, atomic, space, "old"));
    }
    line(w, "}");
}

bool write_global_access(struct writer *w)
{
    unsigned atomic = below(w, ATOMICS), choice = below(w, 100);
    w->uniform = chance(w, 40);
    const char *index = index_below(w, TOTALS_PER_ATOMIC);
    w->uniform = false;
    if (choice < 35)
        line(w, "out[slot] = out[slot] * 3 + %s;", expression(w, uint_type, chance(w, 30)));
    else if (choice < 90)
        write_atomic(w, atomic, "__global",
                     text(w, "totals[%u + (%s)]", atomic * TOTALS_PER_ATOMIC, index), false);
    else /* Who gets which ticket is open, but their sum is not. */
        line(w, "atomic_add(totals, atomic_add(&totals[%u + (%s)], 1u));", TICKETS, index);
    return true;
}

/* Each block polls, with a barrier in each trip, until all before it have been here. */
bool write_turn(struct writer *w)
{
    if (!w->has_barriers || w->level || w->nesting || w->may_have_left ||
        w->kernel->waits_for_blocks)
        return false;
    w->kernel->waits_for_blocks = true;
    const char *turn = text(w, "atomic_add(&totals[%u], 0u)", TURN);
    if (w->cuda && chance(w, 50)) {
        line(w, "while (!__syncthreads_or(rank == 0 && %s == block)) {}", turn);
    } else {
        line(w, "SHARED uint turn;");
        line(w, "do {");
        line(w, BARRIER);
        line(w, "if (rank == %s) turn = %s;", chance(w, 50) ? "0" : "count - 1", turn);
        line(w, BARRIER);
        line(w, "} while (turn != block);");
        line(w, "h += turn;");
    }
    line(w, "if (rank == 0) atomic_add(&totals[%u], 1u);", TURN);
    return true;
}

/* The swap loses its sum if two units are inside at once. */
bool write_lock(struct writer *w)
{
    w->kernel->waits_for_blocks = true;
    line(w, "{");
    line(w, "uint x = %s;", expression(w, uint_type, false));
    line(w, "uint which = %s;", index_below(w, 2));
    line(w, "while (atomic_cmpxchg(&totals[%u + which], 0u, 1u)) {}", LOCKS);
    line(w, "uint old = atomic_add(&totals[%u + which], 0u);", GUARDED);
    line(w, "atomic_cmpxchg(&totals[%u + which], old, old + x);", GUARDED);
    line(w, "atomic_and(&totals[%u + which], 0u);", LOCKS);
    line(w, "}");
    return true;
}

const char *polled_zero(struct writer *w)
{
    return text(w, "atomic_add(&totals[%u], 0u)", ZERO);
}
