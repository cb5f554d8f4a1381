// How the turns of a counted loop within a thread reach the elements of a vector.
#pragma once

#include "compiler/ir/builder.h"
#include "compiler/ir/uses.h"

namespace cudr::compiler {

class Turns {
 public:
  // What the answers assume of the inputs becomes a guard.
  Turns(Builder& builder, const Statement& loop);

  const Uses& uses() const { return uses_; }
  // Whether no two turns touch the same element.
  bool have_own_cells(const Storage& vector);

 private:
  // A term of a sum.
  struct Addend {
    Expr x;
    bool is_negative;
  };
  using Sum = std::vector<Addend>;

  Expr definition_of(const Expr& x) const;
  bool is_invariant(const Expr& x) const;
  bool differs_each_turn(const Expr& x);
  bool are_same(const Expr& a, const Expr& b) const;
  void expand(const Expr& x, bool is_negative, Sum& sum) const;
  bool is_multiple(const Expr& x, const Expr& stride);
  bool have_own_rows(const std::vector<Sum>& positions, const Expr& height);
  bool have_own_columns(const std::vector<Sum>& positions);

  Builder& builder_;
  const Statement& loop_;
  Uses uses_;
};

}  // namespace cudr::compiler
