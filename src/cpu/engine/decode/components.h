// Strongly connected components, by Tarjan's algorithm without recursion.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace cudr::cpu::decode {

class ComponentFinder {
 public:
  static constexpr uint32_t kNoMore = UINT32_MAX;

  // Each comes after all that it leads to, and ends with the node by which it was entered.
  struct Components {
    std::vector<uint32_t> nodes;
    std::vector<uint32_t> starts{0};  // in `nodes`, with the end of the last

    size_t size() const { return starts.size() - 1; }
    const uint32_t* begin(size_t index) const { return nodes.data() + starts[index]; }
    const uint32_t* end(size_t index) const { return begin(index + 1); }
  };

  explicit ComponentFinder(size_t nodes) : marks_(nodes) {}

  // Searches the nodes that `start` leads to, but for those that an earlier search found and those
  // numbered past the count. `successor(node, i)` is where edge i leads, or kNoMore.
  template <typename Successor>
  Components find(uint32_t start, Successor successor) {
    Components found;
    if (marks_[start] == 0) visit(start);
    while (!path_.empty()) {
      Visit& top = path_.back();
      const uint32_t to = successor(top.node, top.edge++);
      if (to == kNoMore) {
        leave(found);
      } else if (to < marks_.size() && marks_[to] == 0) {
        visit(to);
      } else if (to < marks_.size()) {
        top.low = std::min(top.low, marks_[to]);
      }
    }
    return found;
  }

  void forget(uint32_t node) { marks_[node] = 0; }
  size_t visits() const { return visits_; }

 private:
  static constexpr uint32_t kFinished = UINT32_MAX;

  struct Visit {
    uint32_t node, edge, index, low;
  };

  void visit(uint32_t node) {
    marks_[node] = ++visits_;
    open_.push_back(node);
    path_.push_back({node, 0, visits_, visits_});
  }

  void leave(Components& found) {
    const Visit last = path_.back();
    path_.pop_back();
    if (last.low != last.index) {
      path_.back().low = std::min(path_.back().low, last.low);
      return;
    }
    do {
      found.nodes.push_back(open_.back());
      marks_[open_.back()] = kFinished;
      open_.pop_back();
    } while (found.nodes.back() != last.node);
    found.starts.push_back(static_cast<uint32_t>(found.nodes.size()));
  }

  std::vector<uint32_t> marks_;  // when each node was visited: 0 if never, or kFinished
  std::vector<uint32_t> open_;
  std::vector<Visit> path_;
  uint32_t visits_ = 0;
};

}  // namespace cudr::cpu::decode
