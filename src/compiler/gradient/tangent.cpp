// Forward mode: each active value is followed by the rate at which it changes.

#include <map>

#include "compiler/gradient/activity.h"
#include "compiler/gradient/gradient.h"
#include "compiler/gradient/normal_form.h"

namespace cudr::compiler {
namespace {

using Kind = Statement::Kind;

Expr zero() { return constant(Type::kDouble, 0); }

class Tangents {
 public:
  Tangents(Builder& builder, Places active, Slopes slopes)
      : b_(builder), active_(std::move(active)), slopes_(slopes) {}

  void give(const Storage& vector, Storage& tangent) { vectors_[&vector] = &tangent; }

  Storage& of(const Storage& vector) {
    Storage*& tangent = vectors_[&vector];
    if (tangent == nullptr) tangent = &b_.new_like(vector, "rate_of_" + vector.name);
    return *tangent;
  }

  void block(const Block& statements) {
    for (const Statement& s : statements) {
      if (s.body == nullptr) {
        b_.emit(s);
        follow(s);
        continue;
      }
      Statement copy = s;
      if (s.kind == Kind::kForever) copy.variable = nullptr;
      for (auto* part : {&copy.body, &copy.otherwise}) {
        if (*part != nullptr) *part = b_.nested([&] { block(**part); });
      }
      b_.emit(std::move(copy));
    }
  }

 private:
  Expr cell(const Expr& load) {
    return operation(Type::kDouble, op::kLoad,
                     {address(of(*load->operands[0]->storage)), load->operands[1]});
  }

  Expr rate_of(const Expr& x, const Expr& value) {
    if (x->is(op::kLoad)) return active_.has(x->operands[0]->storage) ? cell(x) : zero();
    if (x->op == nullptr) {
      const auto found = variables_.find(x->variable);
      return found == variables_.end() ? zero() : read(*found->second);
    }
    Expr sum = zero();
    for (std::size_t k = 0; k < x->operands.size(); ++k) {
      const auto found = variables_.find(x->operands[k]->variable);
      if (found == variables_.end() || !passes_derivative(*x, k)) continue;
      sum = sum_of(sum, chained(b_, read(*found->second), slopes_(*x->op, x->operands, value, k)));
    }
    return sum;
  }

  void follow(const Statement& s) {
    if (Storage* target = target_of(s)) {
      if (active_.has(target))
        b_.emit({s.kind, nullptr, {cell(s.values[0]), rate_of(s.values[1], nullptr)}});
      return;
    }
    if (s.variable == nullptr || !active_.has(s.variable)) return;
    const Expr rate = s.values.empty() ? zero() : rate_of(s.values[0], read(*s.variable));
    if (s.kind == Kind::kAssign) return b_.assign(*variables_.at(s.variable), rate);
    Variable& variable = b_.new_variable("rate", Type::kDouble);
    if (s.kind == Kind::kDefine && !rate->uniform) variable.definition = rate;
    b_.emit({s.kind, variables_[s.variable] = &variable, {rate}});
  }

  Builder& b_;
  Places active_;
  Slopes slopes_;
  std::map<const Variable*, const Variable*> variables_;
  std::map<const Storage*, Storage*> vectors_;
};

}  // namespace

Storage& emit_tangent(Builder& builder, const Block& code, Storage& point, Storage& direction,
                      Storage& result, Slopes slopes) {
  const Block normal = normal_form(builder, code);
  Tangents tangents(builder, active_places(normal, &point, &result), slopes);
  tangents.give(point, direction);
  builder.quietly([&] { tangents.block(normal); });
  return tangents.of(result);
}

}  // namespace cudr::compiler
