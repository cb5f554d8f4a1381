// The shape of graphs: nodes and edges.
#include "cpu/driver/graph.h"

#include <algorithm>
#include <unordered_map>

namespace cudr::cpu::driver {
namespace {

using Edge = std::pair<Node*, Node*>;

void connect(Node& from, Node& to) {
  from.dependents.push_back(&to);
  to.dependencies.push_back(&from);
}

void disconnect(Node& from, Node& to) {
  from.dependents.erase(std::find(from.dependents.begin(), from.dependents.end(), &to));
  to.dependencies.erase(std::find(to.dependencies.begin(), to.dependencies.end(), &from));
}

bool connected(const Edge& edge) {
  const std::vector<Node*>& nodes = edge.second->dependencies;
  return std::find(nodes.begin(), nodes.end(), edge.first) != nodes.end();
}

Node& find_node(const Graph& graph, CUgraphNode handle) {
  Node& node = find<Node>(handle);
  require_value(node.graph == &graph, {"a node belongs to another graph"});
  return node;
}

template <class T>
void require_distinct(std::vector<T> items) {
  std::sort(items.begin(), items.end());
  require_value(std::adjacent_find(items.begin(), items.end()) == items.end(),
                {"a dependency is given twice"});
}

std::vector<Edge> find_edges(const Graph& graph, const CUgraphNode* from, const CUgraphNode* to,
                             const CUgraphEdgeData* data, size_t count, bool existing) {
  require_plain_edges(data, count);
  std::vector<Edge> edges;
  for (size_t i = 0; i < count; ++i) {
    const Edge edge{&find_node(graph, (&deref(from))[i]), &find_node(graph, (&deref(to))[i])};
    require_value(edge.first != edge.second, {"a node cannot depend on itself"});
    require_value(connected(edge) == existing,
                  {existing ? "there is no such dependency" : "the dependency exists already"});
    edges.push_back(edge);
  }
  require_distinct(edges);
  return edges;
}

void forbid_memory_nodes(const Graph& graph, const char* action) {
  require(!graph.has_memory_nodes, CUDA_ERROR_NOT_SUPPORTED,
          {"a graph that allocates or frees memory cannot ", action});
}

// The two-call query: with no array, the count; otherwise as many as fit, then nulls.
void list_nodes(const std::vector<Node*>& nodes, CUgraphNode* handles, CUgraphEdgeData* data,
                size_t* count) {
  require_value(data == nullptr || handles != nullptr, {"edge data comes only with the nodes"});
  const size_t capacity = deref(count);
  *count = handles == nullptr ? nodes.size() : std::min(capacity, nodes.size());
  if (handles == nullptr) return;
  for (size_t i = 0; i < capacity; ++i) handles[i] = i < *count ? handle_of(*nodes[i]) : nullptr;
  if (data != nullptr) std::fill_n(data, capacity, CUgraphEdgeData{});
}

std::vector<Node*> nodes_of(const Graph& graph, bool roots_only) {
  std::vector<Node*> nodes;
  for (const auto& node : graph.nodes) {
    if (!roots_only || node->dependencies.empty()) nodes.push_back(node.get());
  }
  return nodes;
}

}  // namespace

Graph::~Graph() {
  for (const auto& node : nodes) withdraw(*node);
}

std::vector<Node*> find_nodes(const Graph& graph, const CUgraphNode* handles, size_t count) {
  std::vector<Node*> nodes;
  for (size_t i = 0; i < count; ++i) nodes.push_back(&find_node(graph, (&deref(handles))[i]));
  require_distinct(nodes);
  return nodes;
}

void require_plain_edges(const CUgraphEdgeData* edges, size_t count) {
  for (size_t i = 0; edges != nullptr && i < count; ++i) {
    require((edges[i].from_port | edges[i].to_port | edges[i].type) == 0, CUDA_ERROR_NOT_SUPPORTED,
            {"the CPU device has only the default kind of dependency"});
  }
}

Node& add_node(Graph& graph, WorkPtr work, const std::vector<Node*>& dependencies) {
  if (work->type() == CU_GRAPH_NODE_TYPE_MEM_ALLOC || work->type() == CU_GRAPH_NODE_TYPE_MEM_FREE) {
    require(!graph.is_child, CUDA_ERROR_NOT_SUPPORTED, {"a child graph cannot allocate or free"});
    graph.has_memory_nodes = true;
  }
  if (work->type() == CU_GRAPH_NODE_TYPE_MEM_FREE) {
    require_value(graph.freed.insert(params_of(*work).free.dptr).second,
                  {"the graph frees this memory already"});
  }
  Node& node = create<Node>();
  node.graph = &graph;
  node.work = std::move(work);
  graph.nodes.push_back(share(node));
  for (Node* dependency : dependencies) connect(*dependency, node);
  return node;
}

Graph& clone(const Graph& graph) {
  forbid_memory_nodes(graph, "be cloned, or be a child");
  Graph& copy = create<Graph>();
  std::unordered_map<const Node*, Node*> copies;
  for (const auto& node : graph.nodes) {
    WorkPtr work = node->work;
    if (work->type() == CU_GRAPH_NODE_TYPE_GRAPH) {
      CUgraphNodeParams params = params_of(*work);
      work = make_work(params, nullptr);
    }
    Node& made = add_node(copy, work, {});
    made.original = handle_of(*node);
    copies[node.get()] = &made;
  }
  for (const auto& node : graph.nodes) {
    for (const Node* earlier : node->dependencies) connect(*copies[earlier], *copies[node.get()]);
  }
  return copy;
}

std::unordered_set<const Node*> ancestors(const std::vector<CUgraphNode>& nodes) {
  std::unordered_set<const Node*> seen;
  std::vector<const Node*> waiting;
  for (CUgraphNode handle : nodes) waiting.push_back(&find<Node>(handle));
  while (!waiting.empty()) {
    const Node* node = waiting.back();
    waiting.pop_back();
    if (!seen.insert(node).second) continue;
    waiting.insert(waiting.end(), node->dependencies.begin(), node->dependencies.end());
  }
  return seen;
}

CUDR_BEGIN_EXPORTS

CUresult cuGraphCreate(CUgraph* graph, unsigned flags) {
  return api([&] {
    deref(graph);
    require_flags(flags, 0);
    *graph = handle_of(create<Graph>());
  });
}

CUresult cuGraphDestroy(CUgraph handle) {
  return api([&] {
    Graph& graph = find<Graph>(handle);
    require_value(!graph.is_child, {"a child graph belongs to its node"});
    require(!graph.capturing, CUDA_ERROR_ILLEGAL_STATE, {"the graph is being captured"});
    withdraw(graph);
  });
}

CUresult cuGraphClone(CUgraph* copy, CUgraph graph) {
  return api([&] {
    deref(copy);
    *copy = handle_of(clone(find<Graph>(graph)));
  });
}

CUresult cuGraphNodeFindInClone(CUgraphNode* found, CUgraphNode original, CUgraph copy) {
  return api([&] {
    find<Node>(original);
    const auto& nodes = find<Graph>(copy).nodes;
    const auto node = std::find_if(nodes.begin(), nodes.end(),
                                   [&](const auto& each) { return each->original == original; });
    require_value(node != nodes.end(), {"the graph has no clone of this node"});
    deref(found) = handle_of(**node);
  });
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
  return api([&] { deref(type) = find<Node>(node).work->type(); });
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return api([&] { list_nodes(nodes_of(find<Graph>(graph), false), nodes, nullptr, count); });
}

CUresult cuGraphGetRootNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return api([&] { list_nodes(nodes_of(find<Graph>(graph), true), nodes, nullptr, count); });
}

CUresult cuGraphGetEdges_v2(CUgraph graph, CUgraphNode* from, CUgraphNode* to,
                            CUgraphEdgeData* data, size_t* count) {
  return api([&] {
    require_value((from == nullptr) == (to == nullptr), {"`from` and `to` come together"});
    std::vector<Node*> sources, targets;
    for (const auto& node : find<Graph>(graph).nodes) {
      sources.insert(sources.end(), node->dependencies.begin(), node->dependencies.end());
      targets.resize(sources.size(), node.get());
    }
    size_t capacity = deref(count);
    list_nodes(sources, from, data, &capacity);
    list_nodes(targets, to, data, count);
  });
}

CUresult cuGraphNodeGetDependencies_v2(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData* data,
                                       size_t* count) {
  return api([&] { list_nodes(find<Node>(node).dependencies, nodes, data, count); });
}

CUresult cuGraphNodeGetDependentNodes_v2(CUgraphNode node, CUgraphNode* nodes,
                                         CUgraphEdgeData* data, size_t* count) {
  return api([&] { list_nodes(find<Node>(node).dependents, nodes, data, count); });
}

CUresult cuGraphAddDependencies_v2(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                   const CUgraphEdgeData* data, size_t count) {
  return api([&] {
    for (const Edge& edge : find_edges(find<Graph>(graph), from, to, data, count, false)) {
      connect(*edge.first, *edge.second);
    }
  });
}

CUresult cuGraphRemoveDependencies_v2(CUgraph handle, const CUgraphNode* from,
                                      const CUgraphNode* to, const CUgraphEdgeData* data,
                                      size_t count) {
  return api([&] {
    const Graph& graph = find<Graph>(handle);
    forbid_memory_nodes(graph, "lose edges");
    for (const Edge& edge : find_edges(graph, from, to, data, count, true)) {
      disconnect(*edge.first, *edge.second);
    }
  });
}

CUresult cuGraphDestroyNode(CUgraphNode handle) {
  return api([&] {
    const auto node = share(find<Node>(handle));
    Graph& graph = *node->graph;
    forbid_memory_nodes(graph, "lose nodes");
    require(!graph.capturing, CUDA_ERROR_ILLEGAL_STATE, {"the graph is being captured"});
    while (!node->dependencies.empty()) disconnect(*node->dependencies.back(), *node);
    while (!node->dependents.empty()) disconnect(*node, *node->dependents.back());
    graph.nodes.erase(std::find(graph.nodes.begin(), graph.nodes.end(), node));
    withdraw(*node);
  });
}

CUDR_END_EXPORTS

}  // namespace cudr::cpu::driver
