#pragma once

#include <memory>
#include <unordered_set>
#include <vector>

#include "cpu/driver/handles.h"
#include "cpu/driver/work.h"

namespace cudr::cpu::driver {

struct Graph;

struct Node : Object {
  using Handle = CUgraphNode;
  static constexpr char kNoun[] = "graph node";
  static constexpr CUresult kInvalid = CUDA_ERROR_INVALID_VALUE;

  Graph* graph = nullptr;
  WorkPtr work;
  std::vector<Node*> dependencies, dependents;
  CUgraphNode original = nullptr;  // in a clone
};

struct Graph : Object {
  using Handle = CUgraph;
  static constexpr char kNoun[] = "graph";
  static constexpr CUresult kInvalid = CUDA_ERROR_INVALID_VALUE;

  ~Graph() override;

  std::vector<std::shared_ptr<Node>> nodes;  // oldest first
  bool capturing = false;
  bool is_child = false;
  bool has_memory_nodes = false;
  std::unordered_set<CUdeviceptr> freed;  // by its nodes
  CUgraphExec last_instance = nullptr;
};

// Fails unless they are distinct nodes of the graph.
std::vector<Node*> find_nodes(const Graph& graph, const CUgraphNode* handles, size_t count);
void require_plain_edges(const CUgraphEdgeData* edges, size_t count);

Node& add_node(Graph& graph, WorkPtr work, const std::vector<Node*>& dependencies);
Graph& clone(const Graph& graph);

// The nodes and all that they depend on.
std::unordered_set<const Node*> ancestors(const std::vector<CUgraphNode>& nodes);

// `replaced` is the work of the node whose parameters these are to become, if there is one.
WorkPtr make_work(CUgraphNodeParams& params, const Work* replaced);

// Changes a node for later launches of an executable graph.
void set_instance_params(CUgraphExec instance, CUgraphNode node, CUgraphNodeParams params);

}  // namespace cudr::cpu::driver
