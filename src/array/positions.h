// A subscript that R has resolved: positions from 1, or NA.
#pragma once

#include <cudr/r.h>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace cudr {

class Positions {
 public:
  // 1 to `extent`.
  explicit Positions(std::size_t extent) : count_(extent) {}

  // Nothing unless `vector` is of integers or doubles, each within `extent` or NA. The vector must
  // outlive the result.
  static std::optional<Positions> read(SEXP vector, std::size_t extent);

  std::size_t count() const { return count_; }
  bool has_missing() const { return has_missing_; }
  // Whether each is one more than the last.
  bool is_range() const { return integers_ == nullptr && doubles_ == nullptr && step_ == 1; }

  // Counts from 0, and is negative for NA.
  std::int64_t offset(std::size_t index) const {
    if (integers_ != nullptr) return std::int64_t{integers_[index]} - 1;
    if (doubles_ == nullptr) return first_ + step_ * static_cast<std::int64_t>(index);
    return doubles_[index] >= 1 ? static_cast<std::int64_t>(doubles_[index]) - 1 : -1;
  }

 private:
  template <typename Number>
  static std::optional<Positions> scan(SEXP vector, std::size_t extent,
                                       const Number* Positions::*listed);

  std::size_t count_;
  std::int64_t first_ = 0;
  std::int64_t step_ = 1;
  const int* integers_ = nullptr;
  const double* doubles_ = nullptr;
  bool has_missing_ = false;
};

// Whether `subscript` is positions within `extent` as it stands, with no attributes that R heeds.
bool are_plain_positions(SEXP subscript, std::size_t extent);

}  // namespace cudr
