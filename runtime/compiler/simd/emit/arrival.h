/* Where units wait for the vector code to reach their next node. */
#pragma once

#include "runtime/compiler/simd/emit/emitter.h"

struct arrival {
    const struct node *node;
    const struct scope *scope; /* That of the node's parent. */
    LLVMBasicBlockRef entry;
    bool takes_jumps; /* If all of `scope` comes at once, it may jump to `entry`. */
    bool waited_for;  /* Some edge did not. */

    /* Either some of the scope's units come, and are noted in masks, or all or none, in a flag. */
    bool by_mask;
    bool is_arm; /* By mask, and only from its parent's branch: the masks are plain values. */
    unsigned variation;
    LLVMValueRef flag, masks[MOST_PARTS];

    GArray *phis;          /* struct value, of variables. */
    struct arrival *again; /* For a loop's header: that of its next trip. */
};

/* Makes a node's arrival anew, with nobody in it. */
void arrival_open(struct emitter *e, const struct node *node, const struct scope *scope);
struct arrival *arrival_open_again(struct emitter *e, const struct node *header,
                                   const struct scope *scope);
void arrival_free(void *arrival);
struct arrival *arrival_of(const struct emitter *e, const struct node *node);
struct arrival *arrival_for_edge(const struct emitter *e, const struct node *from,
                                 const struct node *to);

/* Takes `units` along an edge. */
void arrival_send(struct emitter *e, const struct node *from, const struct node *to,
                  const struct scope *units);
/* Notes that all units will come, by whichever edges. */
void arrival_expect(struct emitter *e, struct arrival *arrival);

struct scope arrival_units(struct emitter *e, const struct arrival *arrival);
/* NULL stands for no units. */
void arrival_set_units(struct emitter *e, struct arrival *arrival, const struct scope *units);
void arrival_set_phis(struct emitter *e, const struct arrival *arrival, const struct node *from,
                      const struct scope *units);
void arrival_get_phis(struct emitter *e, const struct arrival *arrival);
