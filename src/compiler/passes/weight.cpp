#include "compiler/passes/weight.h"

#include "compiler/ir/walk.h"

namespace cudr::compiler {
namespace {

using Kind = Statement::Kind;

// A function that the host cannot fold is most often one of the maths library's.
constexpr double kLibraryWeight = 40;
constexpr double kLoopWeight = 1e4;
constexpr int kGuessedTurns = 64;

Expr number(double x) { return constant(Type::kDouble, x); }

// No analysis walks a weight, so the host may compute it however large it grows.
Expr compact(const Expr& x) {
  auto term = std::make_shared<Term>(*x);
  term->size = 1;
  return term;
}

}  // namespace

double own_weight(const Statement& s) {
  double weight = 0;
  for (const Expr& value : s.values) {
    any_term(value, [&](const Term& x) {
      if (x.op == nullptr) return false;
      const bool is_library =
          x.op->form == Operation::Form::kCall && x.op->fold == nullptr && !x.is(op::kMultiplyAdd);
      // Arithmetic on positions mostly folds away.
      weight += is_library ? kLibraryWeight : x.type < Type::kLogical ? 0.1 : 1;
      return false;
    });
  }
  return weight;
}

double printed_weight(const Block& block) {
  double weight = 0;
  for (const Statement& s : block) {
    weight += own_weight(s) + (s.otherwise != nullptr ? printed_weight(*s.otherwise) : 0);
    if (s.body == nullptr) continue;
    const double body = printed_weight(*s.body);
    if (s.kind == Kind::kFor && s.values[0]->is_constant()) {
      weight += body * s.values[0]->value;
    } else {
      weight += is_loop(s) ? kLoopWeight : body;
    }
  }
  return weight;
}

Expr running_weight(const Block& block, FunctionRef<Expr(const Statement&)> turns) {
  double straight = 1;
  Expr weight = number(0);
  for (const Statement& s : block) {
    straight += own_weight(s);
    for (const auto& part : {s.body, s.otherwise}) {
      if (part == nullptr) continue;
      const Expr once = running_weight(*part, turns);
      const Expr all = is_loop(s) ? times(turns(s), once) : once;
      if (all->is_constant()) {
        straight += all->value;
      } else {
        weight = compact(plus(weight, compact(all)));
      }
    }
  }
  return plus(weight, number(straight));
}

Expr likely_turns(const Statement& loop) {
  if (loop.kind != Kind::kForever && loop.values[0]->uniform)
    return convert(loop.values[0], Type::kDouble);
  return number(loop.number != 0 ? loop.number : kGuessedTurns);
}

}  // namespace cudr::compiler
