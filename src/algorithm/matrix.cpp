#include "algorithm/matrix.h"

#include <algorithm>

#include "algorithm/cublas.h"
#include "array/transfer.h"

namespace cudr::algorithm {
namespace {

// Enough blocks to fill any GPU. It is a constant so that every device adds in the same order.
constexpr Count kEnoughBlocks = 1024;

struct Slices {
  Count length;
  unsigned count;
};

// Cuts the inner dimension where the result alone gives too few blocks.
Slices slice_inner(Count inner, unsigned blocks, Count shortest) {
  const Count wanted = divide_up(kEnoughBlocks, blocks);
  const Count length = round_up(divide_up(inner, wanted), shortest);
  return {length, blocks_for(inner, length)};
}

// Where the slices put their results.
ArrayPtr room_for(Stream& stream, const Slices& slices, const ArrayPtr& out) {
  if (slices.count == 1) return out;
  return new_array(stream, out->element_type(), length_of(*out) * slices.count);
}

void add_slices(Stream& stream, const Slices& slices, const ArrayPtr& parts, const ArrayPtr& out) {
  if (slices.count == 1) return;
  const Count n = length_of(*out);
  launch(stream, {"product.cuh", "combine_columns", concat(cuda_type(*out), ", false")},
         blocks_for(n, kThreads),
         {reads(parts.get()), reads(nullptr), n, slices.count, slices.count, writes(out)});
}

// A null `x` counts as all ones.
void multiply_vector(Stream& stream, const Factor& a, const Array* x, const ArrayPtr& out) {
  const bool by_dots = a.transposed || a.rows == 1;
  const unsigned blocks = blocks_for(a.height(), by_dots ? kWarps : kThreads);
  const Slices slices = slice_inner(a.width(), blocks, by_dots ? 1024 : 64);
  const ArrayPtr parts = room_for(stream, slices, out);
  launch(stream,
         {"product.cuh", by_dots ? "dot_columns" : "combine_columns",
          concat(cuda_type(*out), ", ", cuda_flag(x != nullptr))},
         {blocks, slices.count},
         {reads(a.array), reads(x), a.height(), a.width(), slices.length, writes(parts)});
  add_slices(stream, slices, parts, out);
}

void multiply_tiles(Stream& stream, const Factor& a, const Factor& b, const ArrayPtr& out) {
  const unsigned blocks =
      blocks_for(a.height(), kProductTile) * blocks_for(b.width(), kProductTile);
  const Slices slices = slice_inner(a.width(), blocks, 1024);
  const ArrayPtr parts = room_for(stream, slices, out);
  launch(stream,
         {"product.cuh", "tiled_product",
          concat(cuda_type(*out), ", ", cuda_flag(a.transposed), ", ", cuda_flag(b.transposed))},
         {blocks, slices.count},
         {reads(a.array), reads(b.array), a.height(), b.width(), a.width(), slices.length,
          writes(parts)});
  add_slices(stream, slices, parts, out);
}

}  // namespace

ArrayPtr multiply(Stream& stream, const Factor& a, const Factor& b) {
  ArrayPtr out = new_matrix(stream, a.array->element_type(), a.height(), b.width());
  if (out->length() == 0) return out;
  if (a.width() == 0) {
    fill_with_zeros(*out, stream);
  } else if (b.width() == 1) {
    multiply_vector(stream, a, b.array, out);
  } else if (a.height() == 1) {
    multiply_vector(stream, {b.array, b.rows, b.columns, !b.transposed}, a.array, out);
  } else if (!multiply_with_cublas(stream, a, b, *out)) {
    multiply_tiles(stream, a, b, out);
  }
  return out;
}

ArrayPtr row_sums(Stream& stream, const Factor& a) {
  ArrayPtr out = new_array(stream, a.array->element_type(), a.height());
  multiply_vector(stream, a, nullptr, out);
  return out;
}

ArrayPtr transpose(Stream& stream, const Array& x, Count rows, Count columns) {
  ArrayPtr out = new_matrix(stream, x.element_type(), columns, rows);
  launch(stream, {"transpose.cuh", "transpose", word_type(x)},
         blocks_for(rows, kTransposeTile) * blocks_for(columns, kTransposeTile),
         {reads(&x), rows, columns, writes(out)});
  return out;
}

}  // namespace cudr::algorithm
