// What R calls.

#include <cudr/guard.h>

#include "compiler/handover/region.h"
#include "compiler/plan/journal.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/r_functions.h"
#include "saving/saving.h"

namespace cudr::compiler {
namespace {

// What a gpu_function keeps between calls. All of it can be made again, so none of it is saved.
class Plan final : public Handle, public Saveable {
 public:
  const char* type() const override { return "cudr_plan"; }
  SEXP saved_fields() override { return ListBuilder().list(); }

  Tree function;  // its nodes hold the kernels
  bool has_advised = false;
};

const Restorer kRestorer("cudr_plan", [](const Saved&) -> std::shared_ptr<Handle> {
  return std::make_shared<Plan>();
});

SEXP new_plan() { return wrap_saveable(std::make_shared<Plan>()); }
CUDR_EXPORT(new_plan);

void announce_plain_r() {
  static bool said = false;
  if (can_launch() || std::exchange(said, true)) return;
  inform("There is neither a GPU nor NVRTC, so gpu_function() runs in plain R. See ?gpu_install.");
}

SEXP run_function(SEXP handle, SEXP closure, SEXP frame, bool is_strict, bool is_single) {
  const auto plan = share(as_handle<Plan>(handle, "plan", "a plan"));
  if (TYPEOF(closure) != CLOSXP) reject("f", "a function written in R", closure);
  if (TYPEOF(frame) != ENVSXP) reject("frame", "an environment", frame);
  if (plan->function == nullptr) plan->function = read_closure(closure);
  announce_plain_r();
  const UploadScope uploads;
  Session session(is_strict, is_single, plan->has_advised);
  session.has_outermost = true;
  const Session::Entry entry(session, plan->function, frame);
  hand_over_defaults(entry.activation);
  return session.finish(evaluate(entry.activation.script.rewritten_body(), frame),
                        ends_invisibly(*plan->function->head));
}

// Functions that were saved in format version 1 call this.
SEXP run_plan(SEXP handle, SEXP closure, SEXP frame) {
  return run_function(handle, closure, frame, false, false);
}
CUDR_EXPORT(run_plan);

// gpu_function() of one of R's own functions. A row goes by its name, because R copies closures.
SEXP standard_function(SEXP given) {
  return TYPEOF(given) == STRSXP ? function_of(builtin_named(as_string(given, "f"))) : given;
}
CUDR_EXPORT(standard_function);

// Functions that were saved in format version 1 call this too.
SEXP run_standard_function(SEXP given, SEXP arguments) {
  return call_r("cudr", "call_standard", {given, arguments, Rf_ScalarLogical(0)});
}
CUDR_EXPORT(run_standard_function);

SEXP name_of_row(SEXP function) {
  if (Rf_isFunction(function) != TRUE) reject("f", "a function", function);
  const Builtin* row = row_of(function);
  return row == nullptr ? R_NilValue : r_string(row->name);
}
CUDR_EXPORT(name_of_row);

SEXP can_have_sites(SEXP closure) {
  const Tree function = read_closure_if_shallow(closure);
  return r_number(function != nullptr && !Script::of(function).dispatches);
}
CUDR_EXPORT(can_have_sites);

// .External2() passes the caller's frame, and lets a result be invisible. Its arguments start with
// the routine itself.
SEXP enter_function(SEXP /*call*/, SEXP /*op*/, SEXP arguments, SEXP frame) {
  return guard([&] {
    // Only a function in single precision has a last argument to say so.
    return run_function(CADR(arguments), CADDR(arguments), frame,
                        Rf_asLogical(CADDDR(arguments)) == TRUE, Rf_length(arguments) > 4);
  });
}

// A site or a twin that is reached after its call has ended is the user's own code again.
SEXP enter_site(SEXP /*call*/, SEXP /*op*/, SEXP arguments, SEXP frame) {
  SEXP pointer = CADR(arguments);
  auto* site = static_cast<Site*>(R_ExternalPtrAddr(pointer));
  Session* session = Session::current();
  Activation* activation =
      site != nullptr && session != nullptr ? session->activation_of(frame) : nullptr;
  if (activation == nullptr) return Rf_eval(R_ExternalPtrProtected(pointer), frame);
  return guard([&] { return Region(*session, *activation).run(*site); });
}

SEXP enter_twin(SEXP /*call*/, SEXP /*op*/, SEXP arguments, SEXP frame) {
  SEXP pointer = CADR(arguments);
  auto* script = static_cast<Script*>(R_ExternalPtrAddr(pointer));
  Session* session = Session::current();
  if (script == nullptr || session == nullptr)
    return Rf_eval(R_ExternalPtrProtected(pointer), frame);
  // Outside the guard, return() is as quick as in any function.
  SEXP own_body = guard([&] { return body_if_idle(*script, *session, frame); });
  if (own_body != R_NilValue) return Rf_eval(own_body, frame);
  return guard([&] { return run_twin(*script, *session, frame); });
}

template <SEXP (*kRoutine)(SEXP, SEXP, SEXP, SEXP)>
SEXP address_of() {
  static const Root& address = *new Root(R_MakeExternalPtrFn(
      function_cast<DL_FUNC>(kRoutine), Rf_install("native symbol"), R_NilValue));
  return address;
}

SEXP entry_for_functions() { return address_of<enter_function>(); }
CUDR_EXPORT(entry_for_functions);

SEXP entry_for_sites() { return address_of<enter_site>(); }
CUDR_EXPORT(entry_for_sites);

SEXP explain_call(SEXP thunk) {
  const Journal journal;
  const Protected value(call_r(thunk));
  ListBuilder result;
  result.add("value", value);
  return result.add("journal", journal.tables()).list();
}
CUDR_EXPORT(explain_call);

}  // namespace

SEXP site_entry() { return address_of<enter_site>(); }

SEXP twin_entry() { return address_of<enter_twin>(); }

}  // namespace cudr::compiler
