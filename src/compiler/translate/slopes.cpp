#include "compiler/translate/slopes.h"

namespace cudr::compiler {
namespace {

// A formula is R code over single numbers. It calls only rows of the table, so nothing that the
// user defines can change it, and it has a derivative of its own.
class Formula {
 public:
  explicit Formula(Translator& t) : t_(t) { name("pi", constant(Type::kDouble, M_PI)); }

  void name(const std::string& text, const Expr& x) { names_[text] = x; }

  Expr evaluate(const Node& node) {
    if (node.is(Node::Kind::kName)) {
      const Expr& x = names_.at(node.text);
      return convert(x, x->type == Type::kBool ? Type::kLogical : Type::kDouble);
    }
    if (!node.is(Node::Kind::kCall)) return literal(node).scalar;
    if (node.is_assignment()) return names_[node[0].text] = t_.let(evaluate(node[1]));
    if (node.calls("if")) {
      const auto side = [&](std::size_t k) {
        return [this, &node, k] { return convert(evaluate(node[k]), Type::kDouble); };
      };
      return t_.choose(is_true(evaluate(node[0])), side(1), side(2));
    }
    Values arguments;
    for (const Branch& argument : node.arguments) {
      arguments.push_back(scalar_value(evaluate(*argument.value)));
      arguments.back().tag = argument.name;
    }
    if (node.calls("{") || node.calls("(")) return arguments.back().scalar;
    return t_.bind_arguments_and_lower(builtin_named(node.text), std::move(arguments)).scalar;
  }

 private:
  Translator& t_;
  std::map<std::string, Expr> names_;
};

}  // namespace

Expr slope_of(Translator& t, const Operation& op, const Exprs& operands, const Expr& value,
              std::size_t k) {
  Formula formula(t);
  formula.name("value", value);
  for (std::size_t place = 0; place < operands.size(); ++place)
    formula.name(std::string(operand_name(op, place)), operands[place]);
  return convert(formula.evaluate(parsed(slope_formula(op, k))), Type::kDouble);
}

}  // namespace cudr::compiler
