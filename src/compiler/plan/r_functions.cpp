#include "compiler/plan/r_functions.h"

#include <algorithm>
#include <unordered_map>

#include "compiler/plan/variables.h"

namespace cudr::compiler {
namespace {

SEXP namespace_named(const char* name) {
  return call_r("base", "asNamespace", {Protected(r_string(name))});
}

SEXP stats_namespace() {
  static SEXP space = namespace_named("stats");
  return space;
}

SEXP find_standard(const std::string& name) {
  SEXP symbol = Rf_install(name.c_str());
  for (SEXP space : {R_BaseNamespace, stats_namespace(), namespace_named("utils"),
                     namespace_named("graphics")}) {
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
    // On older versions of R, cudr's own stands in front of base's.
    rows.emplace(internal_function("%*%"), &builtin_named("%*%"));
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

SEXP method_named(SEXP name, SEXP environment) {
  if (SEXP method = function_if_any(name, environment)) return method;
  static SEXP table_name = Rf_install(".__S3MethodsTable__.");
  static SEXP tables[] = {evaluate(table_name, R_BaseNamespace),
                          evaluate(table_name, stats_namespace()),
                          evaluate(table_name, namespace_named("utils")),
                          evaluate(table_name, namespace_named("graphics"))};
  for (SEXP table : tables) {
    if (R_existsVarInFrame(table, name) == TRUE) return evaluate(name, table);
  }
  return nullptr;
}

// The names of the S3 methods that a row's function may call for a plain vector or matrix.
const std::vector<SEXP>& method_names(const Builtin& row) {
  static const std::pair<const char*, const char*> kGenerics[] = {
      {"mean", "mean"},
      {"t", "t"},
      {"aperm", "aperm"},
      {"rev", "rev"},
      {"sort", "sort"},
      {"median", "median"},
      {"diff", "diff"},
      {"quantile", "quantile"},
      {"seq", "seq"},
      {"head", "head"},
      {"tail", "tail"},
      {"solve", "solve"},
      {"mahalanobis", "solve"},
      {"chol", "chol"},
      {"determinant", "determinant"},
      {"det", "determinant"},
      {"qr", "qr"},
      {"qr.solve", "qr"},
      {"prcomp", "prcomp"},
      {"scale", "scale"},
      {"cut", "cut"},
      {"rowsum", "rowsum"},
      {"unique", "unique"},
      {"duplicated", "duplicated"},
      {"mad", "median"},
      {"IQR", "quantile"},
      {"t.test", "t.test"},
      {"var.test", "var.test"},
      {"wilcox.test", "wilcox.test"},
      {"density", "density"},
      {"summary", "summary"},
      {"hist", "hist"},
      {"pacf", "pacf"},
      {"aggregate", "aggregate"},
      {"as.dist", "as.dist"},
      {"ks.test", "ks.test"},
      {"kruskal.test", "kruskal.test"},
      {"split", "split"},
      {"with", "with"},
      {"subset", "subset"},
      {"as.list", "as.list"},
      {"as.matrix", "as.matrix"},
      {"na.omit", "na.omit"},
      {"anyDuplicated", "anyDuplicated"},
      {"levels", "levels"},
      {"cor.test", "cor.test"},
      {"weighted.mean", "weighted.mean"}};
  static auto& known = *new std::unordered_map<const Builtin*, std::vector<SEXP>>();
  const auto [entry, is_new] = known.try_emplace(&row);
  if (!is_new) return entry->second;
  for (const auto& [function, generic] : kGenerics) {
    if (row.name != function) continue;
    for (const char* implicit :
         {"matrix", "array", "integer", "double", "numeric", "logical", "factor", "default"}) {
      entry->second.push_back(symbol_named(concat(generic, ".", implicit)));
    }
  }
  return entry->second;
}

bool has_s4_method_for_vectors(SEXP generic) {
  static const Names kPlain = {"ANY",     "missing", "NULL",   "vector", "numeric",   "double",
                               "integer", "logical", "matrix", "array",  "structure", "factor"};
  static SEXP table_name = Rf_install(".MTable");
  // That package's kronecker() stands in front of base's, and only passes the call on.
  static SEXP methods = namespace_named("methods");
  const Protected table(evaluate(table_name, closure_environment(generic)));
  const Protected signatures(evaluate(Rf_lang2(R_NamesSymbol, table), R_BaseEnv));
  for (R_xlen_t k = 0; k < Rf_xlength(signatures); ++k) {
    std::string_view rest = CHAR(STRING_ELT(signatures, k));
    bool is_plain = true;
    while (is_plain && !rest.empty()) {
      const std::size_t end = std::min(rest.find('#'), rest.size());
      is_plain = kPlain.count(std::string(rest.substr(0, end))) != 0;
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
    if (!is_plain) continue;
    SEXP method = evaluate(Rf_installTrChar(STRING_ELT(signatures, k)), table);
    if (TYPEOF(method) == CLOSXP && Rf_inherits(method, "derivedDefaultMethod") != TRUE &&
        !is_standard_environment(closure_environment(method)) &&
        call_r("base", "topenv", {closure_environment(method)}) != methods) {
      return true;
    }
  }
  return false;
}

}  // namespace

SEXP cudr_namespace() {
  static SEXP space = namespace_named("cudr");
  return space;
}

bool has_users_method(const Builtin& row, SEXP function, SEXP environment) {
  if (TYPEOF(function) != CLOSXP) return false;
  if (Rf_isS4(function) != FALSE && has_s4_method_for_vectors(function)) return true;
  const std::vector<SEXP>& names = method_names(row);
  return std::any_of(names.begin(), names.end(), [&](SEXP name) {
    SEXP method = method_named(name, environment);
    return method != nullptr && !is_standard_closure(method);
  });
}

SEXP s3_method(const std::string& generic, const std::string& r_class, SEXP environment) {
  return method_named(symbol_named(concat(generic, ".", r_class)), environment);
}

bool is_standard_environment(SEXP environment) {
  static SEXP utils = namespace_named("utils");
  static SEXP graphics = namespace_named("graphics");
  return environment == R_BaseNamespace || environment == stats_namespace() ||
         environment == utils || environment == graphics;
}

bool is_standard_closure(SEXP function) {
  return TYPEOF(function) == CLOSXP && is_standard_environment(closure_environment(function));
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
  // A package may have made one of R's functions generic: see has_users_method().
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
