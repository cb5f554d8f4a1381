#include "compiler/plan/variables.h"

#include <algorithm>

#include "compiler/plan/r_functions.h"

namespace cudr::compiler {
namespace {

bool has_effects(SEXP code) {
  static const Names kEffects = {"stop", "warning", "message", "cat", "print", "<-", "<<-", "="};
  if (TYPEOF(code) != LANGSXP) return false;
  if (TYPEOF(CAR(code)) == SYMSXP) {
    const std::string name = CHAR(PRINTNAME(CAR(code)));
    if (name == "function") return false;
    if (kEffects.count(name) != 0) return true;
  }
  for (SEXP rest = CDR(code); rest != R_NilValue; rest = CDR(rest)) {
    if (has_effects(CAR(rest))) return true;
  }
  return false;
}

// Which frame the code came from is not known, so each name is looked up from all of them.
bool mentions_array(SEXP code, SEXP frames, std::vector<SEXP>& seen) {
  if (TYPEOF(code) == LANGSXP) {
    for (SEXP rest = CDR(code); rest != R_NilValue; rest = CDR(rest)) {
      if (mentions_array(CAR(rest), frames, seen)) return true;
    }
    return calls_cudr(code);
  }
  if (TYPEOF(code) != SYMSXP) return Rf_inherits(code, "gpu_array") == TRUE;
  if (code == R_MissingArg || code == R_DotsSymbol ||
      std::count(seen.begin(), seen.end(), code) != 0)
    return false;
  seen.push_back(code);
  const auto leads_to_array = [&](SEXP frame) {
    SEXP home = home_of(code, frame);
    if (home == nullptr || R_BindingIsActive(code, home) == TRUE) return false;
    const Protected value(home == R_GlobalEnv ? evaluate(code, home) : code_or_value(code, home));
    return mentions_array(value, frames, seen);
  };
  for (SEXP rest = frames; rest != R_NilValue; rest = CDR(rest)) {
    if (leads_to_array(CAR(rest))) return true;
  }
  return leads_to_array(R_GlobalEnv);
}

bool has_element(SEXP whole, const std::string& name) {
  SEXP names = Rf_getAttrib(whole, R_NamesSymbol);
  for (R_xlen_t k = 0; k < Rf_xlength(names); ++k) {
    if (utf8(STRING_ELT(names, k)) == name) return true;
  }
  return false;
}

}  // namespace

SEXP home_of(SEXP symbol, SEXP environment) {
  for (; environment != R_EmptyEnv; environment = parent_environment(environment)) {
    if (R_existsVarInFrame(environment, symbol) == TRUE) return environment;
  }
  return nullptr;
}

void define_variable(SEXP symbol, SEXP value, SEXP environment) {
  const Protected kept(value);
  call_safely([&] {
    Rf_defineVar(symbol, value, environment);
    return R_NilValue;
  });
}

SEXP code_or_value(SEXP symbol, SEXP frame) {
  static SEXP substitute = evaluate(Rf_install("substitute"), R_BaseEnv);
  // R puts the answer in a cell, which would count as a holder for good. This one can be emptied.
  SEXP cell = CDR(evaluate(Rf_lang2(substitute, Protected(Rf_lang2(R_NilValue, symbol))), frame));
  if (cell == R_NilValue) return R_NilValue;
  SEXP answer = CAR(cell);
  SETCAR(cell, R_NilValue);
  return answer;
}

bool calls_cudr(SEXP code) {
  if (TYPEOF(code) == SYMSXP) return starts_with(CHAR(PRINTNAME(code)), "gpu_");
  for (; TYPEOF(code) == LANGSXP || TYPEOF(code) == LISTSXP; code = CDR(code)) {
    const bool is_called = TYPEOF(code) == LANGSXP || TYPEOF(CAR(code)) == LANGSXP;
    if (is_called && calls_cudr(CAR(code))) return true;
  }
  return false;
}

bool seems_to_be_array(SEXP symbol, SEXP frame) {
  if (R_BindingIsActive(symbol, frame) == TRUE) return false;
  const Protected code(code_or_value(symbol, frame));
  if (TYPEOF(code) != SYMSXP && TYPEOF(code) != LANGSXP)
    return Rf_inherits(code, "gpu_array") == TRUE;
  if (has_effects(code)) return false;
  if (TYPEOF(code) == LANGSXP && calls_cudr(code)) return true;
  static const Root& look = *new Root(internal_function("frames_and_global_handlers"));
  const Protected found(call_r(look));
  std::vector<SEXP> seen;
  return mentions_array(code, VECTOR_ELT(found, 0), seen);
}

Reading reading_of(SEXP symbol, SEXP home) {
  if (R_BindingIsActive(symbol, home) == TRUE) return Reading::kHasEffects;
  if (home == R_GlobalEnv || home == R_BaseEnv || R_IsNamespaceEnv(home) == TRUE) {
    return Reading::kHarmless;
  }
  SEXP code = code_or_value(symbol, home);
  if (code == R_MissingArg) return Reading::kMissing;
  return has_effects(code) ? Reading::kHasEffects : Reading::kHarmless;
}

SEXP function_named(SEXP symbol, SEXP environment) {
  return call_safely([&] { return Rf_findFun(symbol, environment); });
}

SEXP function_if_any(SEXP symbol, SEXP environment) {
  for (SEXP home = home_of(symbol, environment); home != nullptr;
       home = home_of(symbol, parent_environment(home))) {
    if (reading_of(symbol, home) == Reading::kMissing) return nullptr;
    if (SEXP value = evaluate(symbol, home); Rf_isFunction(value) == TRUE) return value;
  }
  return nullptr;
}

std::string why_not_plain_field(SEXP whole, SEXP accessor, const std::string& name,
                                SEXP environment) {
  static const Names kTables = {"data.frame", "data.table", "tbl_df"};
  const std::string absent = concat("there is no element called `", name, "`");
  SEXP classes = Rf_getAttrib(whole, R_ClassSymbol);
  for (R_xlen_t k = 0; k < Rf_xlength(classes); ++k) {
    const std::string r_class = utf8(STRING_ELT(classes, k));
    if (s3_method(CHAR(PRINTNAME(accessor)), r_class, environment) == nullptr) continue;
    if (kTables.count(r_class) != 0) return has_element(whole, name) ? "" : absent;
    return concat("the class \"", r_class, "\" has its own way to give `", name,
                  "`; take the field out before the loop");
  }
  if (TYPEOF(whole) == ENVSXP) {
    SEXP symbol = symbol_named(name);
    const bool runs_code =
        R_existsVarInFrame(whole, symbol) == TRUE && R_BindingIsActive(symbol, whole) == TRUE;
    return runs_code ? concat("reading `", name, "` runs code; copy it before the loop") : "";
  }
  const bool would_fail = accessor != R_BracketSymbol && TYPEOF(whole) != VECSXP &&
                          (accessor == R_DollarSymbol || !has_element(whole, name));
  return would_fail ? absent : "";
}

std::string why_not_plain_column(SEXP frame, const std::string& name) {
  SEXP classes = Rf_getAttrib(frame, R_ClassSymbol);
  SEXP column = list_element(frame, name);
  const bool is_plain = Rf_xlength(classes) == 1 && Rf_inherits(frame, "data.frame") == TRUE &&
                        column != R_NilValue && Rf_getAttrib(column, R_DimSymbol) == R_NilValue;
  return is_plain ? ""
                  : concat("`[` takes a column by name only from a plain data frame, and only if ",
                           "it is a vector; write d$", name, "[i]");
}

}  // namespace cudr::compiler
