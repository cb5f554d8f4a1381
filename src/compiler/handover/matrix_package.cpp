// Calls that would reach a method of the package Matrix.

#include <algorithm>

#include "compiler/handover/region.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/matrix_classes.h"
#include "compiler/plan/matrix_rules.h"
#include "compiler/plan/r_functions.h"

namespace cudr::compiler {
namespace {

// The class by which R would pick a method for the value that the item stands for.
std::string dispatch_class(const Object& x) {
  if (x.is_absent()) return "missing";
  if (!x.is_data) return std::string(matrix_class_of(x.r));
  if (x.shape.dim.size() == 2) return "matrix";
  return x.type == Type::kLogical ? "logical" : x.type == Type::kInteger ? "integer" : "numeric";
}

// Some of base's closures look for no S4 method, and a user may have written another.
bool reaches_matrix(const std::string& name, SEXP function, const Call& call) {
  const bool is_generic = Rf_isS4(function) != FALSE;
  if (name == "as.matrix" && s3_method(name, kDenseClass, call.environment) != nullptr)
    return false;
  if (!is_generic && TYPEOF(function) == CLOSXP && name != "%*%" && !starts_with(name, "as."))
    return false;
  std::vector<std::string> classes;
  for (std::size_t k = 0; k < call.items.size() && call.tags[k].empty(); ++k)
    classes.push_back(dispatch_class(*call.items[k]));
  const Root generic(is_generic ? function : r_string(name == "as.double" ? "as.numeric" : name));
  return !classes.empty() && std::count(classes.begin(), classes.end(), "") == 0 &&
         Rf_asLogical(call_r("cudr", "is_method_of_matrix", {generic, Root(r_strings(classes))})) ==
             TRUE;
}

bool is_matrix_object(Operand& x) { return x.is_rs() && !matrix_class_of(x.value()).empty(); }

// An operand that nothing else can reach gives up its values, or they would wait for R's collector.
Operand in_place_of(Operands& operands, const Item& result) {
  for (Operand& operand : operands) {
    if (operand.item() == result) return operand;
  }
  for (Operand& operand : operands) {
    if (!operand.is_unseen()) continue;
    if (Temporary* values = temporary_of(Rf_getAttrib(operand.value(), Rf_install("x"))))
      values->discard();
  }
  return result->is_data ? Operand(result) : Operand::unseen(result->r);
}

}  // namespace

bool is_diagonal_maker(SEXP function, const std::string& name) {
  return name == "Diagonal" &&
         Rf_asLogical(call_r("cudr", "is_matrix_diagonal", {function})) == TRUE;
}

std::optional<Operand> Region::by_matrix_rule(const Builtin* row, SEXP function, const Node& node,
                                              Operands& operands) {
  const std::string name = row != nullptr ? row->name : called_name(node);
  const bool makes_one = is_diagonal_maker(function, name);
  if (!makes_one && std::none_of(operands.begin(), operands.end(), is_matrix_object))
    return std::nullopt;
  // R's own call would count as foreign code, after which the matrix is uploaded again.
  const bool asks_extents = name == "dim" || name == "nrow" || name == "ncol";
  if (asks_extents && operands.size() == 1 && !has_named_arguments(node)) {
    const auto parts = parts_of(operands[0].item());
    if (!parts) return std::nullopt;
    if (name == "dim") return Operand(Rf_getAttrib(operands[0].value(), Rf_install("Dim")));
    return Operand(Rf_ScalarInteger(name == "nrow" ? parts->rows : parts->columns));
  }
  if (!has_matrix_rule(name) || count_mentions(node, "...") != 0 || !can_launch())
    return std::nullopt;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (operands[k].is_evaluated()) continue;
    if (is_missing(node[k])) return std::nullopt;
    operands[k] = evaluate(node[k]);
  }
  const Call call = call_of(row, node, operands);
  if (!makes_one && !reaches_matrix(name, function, call)) return std::nullopt;
  const Offer outcome = offer_for_matrix(name, call);
  if (outcome.result != nullptr) return in_place_of(operands, outcome.result);
  drop_array_classes(node, operands);
  return in_r(node, operands, outcome);
}

}  // namespace cudr::compiler
