// Which elements x[...] selects.
#pragma once

#include "compiler/translate/value.h"

namespace cudr::compiler {

class Translator;

// Turns names, short masks and matrices of subscripts into what a Selection takes.
void settle_subscripts(Translator& t, const Value& x, Values& subscripts);

class Selection {
 public:
  Selection(Builder& builder, const Value& x, const Values& subscripts);

  bool is_single() const { return length_ == nullptr; }
  Expr length() const { return is_single() ? index(1) : length_; }
  // The lengths of the subscripts that are vectors.
  Exprs extents() const;
  // Whether no element can be selected twice.
  bool is_distinct() const;
  // Whether the subscripts read `storage`.
  bool reads(const Storage* storage) const;

  Value read(bool drop) const;
  // Runs `write` on the position of selected element k. R skips NA subscripts if `may_skip`.
  void locate(const Expr& k, bool may_skip, FunctionRef<void(const Expr&)> write) const;

 private:
  Value axis_positions(const Value& subscript, const Expr& extent) const;
  Value without(const Expr& omitted, const Expr& extent) const;
  Value all_but(const Value& omitted, const Expr& extent) const;
  Value where_true(const Value& mask, const Expr& extent) const;
  bool is_within(const Expr& position, const Expr& extent) const;
  void reject_unless_past_end(const Expr& position) const;
  Expr checked(const Expr& position, const Expr& extent) const;
  Expr matrix_position(const Expr& k) const;
  Expr element(const Expr& k) const;

  Builder& builder_;
  Value x_;
  Values axes_;    // of type Index, from 0, and not yet checked
  Values labels_;  // of what each axis selects
  Expr length_;
};

// A position as its remainder and its quotient by `extent`. One that was made by offset() from
// that extent needs no division.
std::pair<Expr, Expr> split_position(Builder& builder, const Expr& k, const Expr& extent);

// What apply() gives its function for cell k of the array's `margins`, which count from 0.
Value slice_at(Builder& builder, const Value& array, const std::vector<int>& margins,
               const Expr& k);

}  // namespace cudr::compiler
