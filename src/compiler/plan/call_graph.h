// A call and the pending calls beneath it, as the work of one kernel.
#pragma once

#include "compiler/plan/variant.h"

namespace cudr::compiler {

class CallGraph {
 public:
  // Unless it is `deep`, pending operands count as arrays.
  CallGraph(const Call& call, double seed, bool deep);

  // `purpose` tells apart the jobs that one graph may be given.
  std::shared_ptr<Variant> variant(char purpose,
                                   FunctionRef<void(Translator&, Variant&, Values&)> finish);

  // The place of `item` among the leaves, or -1. The job may then depend on it.
  int single_out(const Item& item);

  Resolver resolver;

 private:
  template <typename T>
  void add_key(const T& part) {
    key_.append(reinterpret_cast<const char*>(&part), sizeof part);
  }

  bool is_inner(const Object& x) const { return deep_ && x.is_pending(); }
  void visit(const Call& call, double seed);
  int place_of(const Item& item) const;
  int add_leaf(const Item& item);
  Values operands(Translator& t, const Call& call, std::size_t& next) const;

  const Call& call_;
  bool deep_;
  std::string key_;
  std::vector<int> leaves_;
};

}  // namespace cudr::compiler
