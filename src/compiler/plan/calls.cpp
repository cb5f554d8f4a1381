// What R calls.

#include <cudr/guard.h>

#include "compiler/plan/fusion.h"
#include "compiler/plan/interpreter.h"
#include "compiler/plan/journal.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/uploads.h"
#include "saving/saving.h"

namespace cudr::compiler {
namespace {

// What a gpu_function keeps between calls. All of it can be made again, so none of it is saved.
class Plan final : public Handle, public Saveable {
 public:
  const char* type() const override { return "cudr_plan"; }
  SEXP saved_fields() override { return ListBuilder().list(); }

  Tree function;  // its nodes hold the kernels
  Uploads uploads;
};

const Restorer kRestorer("cudr_plan", [](const Saved&) -> std::shared_ptr<Handle> {
  return std::make_shared<Plan>();
});

SEXP new_plan() { return wrap_saveable(std::make_shared<Plan>()); }
CUDR_EXPORT(new_plan);

void announce_plain_r() {
  static bool said = false;
  if (can_launch() || std::exchange(said, true)) return;
  inform(
      "There is neither a GPU nor NVRTC, so gpu_function() checks each loop and then runs it in "
      "plain R. See ?gpu_install_nvrtc.");
}

// Saved functions call this, so its arguments must stay as they are.
SEXP run_plan(SEXP handle, SEXP closure, SEXP environment) {
  const auto plan = share(as_handle<Plan>(handle, "plan", "a plan"));
  if (TYPEOF(closure) != CLOSXP) reject("f", "a function written in R", closure);
  if (TYPEOF(environment) != ENVSXP) reject("frame", "an environment", environment);
  if (plan->function == nullptr) plan->function = read_closure(closure);
  announce_plain_r();
  const UploadScope uploads(plan->uploads);
  Frame frame(environment, closure_environment(closure), *plan->function);
  const Item result = Interpreter(frame).run_body();
  const Protected value(to_result(result, frame.has_array_argument));
  collect_warnings();
  return value;
}
CUDR_EXPORT(run_plan);

bool has_array(const Call& call) {
  for (const Item& item : call.items) {
    if (item->array != nullptr) return true;
  }
  return false;
}

// gpu_function() of one of R's own functions. A row goes by its name, because R copies closures.
SEXP run_standard_function(SEXP given, SEXP arguments) {
  announce_plain_r();
  SEXP function =
      TYPEOF(given) == STRSXP ? function_of(builtin_named(as_string(given, "f"))) : given;
  Call call = from_arguments(arguments)->call;
  const bool as_arrays = has_array(call);
  const Protected value(
      to_result(call_function(function, std::move(call), R_GlobalEnv), as_arrays));
  collect_warnings();
  return value;
}
CUDR_EXPORT(run_standard_function);

SEXP name_of_row(SEXP function) {
  if (Rf_isFunction(function) != TRUE) reject("f", "a function", function);
  const Builtin* row = row_of(function);
  return row == nullptr ? R_NilValue : r_string(row->name);
}
CUDR_EXPORT(name_of_row);

SEXP run_method(SEXP generic, Call call) {
  call.row = &builtin_named(CHAR(Rf_asChar(generic)));
  const bool summarizes = call.row->role == Role::kSummary || call.row->role == Role::kMacro;
  // The work goes where the data is.
  std::optional<StreamScope> scope;
  for (const Item& item : call.items) {
    if (item->array != nullptr && !scope && &item->array->stream() != &current_stream())
      scope.emplace(item->array->stream());
  }
  const Item result = apply(std::move(call));
  return summarizes ? to_r(result) : to_gpu_array(result);
}

SEXP array_operator(SEXP generic, SEXP first, SEXP second) {
  return run_method(generic, {nullptr, {from_r(first), from_r(second)}, {"", ""}});
}
CUDR_EXPORT(array_operator);

SEXP array_function(SEXP generic, SEXP arguments) {
  return run_method(generic, from_arguments(arguments)->call);
}
CUDR_EXPORT(array_function);

SEXP explain_call(SEXP thunk) {
  const Journal journal;
  const Protected value(call_r(thunk));
  ListBuilder result;
  result.add("value", value);
  return result.add("journal", journal.tables()).list();
}
CUDR_EXPORT(explain_call);

}  // namespace
}  // namespace cudr::compiler
