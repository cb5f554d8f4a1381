#include "compiler/plan/replaced.h"

#include <algorithm>
#include <tuple>

#include "compiler/plan/fusion.h"
#include "compiler/translate/subscripts.h"
#include "compiler/translate/translator.h"

namespace cudr::compiler {
namespace {

struct Axis {
  Expr extent;
  Value mask;
  Expr first;  // from 0
  Expr step;
  Expr count;
};

// Whether a position is assigned, and if so its number among those that are.
std::pair<Expr, Expr> locate(Translator& t, const Axis& axis, const Expr& position) {
  if (axis.mask.is_given()) return {is_true(axis.mask.at(position)), position};
  const bool rises = t.assume(less(index(0), axis.step));
  const Expr stride = t.let(rises ? axis.step : minus(index(0), axis.step));
  if (rises && t.assume(equal(axis.count, axis.extent))) return {boolean(true), position};
  const Expr distance =
      t.let(rises ? minus(position, axis.first) : minus(axis.first, position), "d");
  if (t.assume(equal(stride, index(1)))) return {below(distance, axis.count), distance};
  const Expr number = t.let(quotient(larger(distance, index(0)), stride), "d");
  return {both(less(number, axis.count), equal(times(number, stride), distance)), number};
}

Expr element_of(Translator& t, const Value& old, const Value& value, const std::vector<Axis>& axes,
                Type type, const Expr& k) {
  Expr is_assigned = boolean(true);
  std::vector<std::pair<Expr, Expr>> numbers;
  Expr rest = k;
  for (const Axis& axis : axes) {
    Expr position = rest;
    if (&axis != &axes.back()) std::tie(position, rest) = split_position(t, position, axis.extent);
    const auto [is_on_axis, number] = locate(t, axis, position);
    is_assigned = both(is_assigned, is_on_axis);
    if (!value.is_scalar() && !t.assume(equal(axis.count, index(1))))
      numbers.emplace_back(number, axis.count);
  }
  const auto assigned = [&] {
    Expr position;
    for (auto entry = numbers.rbegin(); entry != numbers.rend(); ++entry) {
      const auto& [number, count] = *entry;
      const Expr along = number == k ? k : t.let_between(number, index(0), minus(count, index(1)));
      position = position == nullptr ? along : offset(along, count, position);
    }
    return convert(value.at(position == nullptr ? index(0) : position), type);
  };
  return t.choose(is_assigned, assigned, [&] { return convert(old.at(k), type); });
}

// The operands are the vector, the value, and for each axis a mask or the three numbers of a run.
Value lower_replaced(Translator& t, Values& x) {
  const auto number = [&](std::size_t k) { return t.let(convert(x[k].scalar, Type::kIndex)); };
  std::vector<Axis> axes;
  for (std::size_t k = 2; k < x.size(); k += x[k].is_scalar() ? 3 : 1) {
    axes.push_back(
        x[k].is_scalar()
            ? Axis{{}, {}, t.let(minus(number(k), index(1))), number(k + 1), number(k + 2)}
            : Axis{{}, x[k], {}, {}, x[k].length});
  }
  Expr count = index(1);
  for (std::size_t k = 0; k < axes.size(); ++k) {
    axes[k].extent = axes.size() == 1 ? x[0].length : x[0].dims[k];
    count = times(count, axes[k].count);
  }
  Value value = x[1];
  if (value.is_scalar()) value.scalar = t.let(value.scalar);
  value = recycled(t, value, t.let(count));
  const Type type = type_after(x[0].type, value.type);
  const auto element = [&t, old = x[0], value, axes, type](const Expr& k) {
    return element_of(t, old, value, axes, type, k);
  };
  Value result = with_dims(t, vector_value(t, type, x[0].length, element, x), x[0].dims);
  result.cost = std::max(result.cost, Value::Cost::kArithmetic);
  return result;
}

const Builtin kReplaced("[<-", "x, value, ...", Role::kElementwise, Labels::kUnknown,
                        lower_replaced);
const ComplexRules kForComplexToo({"[<-"}, nullptr);

}  // namespace

Type type_after(Type vector, Type value) {
  if (vector == Type::kFloat && value != Type::kComplex) return vector;
  return std::max(vector, value == Type::kFloat ? Type::kDouble : value);
}

Item replaced(const Call& call, const std::vector<Span>& spans, const Item& value) {
  const Item& x = call.items[0];
  // R warns of the elements that are overwritten too.
  if (x->owes_warning()) compute(*x);
  Call whole{&kReplaced, {x, value}, {}, call.code, call.environment};
  std::size_t count = 1;
  for (const auto& [run, mask] : spans) {
    count *= mask != nullptr ? mask->shape.length : run.count;
    if (mask != nullptr) {
      whole.items.push_back(mask);
      continue;
    }
    for (const double number :
         {run.first, run.count == 1 ? 1 : run.step, static_cast<double>(run.count)})
      whole.items.push_back(from_number(Type::kDouble, number));
  }
  whole.tags.resize(whole.items.size());
  if (value->shape.length == count) whole.read_once = 1;
  Item result = pending_call(whole);
  if (result == nullptr) return nullptr;
  result->shape = x->shape;
  result->attributes = x->attributes;
  return result;
}

}  // namespace cudr::compiler
