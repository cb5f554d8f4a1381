#include "algorithm/cublas.h"

#include <cudr/platform.h>

#include <algorithm>

#include "device/work.h"
#include "driver/driver.h"
#include "driver/nvrtc_library.h"
#include "generated/cublas_entries.h"

namespace cudr {
namespace {

// Loading cuBLAS takes far longer than our own kernel needs for fewer multiplications than this.
constexpr double kLargeProduct = 1 << 27;

// Failing the library path, cuBLAS lies beside NVRTC in a toolkit, and in a sibling folder among
// pip's wheels. It must not be of a later major release than the driver.
void* load_cublas() {
  const std::string folder = nvrtc_path().substr(0, nvrtc_path().rfind('/'));
  for (int major = std::min(driver().version / 1000, 13); major >= 12; --major) {
    const std::string name = concat("libcublas.so.", major);
    for (const std::string& place : {std::string(), folder + "/", folder + "/../../cublas/lib/"}) {
      std::string problem;
      if (void* library = platform::open_library(place + name, problem)) return library;
    }
  }
  return nullptr;
}

// Null where there is none.
void* find_cublas() {
  static void* const library = load_cublas();
  return library;
}

// A handle has one workspace, so calls on different streams are kept in order.
class Blas {
 public:
  explicit Blas(Device& device) {
    const ContextScope scope(device.context());
    if (cublas::cublasCreate_v2.unchecked(&handle_) != CUBLAS_STATUS_SUCCESS) handle_ = nullptr;
  }

  // Null if cuBLAS does not work on this device.
  cublasHandle_t handle() const { return handle_; }

  void take_turn(Stream& stream) {
    if (!turn_) turn_ = Allocation::create(stream, 1);
    turn_->use(stream, Access::kWrite);
  }

 private:
  cublasHandle_t handle_ = nullptr;
  std::shared_ptr<Allocation> turn_;
};

template <typename T, typename Gemm>
void call_gemm(Gemm& gemm, Stream& stream, Blas& blas, const algorithm::Factor& a,
               const algorithm::Factor& b, const Array& out) {
  const auto* left = reinterpret_cast<const T*>(a.array->use(stream, Access::kRead));
  const auto* right = reinterpret_cast<const T*>(b.array->use(stream, Access::kRead));
  auto* result = reinterpret_cast<T*>(out.use(stream, Access::kWrite));
  const auto narrow = [](algorithm::Count extent) { return static_cast<int>(extent); };
  const T one = 1;
  const T zero = 0;
  blas.take_turn(stream);
  const Work work(stream, WorkKind::kKernel, gemm.routine());
  cublas::cublasSetStream_v2(blas.handle(), stream.get());
  gemm(blas.handle(), a.transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
       b.transposed ? CUBLAS_OP_T : CUBLAS_OP_N, narrow(a.height()), narrow(b.width()),
       narrow(a.width()), &one, left, narrow(a.rows), right, narrow(b.rows), &zero, result,
       narrow(a.height()));
}

}  // namespace

Library cublas::library{"cuBLAS", "cublas_error", cublas::status_name, find_cublas};

bool algorithm::multiply_with_cublas(Stream& stream, const Factor& a, const Factor& b,
                                     const Array& out) {
  // In a capture cuBLAS would put allocations of its own into the graph.
  if (stream.device().is_cpu() || stream.capture() != nullptr) return false;
  const double multiplications = static_cast<double>(out.length()) * static_cast<double>(a.width());
  if (multiplications < kLargeProduct || find_cublas() == nullptr) return false;
  Blas& blas = stream.device().state<Blas>();
  if (blas.handle() == nullptr) return false;
  if (out.element_type() == ElementType::kFloat64) {
    call_gemm<double>(cublas::cublasDgemm_v2, stream, blas, a, b, out);
  } else {
    call_gemm<float>(cublas::cublasSgemm_v2, stream, blas, a, b, out);
  }
  return true;
}

}  // namespace cudr
