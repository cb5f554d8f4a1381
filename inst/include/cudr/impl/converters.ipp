#include <cudr/binding/converters.h>

namespace cudr::binding {

template <typename Number>
constexpr Type kNumber{std::is_floating_point_v<Number> ? Kind::kFloat
                       : std::is_unsigned_v<Number>     ? Kind::kUnsigned
                                                        : Kind::kSigned,
                       "number", sizeof(Number)};

template <typename Number>
[[gnu::noinline]] Exact<Number> checked_from_r(SEXP value) {
  return convert_from_r<Exact<Number>>(kNumber<Number>, value);
}

template <typename Number>
Exact<Number> exact_from_r(SEXP value) {
  // Most arguments are small counts, which need no check of their range.
  if constexpr (std::is_integral_v<Number> && sizeof(Number) >= sizeof(int)) {
    if (const int small = small_count(value); small >= 0) return Exact<Number>(small);
  }
  return checked_from_r<Number>(value);
}

template <typename Number>
SEXP exact_to_r(Number number) {
  if constexpr (std::is_same_v<Number, int>) {
    if (number != NA_INTEGER) return Rf_ScalarInteger(number);
  }
  return current_call().to_r(kNumber<Number>, &number, nullptr);
}

}  // namespace cudr::binding

#define CUDR_DEFINE_NUMBER(Number)                                                \
  CUDR_DEFINE_TABLE(Number, cudr::binding::kNumber<Number>)                       \
  CUDR_DEFINE_TABLE(cudr::binding::Exact<Number>, cudr::binding::kNumber<Number>) \
  template <>                                                                     \
  cudr::binding::Exact<Number> Rcpp::as(SEXP value) {                             \
    return cudr::binding::exact_from_r<Number>(value);                            \
  }                                                                               \
  template <>                                                                     \
  SEXP Rcpp::wrap(const cudr::binding::Exact<Number>& value) {                    \
    return cudr::binding::exact_to_r(value.number);                               \
  }
CUDR_FOR_EACH_NUMBER(CUDR_DEFINE_NUMBER)
#undef CUDR_DEFINE_NUMBER

namespace Rcpp {

template <>
SEXP wrap(const cudr::binding::NewHandle& handle) {
  return cudr::binding::current_call().to_r(handle);
}

template <>
SEXP wrap(const cudr::binding::Text& text) {
  return cudr::binding::current_call().to_r(text);
}

template <>
SEXP wrap(const cudr::binding::Bytes& bytes) {
  return cudr::binding::current_call().to_r(bytes);
}

template <>
SEXP wrap(const cudr::binding::Variant& variant) {
  return cudr::binding::current_call().to_r(*variant.type, variant.data, nullptr);
}

template <>
SEXP wrap(const cudr::binding::Variants& variants) {
  return cudr::binding::current_call().to_r(variants);
}

}  // namespace Rcpp
