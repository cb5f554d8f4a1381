// x[mask] and rev(x), without the vector of positions that R would make for them.
#include <cudr/guard.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "array/builtin_kernels.h"
#include "array/pipeline.h"
#include "array/r_vector.h"

namespace cudr {
namespace {

using std::int64_t;
using std::size_t;

constexpr size_t kMaskPiece = size_t{1} << 21;

// A logical vector or array, a piece at a time.
class Mask {
 public:
  Mask(SEXP mask, size_t length)
      : mask_(mask), length_(length), spare_(std::min(length, kMaskPiece)) {}

  // Calls visit(index of the first flag, flags as R stores them, count).
  void for_each_piece(FunctionRef<void(size_t, const int*, size_t)> visit) {
    for (size_t first = 0; first < length_; first += kMaskPiece) {
      if (first > 0) check_interrupt();
      const size_t count = std::min(kMaskPiece, length_ - first);
      visit(first, read(first, count), count);
    }
  }

 private:
  const int* read(size_t first, size_t count) {
    const Array* array = find_array(mask_, "i");
    if (array == nullptr) {
      return static_cast<const int*>(readable_elements(mask_, first, count, spare_.data()));
    }
    download_pieces(*array->view(first, count), nullptr, ElementType::kLogical, spare_.data(), "i");
    return spare_.data();
  }

  SEXP mask_;
  size_t length_;
  std::vector<int> spare_;
};

// The elements that one piece of a mask selects.
class Chosen final : public Fetcher {
 public:
  void choose(size_t first, const int* flags, size_t count) {
    offsets_.resize(count);
    int64_t* next = offsets_.data();
    // Without a branch, which a random mask would defeat.
    for (size_t index = 0; index < count; ++index) {
      *next = flags[index] == NA_LOGICAL ? -1 : static_cast<int64_t>(first + index);
      next += flags[index] != 0 ? 1 : 0;
    }
    count_ = next - offsets_.data();
  }

  size_t count() const override { return count_; }
  size_t overhead() const override { return sizeof(int64_t); }

  void fetch(const Array& array, size_t first, size_t count, const StagingBuffer& buffer,
             Stream& stream) const override {
    // The kernel skips NA, and zero converts to any type.
    std::memset(buffer.data(), 0, count * element_size(array.element_type()));
    std::copy_n(&offsets_[first], count, gather_offsets(array, buffer, count));
    launch_gather(array, buffer, count, stream);
  }

  void mark_missing(ElementType layout, void* elements) const {
    for (size_t index = 0; index < count_; ++index) {
      if (offsets_[index] < 0) codec::store(layout, elements, index, codec::from_real(NA_REAL));
    }
  }

 private:
  std::vector<int64_t> offsets_;
  size_t count_ = 0;
};

// Whether x[subscript] is a bare vector, chosen by one flag for each element.
SEXP array_takes_as_mask(SEXP x, SEXP subscript) {
  const Shape& shape = as_array(x, "x").shape();
  if (shape.names.get() != R_NilValue || shape.dim.size() == 1) return r_number(false);
  if (const Array* mask = find_array(subscript, "i")) {
    return r_number(element_info(mask->element_type()).r_type == ElementType::kLogical &&
                    mask->length() == shape.length);
  }
  return r_number(TYPEOF(subscript) == LGLSXP && Rf_isObject(subscript) == FALSE &&
                  static_cast<size_t>(Rf_xlength(subscript)) == shape.length);
}
CUDR_EXPORT(array_takes_as_mask);

// Reads the mask twice, first for the length of the result.
SEXP array_select_by_mask(SEXP x, SEXP subscript) {
  const Array& array = as_array(x, "x");
  array.stream().forbid_in_capture("Downloading an array");
  Mask mask(subscript, array.length());
  size_t total = 0;
  mask.for_each_piece([&](size_t, const int* flags, size_t count) {
    total += count - std::count(flags, flags + count, 0);
  });
  const ElementType layout = element_info(array.element_type()).r_type;
  const Protected result(new_r_vector(layout, total));
  constexpr const char* kChanged = "The logical subscript changed while it was being read.";
  size_t done = 0;
  Chosen chosen;
  mask.for_each_piece([&](size_t first, const int* flags, size_t count) {
    chosen.choose(first, flags, count);
    if (chosen.count() > total - done) fail(kArgumentError, kChanged);
    char* elements = static_cast<char*>(writable_elements(result)) + done * element_size(layout);
    // A failed conversion counts from the start of the piece.
    const std::string where = done == 0 ? "x[...]" : concat("x[...][-(1:", done, ")]");
    download_pieces(array, &chosen, layout, elements, where.c_str());
    chosen.mark_missing(layout, elements);
    done += chosen.count();
  });
  if (done != total) fail(kArgumentError, kChanged);
  return result;
}
CUDR_EXPORT(array_select_by_mask);

SEXP array_reversed(SEXP x) {
  const Array& array = as_array(x, "x");
  const ElementType layout = element_info(array.element_type()).r_type;
  const Protected result(new_r_vector(layout, array.length()));
  void* elements = writable_elements(result);
  download_pieces(array, nullptr, layout, elements, "x");
  const auto reverse = [&](auto* first) { std::reverse(first, first + array.length()); };
  if (layout == ElementType::kComplex128) {
    reverse(static_cast<Rcomplex*>(elements));
  } else if (element_size(layout) == sizeof(int64_t)) {
    reverse(static_cast<int64_t*>(elements));
  } else {
    reverse(static_cast<int*>(elements));
  }
  return result;
}
CUDR_EXPORT(array_reversed);

}  // namespace
}  // namespace cudr
