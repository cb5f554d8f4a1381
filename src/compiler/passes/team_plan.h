// Which statements a team of some size should share, by a rough estimate of the time.
#pragma once

#include <map>

#include "compiler/passes/independence.h"

namespace cudr::compiler {

// Any other statement is run by all threads alike, so that each knows every scalar.
struct TeamPlan {
  int lanes = 1;
  double time = 0;  // in the units of weight.h
  std::map<const Statement*, const Sharing*> shared;
  std::set<const Statement*> led;  // by one thread, which then tells the others
};

class TeamPlanner {
 public:
  explicit TeamPlanner(Builder& builder);

  // `wait` is the time of one barrier.
  TeamPlan plan(int lanes, double wait);

  // Whether nothing outside the statement uses the vector.
  bool is_private(const Storage& vector, const Statement& s) const;
  // About how often the loop turns, and how often one run of the block adds to the vector.
  double turns(const Statement& loop);
  double increases(const Block& block, const Storage& vector);

 private:
  double time_alone(const Statement& s);
  double time_of(const Statement& s, double wait, TeamPlan& plan);
  const Sharing* sharing(const Statement& loop);
  bool writes_for_all(const Statement& s) const;

  Builder& builder_;
  std::map<const Storage*, int> mentions_;
  std::map<const Statement*, std::optional<Sharing>> sharings_;
  std::map<const Statement*, double> times_alone_;
};

}  // namespace cudr::compiler
