#include "array/positions.h"

#include <algorithm>
#include <cmath>

#include "array/r_vector.h"

namespace cudr {
namespace {

bool is_missing(int number) { return number == NA_INTEGER; }
bool is_missing(double number) { return std::isnan(number); }

}  // namespace

// In blocks, so that 1:1e9 or 1e9:1 is never expanded.
template <typename Number>
std::optional<Positions> Positions::scan(SEXP vector, std::size_t extent,
                                         const Number* Positions::*listed) {
  constexpr std::size_t kBlock = 4096;
  Number spare[kBlock];
  Positions positions(static_cast<std::size_t>(Rf_xlength(vector)));
  const double limit = static_cast<double>(extent) + 1;
  bool is_even = true;
  std::int64_t previous = 0;
  for (std::size_t done = 0; done < positions.count_; done += kBlock) {
    const std::size_t size = std::min(kBlock, positions.count_ - done);
    const auto* block = static_cast<const Number*>(readable_elements(vector, done, size, spare));
    for (std::size_t index = 0; index < size; ++index) {
      if (!(block[index] >= 1 && block[index] < limit)) {
        if (!is_missing(block[index])) return std::nullopt;
        positions.has_missing_ = true;
        continue;
      }
      const std::int64_t offset = static_cast<std::int64_t>(block[index]) - 1;
      if (done + index == 0) positions.first_ = offset;
      if (done + index == 1) positions.step_ = offset - positions.first_;
      is_even &= done + index < 2 || offset - previous == positions.step_;
      previous = offset;
    }
  }
  if (is_even && !positions.has_missing_) return positions;
  call_safely([&] {
    positions.*listed = static_cast<const Number*>(DATAPTR_RO(vector));
    return R_NilValue;
  });
  return positions;
}

std::optional<Positions> Positions::read(SEXP vector, std::size_t extent) {
  if (TYPEOF(vector) == INTSXP) return scan(vector, extent, &Positions::integers_);
  if (TYPEOF(vector) == REALSXP) return scan(vector, extent, &Positions::doubles_);
  return std::nullopt;
}

bool are_plain_positions(SEXP subscript, std::size_t extent) {
  if (Rf_isVectorAtomic(subscript) == FALSE || Rf_isObject(subscript) == TRUE ||
      Rf_isArray(subscript) == TRUE || Rf_getAttrib(subscript, R_NamesSymbol) != R_NilValue) {
    return false;
  }
  const std::optional<Positions> positions = Positions::read(subscript, extent);
  return positions && !positions->has_missing();
}

}  // namespace cudr
