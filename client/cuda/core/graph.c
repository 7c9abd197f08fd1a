#include "client/cuda/core/graph.h"

#include <stdio.h>

static void clear_node(void *object)
{
    cudaGraphNode_t node = object;
    command_free(node->command);
    nodes_clear(&node->dependencies);
    nodes_clear(&node->dependents);
    free(node->arguments);
}

static void clear_graph(void *object)
{
    cudaGraph_t graph = object;
    FOR_EACH_NODE (node, &graph->nodes)
        handle_destroy(node);
    nodes_clear(&graph->nodes);
    nodes_clear(&graph->order);
    holdings_clear(&graph->holdings);
}

static const struct handle_kind node_kind = { "node of a graph", sizeof(struct CUgraphNode_st),
                                              clear_node, cudaErrorInvalidValue };
static const struct handle_kind graph_kind = { "graph", sizeof(struct CUgraph_st), clear_graph,
                                               cudaErrorInvalidValue };

cudaError_t graph_check(cudaGraph_t graph)
{
    return handle_check(graph, &graph_kind);
}

cudaError_t node_check(cudaGraphNode_t node)
{
    return handle_check(node, &node_kind);
}

cudaError_t graph_check_nodes(cudaGraph_t graph, const cudaGraphNode_t *nodes, size_t count)
{
    cudaError_t error = graph_check(graph) ?: count ? REQUIRE_POINTER(nodes) : cudaSuccess;
    for (size_t i = 0; i < count && !error; i++)
        error = node_check(nodes[i])
                    ?: REQUIRE(nodes[i]->graph == graph, "%s() was given a node of another graph",
                               current_call->name);
    return error;
}

cudaError_t graph_create(unsigned flags, cudaGraph_t *ret)
{
    static unsigned long long last_id;
    return REQUIRE_NUMBER(flags, flags == 0)
               ?: handle_new(&graph_kind, NULL, ret)
               ?: ANSWER(&(*ret)->id, ++last_id);
}

static cudaError_t require_no_capture(cudaGraph_t graph)
{
    return graph->is_captured
               ? REFUSE(cudaErrorIllegalState, "%s() must wait until the graph's capture has ended",
                        current_call->name)
               : cudaSuccess;
}

cudaError_t graph_destroy(cudaGraph_t graph)
{
    return graph_check(graph)
               ?: require_no_capture(graph)
               ?: REQUIRE(!graph->is_embedded, "a child graph is destroyed with its node")
               ?: (handle_destroy(graph), cudaSuccess);
}

static cudaError_t add_edge(cudaGraphNode_t from, cudaGraphNode_t to)
{
    cudaError_t error = nodes_add(&to->dependencies, from);
    if (!error && (error = nodes_add(&from->dependents, to)))
        to->dependencies.count--;
    to->graph->order.count = 0;
    return error;
}

static void remove_node(cudaGraphNode_t node)
{
    cudaGraph_t graph = node->graph;
    FOR_EACH_NODE (other, &node->dependencies)
        nodes_remove(&other->dependents, node);
    FOR_EACH_NODE (other, &node->dependents)
        nodes_remove(&other->dependencies, node);
    nodes_remove(&graph->nodes, node);
    for (size_t i = node->index; i < graph->nodes.count; i++)
        graph->nodes.items[i]->index = i;
    graph->order.count = 0;
    handle_destroy(node);
}

/* A new node is the last dependent of any that it depends on already. */
static cudaError_t add_dependency(cudaGraphNode_t from, cudaGraphNode_t node)
{
    const struct nodes *dependents = &from->dependents;
    return REQUIRE(!dependents->count || dependents->items[dependents->count - 1] != node,
                   "%s() was given a dependency twice", current_call->name)
               ?: add_edge(from, node);
}

cudaError_t graph_add(cudaGraph_t graph, const cudaGraphNode_t *dependencies, size_t count,
                      const struct command *command, cudaGraphNode_t *ret)
{
    static unsigned long long last_id;
    cudaGraphNode_t node;
    cudaError_t error = REQUIRE_RESULT(ret)
            ?: graph_check_nodes(graph, dependencies, count)
            ?: handle_new(&node_kind, NULL, &node);
    if (error)
        return error;
    node->graph = graph;
    node->id = ++last_id;
    node->index = graph->nodes.count;
    graph->order.count = 0;
    error = command_copy(command, &node->command) ?: nodes_add(&graph->nodes, node);
    for (size_t i = 0; i < count && !error; i++)
        error = add_dependency(dependencies[i], node);
    if (error)
        remove_node(node);
    else
        *ret = node;
    return error;
}

cudaError_t node_destroy(cudaGraphNode_t node)
{
    return node_check(node) ?: require_no_capture(node->graph) ?: (remove_node(node), cudaSuccess);
}

cudaError_t node_command(cudaGraphNode_t node, enum cudaGraphNodeType type, void *ret)
{
    return node_check(node)
               ?: REQUIRE(node->command->kind->type == type,
                          "%s() was given a node of another type", current_call->name)
               ?: ANSWER((struct command **)ret, node->command);
}

cudaError_t node_replace(cudaGraphNode_t node, const struct command *command)
{
    struct command *old;
    return node_command(node, command->kind->type, &old)
               ?: command_replace(&node->command, command);
}

cudaError_t graph_link(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                       size_t count)
{
    cudaError_t error =
        graph_check_nodes(graph, from, count) ?: graph_check_nodes(graph, to, count);
    for (size_t i = 0; i < count && !error; i++)
        error = REQUIRE(from[i] != to[i] && !nodes_have(&to[i]->dependencies, from[i]),
                        "a node cannot depend on itself, or twice on another")
                    ?: add_edge(from[i], to[i]);
    return error;
}

cudaError_t graph_unlink(cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
                         size_t count)
{
    cudaError_t error =
        graph_check_nodes(graph, from, count) ?: graph_check_nodes(graph, to, count);
    for (size_t i = 0; i < count && !error; i++) {
        error =
            REQUIRE(nodes_have(&to[i]->dependencies, from[i]), "the graph has no such dependency");
        nodes_remove(&to[i]->dependencies, from[i]);
        nodes_remove(&from[i]->dependents, to[i]);
    }
    return error;
}

static cudaError_t copy_nodes(cudaGraph_t graph, cudaGraph_t clone)
{
    cudaError_t error;
    FOR_EACH_NODE (node, &graph->nodes) {
        cudaGraphNode_t copy;
        if ((error = graph_add(clone, NULL, 0, node->command, &copy)))
            return error;
        copy->original = node->id;
        copy->is_disabled = node->is_disabled;
    }
    cudaGraphNode_t *copies = clone->nodes.items;
    FOR_EACH_NODE (node, &graph->nodes)
        FOR_EACH_NODE (from, &node->dependencies)
            if ((error = add_edge(copies[from->index], copies[node->index])))
                return error;
    return cudaSuccess;
}

cudaError_t graph_clone(cudaGraph_t graph, cudaGraph_t *ret)
{
    cudaGraph_t clone;
    cudaError_t error = graph_check(graph) ?: REQUIRE_RESULT(ret) ?: graph_create(0, &clone);
    if (error)
        return error;
    if ((error = copy_nodes(graph, clone) ?: holdings_copy(graph->holdings, &clone->holdings)))
        handle_destroy(clone);
    else
        *ret = clone;
    return error;
}

cudaError_t graph_find_copy(cudaGraph_t clone, cudaGraphNode_t node, cudaGraphNode_t *ret)
{
    cudaError_t error = graph_check(clone) ?: node_check(node);
    if (error)
        return error;
    /* It is at the same place, unless nodes have been destroyed since. */
    const struct nodes *nodes = &clone->nodes;
    for (size_t i = 0; i < nodes->count; i++) {
        cudaGraphNode_t copy = nodes->items[(node->index + i) % nodes->count];
        if (copy->original == node->id)
            return ANSWER(ret, copy);
    }
    return REFUSE(
        cudaErrorInvalidValue,
        "%s() was given a node that was not in the graph when that was cloned or instantiated",
        current_call->name);
}

cudaError_t graph_roots(cudaGraph_t graph, cudaGraphNode_t *roots, size_t *count)
{
    struct nodes found = { 0 };
    cudaError_t error = graph_check(graph);
    for (size_t i = 0; !error && i < graph->nodes.count; i++)
        if (graph->nodes.items[i]->dependencies.count == 0)
            error = nodes_add(&found, graph->nodes.items[i]);
    error = error ?: nodes_answer(&found, roots, count);
    nodes_clear(&found);
    return error;
}

cudaError_t graph_edges(cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to,
                        size_t *count)
{
    struct nodes starts = { 0 }, ends = { 0 };
    cudaError_t error = graph_check(graph) ?: REQUIRE_POINTER(count);
    for (size_t i = 0; !error && i < graph->nodes.count; i++)
        FOR_EACH_NODE (start, &graph->nodes.items[i]->dependencies)
            error = error ?: nodes_add(&starts, start) ?: nodes_add(&ends, graph->nodes.items[i]);
    error = error
            ?: nodes_answer(&starts, from, &(size_t){ *count })
            ?: nodes_answer(&ends, to, count);
    nodes_clear(&starts);
    nodes_clear(&ends);
    return error;
}

cudaError_t graph_mark_ancestors(cudaGraph_t graph, const struct nodes *nodes)
{
    FOR_EACH_NODE (node, &graph->nodes)
        node->mark = false;
    struct nodes work = { 0 };
    cudaError_t error = nodes_merge(&work, nodes->items, nodes->count);
    while (work.count && !error) {
        cudaGraphNode_t node = work.items[--work.count];
        if (node->mark)
            continue;
        node->mark = true;
        FOR_EACH_NODE (other, &node->dependencies)
            error = error ?: nodes_add(&work, other);
    }
    nodes_clear(&work);
    return error;
}

/* Nodes keep the order of their creation where they can, which for a capture is the program's. A
 * mark counts what its node still waits for, its own turn included. */
cudaError_t graph_sort(cudaGraph_t graph)
{
    struct nodes *order = &graph->order;
    if (order->count == graph->nodes.count)
        return cudaSuccess;
    order->count = 0;
    FOR_EACH_NODE (node, &graph->nodes)
        node->mark = node->dependencies.count + 1;
    cudaError_t error = cudaSuccess;
    size_t done = 0;
    FOR_EACH_NODE (node, &graph->nodes) {
        if (--node->mark == 0)
            error = error ?: nodes_add(order, node);
        for (; done < order->count; done++) {
            cudaGraphNode_t placed = order->items[done];
            FOR_EACH_NODE (later, &placed->dependents)
                if (--later->mark == 0)
                    error = error ?: nodes_add(order, later);
        }
    }
    return error
               ?: REQUIRE(order->count == graph->nodes.count,
                          "the graph's dependencies form a cycle");
}

cudaError_t graph_print(cudaGraph_t graph, const char *path)
{
    static const char *const names[cudaGraphNodeTypeCount] = {
        "kernel", "memcpy", "memset",
        "host",   "graph",  "empty",
        "wait",   "record", [cudaGraphNodeTypeMemAlloc] = "alloc",
        "free",
    };
    cudaError_t error = graph_check(graph) ?: REQUIRE_POINTER(path);
    if (error)
        return error;
    FILE *out = fopen(path, "we");
    if (!out)
        return REFUSE(cudaErrorOperatingSystem, "cannot write a graph to its file: %m");
    (void)fputs("digraph {\n", out);
    FOR_EACH_NODE (node, &graph->nodes) {
        (void)fprintf(out, "  %zu [label=\"%zu %s\"]\n", node->index, node->index,
                      names[node->command->kind->type]);
        FOR_EACH_NODE (from, &node->dependencies)
            (void)fprintf(out, "  %zu -> %zu\n", from->index, node->index);
    }
    (void)fputs("}\n", out);
    return fclose(out) ? REFUSE(cudaErrorOperatingSystem, "cannot write a graph to its file: %m")
                       : cudaSuccess;
}
