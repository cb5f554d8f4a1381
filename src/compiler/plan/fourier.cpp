// fft() and mvfft(), which cuFFT takes on a GPU.

#include "algorithm/cufft.h"
#include "algorithm/libraries.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/whole_rules.h"
#include "compiler/translate/translator.h"

namespace cudr::compiler {
namespace {

using Left = Offer::Left;

// The first element of each transform is the sum of its values, so it shows whether all are finite.
bool began_finite(const ArrayPtr& result, bool by_columns, const Shape& shape) {
  Item sums =
      from_array(by_columns ? result->seen_as(result->element_type(), Shape::with_dim(shape.dim))
                            : result->view(0, 1));
  if (by_columns) {
    sums = apply("[", {sums, from_number(Type::kInteger, 1), from_r(R_MissingArg)});
  } else {
    to_r(sums);
  }
  return apply("all", {apply("is.finite", {sums})})->value == 1;
}

template <bool kByColumns>
Offer transform(const Call& call) {
  const Items x = call.matched();
  const auto is_inverse = x.empty() ? std::nullopt : flag_or(x[1], false);
  if (!is_inverse || !suits_device(x[0]) || (kByColumns && x[0]->shape.dim.size() != 2))
    return nullptr;
  const Item& z = x[0];
  Stream& stream = current_stream();
  stream.forbid_in_capture("A Fourier transform");
  if (!stream.device().is_cpu() && !algorithm::find_cufft(stream.device()))
    return unable("cuFFT is missing; gpu_install(\"libraries\") fetches it");
  workload.add(z->shape.length);
  if (stream.device().is_cpu())
    return {Left::kForLibrary, "R stands in for cuFFT on the CPU device"};
  std::vector<algorithm::Count> extents(z->shape.dim.begin(), z->shape.dim.end());
  if (kByColumns) extents.pop_back();
  if (extents.empty()) extents = {static_cast<algorithm::Count>(z->shape.length)};
  const ArrayPtr values = algorithm::fourier_transform(stream, *to_array(z), extents, *is_inverse);
  if (values == nullptr)
    return unable("cuFFT cannot plan this transform; a length from nextn() needs less memory");
  // Which parts turn out NaN and which infinite depends on the algorithm.
  if (!began_finite(values, kByColumns, z->shape))
    return {Left::kForLibrary, "R takes over from cuFFT for values that are not finite"};
  const Item result = from_array(values);
  result->shape = z->shape;
  result->attributes = z->attributes;
  note_call(call, "library", "cuFFT");
  return result;
}

Builtin fourier(const char* name, Lower in_loops = nullptr) {
  return {name, "z, inverse = FALSE", Role::kInThread, Labels::kFirst, std::move(in_loops)};
}

const Rows kRows = {
    fourier("fft",
            [](Translator& t, Values& x) { return t.call_definition("transform_in_loop", x); }),
    fourier("mvfft"),
    defined_whole({"convolve", "...", Role::kInThread, Labels::kUnknown, nullptr},
                  "whole_convolve"),
};

const ComplexRules kTakeComplex({"fft", "mvfft", "convolve"}, nullptr);

const WholeArrayRules kRules = {{"fft", transform<false>}, {"mvfft", transform<true>}};

}  // namespace
}  // namespace cudr::compiler
