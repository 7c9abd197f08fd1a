/* Graphs of commands. */
#pragma once

#include "client/cuda/core/command.h"
#include "client/cuda/core/user_object.h"

struct CUgraphNode_st {
    struct handle handle;
    cudaGraph_t graph;
    unsigned long long id;
    unsigned long long original; /* In a clone, the id of the node that it copies. */
    size_t index;                /* In its graph. */
    struct command *command;
    struct nodes dependencies, dependents;
    bool is_disabled;
    size_t mark;      /* For one walk of the graph. */
    void **arguments; /* The list that a kernel node's parameters were last given out with. */
};

struct CUgraph_st {
    struct handle handle;
    unsigned long long id;
    struct nodes nodes; /* In the order of their creation. */
    struct nodes order; /* Each after its dependencies. Empty from a change until it is needed. */
    struct holding *holdings;
    bool is_captured; /* Streams refer to its nodes. */
    bool is_embedded; /* A node owns it. */
};

cudaError_t graph_create(unsigned flags, cudaGraph_t *ret);
cudaError_t graph_clone(cudaGraph_t graph, cudaGraph_t *ret);
cudaError_t graph_destroy(cudaGraph_t graph);

cudaError_t graph_check(cudaGraph_t graph);
cudaError_t graph_check_nodes(cudaGraph_t graph, const cudaGraphNode_t *nodes, size_t count);
cudaError_t node_check(cudaGraphNode_t node);

/* The node gets a copy of the command. */
cudaError_t graph_add(cudaGraph_t graph, const cudaGraphNode_t *dependencies, size_t count,
                      const struct command *command, cudaGraphNode_t *ret);
cudaError_t node_destroy(cudaGraphNode_t node);

/* Both fail unless the node is of that type. `ret` points to a pointer to the kind's struct. */
cudaError_t node_command(cudaGraphNode_t node, enum cudaGraphNodeType type, void *ret);
cudaError_t node_replace(cudaGraphNode_t node, const struct command *command);

cudaError_t graph_link(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                       size_t count);
cudaError_t graph_unlink(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                         size_t count);

/* These two answer as nodes_answer() does. */
cudaError_t graph_roots(cudaGraph_t graph, cudaGraphNode_t *roots, size_t *count);
cudaError_t graph_edges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                        size_t *count);

/* The copy of `node` in a clone of its graph. */
cudaError_t graph_find_copy(cudaGraph_t clone, cudaGraphNode_t node, cudaGraphNode_t *ret);

/* Marks those nodes and all that they depend on, and no others. */
cudaError_t graph_mark_ancestors(cudaGraph_t graph, const struct nodes *nodes);

/* Fills in its order. Fails if it has a cycle. */
cudaError_t graph_sort(cudaGraph_t graph);

/* In Graphviz's language. */
cudaError_t graph_print(cudaGraph_t graph, const char *path);
