#include "algorithm/sparse.h"

#include <algorithm>

#include "algorithm/sort.h"

namespace cudr::algorithm {
namespace {

constexpr const char* kHeader = "sparse.cuh";
constexpr Count kLargestGridSide = 65535;

// How many lanes share a line, so that each has a few entries of an average one. It depends only on
// the matrix, so that every device adds in the same order.
Count lanes_for(const SparseLines& lines) {
  Count width = 1;
  while (width < 32 && 4 * width * lines.count() <= lines.entries()) width *= 2;
  return width;
}

// A `dense` with no array counts as a column of ones.
void multiply_into(Stream& stream, const SparseLines& lines, const Factor& dense, bool transposes,
                   const ArrayPtr& out) {
  const Count width = lanes_for(lines);
  const Count vectors = dense.width();
  launch(stream, {kHeader, "multiply_lines", cuda_flag(dense.array != nullptr)},
         {blocks_for(lines.count(), kThreads / width),
          static_cast<unsigned>(std::min(vectors, kLargestGridSide))},
         {reads(lines.starts.get()), lines.count(), reads(lines.places.get()),
          reads(lines.values.get()), width, reads(dense.array), vectors,
          dense.transposed ? dense.rows : 1, dense.transposed ? 1 : dense.rows, writes(out),
          transposes ? vectors : 1, transposes ? 1 : lines.count()});
}

}  // namespace

bool is_well_formed(Stream& stream, const SparseLines& lines) {
  const ArrayPtr is_broken = new_zeros(stream, ElementType::kUint32, 1);
  launch(stream, {kHeader, "check_lines", ""},
         blocks_for(std::max(lines.count() + 1, lines.entries()), kThreads),
         {reads(lines.starts.get()), lines.count(), reads(lines.places.get()), lines.entries(),
          lines.line_length, writes(is_broken)});
  return read_count(*is_broken, 0) == 0;
}

Crossing cross_lines(Stream& stream, const SparseLines& lines) {
  // The sort is stable, so the places along each new line increase.
  Crossing crossing{new_array(stream, ElementType::kInt32, lines.line_length + 1),
                    new_array(stream, ElementType::kInt32, lines.entries()),
                    order(stream, *lines.places, false, Missing::kLast)};
  launch(stream, {kHeader, "cross_lines", ""},
         blocks_for(std::max(lines.line_length + 1, lines.entries()), kThreads),
         {reads(lines.starts.get()), lines.count(), reads(lines.places.get()),
          reads(crossing.order.get()), lines.entries(), lines.line_length, writes(crossing.starts),
          writes(crossing.places)});
  return crossing;
}

ArrayPtr reorder_entries(Stream& stream, const Array& values, const Array& order) {
  ArrayPtr out = new_array(stream, ElementType::kFloat64, length_of(values));
  launch(stream, {kHeader, "reorder_entries", ""}, blocks_for(length_of(values), kThreads),
         {reads(&values), reads(&order), length_of(values), writes(out)});
  return out;
}

ArrayPtr spread_over_entries(Stream& stream, const SparseLines& lines, const Array& factors,
                             bool is_by_line) {
  ArrayPtr out = new_array(stream, ElementType::kFloat64, lines.entries());
  launch(stream, {kHeader, "spread_over_entries", cuda_flag(is_by_line)},
         blocks_for(lines.entries(), kThreads),
         {reads(lines.starts.get()), lines.count(), reads(lines.places.get()), lines.entries(),
          reads(&factors), writes(out)});
  return out;
}

ArrayPtr sum_lines(Stream& stream, const SparseLines& lines) {
  ArrayPtr out = new_array(stream, ElementType::kFloat64, lines.count());
  multiply_into(stream, lines, {nullptr, lines.line_length, 1}, false, out);
  return out;
}

ArrayPtr multiply_lines(Stream& stream, const SparseLines& lines, const Factor& dense,
                        bool transposes) {
  ArrayPtr out = transposes
                     ? new_matrix(stream, ElementType::kFloat64, dense.width(), lines.count())
                     : new_matrix(stream, ElementType::kFloat64, lines.count(), dense.width());
  multiply_into(stream, lines, dense, transposes, out);
  return out;
}

}  // namespace cudr::algorithm
