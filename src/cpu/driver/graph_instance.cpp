// Executable graphs. A launch queues the nodes' work on the stream, one node after another.
#include <algorithm>
#include <unordered_map>

#include "cpu/driver/allocate.h"
#include "cpu/driver/capture.h"
#include "cpu/driver/graph.h"
#include "cpu/driver/scheduler.h"

namespace cudr::cpu::driver {
namespace {

struct Step;

// A graph as it was at one moment.
struct Plan {
  std::vector<Step> steps;  // as the nodes are, so sorted by handle
  std::vector<size_t> order;
};

struct Step {
  CUgraphNode node = nullptr;
  WorkPtr work;
  Plan child;
  std::vector<size_t> dependencies;
  bool enabled = true;
};

struct Instance : Object {
  using Handle = CUgraphExec;
  static constexpr char kNoun[] = "executable graph";
  static constexpr CUresult kInvalid = CUDA_ERROR_INVALID_VALUE;

  Plan plan;
  uint64_t flags = 0;
  Point last_launch;
};

Plan make_plan(const Graph& graph, CUgraphNode* in_cycle = nullptr);

Plan child_plan(const Work& work) {
  if (work.type() != CU_GRAPH_NODE_TYPE_GRAPH) return {};
  return make_plan(find<Graph>(params_of(work).graph.graph));
}

// Each step with unmet dependencies waits for another such, so going back far enough reaches a
// cycle.
CUgraphNode node_in_cycle(const Plan& plan, const std::vector<size_t>& unmet) {
  const auto is_stuck = [&](size_t step) { return unmet[step] > 0; };
  std::vector<bool> seen(unmet.size());
  size_t step = 0;
  while (!is_stuck(step)) ++step;
  while (!seen[step]) {
    seen[step] = true;
    const std::vector<size_t>& earlier = plan.steps[step].dependencies;
    step = *std::find_if(earlier.begin(), earlier.end(), is_stuck);
  }
  return plan.steps[step].node;
}

// Of the nodes that are ready, the newest runs first, which shows up a missing edge.
Plan make_plan(const Graph& graph, CUgraphNode* in_cycle) {
  Plan plan;
  std::unordered_map<const Node*, size_t> index;
  for (const auto& node : graph.nodes) index.emplace(node.get(), index.size());
  std::vector<size_t> unmet, ready;
  for (const auto& node : graph.nodes) {
    Step step{handle_of(*node), node->work, child_plan(*node->work), {}, true};
    for (const Node* earlier : node->dependencies) step.dependencies.push_back(index[earlier]);
    if (node->dependencies.empty()) ready.push_back(plan.steps.size());
    unmet.push_back(node->dependencies.size());
    plan.steps.push_back(std::move(step));
  }
  while (!ready.empty()) {
    plan.order.push_back(ready.back());
    ready.pop_back();
    for (const Node* later : graph.nodes[plan.order.back()]->dependents) {
      if (--unmet[index[later]] == 0) ready.push_back(index[later]);
    }
  }
  if (plan.order.size() == plan.steps.size()) return plan;
  store_if_wanted(in_cycle, node_in_cycle(plan, unmet));
  fail(CUDA_ERROR_INVALID_VALUE, {"the graph's dependencies form a cycle"});
}

void flatten(const Plan& plan, std::vector<WorkPtr>& works) {
  for (const size_t index : plan.order) {
    const Step& step = plan.steps[index];
    if (step.work->type() == CU_GRAPH_NODE_TYPE_GRAPH) {
      flatten(step.child, works);
    } else if (step.enabled) {
      works.push_back(step.work);
    }
  }
}

CUgraphExec instantiate(Graph& graph, Plan plan, uint64_t flags) {
  require((flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) == 0, CUDA_ERROR_NOT_SUPPORTED,
          {"kernels on the CPU device cannot launch graphs"});
  require_flags(flags, CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH |
                           CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY);
  require(!graph.has_memory_nodes || try_find<Instance>(graph.last_instance) == nullptr,
          CUDA_ERROR_NOT_SUPPORTED, {"a graph that allocates or frees has one instance at a time"});
  Context& context = current_context();
  Instance& instance = create<Instance>();
  instance.context = share(context);
  instance.plan = std::move(plan);
  instance.flags = flags;
  return graph.last_instance = handle_of(instance);
}

// What an earlier launch allocated and nobody has freed.
std::vector<WorkPtr> free_leftovers(const Instance& instance) {
  std::vector<WorkPtr> frees;
  for (const Step& step : instance.plan.steps) {
    if (step.work->type() != CU_GRAPH_NODE_TYPE_MEM_ALLOC) continue;
    const AllocationPtr allocation = find_allocation(params_of(*step.work).alloc.dptr);
    if (!allocation->outstanding) continue;
    require_value((instance.flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH) != 0,
                  {"memory that the graph's last launch allocated has not been freed"});
    frees.push_back(make_free_work(allocation));
  }
  return frees;
}

void toggle(Allocation& allocation) {
  allocation.outstanding ? credit(allocation) : charge(allocation);
}

// Tries the allocations and frees and takes them back, so that a launch is queued whole or not at
// all. The graphs' pool keeps the memory in reserve.
void rehearse_memory(const std::vector<WorkPtr>& works) {
  std::vector<AllocationPtr> done;
  const auto undo = [&] {
    for (; !done.empty(); done.pop_back()) toggle(*done.back());
  };
  try {
    for (const WorkPtr& work : works) {
      const bool frees = work->type() == CU_GRAPH_NODE_TYPE_MEM_FREE;
      if (!frees && work->type() != CU_GRAPH_NODE_TYPE_MEM_ALLOC) continue;
      const CUgraphNodeParams params = params_of(*work);
      const AllocationPtr allocation =
          find_allocation(frees ? params.free.dptr : params.alloc.dptr);
      require_value(allocation->outstanding == frees, {"the graph frees what is not allocated"});
      toggle(*allocation);
      done.push_back(allocation);
    }
  } catch (const Failure&) {
    undo();
    throw;
  }
  undo();
}

void launch(Instance& instance, Stream& stream) {
  forbid_capture(stream, "launching a graph");
  std::vector<WorkPtr> works = free_leftovers(instance);
  flatten(instance.plan, works);
  for (const WorkPtr& work : works) work->check_launchable();
  rehearse_memory(works);
  // Launches of one instance never overlap.
  if (!reached(instance.last_launch) && instance.last_launch.stream.get() != &stream) {
    enqueue(stream, std::make_shared<Work>(), {instance.last_launch});
  }
  for (WorkPtr& work : works) enqueue(stream, std::move(work));
  instance.last_launch = end_of(stream);
  relieve_full_queue(stream);
}

Step& find_step(CUgraphExec instance, CUgraphNode node) {
  find<Node>(node);
  std::vector<Step>& steps = find<Instance>(instance).plan.steps;
  const auto step =
      std::lower_bound(steps.begin(), steps.end(), node,
                       [](const Step& each, CUgraphNode wanted) { return each.node < wanted; });
  require_value(step != steps.end() && step->node == node,
                {"the node was not in the graph that was instantiated"});
  return *step;
}

Step& find_switchable_step(CUgraphExec instance, CUgraphNode node) {
  Step& step = find_step(instance, node);
  require_value(step.work->type() <= CU_GRAPH_NODE_TYPE_MEMSET,
                {"only kernel, copy and memset nodes can be disabled"});
  return step;
}

CUgraphExecUpdateResultInfo compare(const Plan& old, const Plan& fresh);

CUgraphExecUpdateResult compare(const Step& old, const Step& fresh) {
  if (old.dependencies != fresh.dependencies) return CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
  if (old.work->type() != fresh.work->type()) return CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED;
  const CUgraphExecUpdateResult result = old.work->check_update(*fresh.work);
  return result == CU_GRAPH_EXEC_UPDATE_SUCCESS ? compare(old.child, fresh.child).result : result;
}

// Nodes are paired in the order in which they were added.
CUgraphExecUpdateResultInfo compare(const Plan& old, const Plan& fresh) {
  if (old.steps.size() != fresh.steps.size()) {
    return {CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, nullptr, nullptr};
  }
  for (size_t i = 0; i < old.steps.size(); ++i) {
    const CUgraphExecUpdateResult result = compare(old.steps[i], fresh.steps[i]);
    if (result == CU_GRAPH_EXEC_UPDATE_SUCCESS) continue;
    const std::vector<size_t>& before = old.steps[i].dependencies;
    const std::vector<size_t>& now = fresh.steps[i].dependencies;
    CUgraphNode mismatch = nullptr;
    if (before.size() == now.size() && before != now) {
      mismatch = fresh.steps[*std::mismatch(now.begin(), now.end(), before.begin()).first].node;
    }
    return {result, fresh.steps[i].node, mismatch};
  }
  return {CU_GRAPH_EXEC_UPDATE_SUCCESS, nullptr, nullptr};
}

}  // namespace

void set_instance_params(CUgraphExec instance, CUgraphNode node, CUgraphNodeParams params) {
  Step& step = find_step(instance, node);
  Step changed = step;
  changed.work = make_work(params, step.work.get());
  changed.child = child_plan(*changed.work);
  const CUDA_MEMCPY3D& copy = params.memcpy.copyParams;
  require_value(params.type != CU_GRAPH_NODE_TYPE_MEMCPY || (copy.Height == 1 && copy.Depth == 1),
                {"only copies of one dimension can be changed in an executable graph"});
  require_value(compare(step, changed) == CU_GRAPH_EXEC_UPDATE_SUCCESS,
                {"a node of an executable graph keeps its context, its shape, and the kinds and "
                 "contexts of its memory"});
  step = std::move(changed);
}

CUDR_BEGIN_EXPORTS

CUresult cuGraphInstantiateWithFlags(CUgraphExec* instance, CUgraph handle,
                                     unsigned long long flags) {
  return api([&] {
    deref(instance);
    Graph& graph = find<Graph>(handle);
    *instance = instantiate(graph, make_plan(graph), flags);
  });
}

CUresult cuGraphInstantiateWithParams(CUgraphExec* instance, CUgraph handle,
                                      CUDA_GRAPH_INSTANTIATE_PARAMS* params) {
  return api([&] {
    deref(params).result_out = CUDA_GRAPH_INSTANTIATE_ERROR;
    params->hErrNode_out = nullptr;
    deref(instance);
    Graph& graph = find<Graph>(handle);
    if ((params->flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD) != 0) {
      find_stream(params->hUploadStream);
    }
    params->result_out = CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE;
    Plan plan = make_plan(graph, &params->hErrNode_out);
    params->result_out = CUDA_GRAPH_INSTANTIATE_ERROR;
    *instance = instantiate(graph, std::move(plan),
                            params->flags & ~uint64_t{CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD});
    params->result_out = CUDA_GRAPH_INSTANTIATE_SUCCESS;
  });
}

CUresult cuGraphExecGetFlags(CUgraphExec instance, cuuint64_t* flags) {
  return api([&] { deref(flags) = find<Instance>(instance).flags; });
}

CUresult cuGraphExecDestroy(CUgraphExec instance) {
  return api([&] { withdraw(find<Instance>(instance)); });
}

CUresult cuGraphUpload(CUgraphExec instance, CUstream stream) {
  return api([&] {
    find<Instance>(instance);
    forbid_capture(find_stream(stream), "uploading a graph");
  });
}

CUresult cuGraphLaunch(CUgraphExec instance, CUstream stream) {
  return api([&] { launch(find<Instance>(instance), find_stream(stream)); });
}

CUresult cuGraphNodeSetEnabled(CUgraphExec instance, CUgraphNode node, unsigned enabled) {
  return api([&] { find_switchable_step(instance, node).enabled = enabled != 0; });
}

CUresult cuGraphNodeGetEnabled(CUgraphExec instance, CUgraphNode node, unsigned* enabled) {
  return api([&] { deref(enabled) = find_switchable_step(instance, node).enabled; });
}

CUresult cuGraphExecUpdate_v2(CUgraphExec handle, CUgraph graph,
                              CUgraphExecUpdateResultInfo* info) {
  return api([&] {
    deref(info) = {CU_GRAPH_EXEC_UPDATE_ERROR, nullptr, nullptr};
    Plan& plan = find<Instance>(handle).plan;
    Plan fresh = make_plan(find<Graph>(graph));
    *info = compare(plan, fresh);
    require(info->result == CU_GRAPH_EXEC_UPDATE_SUCCESS, CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE,
            {"the graph differs from the instance in a way that an update cannot follow"});
    for (size_t i = 0; i < plan.steps.size(); ++i) {
      plan.steps[i].work = fresh.steps[i].work;
      plan.steps[i].child = std::move(fresh.steps[i].child);
    }
  });
}

CUDR_END_EXPORTS

}  // namespace cudr::cpu::driver
