// Whole multiples. The numbers are not negative.
#pragma once

#include <type_traits>

namespace cudr {

template <typename Integer>
constexpr Integer divide_up(Integer number, std::common_type_t<Integer> unit) {
  return number / unit + (number % unit != 0 ? 1 : 0);
}

template <typename Integer>
constexpr Integer round_up(Integer number, std::common_type_t<Integer> unit) {
  return divide_up(number, unit) * unit;
}

}  // namespace cudr
