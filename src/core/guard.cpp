// Where R's long jumps and C++'s exceptions turn into one another.

// Rcpp insists on coming before R's own headers.
// clang-format off
#include <Rcpp/Lightest>
// clang-format on

#include <cudr/convert.h>
#include <cudr/guard.h>

#include <new>

#include "core/calls_into_r.h"
#include "core/guard_in_line.h"

namespace cudr {
namespace {

struct Registry {
  std::vector<R_CallMethodDef> routines;
  std::vector<void (*)(DllInfo*)> load_hooks;
};

Registry& registry() {
  static Registry instance;
  return instance;
}

struct FieldToR {
  SEXP operator()(int value) const { return Rf_ScalarInteger(value); }
  SEXP operator()(double value) const { return Rf_ScalarReal(value); }
  SEXP operator()(const std::string& value) const { return r_string(value); }
  SEXP operator()(const std::shared_ptr<Root>& value) const { return value->get(); }
};

SEXP make_condition(const Error& error) {
  ListBuilder fields;
  fields.add("message", r_string(error.what())).add("call", R_NilValue);
  for (const auto& [name, value] : error.fields()) fields.add(name, std::visit(FieldToR(), value));
  std::vector<std::string> classes = error.classes();
  classes.insert(classes.end(), {"cudr_error", "error", "condition"});
  const Protected condition(fields.list());
  Rf_setAttrib(condition, R_ClassSymbol, Protected(r_strings(classes)));
  return condition;
}

// Only an R function can see the call of the wrapper that made the .Call().
SEXP condition_raiser = nullptr;
constexpr const char* kConditionRaiser =
    "function(condition) {"
    "  if (sys.nframe() > 1L) condition$call <- sys.call(-1L);"
    "  stop(condition)"
    "}";

}  // namespace

SEXP call_safely(FunctionRef<SEXP()> body) {
  struct Call {
    FunctionRef<SEXP()> body;
    SEXP result;
    std::exception_ptr thrown;
  } call{body, nullptr, nullptr};
  ++calls_into_r;
  // The result bypasses R's token, whose reference would make the first change to it a copy.
  Rcpp::unwindProtect(
      [](void* data) -> SEXP {
        auto& pending = *static_cast<Call*>(data);
        // An exception may not cross R's frames.
        try {
          pending.result = pending.body();
        } catch (...) {
          pending.thrown = std::current_exception();
        }
        return R_NilValue;
      },
      &call);
  if (call.thrown) std::rethrow_exception(call.thrown);
  return call.result;
}

Escape current_escape() {
  const auto raising = [](const Error& error) {
    return Escape{Rf_protect(make_condition(error)), nullptr};
  };
  try {
    throw;
  } catch (const Rcpp::LongjumpException& exception) {
    return {nullptr, exception.token};
  } catch (const Error& error) {
    return raising(error);
  } catch (const std::bad_alloc&) {
    return raising(Error("cudr_memory_error", "Out of host memory."));
  } catch (const std::exception& exception) {
    return raising(Error("cudr_internal_error", exception.what()));
  }
}

SEXP escape_to_r(Escape escape) {
  if (escape.jump != nullptr) Rcpp::internal::resumeJump(escape.jump);
  Rf_eval(Rf_protect(Rf_lang2(condition_raiser, escape.condition)), R_BaseEnv);
  Rf_unprotect(2);
  return R_NilValue;
}

SEXP guard(FunctionRef<SEXP()> body) { return guard_in_line(body); }

Registration::Registration(const char* name, DL_FUNC routine, int argument_count) {
  registry().routines.push_back({name, routine, argument_count});
}

Registration::Registration(const R_CallMethodDef* routines) {
  for (; routines->name != nullptr; ++routines) registry().routines.push_back(*routines);
}

Registration::Registration(void (*on_load)(DllInfo*)) { registry().load_hooks.push_back(on_load); }

void initialize_package(DllInfo* dll) {
  registry().routines.push_back({nullptr, nullptr, 0});
  R_registerRoutines(dll, nullptr, registry().routines.data(), nullptr, nullptr);
  R_useDynamicSymbols(dll, FALSE);
  condition_raiser = R_ParseEvalString(kConditionRaiser, R_BaseEnv);
  R_PreserveObject(condition_raiser);
  for (const auto hook : registry().load_hooks) hook(dll);
}

}  // namespace cudr
