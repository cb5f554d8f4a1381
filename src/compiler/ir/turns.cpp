#include "compiler/ir/turns.h"

#include "compiler/ir/walk.h"

namespace cudr::compiler {
namespace {

bool is_position(const Term& x) { return x.type == Type::kIndex || x.type == Type::kInteger; }

Expr wide(const Expr& x) { return convert(x, Type::kIndex); }

}  // namespace

Turns::Turns(Builder& builder, const Statement& loop)
    : builder_(builder), loop_(loop), uses_(uses_in(*loop.body)) {}

// Looks through the loop's own constants, and through conversions that lose nothing.
Expr Turns::definition_of(const Expr& x) const {
  const Variable* variable = x->variable;
  if (variable != nullptr && variable->definition != nullptr && uses_.declared.has(variable))
    return definition_of(variable->definition);
  const bool widens = is_conversion(*x) && x->operands[0]->never_na && is_position(*x->operands[0]);
  return widens && is_position(*x) ? definition_of(x->operands[0]) : x;
}

bool Turns::is_invariant(const Expr& value) const {
  return !any_term(value, [&](const Term& x) {
    if (x.storage != nullptr) return uses_.written.has(x.storage);
    const Variable* variable = x.variable;
    if (variable == nullptr) return x.op != nullptr && x.op->acts;
    if (uses_.declared.has(variable))
      return variable->definition == nullptr || !is_invariant(variable->definition);
    return variable == loop_.variable || uses_.written.has(variable);
  });
}

bool Turns::differs_each_turn(const Expr& given) {
  const Expr x = definition_of(given);
  if (!is_position(*x) || x->op == nullptr) return x->variable == loop_.variable;
  const Exprs& e = x->operands;
  const bool scales = x->is(op::kMultiply);
  if (!scales && !x->is(op::kAdd) && !x->is(op::kSubtract)) return false;
  const int fixed = is_invariant(e[0]) ? 0 : 1;
  return is_invariant(e[fixed]) && differs_each_turn(e[1 - fixed]) &&
         (!scales || builder_.assume(negation(equal(e[fixed], constant(x->type, 0)))));
}

bool Turns::are_same(const Expr& first, const Expr& second) const {
  const Expr a = definition_of(first);
  const Expr b = definition_of(second);
  if (a->op == nullptr || a->op != b->op || a->meaning == Meaning::kOpaque) return same(a, b);
  return std::equal(a->operands.begin(), a->operands.end(), b->operands.begin(), b->operands.end(),
                    [&](const Expr& x, const Expr& y) { return are_same(x, y); });
}

void Turns::expand(const Expr& given, bool is_negative, Sum& sum) const {
  const Expr x = definition_of(given);
  const Exprs& e = x->operands;
  if (x->is(op::kOffset)) {
    expand(e[0], is_negative, sum);
    expand(times(e[1], e[2]), is_negative, sum);
  } else if (x->is(op::kAdd) || x->is(op::kSubtract)) {
    expand(e[0], is_negative, sum);
    expand(e[1], is_negative != x->is(op::kSubtract), sum);
  } else if (!x->is_constant(0)) {
    sum.push_back({x, is_negative});
  }
}

bool Turns::is_multiple(const Expr& x, const Expr& stride) {
  if (x->uniform) return builder_.assume(equal(remainder(wide(x), stride), index(0)));
  return x->is(op::kMultiply) &&
         (is_multiple(x->operands[0], stride) || is_multiple(x->operands[1], stride));
}

// Apart from whole columns of that height, each position is the counter and one same shift.
bool Turns::have_own_rows(const std::vector<Sum>& positions, const Expr& height) {
  if (!builder_.assume(both(less(index(0), height), at_most(loop_.values[0], height))))
    return false;
  std::vector<Sum> rows;
  for (const Sum& position : positions) {
    Sum& row = rows.emplace_back();
    int counters = 0;
    for (const Addend& addend : position) {
      const bool counts = addend.x->variable == loop_.variable;
      if (!counts && is_multiple(addend.x, height)) continue;
      if (!counts && !is_invariant(addend.x)) return false;
      counters += counts ? 1 : 0;
      row.push_back(addend);
    }
    const auto is_alike = [&](const Addend& a, const Addend& b) {
      return a.is_negative == b.is_negative && are_same(a.x, b.x);
    };
    if (counters != 1 ||
        !std::equal(row.begin(), row.end(), rows[0].begin(), rows[0].end(), is_alike))
      return false;
  }
  return true;
}

// Each position is the start of the turn's own column, and a place within that.
bool Turns::have_own_columns(const std::vector<Sum>& positions) {
  Expr start;
  for (const Sum& position : positions) {
    Expr height;
    Expr row = index(0);
    for (const Addend& addend : position) {
      const Expr& x = addend.x;
      if (height == nullptr && !addend.is_negative && x->is(op::kMultiply) &&
          (start != nullptr ? are_same(x, start) : differs_each_turn(x))) {
        start = x;
        height = wide(x->operands[x->operands[0]->uniform ? 0 : 1]);
      } else {
        row = addend.is_negative ? minus(row, wide(x)) : plus(row, wide(x));
      }
    }
    if (height == nullptr || !builder_.assume_within(row, index(0), minus(height, index(1))))
      return false;
  }
  return true;
}

bool Turns::have_own_cells(const Storage& vector) {
  Exprs cells;
  const bool is_handed_over = any_term(*loop_.body, [&](const Term& x) {
    if (x.is(op::kLoad) && x.operands[0]->storage == &vector) cells.push_back(x.operands[1]);
    return is_procedure(x) && std::any_of(x.operands.begin(), x.operands.end(),
                                          [&](const Expr& y) { return y->storage == &vector; });
  });
  if (is_handed_over) return false;
  const auto is_first = [&](const Expr& cell) { return are_same(cell, cells[0]); };
  if (std::all_of(cells.begin(), cells.end(), is_first) && differs_each_turn(cells[0])) return true;
  std::vector<Sum> positions;
  for (const Expr& cell : cells) expand(cell, false, positions.emplace_back());
  Exprs heights = {loop_.values[0]};
  for (const Addend& addend : positions.back()) {
    if (addend.x->is(op::kMultiply))
      heights.insert(heights.end(), addend.x->operands.begin(), addend.x->operands.end());
  }
  const auto parts_rows = [&](const Expr& height) {
    return height->uniform && have_own_rows(positions, wide(height));
  };
  return std::any_of(heights.begin(), heights.end(), parts_rows) || have_own_columns(positions);
}

}  // namespace cudr::compiler
