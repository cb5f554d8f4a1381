#include "algorithm/scan.h"

#include <algorithm>
#include <climits>

namespace cudr::algorithm {
namespace {

constexpr Count kOverflowFlag = 1;

// Returns the kernel's control words.
ArrayPtr scan(Stream& stream, const std::string& operation, const Array& in, const ArrayPtr& out) {
  const unsigned tiles = blocks_for(length_of(in), kScanTile);
  ArrayPtr control = new_zeros(stream, ElementType::kUint32, Count{tiles} + 2);
  const ArrayPtr totals =
      new_array(stream, ElementType::kUint8, Count{tiles} * 2 * kLargestScanState);
  launch(stream, {"scan.cuh", "scan", operation}, tiles,
         {reads(&in), writes(out), length_of(in), writes(control), writes(totals)});
  return control;
}

}  // namespace

ArrayPtr cumulate(Stream& stream, const Array& x, Cumulative kind) {
  constexpr const char* kOperations[] = {"Cumsum", "Cumprod", "Cummax", "Cummin"};
  const bool is_integer = element_info(x.element_type()).kind != ElementKind::kFloat;
  ArrayPtr out =
      new_array(stream, is_integer ? ElementType::kInt32 : x.element_type(), length_of(x));
  const ArrayPtr control =
      scan(stream, concat("stats::", kOperations[static_cast<int>(kind)], "<", cuda_type(x), ">"),
           x, out);
  const bool may_overflow = kind == Cumulative::kSum && is_integer &&
                            (x.element_type() != ElementType::kLogical || x.length() > INT_MAX);
  if (may_overflow && stream.capture() == nullptr && read_count(*control, kOverflowFlag) != 0) {
    warn("integer overflow in 'cumsum'; use 'cumsum(as.numeric(.))'");
  }
  return out;
}

void total_counts(Stream& stream, const ArrayPtr& counts) {
  const bool is_wide = counts->element_type() == ElementType::kInt64;
  scan(stream, is_wide ? "algorithm::Add<long long>" : "algorithm::Add<unsigned>", *counts, counts);
}

ArrayPtr which(Stream& stream, const Array& mask, bool keep_na) {
  const Count n = length_of(mask);
  if (n == 0) return new_array(stream, ElementType::kInt32, 0);
  stream.forbid_in_capture("Choosing elements by a mask");
  const unsigned tiles = blocks_for(n, kWhichTile);
  const ArrayPtr ends = new_array(stream, ElementType::kInt64, Count{tiles} * kWarps);
  launch(stream, {"which.cuh", "count_chosen", cuda_flag(keep_na)}, tiles,
         {reads(&mask), n, writes(ends)});
  total_counts(stream, ends);
  ArrayPtr out = new_array(stream, n > INT_MAX ? ElementType::kFloat64 : ElementType::kInt32,
                           read_count(*ends, length_of(*ends) - 1));
  launch(stream, {"which.cuh", "write_chosen", concat(cuda_type(*out), ", ", cuda_flag(keep_na))},
         tiles, {reads(&mask), n, reads(ends.get()), writes(out)});
  return out;
}

ArrayPtr tabulate(Stream& stream, const Array& x, Count bins) {
  if (x.length() > INT_MAX) {
    fail(kArgumentError, "tabulate() takes at most ", INT_MAX, " elements on the device.");
  }
  ArrayPtr counts = new_zeros(stream, ElementType::kInt32, bins);
  const auto resident = static_cast<unsigned>(
      8 * stream.device().attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
  launch(stream, {"tabulate.cuh", "tabulate", cuda_flag(bins <= kSharedBins)},
         std::min(blocks_for(length_of(x), kSharedBins), resident),
         {reads(&x), length_of(x), bins, writes(counts)});
  return counts;
}

}  // namespace cudr::algorithm
