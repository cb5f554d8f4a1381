// A derivative that R asks for is one kernel with one iteration, whose long loops threads share.

#include <cudr/guard.h>

#include <cmath>

#include "compiler/ir/dependence.h"
#include "compiler/plan/fusion.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/uploads.h"
#include "saving/saving.h"

namespace cudr::compiler {
namespace {

// The kernels can be made again, so none is saved.
class DerivativeKernels final : public Handle, public Saveable {
 public:
  const char* type() const override { return "cudr_derivative_kernels"; }
  SEXP saved_fields() override { return ListBuilder().list(); }

  // By the names of the arguments.
  std::map<std::vector<std::string>, Variants> by_form;
  // Set once the quicker kernel has given NaN: see Builder::guards_zeros.
  bool guards_zeros = false;
};

const Restorer kRestorer("cudr_derivative_kernels", [](const Saved&) -> std::shared_ptr<Handle> {
  return std::make_shared<DerivativeKernels>();
});

SEXP new_derivative_kernels() { return wrap_saveable(std::make_shared<DerivativeKernels>()); }
CUDR_EXPORT(new_derivative_kernels);

bool has_nan_derivative(SEXP numbers) {
  for (R_xlen_t k = 1; k < Rf_xlength(numbers); ++k) {
    if (std::isnan(REAL_ELT(numbers, k))) return true;
  }
  return false;
}

// Gives the value, and then the gradient or the Hessian. `wrt` has positions among the formals.
SEXP run_derivative(SEXP handle, SEXP function, SEXP wrt, SEXP order, SEXP arguments, SEXP code) {
  const auto kernels = share(as_handle<DerivativeKernels>(handle, "kernels", "kernels"));
  if (TYPEOF(wrt) != INTSXP) reject("wrt", "integers", wrt);
  if (TYPEOF(arguments) != VECSXP) reject("arguments", "a list", arguments);
  if (!can_launch()) fail(kTranslateError, "A derivative needs NVRTC. See ?gpu_install.");
  const UploadScope uploads;
  const Call call = from_arguments(arguments);
  Resolver resolver(R_BaseEnv);
  resolver.give(from_r(function), "f");
  for (std::size_t k = 0; k < call.items.size(); ++k) {
    const Item& item = call.items[k];
    if (item->is_data && item->shape.length == 1) to_r(item);
    if (item->is_data) item->name = call.tags[k];
    resolver.give(item, call.tags[k].empty() ? "argument" : call.tags[k]);
  }
  const auto translate = [&](Translator& t, Variant&) {
    Values positions;
    for (R_xlen_t k = 0; k < XLENGTH(wrt); ++k)
      positions.push_back(scalar_value(constant(Type::kInteger, INTEGER_ELT(wrt, k))));
    Values given;
    for (const std::string& tag : call.tags) {
      given.push_back(t.given(static_cast<int>(given.size()) + 1));
      given.back().tag = tag;
    }
    t.guards_zeros = kernels->guards_zeros;
    t.whole_derivative(t.given(0), Rf_asInteger(order), positions, std::move(given));
  };
  for (;; kernels->guards_zeros = true, kernels->by_form.clear()) {
    const auto variant = kernels->by_form[call.tags].find(resolver, translate);
    const Kernel& kernel = *variant->kernel;
    if (!kernel.refusal.empty()) fail(kTranslateError, kernel.refusal);
    // A second launch would make other draws.
    if (kernel.draws && !kernels->guards_zeros) continue;
    Launch launch(*variant, analyse_dependence(kernel, resolver.inputs).care, resolver, code);
    workload.add(smallest_large());
    launch.start();
    const Protected numbers(launch.fault() == nullptr ? to_r(launch.written(*kernel.result))
                                                      : R_NilValue);
    if (!kernels->guards_zeros && has_nan_derivative(numbers)) continue;
    launch.raise();
    return numbers;
  }
}
CUDR_EXPORT(run_derivative);

}  // namespace
}  // namespace cudr::compiler
