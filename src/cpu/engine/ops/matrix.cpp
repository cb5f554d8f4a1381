// Warp-wide matrix instructions, whose fragments spread each matrix over the lanes.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "cpu/engine/block.h"
#include "cpu/engine/ops/ops.h"
#include "cpu/engine/ops/scalar.h"
#include "cpu/ptx/bits.h"

namespace cudr::cpu {
namespace {

constexpr unsigned kTile = 8;
constexpr unsigned kLongestSide = 32, kGreatestDepth = 64;

using Tile = uint16_t[kTile][kTile];

void write_tile(const Tile& tile, bool transposed, uint32_t* out) {
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    const unsigned row = lane / 4, column = 2 * (lane % 4);
    out[lane] = transposed ? tile[column][row] | uint32_t{tile[column + 1][row]} << 16
                           : tile[row][column] | uint32_t{tile[row][column + 1]} << 16;
  }
}

unsigned bits_in(Element element) {
  constexpr uint8_t kBits[] = {16, 16, 32, 8, 8, 32, 64, 8, 8, 4, 4, 32};
  return kBits[static_cast<int>(element)];
}

double decode(uint64_t bits, Element element) {
  switch (element) {
    case Element::kF32:
      return bit_cast<float>(static_cast<uint32_t>(bits));
    case Element::kF64:
      return bit_cast<double>(bits);
    case Element::kU8:
    case Element::kU4:
      return static_cast<double>(bits);
    case Element::kS8:
    case Element::kS4:
    case Element::kS32:
      return static_cast<double>(sign_extend(bits, bits_in(element)));
    default:
      return scalar::widen(bits, static_cast<scalar::Format>(element));
  }
}

uint64_t encode(double value, Element element, bool saturates) {
  if (element == Element::kF64) return bit_cast<uint64_t>(value);
  if (element == Element::kF16) return scalar::narrow(value, {});
  if (element == Element::kF32) {
    return std::isnan(value) ? 0x7FFFFFFF : bit_cast<uint32_t>(static_cast<float>(value));
  }
  if (saturates) value = std::clamp<double>(value, INT32_MIN, INT32_MAX);
  return static_cast<uint32_t>(static_cast<int64_t>(value));
}

// The elements that the lanes hold in some registers, each lane's numbered from 0.
class Fragment {
 public:
  struct Place {
    unsigned lane, index;
  };

  Fragment(const Warp& warp, const Slot* slots, Element element)
      : warp_(warp), slots_(slots), bits_(bits_in(element)) {}

  uint64_t get(Place at) const {
    if (bits_ == 64) return warp_.row<uint64_t>(slots_[at.index])[at.lane];
    return (word(at) >> (at.index * bits_ % 32)) & low_bits(bits_);
  }

  void set(Place at, uint64_t bits) const {
    if (bits_ == 64) {
      warp_.row<uint64_t>(slots_[at.index])[at.lane] = bits;
    } else {
      const unsigned shift = at.index * bits_ % 32;
      word(at) = static_cast<uint32_t>((word(at) & ~(low_bits(bits_) << shift)) | bits << shift);
    }
  }

 private:
  uint32_t& word(Place at) const {
    return warp_.row<uint32_t>(slots_[at.index * bits_ / 32])[at.lane];
  }

  const Warp& warp_;
  const Slot* slots_;
  unsigned bits_;
};

// One operand of a product. PTX fixes where mma has each element, and leaves wmma's open.
class Matrix {
 public:
  Matrix(const Warp& warp, const Op& op, unsigned which)
      : shape_(bit_cast<MatrixShape>(op.immediate)),
        which_(which),
        opaque_(op.mode != 0),
        fragment_(warp, warp.list(op) + registers_before(), shape_.elements[which]) {}

  double get(unsigned row, unsigned column) const {
    return decode(fragment_.get(place(row, column)), shape_.elements[which_]);
  }
  void set(unsigned row, unsigned column, double value) const {
    fragment_.set(place(row, column), encode(value, shape_.elements[which_], shape_.saturates));
  }

  enum Which : uint8_t { kD, kA, kB, kC };

 private:
  unsigned rows(unsigned which) const { return which == kB ? shape_.depth : shape_.rows; }
  unsigned columns(unsigned which) const { return which == kA ? shape_.depth : shape_.columns; }
  static bool is_factor(unsigned which) { return which == kA || which == kB; }

  unsigned registers_before() const {
    unsigned count = 0;
    for (unsigned i = 0; i < which_; ++i) {
      count += fragment_registers(shape_.elements[i], rows(i), columns(i), opaque_ && is_factor(i));
    }
    return count;
  }

  // For mma, lanes 4g to 4g + 3 share row g of each tile of eight rows, and B is transposed.
  Fragment::Place place(unsigned row, unsigned column) const {
    const unsigned position = row * columns(which_) + column;
    if (opaque_) return {position % kLanes, position / kLanes};
    if (which_ == kB) std::swap(row, column);
    const unsigned run =
        is_factor(which_) ? std::max(32 / bits_in(shape_.elements[which_]), 1U) : 2;
    const unsigned tile =
        column / (4 * run) * (which_ == kB ? 1 : shape_.rows / kTile) + row / kTile;
    return {4 * (row % kTile) + column / run % 4, tile * run + column % run};
  }

  MatrixShape shape_;
  unsigned which_;
  bool opaque_;
  Fragment fragment_;
};

}  // namespace

unsigned fragment_registers(Element element, unsigned rows, unsigned columns, bool is_wmma_factor) {
  if (is_wmma_factor && element == Element::kF16) return 8;  // with elements repeated to fill them
  return rows * columns / kLanes * bits_in(element) / std::max(bits_in(element), 32U);
}

const Op* transfer_fragment(Warp& warp, const Op* op, std::byte*) {
  const auto shape = bit_cast<FragmentShape>(op->mode);
  const Fragment fragment(warp, warp.list(*op), shape.element);
  const uint64_t first = address_of(warp, *op, 0), stride = warp.source(*op, 1, 0) * op->bytes;
  const unsigned held = op->bits * std::max<unsigned>(op->bytes, 4);
  if ((first | stride) % std::min(held, 16U) != 0) {
    warp.fault(*op, 0, Fault::Kind::kMisaligned, "the rows of a wmma matrix are misaligned");
  }
  for (unsigned position = 0; position < held / op->bytes * kLanes; ++position) {
    unsigned row = position / shape.columns % shape.rows, column = position % shape.columns;
    if (shape.by_column) std::swap(row, column);
    const Fragment::Place place{position % kLanes, position / kLanes};
    std::byte* host =
        warp.locate(*op, place.lane, first + row * stride + uint64_t{column} * op->bytes);
    note_access(warp, *op, place.lane, host);
    uint64_t bits = op->access == Access::kWrite ? fragment.get(place) : 0;
    if (op->access == Access::kWrite) {
      std::memcpy(host, &bits, op->bytes);
    } else {
      std::memcpy(&bits, host, op->bytes);
      fragment.set(place, bits);
    }
  }
  return op + 1;
}

const Op* load_matrix(Warp& warp, const Op* op, std::byte*) {
  Tile tiles[4];
  for (unsigned lane = 0; lane < op->mode * kTile; ++lane) {
    const std::byte* host = warp.locate(*op, lane, address_of(warp, *op, lane));
    if (!warp.block().shared_offset(host)) {
      warp.fault(*op, lane, Fault::Kind::kAddressSpace, "ldmatrix reads only shared memory");
    }
    note_access(warp, *op, lane, host);
    std::memcpy(tiles[lane / kTile][lane % kTile], host, op->bytes);
  }
  for (unsigned i = 0; i < op->mode; ++i) {
    write_tile(tiles[i], op->bits != 0, warp.row<uint32_t>(warp.list(*op)[i]));
  }
  return op + 1;
}

const Op* transpose_matrix(Warp& warp, const Op* op, std::byte* out) {
  Tile tile;
  std::memcpy(tile, warp.row<uint32_t>(op->sources[0]), sizeof tile);
  write_tile(tile, true, reinterpret_cast<uint32_t*>(out));
  return op + 1;
}

// Sums are kept in double precision.
const Op* multiply_matrices(Warp& warp, const Op* op, std::byte*) {
  const auto shape = bit_cast<MatrixShape>(op->immediate);
  const Matrix d(warp, *op, Matrix::kD), a(warp, *op, Matrix::kA), b(warp, *op, Matrix::kB),
      c(warp, *op, Matrix::kC);
  double right[kGreatestDepth][kLongestSide], sums[kLongestSide][kLongestSide];
  for (unsigned j = 0; j < shape.columns; ++j) {
    for (unsigned k = 0; k < shape.depth; ++k) right[k][j] = b.get(k, j);
    for (unsigned i = 0; i < shape.rows; ++i) sums[i][j] = c.get(i, j);
  }
  for (unsigned i = 0; i < shape.rows; ++i) {
    for (unsigned k = 0; k < shape.depth; ++k) {
      const double left = a.get(i, k);
      for (unsigned j = 0; j < shape.columns; ++j)
        sums[i][j] = std::fma(left, right[k][j], sums[i][j]);
    }
  }
  for (unsigned i = 0; i < shape.rows; ++i) {
    for (unsigned j = 0; j < shape.columns; ++j) d.set(i, j, sums[i][j]);
  }
  return op + 1;
}

}  // namespace cudr::cpu
