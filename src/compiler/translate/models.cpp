// lm(), glm() and predict() within one iteration. R/function-models.R makes the fits.

#include "compiler/translate/formulas.h"
#include "compiler/translate/lists.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;

Builtin model(const char* name, const char* formals) {
  return only_in_loops({name, formals, Syntax::kModel});
}

// A function of a fit that only reads one of its fields.
Builtin part_of_fit(const char* name, const char* field) {
  const auto lower = [field](Translator& t, Values& x) {
    if (!x[0].is(Kind::kList) || !ends_with(x[0].text, "fit"))
      t.refuse(
          "its operand must be a fit that the iteration has made; otherwise call it before the "
          "loop");
    const bool has_own =
        std::any_of(x[0].fields.begin(), x[0].fields.end(),
                    [&](const Value& part) { return part.tag == concat(".", field); });
    return t.field(x[0], has_own ? concat(".", field) : field, Lookup::Mode::kElement);
  };
  return only_in_loops({name, "object", Role::kInThread, Labels::kNone, lower});
}

const Rows kRows = {
    model("lm", "formula, data?, subset?, weights?"),
    model("aov", "formula, data?"),
    model("glm", "formula, family, data?, weights?"),
    model("predict", "object, newdata?, type?"),
    part_of_fit("coef", "coefficients"),
    part_of_fit("residuals", "residuals"),
    part_of_fit("fitted", "fitted.values"),
    part_of_fit("deviance", "deviance"),
    part_of_fit("df.residual", "df.residual"),
    part_of_fit("nobs", "nobs"),
    part_of_fit("sigma", "sigma"),
    part_of_fit("vcov", "vcov"),
    part_of_fit("logLik", "logLik"),
    part_of_fit("anova", "anova"),
    part_of_fit("AIC", "AIC"),
    part_of_fit("BIC", "BIC"),
    only_in_loops(loop_macro("confint", "macro_confint")),
};

}  // namespace

// t.test(y ~ group, ...) and its kin.
std::optional<Value> Translator::test_by_formula(const Value& test, const Node& node) {
  static const Names kTests = {"t.test", "wilcox.test", "var.test", "kruskal.test"};
  if (kTests.count(test.text) == 0 || node.arguments.empty() || !node[0].calls("~", 2))
    return std::nullopt;
  static const Names kOperators = {"+", "-", "*", "/", ":", "|", "^"};
  if (kOperators.count(node[0][1].text) != 0 || count_mentions(node, "...") != 0)
    refuse("its formula must have one grouping, and it cannot take dots");
  Value data;
  Values options;
  for (std::size_t k = 1; k < node.arguments.size(); ++k) {
    const std::string& name = node.arguments[k].name;
    if (name == "data" || (name.empty() && k == 1)) {
      data = expanded(*this, narrowed(*this, translate(node[k])));
    } else if (name.empty() || starts_with("paired", name)) {
      refuse("with a formula it takes only `data` and named options, and no pairs");
    } else {
      options.emplace_back(translate(node[k])).tag = name;
    }
  }
  Values arguments = {evaluate_apart(node[0][0], data.fields),
                      evaluate_apart(node[0][1], data.fields)};
  const bool has_two = test.text != "kruskal.test";
  if (has_two) arguments.push_back(test);
  for (Value& argument : arguments) argument.tag.clear();
  arguments.insert(arguments.end(), options.begin(), options.end());
  return has_two ? call_definition("test_of_two_groups", arguments) : call(test, arguments);
}

Value Translator::model_call(const Builtin& row, const Node& node) {
  const Matching matching = match_arguments(row.formals, argument_names(node));
  if (!matching.problem.empty()) refuse(matching.problem);
  const auto code = [&](const char* name) -> const Node* {
    for (std::size_t k = 0; k < row.formals.size(); ++k) {
      if (row.formals[k].name == name && matching.formals[k] >= 0)
        return &node[matching.formals[k]];
    }
    return nullptr;
  };
  if (matching.formals[0] < 0) refuse("an argument is missing");
  const Node& first = node[matching.formals[0]];
  const Node* frame = code(row.name == "predict" ? "newdata" : "data");
  const Value data =
      frame == nullptr ? Value() : expanded(*this, narrowed(*this, translate(*frame)));
  // A fit works out some fields only when they are read, by when a variable may have changed.
  const auto variable = [&](const Node& part) {
    return frozen(*this, evaluate_apart(part, data.fields), "variable");
  };
  if (row.name == "predict") {
    const Value fit = narrowed(*this, translate(first));
    const Value type = code("type") == nullptr ? value_of(Kind::kNull) : translate(*code("type"));
    const Value formula = field(fit, ".formula", Lookup::Mode::kElement);
    if (formula.function == nullptr || !formula.function->calls("~"))
      refuse(
          "its model must be one that the iteration has fitted; otherwise call it before the loop");
    if (frame == nullptr)
      return call_definition("predicted",
                             {fit, value_of(Kind::kNull), value_of(Kind::kNull), type});
    if (formula.scope->has_ended || data.length == nullptr)
      refuse("it needs a data frame, and a model that the same function has fitted");
    const Setting<Scope*> setting(scope_, formula.scope);
    const Design design =
        design_of(*this, *formula.function, data.fields, data.length, false, variable);
    if (labels_along(design.matrix, 1).names !=
        names_of(*this, field(fit, "coefficients", Lookup::Mode::kElement)).names)
      refuse("its data must have the columns and the levels of the model's data");
    return call_definition("predicted", {fit, design.matrix, design.offset, type});
  }
  if (!first.calls("~", 2) || code("subset") != nullptr ||
      (row.name == "glm" && code("family") == nullptr))
    refuse("write its formula in the call, with no `subset`, and for glm() with a `family`");
  const Value y = as_data(*this, variable(first[0]));
  const Design design =
      design_of(*this, first, data.fields, y.dims.empty() ? y.length : y.dims[0], true, variable);
  const Value weights =
      code("weights") == nullptr ? value_of(Kind::kNull) : variable(*code("weights"));
  Value fit =
      row.name != "glm"
          ? call_definition("linear_fit", {design.matrix, y, weights, design.offset, design.terms,
                                           scalar_value(boolean(row.name == "aov"))})
          : call_definition("generalized_fit",
                            {design.matrix, y, weights, design.offset, translate(*code("family"))});
  Value& formula = fit.fields.emplace_back(value_of(Kind::kFunction));
  formula.tag = ".formula";
  formula.function = &first;
  formula.scope = scope_;
  return fit;
}

}  // namespace cudr::compiler
