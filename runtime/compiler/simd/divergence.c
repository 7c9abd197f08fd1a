/* Follows units from a branch on which they disagree until they are all together again.
 *
 * Each successor starts a label, and labels flow forward. Where two meet, units arrive by
 * different paths. The walk ends when one node is all that is left to visit. After Rosemann, Moll
 * and Hack, "An Abstract Interpretation for SPMD Divergence on Reducible Control Flow Graphs". */
#include "runtime/compiler/simd/flow.h"

struct walk {
    const struct flow *flow;
    struct node *branch;
    unsigned variation;
    GHashTable *labels; /* By node. A header has one while units wait for its next trip. */
    unsigned pending;   /* Labelled nodes that are not yet visited. */
};

static void reach(struct walk *walk, struct node *to, struct node *label)
{
    struct node *earlier = g_hash_table_lookup(walk->labels, to);
    walk->pending += !earlier;
    if (earlier && earlier != label) {
        to->mixed |= walk->variation;
        label = to;
    }
    g_hash_table_insert(walk->labels, to, label);
}

/* A null label gives each successor its own. */
static void leave(struct walk *walk, const struct node *from, struct node *label)
{
    /* Units that got to the end are missing from any trap that is still to be visited. */
    walk->pending += LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(from->block)) != NULL;
    FOR_EACH (struct node *, to, from->successors)
        if (!flow_closes_loop(from, to) || flow_in_loop(walk->branch, to))
            reach(walk, to, label ? label : to);
}

/* If some units go round again while others have left, any exit may be taken in any trip. */
static void finish_loop(struct walk *walk, struct node *header)
{
    if (!g_hash_table_remove(walk->labels, header) || --walk->pending == 0)
        return;
    header->uneven |= walk->variation;
    for (unsigned i = header->order; i < header->loop_end; i++)
        FOR_EACH (struct node *, exit, ((struct node *)walk->flow->nodes->pdata[i])->successors)
            if (!flow_in_loop(exit, header)) {
                exit->mixed |= walk->variation;
                reach(walk, exit, exit);
            }
}

void flow_split(const struct flow *flow, struct node *branch, unsigned variation)
{
    g_autoptr(GHashTable) labels = g_hash_table_new(NULL, NULL);
    struct walk walk = { flow, branch, variation, labels };
    struct node *loop = branch->loop;
    branch->splits |= variation;
    leave(&walk, branch, NULL);

    for (unsigned i = branch->order + 1; i < flow->nodes->len && walk.pending; i++) {
        for (; loop && i >= loop->loop_end; loop = loop->outer)
            finish_loop(&walk, loop);
        struct node *node = flow->nodes->pdata[i], *label = g_hash_table_lookup(labels, node);
        if (!label)
            continue;
        if (walk.pending-- == 1) {
            branch->meeting = node;
            return;
        }
        if (node->parent->order <= branch->order)
            node->partial |= variation;
        leave(&walk, node, label);
    }
}
