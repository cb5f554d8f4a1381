// Comparisons, logic, tests, coercions and choices.

#include "compiler/functions/elementwise.h"

#include <cmath>

#include "compiler/ir/complex.h"

namespace cudr::compiler {
namespace {

constexpr Operation kCompared = function("cudr::compared", [](const double* y) {
  return std::isnan(y[1]) || std::isnan(y[2]) ? std::nan("") : y[0];
});
constexpr Operation kLogicalNot =
    function("cudr::logical_not", [](const double* y) { return 1 - y[0]; });
constexpr Operation kIsNan = function("cudr::is_nan");
constexpr Operation kIsInfinite = function("cudr::is_infinite");

Builtin comparison(const char* name, const Operation& test) {
  return elementwise(name, "e1, e2", [name, &test](Translator& t, Values& x) {
    if (x[0].is(Value::Kind::kString) && x[1].is(Value::Kind::kString) && name[1] == '=' &&
        (name[0] == '=' || name[0] == '!')) {
      return scalar_value(boolean((x[0].text == x[1].text) == (name[0] == '=')));
    }
    if (x[0].is_factor && x[0].factor_lookup >= 0 && x[1].is(Value::Kind::kString) &&
        (name[0] == '=' || name[0] == '!')) {
      Value factor = x[0];
      factor.lookup = factor.factor_lookup;
      x[1] = t.field(factor, x[1].text, Lookup::Mode::kLevel);
      x[0].is_factor = false;
    }
    const Type type = common_type(x, Type::kInteger);
    return map_as(t, x, type, Type::kLogical, [&t, &test](Exprs e) {
      const bool present = e[0]->never_na && e[1]->never_na;
      if (!present) e = {t.let(for_comparing(e[0], e[1])), t.let(e[1])};
      const Expr result = operation(Type::kBool, test, e);
      if (present) return result;
      return operation(Type::kLogical, kCompared, {result, e[0], e[1]});
    });
  });
}

Builtin logic(const char* name, const char* formals, Expr (*rule)(const Exprs&)) {
  return elementwise(name, formals, [rule](Translator& t, Values& x) {
    return map_as(t, x, Type::kLogical, Type::kLogical, rule);
  });
}

Expr logical_not(const Exprs& e) {
  if (e[0]->never_na) return negation(is_true(e[0]));
  return operation(Type::kLogical, kLogicalNot, e);
}

Expr logical_xor(const Exprs& e) {
  return logical_and(logical_or(e[0], e[1]), logical_not({logical_and(e[0], e[1])}));
}

Builtin predicate(const char* name, Expr (*rule)(const Expr&)) {
  return elementwise(
      name, "x",
      [rule](Translator& t, Values& x) {
        if (rule == is_na) x[0].is_factor = false;
        return map_elements(t, x, Type::kLogical, Recycling::kQuiet,
                            [rule](const Exprs& e) { return rule(e[0]); });
      },
      Labels::kFirst);
}

Builtin coercion(const char* name, Type type) {
  return elementwise(
      name, "x",
      [type](Translator& t, Values& x) {
        if (type != Type::kLogical) x[0].is_factor = false;
        const Type to = type == Type::kDouble && x[0].type == Type::kFloat ? x[0].type : type;
        return with_dims(t, map_as(t, x, to, to, [](const Exprs& e) { return e[0]; }), {});
      },
      Labels::kNone);
}

// R gives a narrower type where the wider operand happens never to be picked.
Value if_else(Translator& t, Values& x) {
  for (Value& operand : x) operand = as_data(t, operand);
  const Type type = common_type({x[1], x[2]});
  const bool is_mixed = type != Type::kLogical && (may_be_logical(x[1]) || may_be_logical(x[2]));
  const bool has_integers = is_real(type) && (may_be_integer(x[1]) || may_be_integer(x[2]));
  const Value test = x[0];
  for (Value* branch : {&x[1], &x[2]}) {
    t.expect(either(less(index(0), branch->length), equal(test.length, index(0))),
             "`yes` or `no` is empty");
    *branch = test.is_scalar() ? scalar_value(branch->at(index(0)))
                               : with_dims(t, recycled(t, *branch, test.length), {});
  }
  Value result = map_elements(t, x, type, Recycling::kQuiet, [&t, type](const Exprs& e) {
    const Expr condition = t.let(e[0]);
    const Expr picked =
        select(is_true(condition), t.let(convert(e[1], type)), t.let(convert(e[2], type)));
    return select(is_na(condition), convert(missing(Type::kLogical), type), picked);
  });
  // Outside loops, the type has been settled before the call gets here.
  if (t.kernel().grid.counters.empty()) return result;
  result.may_be_logical = is_mixed;
  result.may_be_integer = has_integers;
  return result;
}

Lower parallel_extreme(bool largest) {
  return [largest](Translator& t, Values& x) {
    const Expr skip_na = as_flag(t, x[0]);
    Values operands(x.begin() + 1, x.end());
    if (operands.empty()) t.refuse("it has no arguments");
    for (std::size_t k = 1; k < operands.size(); ++k) operands[k].dims.clear();
    const Type type = common_type(operands, operands.size() > 1 ? Type::kInteger : Type::kLogical);
    return map_as(
        t, operands, type, type,
        [&t, largest, skip_na](const Exprs& e) {
          Expr result = e[0];
          for (std::size_t k = 1; k < e.size(); ++k) {
            result = extreme_of_pair(t, largest, result, e[k], skip_na);
          }
          return result;
        },
        Recycling::kExtremes);
  };
}

Builtin bitwise(const char* name, const char* sign) {
  return elementwise(
      name, "a, b",
      [&op = row_for(infix(sign))](Translator& t, Values& x) {
        if (x[0].type != Type::kInteger || x[1].type != Type::kInteger) {
          t.refuse("both operands must be integers; use as.integer()");
        }
        for (Value& operand : x) operand = with_dims(t, operand, {});
        const auto rule = [&t, &op](Exprs e) {
          e = {t.let(e[0]), t.let(e[1])};
          return select(either(is_na(e[0]), is_na(e[1])), missing(Type::kInteger),
                        operation(Type::kInteger, op, e));
        };
        return map_elements(t, x, Type::kInteger, Recycling::kQuiet, rule);
      },
      Labels::kNone);
}

const Rows kRows = {
    comparison("==", op::kEqual),
    comparison("!=", op::kUnequal),
    comparison("<", op::kLess),
    comparison(">", op::kGreater),
    comparison("<=", op::kAtMost),
    comparison(">=", op::kAtLeast),
    logic("!", "x", logical_not),
    logic("&", "e1, e2", [](const Exprs& e) { return logical_and(e[0], e[1]); }),
    logic("|", "e1, e2", [](const Exprs& e) { return logical_or(e[0], e[1]); }),
    logic("xor", "x, y", logical_xor),
    bitwise("bitwAnd", "&"),
    bitwise("bitwOr", "|"),
    bitwise("bitwXor", "^"),

    predicate("is.na", is_na),
    predicate("is.nan", [](const Expr& e) { return operation(Type::kBool, kIsNan, {e}); }),
    predicate("is.finite",
              [](const Expr& e) { return operation(Type::kBool, op::kIsFinite, {e}); }),
    predicate("is.infinite",
              [](const Expr& e) { return operation(Type::kBool, kIsInfinite, {e}); }),
    coercion("as.double", Type::kDouble),
    elementwise("as_single", "x",
                [](Translator& t, Values& x) {
                  return map_as(t, x, Type::kFloat, Type::kFloat,
                                [](const Exprs& e) { return e[0]; });
                }),
    coercion("as.integer", Type::kInteger),
    coercion("as.logical", Type::kLogical),

    elementwise("ifelse", "test, yes, no", if_else, Labels::kFirst),
    elementwise("pmax", "..., na.rm = FALSE", parallel_extreme(true), Labels::kFirst),
    elementwise("pmin", "..., na.rm = FALSE", parallel_extreme(false), Labels::kFirst),
};

}  // namespace

Value map_as(Translator& t, const Values& x, Type from, Type to, std::function<Expr(Exprs)> rule,
             Recycling recycling) {
  return map_elements(t, x, to, recycling, [from, rule = std::move(rule)](Exprs e) {
    for (Expr& element : e) element = convert(element, from);
    return rule(std::move(e));
  });
}

Builtin elementwise(const char* name, const char* formals, Lower lower, Labels labels) {
  return {name, formals, Role::kElementwise, labels, std::move(lower)};
}

Expr extreme_of_pair(Builder& builder, bool largest, const Expr& a, const Expr& b,
                     const Expr& skip_na) {
  const auto pick = [&](const Expr& x, const Expr& y) {
    Expr result = operation(x->type, largest ? op::kPairMax : op::kPairMin, {x, y});
    return x->never_na && y->never_na ? known_present(result) : result;
  };
  if (skip_na->is_constant(0)) return pick(a, b);
  const Expr x = builder.let(a);
  const Expr y = builder.let(b);
  return select(both(skip_na, is_na(x)), y, select(both(skip_na, is_na(y)), x, pick(x, y)));
}

}  // namespace cudr::compiler
