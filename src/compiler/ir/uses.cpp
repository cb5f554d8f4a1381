#include "compiler/ir/uses.h"

#include "compiler/ir/walk.h"

namespace cudr::compiler {
namespace {

using Kind = Statement::Kind;
using Nest = std::vector<const Block*>;

void note_term(const Term& x, Uses& uses) {
  if (x.variable != nullptr) uses.read.add(x.variable);
  if (x.storage != nullptr) uses.read.add(x.storage);
  if (!is_procedure(x)) return;
  for (const Expr& operand : x.operands) {
    if (operand->storage != nullptr) uses.written.add(operand->storage);
  }
}

void note_statement(const Statement& s, Uses& uses) {
  Exprs read = s.values;
  if (s.variable != nullptr)
    (s.kind == Kind::kAssign ? uses.written : uses.declared).add(s.variable);
  if (Storage* target = target_of(s)) {
    uses.written.add(target);
    read[0] = read[0]->operands[1];
  } else if (s.kind == Kind::kRun && read[0]->is(op::kAccumulate)) {
    read = s.values[0]->operands;
    uses.written.add(read[0]->variable);
    read.erase(read.begin());
  }
  for (const Expr& value : read)
    any_term(value, [&](const Term& x) { return note_term(x, uses), false; });
}

// For each vector, keeps in `nests` the loops that lie around every use of it so far.
void narrow_nests(const Block& block, Nest& open, std::unordered_map<const Storage*, Nest>& nests) {
  const auto note = [&](const Term& x) {
    if (x.storage == nullptr) return false;
    Nest& nest = nests.try_emplace(x.storage, open).first->second;
    nest.erase(std::mismatch(nest.begin(), nest.end(), open.begin(), open.end()).first, nest.end());
    return false;
  };
  for (const Statement& s : block) {
    for (const Expr& value : s.values) any_term(value, note);
    if (is_loop(s)) open.push_back(s.body.get());
    if (s.body != nullptr) narrow_nests(*s.body, open, nests);
    if (is_loop(s)) open.pop_back();
    if (s.otherwise != nullptr) narrow_nests(*s.otherwise, open, nests);
  }
}

}  // namespace

bool Places::add(const Place& place) {
  const bool is_new = ranks_.try_emplace(place.key(), all_.size()).second;
  if (is_new) all_.push_back(place);
  return is_new;
}

void Places::add(const Places& others) {
  for (const Place& place : others) add(place);
}

bool Places::meets(const Places& others) const {
  return std::any_of(others.begin(), others.end(), [&](const Place& place) { return has(place); });
}

Uses own_uses(const Statement& s) {
  Uses uses;
  note_statement(s, uses);
  return uses;
}

Uses uses_in(const Block& block) {
  Uses uses;
  any_statement(block, [&](const Statement& s) { return note_statement(s, uses), false; });
  return uses;
}

Storage* target_of(const Statement& s) {
  const bool writes =
      s.kind == Kind::kStore || s.kind == Kind::kIncrease || s.kind == Kind::kUpdate;
  return writes ? s.values[0]->operands[0]->storage : nullptr;
}

bool is_procedure(const Term& x) {
  return x.op != nullptr && x.op->acts && x.op->form == Operation::Form::kCall;
}

std::unordered_map<const Storage*, const Block*> homes_of_vectors(const Block& block) {
  std::unordered_map<const Storage*, Nest> nests;
  Nest open;
  narrow_nests(block, open, nests);
  std::unordered_map<const Storage*, const Block*> homes;
  for (const Place& place : uses_in(block).written) {
    const Storage* vector = place.storage;
    if (vector == nullptr || !vector->is_local()) continue;
    const Nest& nest = nests.at(vector);
    homes[vector] = nest.empty() ? nullptr : nest.back();
  }
  return homes;
}

}  // namespace cudr::compiler
