#include "algorithm/sort.h"

#include <climits>

#include "algorithm/scan.h"

namespace cudr::algorithm {
namespace {

// Each pass reads the buffer that the pass before it wrote.
struct Buffers {
  ArrayPtr from, to;
};

Buffers new_buffers(Stream& stream, ElementType type, Count n) {
  return {new_array(stream, type, n), new_array(stream, type, n)};
}

ArrayPtr radix_sort(Stream& stream, const Array& x, bool decreasing, Missing missing,
                    bool wants_order) {
  const Count n = length_of(x);
  if (n > INT_MAX) fail(kArgumentError, "The device sorts at most ", INT_MAX, " elements.");
  if (missing == Missing::kDrop) stream.forbid_in_capture("Sorting with `na.last = NA`");
  const Routine count{"radix_sort.cuh", "count_digits", cuda_type(x)};
  const Routine scatter{"radix_sort.cuh", "scatter_digits",
                        concat(cuda_type(x), ", ", cuda_flag(wants_order))};
  const unsigned tiles = blocks_for(n, kSortTile);
  const ArrayPtr counts = new_array(stream, ElementType::kUint32, Count{tiles} * kDigits);
  const ArrayPtr missing_count = new_zeros(stream, ElementType::kUint32, 1);
  Buffers values = new_buffers(stream, x.element_type(), n);
  Buffers positions = wants_order ? new_buffers(stream, ElementType::kInt32, n) : Buffers{};
  const auto bits = static_cast<Count>(element_size(x.element_type())) * CHAR_BIT;
  for (Count shift = 0; shift < bits; shift += kDigitBits) {
    const Count pass = shift * 4 + (decreasing ? 2 : 0) + (missing == Missing::kFirst ? 1 : 0);
    const Operand source = reads(shift == 0 ? &x : values.from.get());
    launch(stream, count, tiles, {source, n, pass, writes(counts), writes(missing_count)});
    total_counts(stream, counts);
    launch(stream, scatter, tiles,
           {source, reads(positions.from.get()), n, pass, reads(counts.get()), writes(values.to),
            writes(positions.to)});
    values.from.swap(values.to);
    positions.from.swap(positions.to);
  }
  ArrayPtr result = wants_order ? positions.from : values.from;
  if (missing != Missing::kDrop) return result;
  return result->view(0, static_cast<std::size_t>(n - read_count(*missing_count, 0)));
}

}  // namespace

ArrayPtr sort(Stream& stream, const Array& x, bool decreasing, Missing missing) {
  return radix_sort(stream, x, decreasing, missing, false);
}

ArrayPtr order(Stream& stream, const Array& x, bool decreasing, Missing missing) {
  return radix_sort(stream, x, decreasing, missing, true);
}

}  // namespace cudr::algorithm
