#include "compiler/handover/classed.h"

#include <algorithm>

#include "compiler/handover/descriptions.h"
#include "compiler/handover/region.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/variables.h"

namespace cudr::compiler {
namespace {

// Empty unless it has just one, for which no method of the user's stands in the way.
std::string class_for(const std::string& generic, SEXP object, SEXP frame) {
  SEXP classes = Rf_getAttrib(object, R_ClassSymbol);
  if (Rf_xlength(classes) != 1 || Rf_isS4(object) != FALSE) return "";
  std::string name = utf8(STRING_ELT(classes, 0));
  for (const std::string& called : {generic, std::string("Summary"), std::string("Ops"),
                                    std::string("Math"), std::string("as.matrix")}) {
    SEXP method = s3_method(called, name, frame);
    if (method != nullptr && !is_standard_closure(method)) return "";
  }
  return name;
}

}  // namespace

SEXP plain_form(const Builtin& row, SEXP object, SEXP frame) {
  static const Names kOfMatrices = {"rowSums", "colSums", "rowMeans", "colMeans", "cor",   "cov",
                                    "var",     "scale",   "prcomp",   "t",        "cov.wt"};
  static const Names kOfValues = {"sum",   "prod",      "mean",       "min",       "max",
                                  "range", "as.double", "as.integer", "as.vector", "sd"};
  static const Names kOfVectors = {"median", "quantile", "cut",    "tapply",    "var",      "cor",
                                   "cov",    "order",    "cumsum", "which.max", "which.min"};
  if (row.name == "cmdscale" && class_for(row.name, object, frame) == "dist")
    return call_r("base", "unclass", {object});
  const bool takes_values = kOfValues.count(row.name) != 0;
  if (!takes_values && kOfMatrices.count(row.name) + kOfVectors.count(row.name) == 0)
    return R_NilValue;
  const std::string name = class_for(row.name, object, frame);
  if (name == "data.frame")
    return kOfMatrices.count(row.name) != 0 ? call_r("cudr", "matrix_of_numbers", {object})
                                            : R_NilValue;
  const bool is_vector =
      Rf_isArray(object) != TRUE && Rf_getAttrib(object, R_NamesSymbol) == R_NilValue;
  const bool is_known = name == "dist" || name == "ts" || name == "table";
  return is_known && (takes_values || (is_vector && kOfVectors.count(row.name) != 0))
             ? call_r("base", "attributes<-", {object, R_NilValue})
             : R_NilValue;
}

SEXP class_passed_on(const Builtin& row, Operands& operands, SEXP frame) {
  static const Names kKeeping = {"+", "-", "*", "/", "^", "abs", "sqrt", "exp", "log"};
  const auto is_object = [](const Operand& x) { return x.is_object(); };
  const auto object = std::find_if(operands.begin(), operands.end(), is_object);
  if (object == operands.end() || kKeeping.count(row.name) == 0 || !object->is_large())
    return nullptr;
  for (Operand& x : operands) {
    if (&x != &*object && (!x.is_evaluated() || x.is_object() || !x.item()->is_scalar()))
      return nullptr;
  }
  return class_for(row.name, object->value(), frame) == "dist"
             ? Rf_getAttrib(object->value(), R_ClassSymbol)
             : nullptr;
}

bool only_moves_parts(const Builtin& row, SEXP object, SEXP frame) {
  static const Names kMoving = {"[", "cbind", "rbind", "head", "tail", "c"};
  if (kMoving.count(row.name) == 0) return false;
  const std::string name = class_for(row.name, object, frame);
  return name == "data.frame" || name == "table" || name == "ts" || name == "dist";
}

bool takes_as_it_is(const Builtin& row, const Node& call, SEXP object, SEXP frame) {
  if (row.name != "aggregate") return false;
  // `subset`, by name or in fourth place, is evaluated within the data.
  static const Names kValues = {"x", "by", "data", "FUN", "na.rm", "probs", "trim"};
  for (std::size_t k = 0; k < call.arguments.size(); ++k) {
    const std::string& tag = call.arguments[k].name;
    if (call[k].is_name("...") || (tag.empty() ? k > 2 : kValues.count(tag) == 0)) return false;
  }
  const std::string name = class_for(row.name, object, frame);
  return name == "data.frame" || name == "formula";
}

bool evaluate_within_data(const Node& call, SEXP frame, Operands& operands) {
  const std::string name = called_name(call);
  const std::size_t count = call.arguments.size();
  const auto is_named = [](const Branch& argument) { return !argument.name.empty(); };
  const auto named = static_cast<std::size_t>(
      std::count_if(call.arguments.begin(), call.arguments.end(), is_named));
  // The columns that subset() selects are for R to find.
  const bool selects = name == "subset" && count == 3 && !is_named(call.arguments[1]) &&
                       (named == 0 || call.arguments[2].name == "select");
  const bool is_usual =
      name == "transform" ? count > 1 && named == count - 1 : selects || (count == 2 && named == 0);
  if (!is_usual || is_named(call.arguments[0]) || root_of_path(call[0]) == nullptr ||
      count_mentions(call, "...") != 0 ||
      calls_any(call, {"return", "environment", "parent.frame", "sys.call", "ls", "get", "exists",
                       "eval", "~", "function"})) {
    return false;
  }
  Operand data(evaluate(origin_of(call[0]), frame));
  const bool is_frame =
      data.is_object() && data.is_large() && class_for(name, data.value(), frame) == "data.frame";
  const bool is_list = name == "with" && !data.is_object() && TYPEOF(data.value()) == VECSXP &&
                       s3_method(name, "list", frame) == nullptr;
  if (!is_frame && !is_list) return false;
  operands.resize(count);
  operands[0] = data;
  for (std::size_t k = 1; k < (selects ? 2 : count); ++k) {
    // R finds a bare column itself.
    if (!call[k].is(Node::Kind::kCall) && name != "with") continue;
    const Protected closure(
        call_r("cudr", "function_of_fields", {data.value(), origin_of(call[k]), frame}));
    const Tree function = read_closure(closure);
    operands[k] = Operand(call_r("cudr", "called_with_fields",
                                 {Protected(Script::of(function).twin(frame)), data.value()}));
  }
  return true;
}

}  // namespace cudr::compiler
