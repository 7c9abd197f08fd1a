#include "runtime/exec/check/clock.h"

#include "runtime/exec/check/arena.h"

struct clock {
    uint32_t references;
    uint32_t height; /* A branch's keys agree in all but so many low bits. Zero for a leaf. */
    uint64_t key;    /* Any one of them. */
    union {
        uint64_t time;
        struct clock *halves[2];
    };
};

static struct clock *spare; /* Linked through halves[0]. */

void clocks_begin(void)
{
    spare = NULL;
}

static struct clock *make(struct clock content)
{
    struct clock *node = spare;
    if (node)
        spare = node->halves[0];
    else
        node = scratch_take(sizeof *node);
    *node = content;
    node->references = 1;
    return node;
}

static struct clock *hold(struct clock *clock)
{
    if (clock)
        clock->references++;
    return clock;
}

static void drop(struct clock *clock)
{
    if (!clock || --clock->references > 0)
        return;
    if (clock->height) {
        drop(clock->halves[0]);
        drop(clock->halves[1]);
    }
    clock->halves[0] = spare;
    spare = clock;
}

static unsigned half_of(uint64_t key, uint32_t height)
{
    return key >> (height - 1) & 1;
}

uint64_t clock_time(const struct clock *clock, uint64_t key)
{
    while (clock && clock->height)
        clock = clock->halves[half_of(key, clock->height)];
    return clock && clock->key == key ? clock->time : 0;
}

/* Takes over the references to `halves`. A tree that already has them is used again, so that
 * clocks which know the same stay the same object. */
static struct clock *branch(struct clock *like, struct clock *other, struct clock *halves[2])
{
    struct clock *candidates[] = { like, other };
    for (int i = 0; i < 2; i++) {
        struct clock *same = candidates[i];
        if (same->height && same->halves[0] == halves[0] && same->halves[1] == halves[1]) {
            drop(halves[0]);
            drop(halves[1]);
            return hold(same);
        }
    }
    return make((struct clock){
        .height = like->height, .key = like->key, .halves = { halves[0], halves[1] } });
}

static struct clock *join(struct clock *a, struct clock *b)
{
    if (!a || !b || a == b)
        return hold(a ? a : b);
    if (a->height < b->height)
        return join(b, a);

    uint64_t difference = a->key ^ b->key;
    if (difference >> a->height) {
        struct clock both = { .height = 64 - __builtin_clzll(difference), .key = a->key };
        both.halves[half_of(a->key, both.height)] = hold(a);
        both.halves[half_of(b->key, both.height)] = hold(b);
        return make(both);
    }
    if (a->height == 0)
        return hold(a->time >= b->time ? a : b);

    struct clock *halves[2];
    for (unsigned i = 0; i < 2; i++) {
        struct clock *part = half_of(b->key, a->height) == i ? b : NULL;
        halves[i] = join(a->halves[i], b->height == a->height ? b->halves[i] : part);
    }
    return branch(a, b, halves);
}

void clock_set(struct clock **clock, struct clock *other)
{
    hold(other);
    drop(*clock);
    *clock = other;
}

void clock_join(struct clock **clock, struct clock *other)
{
    struct clock *joined = join(*clock, other);
    drop(*clock);
    *clock = joined;
}

void clock_raise(struct clock **clock, uint64_t key, uint64_t time)
{
    if (clock_time(*clock, key) >= time)
        return;
    struct clock *leaf = make((struct clock){ .key = key, .time = time });
    clock_join(clock, leaf);
    drop(leaf);
}
