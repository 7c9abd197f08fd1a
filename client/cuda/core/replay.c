#include "client/cuda/core/replay.h"

#include "client/cuda/core/memory.h"

static cudaError_t submit_graph(cudaGraph_t graph, cudaStream_t stream)
{
    cudaError_t error = graph_sort(graph);
    for (size_t i = 0; i < graph->order.count && !error; i++) {
        const struct command *command = graph->order.items[i]->command;
        if (!graph->order.items[i]->is_disabled)
            error = command->kind->submit(command, stream);
    }
    cudaError_t later = holdings_outlast(graph->holdings, stream);
    return error ?: later;
}

static cudaError_t clone_in_order(cudaGraph_t graph, cudaGraph_t *ret)
{
    cudaError_t error = graph_clone(graph, ret);
    if (!error && (error = graph_sort(*ret)))
        handle_destroy(*ret);
    if (!error)
        (*ret)->is_embedded = true;
    return error;
}

static cudaError_t submit_child(const struct command *command, cudaStream_t stream)
{
    return submit_graph(((const struct child *)command)->graph, stream);
}

static cudaError_t retain_child(struct command *copy)
{
    struct child *child = (struct child *)copy;
    return clone_in_order(child->graph, &child->graph);
}

static void release_child(struct command *copy)
{
    handle_destroy(((struct child *)copy)->graph);
}

cudaError_t child_make(cudaGraph_t graph, struct child *ret)
{
    static const struct command_kind kind = { cudaGraphNodeTypeGraph, submit_child, retain_child,
                                              release_child };
    *ret = (struct child){ { &kind, sizeof *ret }, graph };
    return graph_check(graph);
}

static void clear(void *object)
{
    cudaGraphExec_t replay = object;
    if (replay->graph)
        handle_destroy(replay->graph);
}

static const struct handle_kind replay_kind = { "executable graph", sizeof(struct CUgraphExec_st),
                                                clear, cudaErrorInvalidValue };

cudaError_t replay_check(cudaGraphExec_t replay)
{
    return handle_check(replay, &replay_kind);
}

cudaError_t replay_create(cudaGraph_t graph, unsigned long long flags, cudaGraphExec_t *ret)
{
    if (flags & cudaGraphInstantiateFlagDeviceLaunch)
        return REFUSE(cudaErrorNotSupported, "kernels cannot launch graphs");
    cudaGraph_t clone;
    cudaError_t error = REQUIRE_NUMBER(flags, flags < 2 * cudaGraphInstantiateFlagUseNodePriority)
                            ?: clone_in_order(graph, &clone);
    if (error)
        return error;
    if ((error = handle_new(&replay_kind, NULL, ret))) {
        handle_destroy(clone);
        return error;
    }
    (*ret)->graph = clone;
    (*ret)->flags = flags;
    return cudaSuccess;
}

cudaError_t replay_create_with(cudaGraph_t graph, cudaGraphInstantiateParams *parameters,
                               cudaGraphExec_t *ret)
{
    cudaError_t error = REQUIRE_POINTER(parameters);
    if (error)
        return error;
    error = replay_create(graph, parameters->flags, ret);
    parameters->errNode_out = NULL;
    parameters->result_out = error ? cudaGraphInstantiateError : cudaGraphInstantiateSuccess;
    return error;
}

cudaError_t replay_destroy(cudaGraphExec_t replay)
{
    return handle_check_and_destroy(replay, &replay_kind);
}

/* Refuses before anything has been submitted. */
static cudaError_t check_allocations(cudaGraphExec_t replay)
{
    bool frees = replay->flags & cudaGraphInstantiateFlagAutoFreeOnLaunch;
    FOR_EACH_NODE (node, &replay->graph->nodes)
        if (!frees && node->command->kind->type == cudaGraphNodeTypeMemAlloc &&
            allocation_is_live(node->command))
            return REFUSE(
                cudaErrorInvalidValue,
                "a graph was not launched: what its last launch allocated has not been freed");
    return cudaSuccess;
}

cudaError_t replay_launch(cudaGraphExec_t replay, cudaStream_t handle)
{
    cudaStream_t stream;
    cudaError_t error = replay_check(replay) ?: stream_find(handle, &stream);
    if (error)
        return error;
    if (stream->capture) {
        struct child child;
        return child_make(replay->graph, &child) ?: capture_add(stream, &child.command);
    }
    if ((error = check_allocations(replay) ?: stream_prepare(stream)))
        return error;
    /* Launches of one graph never overlap. */
    cudaStream_t last = replay->last_stream;
    replay->last_stream = stream;
    handle_retain(replay);
    error = (last && last != stream ? stream_follow(stream, last) : cudaSuccess)
                ?: submit_graph(replay->graph, stream);
    handle_release(replay);
    return error;
}

cudaError_t replay_node(cudaGraphExec_t replay, cudaGraphNode_t node, cudaGraphNode_t *ret)
{
    return replay_check(replay) ?: graph_find_copy(replay->graph, node, ret);
}

static cudaError_t find_switchable(cudaGraphExec_t replay, cudaGraphNode_t node,
                                   cudaGraphNode_t *ret)
{
    return replay_node(replay, node, ret)
               ?: REQUIRE((*ret)->command->kind->type <= cudaGraphNodeTypeMemset,
                          "only a kernel, a copy or a memset can be disabled");
}

cudaError_t replay_enable(cudaGraphExec_t replay, cudaGraphNode_t node, bool is_enabled)
{
    return find_switchable(replay, node, &node) ?: ANSWER(&node->is_disabled, !is_enabled);
}

cudaError_t replay_is_enabled(cudaGraphExec_t replay, cudaGraphNode_t node, unsigned *ret)
{
    return find_switchable(replay, node, &node) ?: ANSWER(ret, !node->is_disabled);
}

/* Nodes are paired by the order of their creation. */
static cudaGraphExecUpdateResultInfo compare(cudaGraph_t own, cudaGraph_t given)
{
    const enum cudaGraphExecUpdateResult reshaped = cudaGraphExecUpdateErrorTopologyChanged;
    if (own->nodes.count != given->nodes.count)
        return (cudaGraphExecUpdateResultInfo){ reshaped };
    FOR_EACH_NODE (node, &given->nodes) {
        cudaGraphNode_t twin = own->nodes.items[node->index];
        if (node->dependencies.count != twin->dependencies.count)
            return (cudaGraphExecUpdateResultInfo){ reshaped, node };
        for (size_t i = 0; i < node->dependencies.count; i++)
            if (node->dependencies.items[i]->index != twin->dependencies.items[i]->index)
                return (cudaGraphExecUpdateResultInfo){ reshaped, node,
                                                        node->dependencies.items[i] };
        if (node->command->kind->type != twin->command->kind->type)
            return (cudaGraphExecUpdateResultInfo){ cudaGraphExecUpdateErrorNodeTypeChanged, node };
    }
    return (cudaGraphExecUpdateResultInfo){ cudaGraphExecUpdateSuccess };
}

cudaError_t replay_update(cudaGraphExec_t replay, cudaGraph_t graph,
                          cudaGraphExecUpdateResultInfo *ret)
{
    cudaError_t error = ANSWER(ret, (cudaGraphExecUpdateResultInfo){ cudaGraphExecUpdateError })
            ?: replay_check(replay)
            ?: graph_check(graph);
    if (error)
        return error;
    /* Programs try an update first, and instantiate anew if it fails. So nothing is printed. */
    *ret = compare(replay->graph, graph);
    if (ret->result)
        return cudaErrorGraphExecUpdateFailure;
    cudaGraph_t fresh;
    if ((error = graph_clone(graph, &fresh))) {
        ret->result = cudaGraphExecUpdateError;
        return error;
    }
    FOR_EACH_NODE (node, &fresh->nodes) {
        struct command **own = &replay->graph->nodes.items[node->index]->command, *old = *own;
        *own = node->command;
        node->command = old;
    }
    struct holding *old = replay->graph->holdings;
    replay->graph->holdings = fresh->holdings;
    fresh->holdings = old;
    handle_destroy(fresh);
    return cudaSuccess;
}
