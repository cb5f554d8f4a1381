#include "compiler/translate/formulas.h"

#include <algorithm>

#include "compiler/translate/lists.h"
#include "compiler/translate/text.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;
// The numbers of the variables that are multiplied.
using ModelTerm = std::set<std::size_t>;
using ModelTerms = std::vector<ModelTerm>;

constexpr int kWidestMatrix = 64;
// Beyond this, quote() may cut the code short.
constexpr std::size_t kLongestName = 50;

class FormulaReader {
 public:
  FormulaReader(Translator& t, const Node& formula, const Values& data, ModelVariable evaluate)
      : t_(t), response_(formula[0]), data_(data), evaluate_(evaluate) {}

  ModelTerms read(const Node& node) {
    if (node.calls("(", 1)) return read(node[0]);
    if (node.is(Node::Kind::kNumber) && (node.number == 0 || node.number == 1)) {
      has_intercept = node.number == 1;
      return {};
    }
    if (node.is_name(".")) return other_columns();
    if (node.calls("offset", 1) && !offset.is_given()) {
      offset = evaluate_(node[0]);
      return {};
    }
    if (node.calls("-")) return without(node);
    if (node.calls("+", 2) || node.calls(":", 2) || node.calls("*", 2)) return combined(node);
    static const Names kOthers = {"+", "^", "/", "%in%", "|", "offset", "scale"};
    if (kOthers.count(node.text) != 0 && node.is(Node::Kind::kCall))
      t_.refuse("its formula may have only +, -, : and *; put other arithmetic in I()");
    if (same(node, response_)) t_.refuse("its formula has the response on both sides");
    return {
        {variable(quote(node), [&] { return evaluate_(node.calls("I", 1) ? node[0] : node); })}};
  }

  Values variables;  // each has its name as its tag
  bool has_intercept = true;
  Value offset = value_of(Kind::kNull);

 private:
  std::size_t variable(const std::string& name, FunctionRef<Value()> value) {
    for (std::size_t k = 0; k < variables.size(); ++k) {
      if (variables[k].tag == name) return k;
    }
    if (name.size() > kLongestName) t_.refuse("a term is too long; give it a name of its own");
    variables.push_back(value());
    variables.back().tag = name;
    return variables.size() - 1;
  }

  ModelTerms other_columns() {
    if (data_.empty()) t_.refuse("a dot in its formula needs `data`");
    ModelTerms terms;
    for (const Value& column : data_) {
      if (count_mentions(response_, column.tag) != 0) continue;
      if (!is_plain_name(column.tag)) t_.refuse("a column has an odd name; use make.names()");
      terms.push_back({variable(column.tag, [&] { return frozen(t_, column, column.tag); })});
    }
    return terms;
  }

  ModelTerms without(const Node& node) {
    ModelTerms terms = node.arguments.size() == 2 ? read(node[0]) : ModelTerms();
    const Node& dropped = node[node.arguments.size() - 1];
    if (dropped.is(Node::Kind::kNumber) && dropped.number == 1) {
      has_intercept = false;
      return terms;
    }
    if (!dropped.is(Node::Kind::kName)) t_.refuse("its formula can take away only a variable or 1");
    for (const ModelTerm& term : read(dropped))
      terms.erase(std::remove(terms.begin(), terms.end(), term), terms.end());
    return terms;
  }

  ModelTerms combined(const Node& node) {
    const ModelTerms left = read(node[0]);
    const ModelTerms right = read(node[1]);
    if (!node.calls("+") && (left.empty() || right.empty()))
      t_.refuse("its formula multiplies by something that is not a variable");
    ModelTerms terms;
    const auto add = [&](const ModelTerm& term) {
      if (std::count(terms.begin(), terms.end(), term) == 0) terms.push_back(term);
    };
    for (const ModelTerms* side : {&left, &right}) {
      if (!node.calls(":")) std::for_each(side->begin(), side->end(), add);
    }
    for (const ModelTerm& first : node.calls("+") ? ModelTerms() : left) {
      for (ModelTerm product : right) {
        product.insert(first.begin(), first.end());
        add(product);
      }
    }
    return terms;
  }

  Translator& t_;
  const Node& response_;
  const Values& data_;
  ModelVariable evaluate_;
};

bool has_levels(const Value& x) {
  return x.is_factor || is_text(x) || (x.is(Kind::kData) && x.type == Type::kLogical);
}

Value column_named(Translator& t, const Value& x, std::string name) {
  Value column = with_dims(t, as_data(t, x), {});
  column.tag = std::move(name);
  return column;
}

// Treatment contrasts: a column for each level but the first.
Values columns_of_levels(Translator& t, const Value& x, bool is_for_fit) {
  const bool is_logical = !x.is_factor && !is_text(x);
  if (is_text(x) && x.lookup < 0) t.refuse("make a factor of the strings before the loop");
  Value factor = is_text(x) ? t.derived(x, "applied", "factor") : x;
  if (!is_logical && factor.factor_lookup < 0) t.refuse("make the factor before the loop");
  const Value levels =
      t.derived(is_logical ? t.call_definition("no_input", {}) : t.given(factor.factor_lookup),
                "treatment_levels");
  if (!levels.is(Kind::kString) || !x.dims.empty())
    t.refuse("a factor needs treatment contrasts, and from 2 to 64 levels");
  if (is_logical) return {column_named(t, x, x.tag + "TRUE")};
  factor.is_factor = false;
  const std::vector<std::string> names = split_strings(levels.text);
  Values columns;
  for (std::size_t k = 0; k < names.size(); ++k) {
    const Value code = scalar_value(constant(Type::kInteger, static_cast<double>(k + 1)));
    const Value is_it = lower(t, "==", {factor, code});
    if (is_for_fit)
      t.expect(is_true(lower(t, "any", {is_it}).scalar), "a level of a factor does not occur");
    if (k > 0) columns.push_back(column_named(t, is_it, x.tag + names[k]));
  }
  return columns;
}

Values columns_of(Translator& t, const Value& x, bool is_for_fit) {
  if (has_levels(x)) return columns_of_levels(t, x, is_for_fit);
  if (as_data(t, x).dims.size() < 2) return {column_named(t, x, x.tag)};
  const Expr width = t.specialized(x.dims[1], kWidestMatrix);
  const Value labels = labels_along(x, 1);
  const std::vector<std::string> names = strings_in(t, text_value(labels));
  if (x.dims.size() > 2 || !width->is_constant() || (labels.is_given() && names.empty()))
    t.refuse("a matrix in its formula must have few columns, whose names are known at the launch");
  Values columns;
  for (int k = 0; k < width->value; ++k) {
    const Value place = scalar_value(constant(Type::kInteger, k + 1));
    const std::string suffix = width->value == 1 ? "" : names.empty() ? concat(k + 1) : names[k];
    columns.push_back(column_named(t, lower(t, "[", {x, Value(), place}), x.tag + suffix));
  }
  return columns;
}

// The first variable's columns vary fastest.
Values products_of(Translator& t, const Values& earlier, const Values& later) {
  if (earlier.empty()) return later;
  Values columns;
  for (const Value& b : later) {
    for (const Value& a : earlier) {
      const Value product = lower(t, "*", {lower(t, "as.double", {a}), b});
      columns.push_back(column_named(t, product, concat(a.tag, ":", b.tag)));
    }
  }
  return columns;
}

}  // namespace

Design design_of(Translator& t, const Node& formula, const Values& data, const Expr& rows,
                 bool is_for_fit, ModelVariable value_of_variable) {
  FormulaReader reader(t, formula, data, value_of_variable);
  ModelTerms terms = reader.read(formula[1]);
  std::stable_sort(terms.begin(), terms.end(),
                   [](const ModelTerm& a, const ModelTerm& b) { return a.size() < b.size(); });
  std::vector<Values> parts;
  for (const Value& variable : reader.variables) {
    parts.push_back(columns_of(t, variable, is_for_fit));
    for (const Value& column : parts.back()) {
      t.expect(equal(column.length, rows), "the variables differ in length");
      t.expect(negation(is_true(lower(t, "any", {lower(t, "is.na", {column})}).scalar)),
               "a variable has NA; remove those rows before the loop");
    }
  }
  const Value one = scalar_value(constant(Type::kDouble, 1));
  Values columns;
  if (reader.has_intercept)
    columns.push_back(
        column_named(t, lower(t, "rep_len", {one, count_value(t, rows)}), "(Intercept)"));
  Values numbers(columns.size(), scalar_value(constant(Type::kInteger, 0)));
  for (const ModelTerm& term : terms) {
    Values products;
    for (const std::size_t k : term) {
      ModelTerm rest = term;
      rest.erase(k);
      // Otherwise R would give the factor a column for its first level too.
      const bool has_margin = reader.has_intercept &&
                              (rest.empty() || std::count(terms.begin(), terms.end(), rest) != 0);
      if (has_levels(reader.variables[k]) && !has_margin)
        t.refuse("a factor needs an intercept, and the terms that its interactions contain");
      products = products_of(t, products, parts[k]);
    }
    columns.insert(columns.end(), products.begin(), products.end());
    numbers.resize(
        columns.size(),
        scalar_value(constant(Type::kInteger, static_cast<double>(&term - terms.data() + 1))));
  }
  if (columns.empty()) t.refuse("its model is empty");
  return {t.bind_arguments_and_lower(builtin_named("cbind"), columns), concatenate(t, numbers),
          reader.offset};
}

}  // namespace cudr::compiler
