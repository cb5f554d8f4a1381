#include "compiler/plan/warnings.h"

#include "compiler/plan/late_checks.h"
#include "compiler/plan/r_functions.h"

namespace cudr::compiler {
namespace {

bool are_warnings_errors() {
  static SEXP option = Rf_install("warn");
  return Rf_asInteger(Rf_GetOption1(option)) >= 2;
}

bool names_a_warning(SEXP classes) {
  for (R_xlen_t k = 0; TYPEOF(classes) == STRSXP && k < XLENGTH(classes); ++k) {
    const std::string_view name = CHAR(STRING_ELT(classes, k));
    if (name == "warning" || name == "simpleWarning" || name == "condition") return true;
  }
  return false;
}

// tryCatch() and withCallingHandlers() are base's functions of `expr` and named dots.
bool handles_warnings(SEXP frame) {
  static SEXP expr = Rf_install("expr");
  static SEXP dot_names = Rf_install("...names");
  return parent_environment(frame) == R_BaseNamespace && R_existsVarInFrame(frame, expr) == TRUE &&
         R_existsVarInFrame(frame, R_DotsSymbol) == TRUE &&
         names_a_warning(evaluate(Rf_lang1(dot_names), frame));
}

}  // namespace

// R's API does not show its stack of handlers, so the calls that make them are looked for.
bool are_warnings_watched() {
  if (are_warnings_errors()) return true;
  static const Root& look = *new Root(internal_function("frames_and_global_handlers"));
  const Protected found(call_r(look));
  for (SEXP frames = VECTOR_ELT(found, 0); frames != R_NilValue; frames = CDR(frames)) {
    if (handles_warnings(CAR(frames))) return true;
  }
  return names_a_warning(VECTOR_ELT(found, 1));
}

void give_warning(const std::string& message, SEXP call, WarningTime time) {
  if (time == WarningTime::kNever) return;
  if (time == WarningTime::kNow) {
    before_possible_warning();
    const Protected text(r_string(message));
    call_r("base", "warning", {Protected(call_r("base", "simpleWarning", {text, call}))});
  } else if (are_warnings_errors()) {
    REprintf("Warning from an earlier call: %s\n", message.c_str());
  } else {
    std::pair<SEXP, const char*> warning{call, message.c_str()};
    // No handler is in force at top level.
    R_ToplevelExec(
        [](void* data) {
          const auto& [blamed, text] = *static_cast<decltype(warning)*>(data);
          Rf_warningcall(blamed, "%s", text);
        },
        &warning);
  }
}

}  // namespace cudr::compiler
