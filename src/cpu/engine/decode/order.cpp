#include <algorithm>

#include "cpu/engine/decode/passes.h"

namespace cudr::cpu::decode {
namespace {

constexpr uint32_t kNone = UINT32_MAX;
// Each level of loops takes a pass over its blocks. Past these limits loops are left as they are:
// they still run, but their lanes may join later than they could.
constexpr int kDeepestLoop = 32;
constexpr size_t kFreeVisits = 20000, kVisitsPerBlock = 4;

// Steps [first, last) run straight through, and step `last` is the branch if there is a `taken`.
struct Node {
  uint32_t first = 0, last = 0;
  uint32_t taken = kNone, next = kNone;
  uint32_t site = 0;
};

std::vector<Node> find_blocks(const Draft& draft) {
  const std::vector<Step>& steps = draft.steps;
  std::vector<bool> used(draft.labels);
  for (const Step& step : steps) {
    if (step.flow == Step::kJump || step.flow == Step::kBranch) used[step.label] = true;
  }
  std::vector<Node> nodes;
  std::vector<uint32_t> node_at(draft.labels);
  uint32_t first = 0;
  for (uint32_t i = 0; i < steps.size(); ++i) {
    const Step::Flow flow = steps[i].flow;
    if (flow < Step::kLabel || (flow == Step::kLabel && !used[steps[i].label])) continue;
    const auto following = static_cast<uint32_t>(nodes.size() + 1);
    if (flow == Step::kLabel) node_at[steps[i].label] = following;
    nodes.push_back({first, flow == Step::kEnd ? i + 1 : i, kNone,
                     flow == Step::kEnd ? kNone : following, steps[i].op.site});
    first = i + 1;
  }
  for (Node& node : nodes) {
    if (node.next == kNone) continue;
    const Step& step = steps[node.last];
    if (step.flow == Step::kJump) node.next = node_at[step.label];
    if (step.flow == Step::kBranch) node.taken = node_at[step.label];
  }
  return nodes;
}

void bypass_empty_blocks(std::vector<Node>& nodes) {
  const auto bypass = [&](uint32_t& edge) {
    for (int hops = 0; hops < 8 && edge != kNone; ++hops) {
      if (nodes[edge].first != nodes[edge].last || nodes[edge].taken != kNone) return;
      edge = nodes[edge].next;
    }
  };
  for (Node& node : nodes) {
    bypass(node.taken);
    bypass(node.next);
  }
}

// Orders strongly connected components topologically, and then the inside of each.
class Sorter {
 public:
  explicit Sorter(std::vector<Node>& nodes) : nodes_(nodes), marks_(nodes.size()) {}

  std::vector<uint32_t> sort() {
    add_components(0, 0);
    return std::move(order_);
  }

 private:
  using Component = std::vector<uint32_t>;  // its entry is last

  struct Mark {
    uint32_t index = 0, low = 0;  // an index of 0 is for nodes yet to be visited
    bool on_stack = false;
  };

  // Tarjan's algorithm, without recursion. Later components come first.
  std::vector<Component> find_components(uint32_t start) {
    std::vector<Component> components;
    std::vector<uint32_t> stack;
    std::vector<std::pair<uint32_t, int>> path;
    const auto visit = [&](uint32_t node) {
      ++visits_;
      marks_[node] = {visits_, visits_, true};
      stack.push_back(node);
      path.emplace_back(node, 0);
    };
    for (visit(start); !path.empty();) {
      const uint32_t node = path.back().first;
      if (const int edge = path.back().second++; edge < 2) {
        const uint32_t to = edge == 0 ? nodes_[node].taken : nodes_[node].next;
        if (to >= marks_.size()) continue;
        if (marks_[to].index == 0) {
          visit(to);
        } else if (marks_[to].on_stack) {
          marks_[node].low = std::min(marks_[node].low, marks_[to].index);
        }
        continue;
      }
      path.pop_back();
      if (marks_[node].low == marks_[node].index) {
        components.push_back(pop_component(stack, node));
      } else {
        Mark& parent = marks_[path.back().first];
        parent.low = std::min(parent.low, marks_[node].low);
      }
    }
    return components;
  }

  Component pop_component(std::vector<uint32_t>& stack, uint32_t entry) {
    Component component;
    do {
      component.push_back(stack.back());
      marks_[stack.back()].on_stack = false;
      stack.pop_back();
    } while (component.back() != entry);
    return component;
  }

  // Returns whether the last component is a loop.
  bool add_components(uint32_t start, int depth) {
    const std::vector<Component> components = find_components(start);
    bool is_loop = false;
    for (auto component = components.rbegin(); component != components.rend(); ++component) {
      const uint32_t entry = component->back();
      is_loop =
          component->size() > 1 || nodes_[entry].taken == entry || nodes_[entry].next == entry;
      if (is_loop && depth < kDeepestLoop &&
          visits_ < kFreeVisits + kVisitsPerBlock * marks_.size()) {
        add_loop(*component, depth + 1);
      } else {
        order_.insert(order_.end(), component->rbegin(), component->rend());
      }
    }
    return is_loop;
  }

  // Every way round leads through one last block, where lanes wait for the rest of the iteration.
  void add_loop(const Component& loop, int depth) {
    const uint32_t entry = loop.back();
    const auto latch = static_cast<uint32_t>(nodes_.size());
    nodes_.push_back({0, 0, kNone, entry, nodes_[entry].site});
    int ways_round = 0;
    for (uint32_t node : loop) {
      ways_round += redirect(nodes_[node], entry, latch);
      marks_[node].index = 0;
    }
    const bool ends_in_loop = add_components(entry, depth);
    if (ends_in_loop || ways_round > 1 || !redirect(nodes_[order_.back()], latch, entry)) {
      order_.push_back(latch);
    }
  }

  static bool redirect(Node& node, uint32_t from, uint32_t to) {
    const bool found = node.taken == from || node.next == from;
    if (node.taken == from) node.taken = to;
    if (node.next == from) node.next = to;
    return found;
  }

  std::vector<Node>& nodes_;
  std::vector<Mark> marks_;  // latches have none
  std::vector<uint32_t> order_;
  uint32_t visits_ = 0;
};

}  // namespace

void order_blocks(Draft& draft) {
  std::vector<Node> nodes = find_blocks(draft);
  bypass_empty_blocks(nodes);
  const std::vector<uint32_t> order = Sorter(nodes).sort();
  std::vector<Step> steps;
  steps.reserve(draft.steps.size() + order.size());
  const auto add = [&](Step::Flow flow, uint32_t label, uint32_t site) {
    Step& step = steps.emplace_back();
    step.flow = flow;
    step.label = label;
    step.op.run = jump;
    step.op.site = site;
  };
  for (size_t i = 0; i < order.size(); ++i) {
    Node node = nodes[order[i]];
    const uint32_t following = i + 1 < order.size() ? order[i + 1] : kNone;
    add(Step::kLabel, order[i], node.site);
    for (uint32_t k = node.first; k < node.last; ++k) {
      if (draft.steps[k].flow != Step::kLabel) steps.push_back(std::move(draft.steps[k]));
    }
    if (node.taken != kNone) {
      Step& step = steps.emplace_back(draft.steps[node.last]);
      if (node.taken == following) {
        std::swap(node.taken, node.next);
        step.op.mode = ~step.op.mode;
      }
      step.label = node.taken;
    }
    if (node.next != kNone && node.next != following) add(Step::kJump, node.next, node.site);
  }
  draft.steps = std::move(steps);
  draft.labels = static_cast<uint32_t>(nodes.size());
}

}  // namespace cudr::cpu::decode
