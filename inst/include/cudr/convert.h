// One converter for each scalar C type, shared by the bindings and the runtime.
#pragma once

#include <cudr/r.h>

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace cudr {

// Says where a value came from. It is free to make; the text is built only on failure.
// "n" is `n`; where.field("x") is `n$x`; where.element(0) is `n[[1]]`.
class Argument {
 public:
  Argument(const char* name) : name_(name) {}
  Argument field(const char* name) const { return {this, name, 0}; }
  Argument element(R_xlen_t index) const { return {this, nullptr, index}; }
  std::string text() const;

 private:
  Argument(const Argument* parent, const char* name, R_xlen_t index)
      : parent_(parent), name_(name), index_(index) {}
  const Argument* parent_ = nullptr;
  const char* name_;
  R_xlen_t index_ = 0;
};

// Raises cudr_argument_error: "`n` must be <expected>, not <value>."
[[noreturn]] void reject(const Argument& where, std::string_view expected, SEXP value);

// An integer from -(2^64 - 1) to 2^64 - 1.
struct WholeNumber {
  bool negative;
  std::uint64_t magnitude;
};

// An element of an integer, double, logical, raw or integer64 vector, or of a vector of decimal
// strings. Nothing for a fraction, NA or any other type.
std::optional<WholeNumber> whole_number_at(SEXP vector, R_xlen_t index);

// The two's-complement bits of one whole number within [lowest, highest].
std::uint64_t as_integer_bits(SEXP value, const Argument& where, std::int64_t lowest,
                              std::uint64_t highest);

template <typename Integer>
Integer as_integer(SEXP value, const Argument& where,
                   Integer lowest = std::numeric_limits<Integer>::min(),
                   Integer highest = std::numeric_limits<Integer>::max()) {
  return static_cast<Integer>(as_integer_bits(value, where, static_cast<std::int64_t>(lowest),
                                              static_cast<std::uint64_t>(highest)));
}

// One number. NA and NaN pass.
double as_double(SEXP value, const Argument& where);
bool as_bool(SEXP value, const Argument& where);
// One string that is not NA, in UTF-8.
std::string as_string(SEXP value, const Argument& where);
// Any number of such strings; NULL is none.
std::vector<std::string> as_strings(SEXP value, const Argument& where);
// One file name, in the system's encoding and with `~` expanded.
std::string as_path(SEXP value, const Argument& where);

bool is_integer64(SEXP value);
// An unfilled bit64::integer64 vector. Loads bit64, so that its methods exist.
SEXP new_integer64(R_xlen_t length);

// Exact: a double up to 2^53, beyond that an integer64, and beyond that a decimal string.
SEXP r_whole_number(WholeNumber number);

// bool is logical, a type that fits R's integer is integer, and the rest is as above.
template <typename Number>
SEXP r_number(Number number) {
  if constexpr (std::is_same_v<Number, bool>) {
    return Rf_ScalarLogical(number ? 1 : 0);
  } else if constexpr (std::is_floating_point_v<Number>) {
    return Rf_ScalarReal(number);
  } else if constexpr (std::numeric_limits<Number>::digits <= 31) {
    // The lowest int is R's NA.
    const int narrow = number;
    return narrow == NA_INTEGER ? Rf_ScalarReal(narrow) : Rf_ScalarInteger(narrow);
  } else if constexpr (std::is_signed_v<Number>) {
    const auto bits = static_cast<std::uint64_t>(number);
    return r_whole_number({number < 0, number < 0 ? 0 - bits : bits});
  } else {
    return r_whole_number({false, number});
  }
}

// For counts that are known to be exact as doubles.
SEXP r_doubles(const std::vector<double>& numbers);
SEXP r_integers(const std::vector<int>& numbers);
SEXP r_logicals(const std::vector<bool>& flags);

}  // namespace cudr
