#include "compiler/plan/r_functions.h"

#include <unordered_map>

namespace cudr::compiler {
namespace {

SEXP namespace_named(const char* name) {
  return call_r("base", "asNamespace", {Protected(r_string(name))});
}

SEXP stats_namespace() {
  static SEXP space = namespace_named("stats");
  return space;
}

SEXP cudr_namespace() {
  static SEXP space = namespace_named("cudr");
  return space;
}

SEXP find_standard(const std::string& name) {
  SEXP symbol = Rf_install(name.c_str());
  for (SEXP space : {R_BaseNamespace, stats_namespace()}) {
    if (R_existsVarInFrame(space, symbol) == TRUE) return evaluate(symbol, space);
  }
  return evaluate(symbol, cudr_namespace());
}

struct Functions {
  Functions() {
    for (const Builtin& row : all_builtins()) {
      SEXP function = find_standard(row.name);
      rows.emplace(function, &row);
      functions.emplace(&row, Root(function));
    }
  }
  std::unordered_map<SEXP, const Builtin*> rows;
  std::unordered_map<const Builtin*, Root> functions;
};

const Functions& standard_functions() {
  static const auto* functions = new Functions();
  return *functions;
}

// Serialization, and testthat's clone of a namespace, make copies of functions.
const Builtin* row_of_copy(SEXP function) {
  if (TYPEOF(function) != CLOSXP) return nullptr;
  SEXP home = closure_environment(function);
  if (home != cudr_namespace() && !is_standard_environment(home)) return nullptr;
  constexpr int kAsIdenticalDoes = 16;
  for (const auto& [standard, row] : standard_functions().rows) {
    if (TYPEOF(standard) == CLOSXP && closure_environment(standard) == home &&
        R_compute_identical(R_ClosureExpr(standard), R_ClosureExpr(function), kAsIdenticalDoes) &&
        R_compute_identical(standard, function, kAsIdenticalDoes)) {
      return row;
    }
  }
  return nullptr;
}

}  // namespace

bool is_standard_environment(SEXP environment) {
  static SEXP utils = namespace_named("utils");
  return environment == R_BaseNamespace || environment == stats_namespace() || environment == utils;
}

SEXP symbol_named(const std::string& name) { return Rf_installTrChar(Protected(r_char(name))); }

SEXP quoted(SEXP value) {
  const bool is_code =
      TYPEOF(value) == LANGSXP || (TYPEOF(value) == SYMSXP && value != R_MissingArg);
  return is_code ? Rf_lang2(Rf_install("quote"), value) : value;
}

void stop_in_r(const std::string& message, SEXP call) {
  const Protected text(r_string(message));
  call_r("base", "stop", {Protected(call_r("base", "simpleError", {text, call}))});
}

const Builtin* row_of(SEXP function) {
  const auto& rows = standard_functions().rows;
  if (const auto row = rows.find(function); row != rows.end()) return row->second;
  if (const Builtin* row = row_of_copy(function)) return row;
  if (Rf_isS4(function) == FALSE || Rf_inherits(function, "standardGeneric") != TRUE)
    return nullptr;
  // A base function that a package has made generic still does the same with plain vectors.
  SEXP name = Rf_getAttrib(function, Rf_install("generic"));
  const std::string package = utf8(Rf_asChar(Rf_getAttrib(name, Rf_install("package"))));
  for (const Builtin& row : all_builtins()) {
    if (row.name == utf8(Rf_asChar(name)) && (package == "base" || package == "stats")) return &row;
  }
  return nullptr;
}

SEXP function_of(const Builtin& row) { return standard_functions().functions.at(&row); }

SEXP macro_of(const Builtin& row) { return internal_function(row.macro); }

SEXP internal_function(const char* name) { return evaluate(Rf_install(name), cudr_namespace()); }

SEXP original_of(SEXP function) {
  static SEXP original = Rf_install("original");
  if (Rf_isObject(function) != TRUE || Rf_inherits(function, "gpu_function") != TRUE)
    return function;
  SEXP given = Rf_getAttrib(function, original);
  return Rf_isFunction(given) == TRUE ? given : function;
}

}  // namespace cudr::compiler
