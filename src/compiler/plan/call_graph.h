// A call and the pending calls beneath it, as the work of one kernel.
#pragma once

#include "compiler/plan/variant.h"

namespace cudr::compiler {

class CallGraph {
 public:
  using Job = FunctionRef<void(Translator&, Variant&, Values&)>;

  // The call alone. Its pending operands count as arrays.
  explicit CallGraph(const Call& call);
  // With all that is pending beneath it. The kernel is also to store the values in `kept`, which
  // are as long as its grid.
  CallGraph(const Call& call, double seed, Items kept);

  // `purpose` tells apart the jobs that one graph may be given.
  std::shared_ptr<Variant> variant(std::string_view purpose, Job job);

  // The place of `item` among the leaves, or -1. The job may then depend on it.
  int single_out(const Item& item);

  // Makes the grid one over the elements of x, unless there is one, and gives a thread's position.
  Expr spread(Translator& t, const Value& x) const;

  const Items& kept() const { return kept_; }

  Resolver resolver;

 private:
  struct Lowering;

  template <typename T>
  void add_key(const T& part) {
    key_.append(reinterpret_cast<const char*>(&part), sizeof part);
  }

  bool is_inner(const Object& x) const { return is_deep_ && x.is_pending(); }
  void visit(const Call& call, double seed);
  void visit_inner(const Item& item);
  int place_of(const Item& item) const;
  int add_leaf(const Item& item);
  Values operands(Lowering& lowering, const Call& call) const;
  Value inner_value(Lowering& lowering, const Item& item) const;

  const Call& call_;
  bool is_deep_;
  Items kept_;
  // Whether some call finds its elements by row and column.
  bool has_axes_ = false;
  std::string key_;
  std::vector<int> leaves_;
  std::vector<const Object*> inner_;
};

// Whether the two are bound to have the same elements.
bool is_same_value(const Item& a, const Item& b);

}  // namespace cudr::compiler
