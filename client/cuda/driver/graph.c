/* Graphs. copy.c has the nodes that copy and fill. */
#include "client/cuda/core/edit.h"
#include "client/cuda/core/launch.h"
#include "client/cuda/core/library.h"
#include "client/cuda/core/pool.h"
#include "client/cuda/driver/layer.h"

ENTRY(cuGraphCreate, (CUgraph * graph, unsigned flags), graph_create(flags, graph))
ENTRY(cuGraphClone, (CUgraph * clone, CUgraph graph), graph_clone(graph, clone))
ENTRY(cuGraphDestroy, (CUgraph graph), graph_destroy(graph))
ENTRY(cuGraphDestroyNode, (CUgraphNode node), node_destroy(node))
ENTRY(cuGraphGetNodes, (CUgraph graph, CUgraphNode *nodes, size_t *count),
      graph_check(graph) ?: nodes_answer(&graph->nodes, nodes, count))
ENTRY(cuGraphGetRootNodes, (CUgraph graph, CUgraphNode *nodes, size_t *count),
      graph_roots(graph, nodes, count))
ENTRY(cuGraphNodeGetType, (CUgraphNode node, CUgraphNodeType *type),
      node_check(node) ?: ANSWER(type, (int)node->command->kind->type))
ENTRY(cuGraphNodeFindInClone, (CUgraphNode * copy, CUgraphNode node, CUgraph clone),
      graph_find_copy(clone, node, copy))
ENTRY(cuGraphDebugDotPrint, (CUgraph graph, const char *path, unsigned flags),
      graph_print(graph, path))

/* The second form of each has data for the edges, which here are all whole dependencies. */
#define LINK_ENTRIES(name, work)                                                                   \
    ENTRY(name, (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to, size_t count),     \
          work)                                                                                    \
    ENTRY(name##_v2,                                                                               \
          (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,                          \
           const CUgraphEdgeData *edges, size_t count),                                            \
          work)
#define EDGE_ENTRIES(name, parameters, work)                                                       \
    ENTRY(name, (UNWRAP parameters, size_t *count), work)                                          \
    ENTRY(name##_v2, (UNWRAP parameters, CUgraphEdgeData * edges, size_t *count),                  \
          (edges && count ? memset(edges, 0, *count * sizeof *edges) : NULL, work))

LINK_ENTRIES(cuGraphAddDependencies, graph_link(graph, from, to, count))
LINK_ENTRIES(cuGraphRemoveDependencies, graph_unlink(graph, from, to, count))
EDGE_ENTRIES(cuGraphGetEdges, (CUgraph graph, CUgraphNode *from, CUgraphNode *to),
             graph_edges(graph, from, to, count))
EDGE_ENTRIES(cuGraphNodeGetDependencies, (CUgraphNode node, CUgraphNode *nodes),
             node_check(node) ?: nodes_answer(&node->dependencies, nodes, count))
EDGE_ENTRIES(cuGraphNodeGetDependentNodes, (CUgraphNode node, CUgraphNode *nodes),
             node_check(node) ?: nodes_answer(&node->dependents, nodes, count))

static cudaError_t update_in_parts(CUgraphExec replay, CUgraph graph, CUgraphNode *ret_node,
                                   CUgraphExecUpdateResult *ret)
{
    cudaGraphExecUpdateResultInfo info;
    cudaError_t error = replay_update(replay, graph, &info);
    return OFFER(ret_node, info.errorNode) ?: OFFER(ret, (int)info.result) ?: error;
}

ENTRY(cuGraphInstantiateWithFlags, (CUgraphExec * replay, CUgraph graph, unsigned long long flags),
      replay_create(graph, flags, replay))
STREAM_ENTRY(cuGraphInstantiateWithParams,
             (CUgraphExec * replay, CUgraph graph, CUDA_GRAPH_INSTANTIATE_PARAMS *parameters),
             replay_create_with(graph, (void *)parameters, replay))
ENTRY(cuGraphInstantiate_v2,
      (CUgraphExec * replay, CUgraph graph, CUgraphNode *node, char *log, size_t size),
      replay_create(graph, 0, replay))
ALIAS(cuGraphInstantiate, cuGraphInstantiate_v2)
STREAM_ENTRY(cuGraphUpload, (CUgraphExec replay, CUstream stream),
             replay_check(replay) ?: stream_check(stream))
STREAM_ENTRY(cuGraphLaunch, (CUgraphExec replay, CUstream stream), replay_launch(replay, stream))
ENTRY(cuGraphExecUpdate,
      (CUgraphExec replay, CUgraph graph, CUgraphNode *node, CUgraphExecUpdateResult *result),
      update_in_parts(replay, graph, node, result))
ENTRY(cuGraphExecUpdate_v2,
      (CUgraphExec replay, CUgraph graph, CUgraphExecUpdateResultInfo *result),
      replay_update(replay, graph, (void *)result))
ENTRY(cuGraphExecGetFlags, (CUgraphExec replay, cuuint64_t *flags),
      replay_check(replay) ?: ANSWER(flags, replay->flags))
ENTRY(cuGraphExecDestroy, (CUgraphExec replay), replay_destroy(replay))
ENTRY(cuGraphNodeGetEnabled, (CUgraphExec replay, CUgraphNode node, unsigned *is_enabled),
      replay_is_enabled(replay, node, is_enabled))
ENTRY(cuGraphNodeSetEnabled, (CUgraphExec replay, CUgraphNode node, unsigned is_enabled),
      replay_enable(replay, node, is_enabled))

/* The first form of the struct ends before `kern`. */
#define FIRST_FORM offsetof(CUDA_KERNEL_NODE_PARAMS, kern)

static cudaError_t put_kernel(const struct slot *slot, const void *given, size_t size)
{
    CUDA_KERNEL_NODE_PARAMS own = { 0 };
    cudaError_t error = REQUIRE_POINTER(given);
    if (error)
        return error;
    memcpy(&own, given, size);
    const void *handle = own.func ?: (void *)own.kern;
    cudaLaunchConfig_t config = { { own.gridDimX, own.gridDimY, own.gridDimZ },
                                  { own.blockDimX, own.blockDimY, own.blockDimZ },
                                  own.sharedMemBytes };
    CUfunction function;
    return function_find(handle, own.func ? NULL : own.ctx, &function)
               ?: edit_kernel(slot, &(struct launch_request){ function, handle, &config,
                                                              own.kernelParams, own.extra });
}

static cudaError_t get_kernel(CUgraphNode node, void *ret, size_t size)
{
    cudaLaunchConfig_t config;
    struct launch_request request;
    cudaError_t error = REQUIRE_RESULT(ret) ?: node_kernel(node, &config, &request);
    if (error)
        return error;
    dim3 grid = config.gridDim, block = config.blockDim;
    CUDA_KERNEL_NODE_PARAMS own = { request.function, grid.x,  grid.y,  grid.z,
                                    block.x,          block.y, block.z, config.dynamicSmemBytes,
                                    request.values };
    memcpy(ret, &own, size);
    return cudaSuccess;
}

NODE_ENTRIES(cuGraph, AddKernelNode, KernelNodeSetParams, (const void *launch),
             put_kernel(slot, launch, FIRST_FORM))
NODE_ENTRIES(cuGraph, AddKernelNode_v2, KernelNodeSetParams_v2,
             (const CUDA_KERNEL_NODE_PARAMS *launch), put_kernel(slot, launch, sizeof *launch))
NODE_ENTRIES(cuGraph, AddHostNode, HostNodeSetParams, (const CUDA_HOST_NODE_PARAMS *host),
             edit_host(slot, (const void *)host))
NODE_ENTRIES(cuGraph, AddEventRecordNode, EventRecordNodeSetEvent, (CUevent event),
             edit_event(slot, cudaGraphNodeTypeEventRecord, event))
NODE_ENTRIES(cuGraph, AddEventWaitNode, EventWaitNodeSetEvent, (CUevent event),
             edit_event(slot, cudaGraphNodeTypeWaitEvent, event))
ENTRY(cuGraphAddEmptyNode, (NEW_NODE_PARAMETERS), edit_command(NEW_NODE, &empty_command))
ADD_ENTRY(cuGraphAddChildGraphNode, (CUgraph child), edit_child(slot, child))
REPLAY_ENTRY(cuGraphExecChildGraphNodeSetParams, (CUgraph child), edit_child(slot, child))
ADD_ENTRY(cuGraphAddMemAllocNode, (CUDA_MEM_ALLOC_NODE_PARAMS * allocation),
          edit_allocation(slot, (void *)allocation))
ADD_ENTRY(cuGraphAddMemFreeNode, (CUdeviceptr pointer), edit_free(slot, (void *)pointer))

ENTRY(cuGraphKernelNodeGetParams, (CUgraphNode node, void *launch),
      get_kernel(node, launch, FIRST_FORM))
ENTRY(cuGraphKernelNodeGetParams_v2, (CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *launch),
      get_kernel(node, launch, sizeof *launch))
ENTRY(cuGraphHostNodeGetParams, (CUgraphNode node, CUDA_HOST_NODE_PARAMS *host),
      node_host(node, (void *)host))
ENTRY(cuGraphChildGraphNodeGetGraph, (CUgraphNode node, CUgraph *child), node_child(node, child))
ENTRY(cuGraphEventRecordNodeGetEvent, (CUgraphNode node, CUevent *event),
      node_event(node, cudaGraphNodeTypeEventRecord, event))
ENTRY(cuGraphEventWaitNodeGetEvent, (CUgraphNode node, CUevent *event),
      node_event(node, cudaGraphNodeTypeWaitEvent, event))
ENTRY(cuGraphMemAllocNodeGetParams, (CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS *allocation),
      node_allocation(node, (void *)allocation))
ENTRY(cuGraphMemFreeNodeGetParams, (CUgraphNode node, CUdeviceptr *pointer),
      node_freed(node, (void **)pointer))
ENTRY(cuGraphKernelNodeGetAttribute,
      (CUgraphNode node, CUkernelNodeAttrID attribute, CUkernelNodeAttrValue *value),
      node_get_attribute(node, (int)attribute, (void *)value))
ENTRY(cuGraphKernelNodeSetAttribute,
      (CUgraphNode node, CUkernelNodeAttrID attribute, const CUkernelNodeAttrValue *value),
      node_set_attribute(node, (int)attribute, (const void *)value))

ENTRY(cuDeviceGetGraphMemAttribute, (CUdevice device, CUgraphMem_attribute attribute, void *value),
      require_device(device) ?: graph_usage_get((int)attribute, value))
ENTRY(cuDeviceSetGraphMemAttribute, (CUdevice device, CUgraphMem_attribute attribute, void *value),
      require_device(device) ?: graph_usage_set((int)attribute, value))
ENTRY(cuDeviceGraphMemTrim, (CUdevice device), require_device(device))

ENTRY(cuUserObjectCreate,
      (CUuserObject * object, void *data, CUhostFn destroy, unsigned count, unsigned flags),
      user_object_create(data, destroy, count, flags, object))
ENTRY(cuUserObjectRetain, (CUuserObject object, unsigned count), user_object_retain(object, count))
ENTRY(cuUserObjectRelease, (CUuserObject object, unsigned count),
      user_object_release(object, count))
ENTRY(cuGraphRetainUserObject, (CUgraph graph, CUuserObject object, unsigned count, unsigned flags), graph_check(graph) ?: REQUIRE_NUMBER(flags, flags <= CU_GRAPH_USER_OBJECT_MOVE) ?: holdings_add(&graph->holdings, object, count, flags))
ENTRY(cuGraphReleaseUserObject, (CUgraph graph, CUuserObject object, unsigned count),
      graph_check(graph) ?: holdings_remove(&graph->holdings, object, count))
