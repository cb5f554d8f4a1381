// Emits code in normal form again, with variables and vectors of its own.
#pragma once

#include <map>

#include "compiler/ir/builder.h"
#include "compiler/ir/uses.h"

namespace cudr::compiler {

class Copier {
 public:
  // `code` is all that will be copied.
  Copier(Builder& builder, const Block& code);

  // In terms of the latest copies of its variables and vectors.
  Expr operator()(const Expr& x) const;
  Storage& operator()(Storage& vector) const;
  const Variable& operator()(const Variable& variable) const;
  void replace(const Variable& old, const Expr& x) { values_[&old] = x; }

  // The vectors that start afresh in each turn of the loop, or for null outside all loops.
  const std::vector<Storage*>& vectors_of(const Variable* loop) { return own_vectors_[loop]; }
  // Gives a turn of the loop new ones.
  void start_turn(const Statement& loop);

  void emit(const Statement& s);
  void emit(const Block& block);

 private:
  Builder& b_;
  std::map<const Variable*, Expr> values_;
  std::map<const Storage*, Storage*> vectors_;
  std::map<const Variable*, std::vector<Storage*>> own_vectors_;
};

// The body of a loop, for a turn that has run before: it cannot fail or warn again, and each jump
// out of it only ends it.
Block as_repeated_turn(Builder& builder, const Block& body);

// Drops from such code all that does not lead to `live`, and adds to those what the rest reads.
// With `repeats`, the block runs many times.
void keep_what_leads_to(Places& live, Block& block, bool repeats);

}  // namespace cudr::compiler
