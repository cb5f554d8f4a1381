// The parameters of nodes. The routines for each type go through CUgraphNodeParams.
#include <cstring>

#include "cpu/driver/graph.h"

namespace cudr::cpu::driver {
namespace {

class ChildWork : public Work {
 public:
  explicit ChildWork(const Graph& graph) : child_(clone(graph)) { child_.is_child = true; }
  ~ChildWork() override { withdraw(child_); }

  CUgraphNodeType type() const override { return CU_GRAPH_NODE_TYPE_GRAPH; }
  void describe(CUgraphNodeParams& params) const override {
    params.graph.graph = handle_of(child_);
  }

 private:
  Graph& child_;
};

CUgraphNodeParams general(CUgraphNodeType type) {
  CUgraphNodeParams params{};
  params.type = type;
  return params;
}

CUgraphNodeParams general(const CUDA_KERNEL_NODE_PARAMS* given) {
  const CUDA_KERNEL_NODE_PARAMS& k = deref(given);
  CUgraphNodeParams params = general(CU_GRAPH_NODE_TYPE_KERNEL);
  params.kernel = {k.func,         k.gridDimX,  k.gridDimY,  k.gridDimZ,
                   k.blockDimX,    k.blockDimY, k.blockDimZ, k.sharedMemBytes,
                   k.kernelParams, k.extra,     k.kern,      k.ctx};
  return params;
}

CUgraphNodeParams general(const CUDA_MEMCPY3D* given, CUcontext context = nullptr) {
  CUgraphNodeParams params = general(CU_GRAPH_NODE_TYPE_MEMCPY);
  params.memcpy = {0, 0, context, deref(given)};
  return params;
}

CUgraphNodeParams general(const CUDA_MEMSET_NODE_PARAMS* given, CUcontext context = nullptr) {
  const CUDA_MEMSET_NODE_PARAMS& m = deref(given);
  CUgraphNodeParams params = general(CU_GRAPH_NODE_TYPE_MEMSET);
  params.memset = {m.dst, m.pitch, m.value, m.elementSize, m.width, m.height, context};
  return params;
}

CUgraphNodeParams general(const CUDA_HOST_NODE_PARAMS* given) {
  CUgraphNodeParams params = general(CU_GRAPH_NODE_TYPE_HOST);
  params.host.fn = deref(given).fn;
  params.host.userData = given->userData;
  return params;
}

CUgraphNodeParams general(CUgraph child) {
  CUgraphNodeParams params = general(CU_GRAPH_NODE_TYPE_GRAPH);
  params.graph.graph = child;
  return params;
}

CUgraphNodeParams general(CUevent event, CUgraphNodeType type) {
  CUgraphNodeParams params = general(type);
  (type == CU_GRAPH_NODE_TYPE_WAIT_EVENT ? params.eventWait.event : params.eventRecord.event) =
      event;
  return params;
}

CUgraphNodeParams general(CUdeviceptr freed) {
  CUgraphNodeParams params = general(CU_GRAPH_NODE_TYPE_MEM_FREE);
  params.free.dptr = freed;
  return params;
}

CUgraphNodeParams general(const CUgraphNodeParams* given) { return deref(given); }

struct Place {
  CUgraphNode* node;
  CUgraph graph;
  const CUgraphNode* dependencies;
  size_t count;
};

void add_at(const Place& place, CUgraphNodeParams& params) {
  deref(place.node);
  Graph& graph = find<Graph>(place.graph);
  const std::vector<Node*> after = find_nodes(graph, place.dependencies, place.count);
  *place.node = handle_of(add_node(graph, make_work(params, nullptr), after));
}

template <class... Given>
CUresult add(const Place& place, Given... given) {
  return api([&] {
    CUgraphNodeParams params = general(given...);
    add_at(place, params);
  });
}

template <class... Given>
CUresult set(CUgraphNode handle, Given... given) {
  return api([&] {
    Node& node = find<Node>(handle);
    CUgraphNodeParams params = general(given...);
    node.work = make_work(params, node.work.get());
  });
}

template <class... Given>
CUresult set_in(CUgraphExec instance, CUgraphNode node, Given... given) {
  return api([&] { set_instance_params(instance, node, general(given...)); });
}

void require_type(const Work& work, CUgraphNodeType type) {
  require_value(work.type() == type, {"the node has type ", work.type(), ", not ", type});
}

CUgraphNodeParams get(CUgraphNode handle, CUgraphNodeType type) {
  const Work& work = *find<Node>(handle).work;
  require_type(work, type);
  return params_of(work);
}

WorkPtr make_child_work(const CUDA_CHILD_GRAPH_NODE_PARAMS& params) {
  require(params.ownership == CU_GRAPH_CHILD_GRAPH_OWNERSHIP_CLONE, CUDA_ERROR_NOT_SUPPORTED,
          {"the CPU device clones child graphs, and cannot take them over"});
  return std::make_shared<ChildWork>(find<Graph>(params.graph));
}

}  // namespace

WorkPtr make_work(CUgraphNodeParams& params, const Work* replaced) {
  if (replaced != nullptr) {
    require_type(*replaced, params.type);
    require_value(
        params.type != CU_GRAPH_NODE_TYPE_MEM_ALLOC && params.type != CU_GRAPH_NODE_TYPE_MEM_FREE,
        {"a node that allocates or frees cannot be changed"});
  }
  switch (params.type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
      return make_kernel_work(params.kernel, replaced != nullptr && replaced->is_cooperative());
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      require_flags(params.memcpy.flags, 0);
      return make_copy_work(params.memcpy.copyParams, params.memcpy.copyCtx);
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return make_fill_work(params.memset);
    case CU_GRAPH_NODE_TYPE_HOST:
      return make_host_work(params.host.fn, params.host.userData);
    case CU_GRAPH_NODE_TYPE_GRAPH:
      return make_child_work(params.graph);
    case CU_GRAPH_NODE_TYPE_EMPTY:
      return std::make_shared<Work>();
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
      return make_wait_work(params.eventWait.event);
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
      return make_record_work(params.eventRecord.event);
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
      return make_graph_allocation_work(params.alloc);
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
      return make_graph_free_work(params.free.dptr);
    default:
      fail(CUDA_ERROR_NOT_SUPPORTED, {"the CPU device does not have nodes of type ", params.type});
  }
}

CUDR_BEGIN_EXPORTS

CUresult cuGraphAddNode_v2(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                           const CUgraphEdgeData* edges, size_t count, CUgraphNodeParams* params) {
  return api([&] {
    require_plain_edges(edges, count);
    add_at({node, graph, after, count}, deref(params));
  });
}

CUresult cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams* params) {
  return set(node, params);
}

CUresult cuGraphExecNodeSetParams(CUgraphExec instance, CUgraphNode node,
                                  CUgraphNodeParams* params) {
  return set_in(instance, node, params);
}

CUresult cuGraphAddEmptyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                             size_t count) {
  return add({node, graph, after, count}, CU_GRAPH_NODE_TYPE_EMPTY);
}

CUresult cuGraphAddKernelNode_v2(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                                 size_t count, const CUDA_KERNEL_NODE_PARAMS* params) {
  return add({node, graph, after, count}, params);
}

CUresult cuGraphKernelNodeGetParams_v2(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* params) {
  return api([&] {
    const auto held = get(node, CU_GRAPH_NODE_TYPE_KERNEL).kernel;
    static_assert(sizeof held == sizeof *params, "the two versions have the same fields");
    std::memcpy(&deref(params), &held, sizeof held);
  });
}

CUresult cuGraphKernelNodeSetParams_v2(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* params) {
  return set(node, params);
}

CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec instance, CUgraphNode node,
                                           const CUDA_KERNEL_NODE_PARAMS* params) {
  return set_in(instance, node, params);
}

CUresult cuGraphAddMemcpyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                              size_t count, const CUDA_MEMCPY3D* params, CUcontext context) {
  return add({node, graph, after, count}, params, context);
}

CUresult cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D* params) {
  return api([&] { deref(params) = get(node, CU_GRAPH_NODE_TYPE_MEMCPY).memcpy.copyParams; });
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D* params) {
  return set(node, params);
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec instance, CUgraphNode node,
                                        const CUDA_MEMCPY3D* params, CUcontext context) {
  return set_in(instance, node, params, context);
}

CUresult cuGraphAddMemsetNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                              size_t count, const CUDA_MEMSET_NODE_PARAMS* params,
                              CUcontext context) {
  return add({node, graph, after, count}, params, context);
}

CUresult cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS* params) {
  return api([&] {
    const auto m = get(node, CU_GRAPH_NODE_TYPE_MEMSET).memset;
    deref(params) = {m.dst, m.pitch, m.value, m.elementSize, m.width, m.height};
  });
}

CUresult cuGraphMemsetNodeSetParams(CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS* params) {
  return set(node, params);
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec instance, CUgraphNode node,
                                        const CUDA_MEMSET_NODE_PARAMS* params, CUcontext context) {
  return set_in(instance, node, params, context);
}

CUresult cuGraphAddHostNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                            size_t count, const CUDA_HOST_NODE_PARAMS* params) {
  return add({node, graph, after, count}, params);
}

CUresult cuGraphHostNodeGetParams(CUgraphNode node, CUDA_HOST_NODE_PARAMS* params) {
  return api([&] {
    const auto host = get(node, CU_GRAPH_NODE_TYPE_HOST).host;
    deref(params) = {host.fn, host.userData};
  });
}

CUresult cuGraphHostNodeSetParams(CUgraphNode node, const CUDA_HOST_NODE_PARAMS* params) {
  return set(node, params);
}

CUresult cuGraphExecHostNodeSetParams(CUgraphExec instance, CUgraphNode node,
                                      const CUDA_HOST_NODE_PARAMS* params) {
  return set_in(instance, node, params);
}

CUresult cuGraphAddChildGraphNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                                  size_t count, CUgraph child) {
  return add({node, graph, after, count}, child);
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph* child) {
  return api([&] { deref(child) = get(node, CU_GRAPH_NODE_TYPE_GRAPH).graph.graph; });
}

CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec instance, CUgraphNode node, CUgraph child) {
  return set_in(instance, node, child);
}

CUresult cuGraphAddEventRecordNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                                   size_t count, CUevent event) {
  return add({node, graph, after, count}, event, CU_GRAPH_NODE_TYPE_EVENT_RECORD);
}

CUresult cuGraphEventRecordNodeGetEvent(CUgraphNode node, CUevent* event) {
  return api([&] { deref(event) = get(node, CU_GRAPH_NODE_TYPE_EVENT_RECORD).eventRecord.event; });
}

CUresult cuGraphEventRecordNodeSetEvent(CUgraphNode node, CUevent event) {
  return set(node, event, CU_GRAPH_NODE_TYPE_EVENT_RECORD);
}

CUresult cuGraphExecEventRecordNodeSetEvent(CUgraphExec instance, CUgraphNode node, CUevent event) {
  return set_in(instance, node, event, CU_GRAPH_NODE_TYPE_EVENT_RECORD);
}

CUresult cuGraphAddEventWaitNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                                 size_t count, CUevent event) {
  return add({node, graph, after, count}, event, CU_GRAPH_NODE_TYPE_WAIT_EVENT);
}

CUresult cuGraphEventWaitNodeGetEvent(CUgraphNode node, CUevent* event) {
  return api([&] { deref(event) = get(node, CU_GRAPH_NODE_TYPE_WAIT_EVENT).eventWait.event; });
}

CUresult cuGraphEventWaitNodeSetEvent(CUgraphNode node, CUevent event) {
  return set(node, event, CU_GRAPH_NODE_TYPE_WAIT_EVENT);
}

CUresult cuGraphExecEventWaitNodeSetEvent(CUgraphExec instance, CUgraphNode node, CUevent event) {
  return set_in(instance, node, event, CU_GRAPH_NODE_TYPE_WAIT_EVENT);
}

CUresult cuGraphAddMemAllocNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                                size_t count, CUDA_MEM_ALLOC_NODE_PARAMS* given) {
  return api([&] {
    CUgraphNodeParams params = general(CU_GRAPH_NODE_TYPE_MEM_ALLOC);
    const CUDA_MEM_ALLOC_NODE_PARAMS& a = deref(given);
    params.alloc = {a.poolProps, a.accessDescs, a.accessDescCount, a.bytesize, 0};
    add_at({node, graph, after, count}, params);
    given->dptr = params.alloc.dptr;
  });
}

CUresult cuGraphMemAllocNodeGetParams(CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS* params) {
  return api([&] {
    const auto a = get(node, CU_GRAPH_NODE_TYPE_MEM_ALLOC).alloc;
    deref(params) = {a.poolProps, a.accessDescs, a.accessDescCount, a.bytesize, a.dptr};
  });
}

CUresult cuGraphAddMemFreeNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                               size_t count, CUdeviceptr address) {
  return add({node, graph, after, count}, address);
}

CUresult cuGraphMemFreeNodeGetParams(CUgraphNode node, CUdeviceptr* address) {
  return api([&] { deref(address) = get(node, CU_GRAPH_NODE_TYPE_MEM_FREE).free.dptr; });
}

CUDR_END_EXPORTS

}  // namespace cudr::cpu::driver
