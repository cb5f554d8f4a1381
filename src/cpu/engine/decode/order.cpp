#include <iterator>

#include "cpu/engine/decode/components.h"
#include "cpu/engine/decode/passes.h"

namespace cudr::cpu::decode {
namespace {

constexpr uint32_t kNone = ComponentFinder::kNoMore;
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
  explicit Sorter(std::vector<Node>& nodes)
      : nodes_(nodes),
        finder_(nodes.size()),
        most_visits_(kFreeVisits + kVisitsPerBlock * nodes.size()) {}

  std::vector<uint32_t> sort() {
    add_components(0, 0);
    return std::move(order_);
  }

 private:
  uint32_t successor(uint32_t from, uint32_t edge) const {
    const Node& node = nodes_[from];
    edge += node.taken == kNone;
    return edge == 0 ? node.taken : edge == 1 ? node.next : kNone;
  }

  // Returns whether the last component is a loop.
  bool add_components(uint32_t start, int depth) {
    const auto components =
        finder_.find(start, [this](uint32_t from, uint32_t edge) { return successor(from, edge); });
    bool is_loop = false;
    for (size_t i = components.size(); i-- > 0;) {
      const uint32_t *first = components.begin(i), *last = components.end(i), entry = last[-1];
      is_loop = last - first > 1 || nodes_[entry].taken == entry || nodes_[entry].next == entry;
      if (is_loop && depth < kDeepestLoop && finder_.visits() < most_visits_) {
        add_loop(first, last, depth + 1);
      } else {
        order_.insert(order_.end(), std::reverse_iterator(last), std::reverse_iterator(first));
      }
    }
    return is_loop;
  }

  // Every way round leads through one last block, where lanes wait for the rest of the iteration.
  void add_loop(const uint32_t* first, const uint32_t* last, int depth) {
    const uint32_t entry = last[-1];
    const auto latch = static_cast<uint32_t>(nodes_.size());
    nodes_.push_back({0, 0, kNone, entry, nodes_[entry].site});
    int ways_round = 0;
    for (const uint32_t* node = first; node != last; ++node) {
      ways_round += redirect(nodes_[*node], entry, latch);
      finder_.forget(*node);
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
  ComponentFinder finder_;  // it passes over latches, which are numbered after the blocks
  size_t most_visits_;
  std::vector<uint32_t> order_;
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
