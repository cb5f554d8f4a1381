#include "algorithm/cufft.h"

#include <algorithm>
#include <list>

#include "algorithm/libraries.h"
#include "algorithm/matrix.h"
#include "array/transfer.h"
#include "device/work.h"
#include "generated/cufft_entries.h"

namespace cudr {

Library cufft::library{"cuFFT", "cufft_error", cufft::status_name,
                       [] { return algorithm::cufft_library.handle; }};

namespace algorithm {
namespace {

using namespace cufft;

constexpr std::size_t kHighestRank = 3;
constexpr std::size_t kMostPlans = 16;
constexpr int kForward = -1;
constexpr int kInverse = 1;

struct Plan {
  std::vector<Count> extents;  // as cuFFT counts them: the one that varies fastest is last
  Count batch = 1;
  cufftHandle handle = 0;
  std::size_t work_bytes = 0;
};

// Making a plan takes far longer than using it. Plans borrow their workspace for each transform,
// so those that are kept hold little memory, and serve any stream.
class Plans {
 public:
  explicit Plans(Device& device) : device_(device) {}

  // Null if cuFFT cannot make it.
  const Plan* find(Plan wanted) {
    const auto found = std::find_if(recent_.begin(), recent_.end(), [&](const Plan& plan) {
      return plan.extents == wanted.extents && plan.batch == wanted.batch;
    });
    if (found != recent_.end()) {
      recent_.splice(recent_.begin(), recent_, found);
      return &recent_.front();
    }
    const ContextScope scope(device_.context());
    if (recent_.size() == kMostPlans) drop_oldest();
    return make(wanted) ? &recent_.emplace_front(std::move(wanted)) : nullptr;
  }

 private:
  static bool make(Plan& plan) {
    if (cufftCreate.unchecked(&plan.handle) != CUFFT_SUCCESS) return false;
    const bool is_made =
        cufftSetAutoAllocation.unchecked(plan.handle, 0) == CUFFT_SUCCESS &&
        cufftMakePlanMany64.unchecked(plan.handle, static_cast<int>(plan.extents.size()),
                                      plan.extents.data(), nullptr, 1, 0, nullptr, 1, 0, CUFFT_Z2Z,
                                      plan.batch, &plan.work_bytes) == CUFFT_SUCCESS;
    if (!is_made) cufftDestroy.quietly(plan.handle);
    return is_made;
  }

  void drop_oldest() {
    // A transform may still be reading the plan's tables.
    wait_for_context();
    cufftDestroy.quietly(recent_.back().handle);
    recent_.pop_back();
  }

  Device& device_;
  std::list<Plan> recent_;
};

cufftDoubleComplex* elements(const Array& array, Stream& stream, Access access) {
  return reinterpret_cast<cufftDoubleComplex*>(array.use(stream, access));
}

Count product_of(const std::vector<Count>& extents) {
  Count product = 1;
  for (const Count extent : extents) product *= extent;
  return product;
}

// `in` and `out` may be one array.
bool transform(Stream& stream, const Array& in, const Array& out, const std::vector<Count>& extents,
               bool is_inverse) {
  const Plan* found = stream.device().state<Plans>().find(
      {{extents.rbegin(), extents.rend()}, length_of(in) / product_of(extents)});
  if (found == nullptr) return false;
  const Plan plan = *found;
  const ArrayPtr workspace = new_array(stream, ElementType::kUint8,
                                       std::max<Count>(static_cast<Count>(plan.work_bytes), 1));
  void* room = elements(*workspace, stream, Access::kWrite);
  cufftDoubleComplex* from = elements(in, stream, Access::kRead);
  cufftDoubleComplex* to = elements(out, stream, Access::kWrite);
  const Work work(stream, WorkKind::kKernel, cufftExecZ2Z.routine());
  cufftSetStream(plan.handle, stream.get());
  cufftSetWorkArea(plan.handle, room);
  cufftExecZ2Z(plan.handle, from, to, is_inverse ? kInverse : kForward);
  return true;
}

}  // namespace

ArrayPtr fourier_transform(Stream& stream, const Array& x, std::vector<Count> extents,
                           bool is_inverse) {
  extents.erase(std::remove(extents.begin(), extents.end(), 1), extents.end());
  const bool is_ready = x.element_type() == ElementType::kComplex128 && !extents.empty();
  ArrayPtr result = is_ready ? new_array(stream, ElementType::kComplex128, length_of(x))
                             : cast(x, ElementType::kComplex128, stream, "z");
  const Array* in = is_ready ? &x : result.get();
  // Each round takes the first axes, and moves them to the back. The last restores their order.
  for (std::size_t first = 0; first < extents.size(); first += kHighestRank) {
    const auto start = extents.begin() + static_cast<std::ptrdiff_t>(first);
    const std::vector<Count> axes(
        start, start + static_cast<std::ptrdiff_t>(std::min(kHighestRank, extents.size() - first)));
    if (!transform(stream, *in, *result, axes, is_inverse)) return nullptr;
    if (extents.size() > kHighestRank)
      result = transpose(stream, *result, product_of(axes), length_of(x) / product_of(axes));
    in = result.get();
  }
  return result;
}

}  // namespace algorithm
}  // namespace cudr
