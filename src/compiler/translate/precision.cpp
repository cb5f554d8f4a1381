#include "compiler/translate/precision.h"

#include "compiler/ir/walk.h"
#include "compiler/translate/translator.h"

namespace cudr::compiler {
namespace {

bool is_number(const Value& x) { return x.is(Value::Kind::kData) && !x.is_factor; }

bool is_from_launch(const Value& x) { return x.is_scalar() && x.scalar->uniform; }

bool holds_whole_numbers(Translator& t, const Value& x) {
  if (!is_number(x) || is_whole(x.type)) return true;
  if (x.type != Type::kDouble || !x.sources.empty() || x.cost == Value::Cost::kLoop) return false;
  // A counter that an inner loop carries has met only whole numbers, or it would be a float.
  if (x.is_scalar() && x.scalar->weak && !x.scalar->uniform) return true;
  bool is_known = false;
  t.nested([&] {
    const Expr element = x.is_scalar() ? x.scalar : x.at(read(t.new_counter(x.length)));
    is_known = t.assume_within(element, index(-0x1p52), index(0x1p52));
  });
  return is_known;
}

Value rounded(Translator& t, const Value& x) {
  Value result = lower(t, "as_single", {x});
  result.tag = x.tag;
  return result;
}

}  // namespace

Rounding rounding_of(const Builtin& row) {
  static const Names kExact = {"!", "&", "|", "xor", "bitwAnd", "bitwOr", "bitwXor", "complex"};
  static const Names kKeepingWhole = {
      "+",    "-",    "*",      "%%",    "%/%", "abs", "sign", "floor", "trunc", "ceiling",
      "pmin", "pmax", "ifelse", "round", "==",  "!=",  "<",    ">",     "<=",    ">="};
  static const Names kOfMatrices = {"%*%",   "crossprod", "tcrossprod", "%o%",
                                    "scale", "cov",       "cor",        "mahalanobis"};
  if (kKeepingWhole.count(row.name) != 0 || row.name == "outer" || row.name == "sweep")
    return Rounding::kUnlessWhole;
  const bool computes = row.role == Role::kElementwise && kExact.count(row.name) == 0 &&
                        !starts_with(row.name, "is.") && !starts_with(row.name, "as.");
  return computes || kOfMatrices.count(row.name) != 0 ? Rounding::kAlways : Rounding::kNever;
}

const Builtin& sampler_in_single(const Builtin& row) {
  const bool has_twin = row.name == "runif" || row.name == "rnorm" || row.name == "rexp";
  return has_twin ? builtin_named(row.name + "_in_single") : row;
}

void round_operands(Translator& t, const Builtin& row, Values& operands) {
  const auto any = [&](auto test) { return std::any_of(operands.begin(), operands.end(), test); };
  const auto varies = [](const Value& x) { return is_number(x) && !is_from_launch(x); };
  const Rounding rounding = rounding_of(row);
  if (rounding == Rounding::kNever || !any(varies) ||
      any([](const Value& x) { return x.type == Type::kComplex; })) {
    return;
  }
  // Asking of a value from the launch specialises the kernel, so those come last.
  if (rounding == Rounding::kUnlessWhole &&
      !any([&](const Value& x) { return varies(x) && !holds_whole_numbers(t, x); }) &&
      !any([&](const Value& x) { return !varies(x) && !holds_whole_numbers(t, x); })) {
    return;
  }
  for (Value& x : operands) {
    if (varies(x) && (x.type == Type::kDouble || x.type == Type::kInteger)) x = rounded(t, x);
  }
}

const char* precision_of(const Kernel& kernel) {
  const auto has = [&](FunctionRef<bool(const Term&)> test) {
    return any_term(kernel.program.body, test);
  };
  const bool computes_doubles = has([](const Term& x) {
    return x.op != nullptr && x.type > Type::kFloat && !x.op->acts && !is_conversion(x) &&
           !x.is(op::kLoad) && !x.is(op::kSelect);
  });
  if (has([](const Term& x) { return x.type == Type::kFloat; }))
    return computes_doubles ? "mixed" : "single";
  const bool works_on_doubles = has([](const Term& x) {
    const auto is_wide = [](const Expr& e) { return e->type > Type::kFloat; };
    return x.op != nullptr && !x.is(op::kLoad) &&
           std::any_of(x.operands.begin(), x.operands.end(), is_wide);
  });
  return computes_doubles || works_on_doubles ? "double" : "none";
}

}  // namespace cudr::compiler
