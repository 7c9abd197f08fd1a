/* The kernels and variables of one side of a .cu file with their types, read from the text of the
 * LLVM IR that clang makes with debug information. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct listing;

/* A node of debug information, or none if `text` is NULL. Valid while its listing is. */
struct node {
    const struct listing *listing;
    const char *text;
};

struct entry {
    const char *symbol; /* In device code, as this side has it. */
    struct node node;   /* Its DISubprogram or DIGlobalVariable. */
    bool managed;
};

struct listing {
    GStringChunk *strings;
    GHashTable *nodes; /* From number to text. */
    GArray *kernels;   /* Of entries, as is the next. */
    GArray *variables; /* For the host, only those that its code can touch. */
};

struct listing *listing_read(const char *ir);
void listing_free(struct listing *listing);
typedef struct listing owned_listing;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(owned_listing, listing_free)

/* A field as it is written, without quotes, or "". Valid while the listing is. */
const char *node_text(struct node node, const char *field);
guint64 node_number(struct node node, const char *field);
struct node node_follow(struct node node, const char *field);

/* The nodes of a list, for the caller to unref. */
GArray *node_items(struct node list);
