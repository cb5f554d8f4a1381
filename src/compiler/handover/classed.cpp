#include "compiler/handover/classed.h"

#include <algorithm>

#include "compiler/plan/r_functions.h"
#include "compiler/plan/variables.h"

namespace cudr::compiler {
namespace {

// Empty unless it has just one, for which no method of the user's stands in the way.
std::string class_for(const std::string& generic, SEXP object, SEXP frame) {
  SEXP classes = Rf_getAttrib(object, R_ClassSymbol);
  if (Rf_xlength(classes) != 1 || Rf_isS4(object) != FALSE) return "";
  std::string name = utf8(STRING_ELT(classes, 0));
  for (const std::string& called : {generic, std::string("Summary"), std::string("Ops"), std::string("Math"), std::string("as.matrix")}) {
    SEXP method = s3_method(called, name, frame);
    if (method != nullptr &&
        (TYPEOF(method) != CLOSXP || !is_standard_environment(closure_environment(method)))) {
      return "";
    }
  }
  return name;
}

}  // namespace

SEXP plain_form(const Builtin& row, SEXP object, SEXP frame) {
  static const Names kOfMatrices = {"rowSums", "colSums", "rowMeans", "colMeans", "cor",
                                    "cov",     "var",     "scale",    "prcomp",   "t"};
  static const Names kOfValues = {"sum",   "prod",      "mean",       "min",       "max",
                                  "range", "as.double", "as.integer", "as.vector", "sd"};
  static const Names kOfVectors = {"median", "quantile", "cut",    "tapply",    "var",      "cor",
                                   "cov",    "order",    "cumsum", "which.max", "which.min"};
  const bool takes_values = kOfValues.count(row.name) != 0;
  if (!takes_values && kOfMatrices.count(row.name) + kOfVectors.count(row.name) == 0) return R_NilValue;
  const std::string name = class_for(row.name, object, frame);
  if (name == "data.frame")
    return kOfMatrices.count(row.name) != 0 ? call_r("cudr", "matrix_of_numbers", {object}) : R_NilValue;
  const bool is_vector = Rf_isArray(object) != TRUE && Rf_getAttrib(object, R_NamesSymbol) == R_NilValue;
  const bool is_known = name == "dist" || name == "ts" || name == "table";
  return is_known && (takes_values || (is_vector && kOfVectors.count(row.name) != 0))
             ? call_r("base", "attributes<-", {object, R_NilValue})
             : R_NilValue;
}

SEXP class_passed_on(const Builtin& row, Operands& operands, SEXP frame) {
  static const Names kKeeping = {"+", "-", "*", "/", "^", "abs", "sqrt", "exp", "log"};
  const auto is_object = [](const Operand& x) { return x.is_object(); };
  const auto object = std::find_if(operands.begin(), operands.end(), is_object);
  if (object == operands.end() || kKeeping.count(row.name) == 0 || !object->is_large()) return nullptr;
  for (Operand& x : operands) {
    if (&x != &*object && (!x.is_evaluated() || x.is_object() || !x.item()->is_scalar())) return nullptr;
  }
  return class_for(row.name, object->value(), frame) == "dist" ? Rf_getAttrib(object->value(), R_ClassSymbol) : nullptr;
}

bool only_moves_parts(const Builtin& row, SEXP object, SEXP frame) {
  static const Names kMoving = {"[", "cbind", "rbind", "head", "tail", "c"};
  if (kMoving.count(row.name) == 0) return false;
  const std::string name = class_for(row.name, object, frame);
  return name == "data.frame" || name == "table" || name == "ts" || name == "dist";
}

SEXP evaluated_with(SEXP data, const Node& code, SEXP frame) {
  if (TYPEOF(data) != VECSXP ||
      (Rf_isObject(data) == TRUE && class_for("with", data, frame) != "data.frame")) {
    return nullptr;
  }
  const Protected closure(call_r("cudr", "function_of_fields", {data, origin_of(code), frame}));
  const Tree function = read_closure(closure);
  if (Script::of(function).needs_own_closure) return nullptr;
  return call_r("cudr", "called_with_fields", {Protected(Script::of(function).twin(frame)), data});
}

}  // namespace cudr::compiler
