/* Where the lanes of a load or store point. */
#pragma once

#include "runtime/compiler/simd/emit/emitter.h"

/* One element for each lane, at `offset` bytes from `pointer`. */
struct access {
    const struct piece *piece;
    LLVMValueRef pointer;
    const struct shape *shape;
    LLVMTypeRef type;
    int64_t offset;
};

/* A run of elements that holds those of all lanes. */
struct window {
    int64_t start; /* In bytes from lane 0's. */
    unsigned length;
    int32_t places[MOST_LANES];
    bool one_to_one;
};

struct access access_of(struct emitter *e, const struct piece *piece, LLVMValueRef pointer,
                        LLVMTypeRef type);
struct access access_component(struct emitter *e, const struct access *whole, unsigned index);
uint64_t access_bytes(const struct emitter *e, const struct access *access);

/* Fails if the lanes are not known, or thought, to lie close together. */
bool access_window(const struct emitter *e, const struct access *access, struct window *ret);
/* For FORM_LIKELY: whether the active lanes are where the shape says. */
LLVMValueRef access_guess_holds(struct emitter *e, const struct access *access);
/* Where lane 0 points or would point, given the shape's offsets. */
LLVMValueRef access_start(struct emitter *e, const struct access *access);
/* `address`, or spare memory if no lane is active and that could fault. */
LLVMValueRef access_if_occupied(struct emitter *e, const struct access *access,
                                LLVMValueRef address);
LLVMValueRef access_lane(struct emitter *e, const struct access *access, LLVMValueRef lane);
/* Each lane's address, or spare memory for an idle one. */
void access_lanes(struct emitter *e, const struct access *access, LLVMValueRef *ret_addresses);
/* The addresses as a vector, in a form that a gather instruction can take. */
LLVMValueRef access_vector(struct emitter *e, const struct access *access);
/* Whether the CPU has masked loads and stores, and gathers, for these elements. */
bool access_is_native(const struct emitter *e, const struct access *access);

void access_prefetch(struct emitter *e, const struct access *access);

/* swapped.c: adjacent elements in the order of `lane ^ key`. */
struct swapped {
    LLVMValueRef start, places;
};
bool access_is_swapped(struct emitter *e, const struct access *access, struct swapped *ret);
/* Takes a vector from the lanes' order to memory's, or back. */
LLVMValueRef swapped_order(struct emitter *e, const struct swapped *swapped, LLVMValueRef vector);

LLVMValueRef access_load(struct emitter *e, LLVMTypeRef type, LLVMValueRef address);
LLVMValueRef access_store(struct emitter *e, LLVMValueRef value, LLVMValueRef address);

/* words.c: a unit's short vector moves through memory as a whole, in words of 32 bits. */
enum { MOST_WORDS = 32, WORDS_PER_ROW = 4 };

/* How many bytes of the access move as words; zero if it is better done by components. */
unsigned words_bytes(struct emitter *e, const struct access *access);
LLVMValueRef words_component(struct emitter *e, LLVMValueRef *words, LLVMTypeRef type,
                             unsigned index);
void words_compose(struct emitter *e, LLVMValueRef whole, unsigned part, LLVMValueRef *ret_words);
/* Between words and one integer of up to eight bytes for each lane. */
void words_from_integers(struct emitter *e, LLVMValueRef integers, LLVMValueRef *ret_words);
LLVMValueRef words_to_integers(struct emitter *e, LLVMValueRef *words, unsigned bytes);
/* Between WORDS_PER_ROW words and a vector of that many for each lane. */
void words_from_rows(struct emitter *e, LLVMValueRef *rows, LLVMValueRef *ret_words);
void words_to_rows(struct emitter *e, LLVMValueRef *words, LLVMValueRef *ret_rows);

LLVMValueRef emit_shuffle(struct emitter *e, LLVMValueRef left, LLVMValueRef right,
                          const int32_t *sources, unsigned count);
