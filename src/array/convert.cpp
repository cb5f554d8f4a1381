// The host's conversion loops.
#include <cstring>
#include <type_traits>

#include "array/element_type.h"

namespace cudr {
namespace {

using std::size_t;

template <typename From, typename To>
size_t convert_each(const typename From::Stored* source, typename To::Stored* target,
                    size_t count) {
  for (size_t i = 0; i < count; ++i) {
    if (!To::store(From::load(source[i]), target[i])) return i;
  }
  return count;
}

// Between float and double, a block of finite numbers needs only the cast, which vectorizes.
template <typename From, typename To>
size_t convert_floats(const typename From::Stored* __restrict source,
                      typename To::Stored* __restrict target, size_t count) {
  constexpr size_t kBlock = 64;
  size_t done = 0;
  for (; done + kBlock <= count; done += kBlock) {
    unsigned carries = 0;
    for (size_t i = 0; i < kBlock; ++i) {
      const auto narrow = static_cast<float>(source[done + i]);
      target[done + i] = narrow;
      // Only the exponent of an infinity or a NaN carries into the sign bit.
      carries |= (codec::same_bits<unsigned>(narrow) & 0x7F800000U) + 0x800000U;
    }
    if (carries >> 31 == 0) continue;
    const size_t converted = convert_each<From, To>(source + done, target + done, kBlock);
    if (converted < kBlock) return done + converted;
  }
  return done + convert_each<From, To>(source + done, target + done, count - done);
}

template <typename From, typename To>
size_t convert(const void* source, void* target, size_t count) {
  using In = typename From::Stored;
  using Out = typename To::Stored;
  if constexpr (std::is_floating_point_v<In> && std::is_floating_point_v<Out> &&
                !std::is_same_v<In, Out>) {
    return convert_floats<From, To>(static_cast<const In*>(source), static_cast<Out*>(target),
                                    count);
  } else {
    return convert_each<From, To>(static_cast<const In*>(source), static_cast<Out*>(target), count);
  }
}

}  // namespace

size_t convert_elements(ElementType from, const void* source, ElementType to, void* target,
                        size_t count) {
  // A kernel may have stored any nonzero number for TRUE, and R expects 1.
  if (from == to && from != ElementType::kLogical) {
    if (count > 0) std::memcpy(target, source, count * element_size(from));
    return count;
  }
  const auto loop = codec::visit(from, [to](auto in) {
    return codec::visit(to, [](auto out) { return &convert<decltype(in), decltype(out)>; });
  });
  return loop(source, target, count);
}

}  // namespace cudr
