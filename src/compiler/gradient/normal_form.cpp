#include "compiler/gradient/normal_form.h"

#include <map>

#include "compiler/ir/walk.h"

namespace cudr::compiler {
namespace {

using Kind = Statement::Kind;

// See cudr::Thread.
constexpr Operation kDraws = of_thread("draws");
constexpr Operation kSeedAt = of_thread("seed_at");
constexpr Operation kDrawsFor = of_thread("draws_for");

Expr real(double x) { return constant(Type::kDouble, x); }

Expr with_operands(const Expr& x, Exprs operands) {
  auto term = std::make_shared<Term>(*x);
  term->operands = std::move(operands);
  return term;
}

class Normalizer {
 public:
  explicit Normalizer(Builder& builder) : b_(builder) {}

  void run(const Block& code) {
    const auto uses_stream = [](const Term& x) {
      return x.is(op::kNewSeed) || x.is(op::kReseed) || x.is(kDraws);
    };
    if (any_term(code, uses_stream))
      draws_ = &b_.declare("draws", operation(Type::kIndex, kDraws, {}));
    block(code);
    if (draws_ != nullptr) b_.run(op::kSetDraws, {read(*draws_)});
  }

 private:
  struct Total {
    const Variable* value;
    const Operation* op;
    const Variable* count;  // of a mean
  };

  Expr leaf(const Expr& given) {
    const Expr x = step(given);
    return x->uniform ? x : b_.let(x);
  }

  // x, where only the outermost operation is left to do.
  Expr step(const Expr& x) {
    if (x->op == nullptr || x->uniform) return x;
    const Exprs& e = x->operands;
    if (x->is(kDraws)) return read(*draws_);
    if (x->is(op::kNewSeed)) {
      Expr seed = b_.let(operation(Type::kIndex, kSeedAt, {read(*draws_)}), "seed");
      b_.assign(*draws_, plus(read(*draws_), index(1)));
      return seed;
    }
    if (const auto total = x->is(op::kTotal) ? totals_.find(e[0]->variable) : totals_.end();
        total != totals_.end()) {
      const Total& parts = total->second;
      return parts.count == nullptr
                 ? read(*parts.value)
                 : operation(Type::kDouble, op::kDivide, {read(*parts.value), read(*parts.count)});
    }
    if (!is_continuous(x->type)) return x;
    // A choice evaluates only the operand that it picks.
    if (x->is(op::kSelect))
      return b_.choose(
          e[0], [&] { return leaf(e[1]); }, [&] { return leaf(e[2]); });
    Exprs operands = e;
    for (Expr& operand : operands) {
      if (is_continuous(operand->type)) operand = leaf(operand);
    }
    return with_operands(x, std::move(operands));
  }

  bool declares_total(const Statement& s) {
    const bool multiplies = s.name == "cudr::Product";
    const bool averages = s.name == "cudr::Mean";
    if (!multiplies && !averages && s.name != "cudr::Sum" && s.name != "cudr::Total") return false;
    totals_[s.variable] = {&b_.declare("total", real(multiplies ? 1 : 0)),
                           multiplies ? &op::kMultiply : &op::kAdd,
                           averages ? &b_.declare("count", real(0)) : nullptr};
    return true;
  }

  void run(const Expr& x) {
    const Exprs& e = x->operands;
    if (x->is(op::kSetDraws)) return b_.assign(*draws_, e[0]);
    if (x->is(op::kReseed)) return b_.assign(*draws_, operation(Type::kIndex, kDrawsFor, e));
    const auto found = x->is(op::kAccumulate) ? totals_.find(e[0]->variable) : totals_.end();
    if (found == totals_.end()) return b_.emit({Kind::kRun, nullptr, {x}});
    const auto include = [&](const Variable& total, const Operation& op, const Expr& term) {
      b_.assign(total, leaf(operation(Type::kDouble, op, {read(total), term})));
    };
    include(*found->second.value, *found->second.op, e[1]);
    if (found->second.count != nullptr) include(*found->second.count, op::kAdd, real(1));
  }

  void statement(Statement s) {
    // The host computes such a variable wherever it is read.
    if (s.variable != nullptr && read(*s.variable)->uniform) return;
    switch (s.kind) {
      case Kind::kBarrier:
      case Kind::kShare:
      case Kind::kUpdate:
        b_.refuse("threads cannot work together within a function that is differentiated");
      case Kind::kRun:
        return run(s.values[0]);
      case Kind::kDefine:
        s.values[0] = step(s.values[0]);
        break;
      case Kind::kDeclare:
        if (declares_total(s)) return;
        [[fallthrough]];
      case Kind::kAssign:
      case Kind::kStore:
      case Kind::kIncrease:
        if (s.values.empty()) break;
        s.values.back() =
            (is_continuous(s.values.back()->type) ? leaf(s.values.back()) : step(s.values.back()));
        break;
      case Kind::kScope:
        if (is_left(s)) break;
        [[fallthrough]];
      case Kind::kSplice:
        return block(*s.body);
      case Kind::kForever:
        s.variable = &b_.new_variable("loop", Type::kIndex);
        break;
      default:
        break;
    }
    for (auto* part : {&s.body, &s.otherwise}) {
      if (*part != nullptr) *part = b_.nested([&] { block(**part); });
    }
    b_.emit(std::move(s));
  }

  void block(const Block& statements) {
    for (const Statement& s : statements) {
      const Setting<const Node*> site(b_.site, s.site);
      const Setting<const char*> search(b_.search, s.search);
      statement(s);
    }
  }

  Builder& b_;
  const Variable* draws_ = nullptr;
  std::map<const Variable*, Total> totals_;
};

}  // namespace

Block normal_form(Builder& builder, const Block& code) {
  return *builder.nested([&] { Normalizer(builder).run(code); });
}

}  // namespace cudr::compiler
