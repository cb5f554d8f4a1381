// Warp-wide matrix instructions. A fragment spreads a matrix over the lanes: lanes 4g to 4g + 3
// hold row g of each tile of eight rows, and each register holds one such tile.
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
constexpr unsigned kMostRows = 16, kGreatestDepth = 64;

using Tile = uint16_t[kTile][kTile];

void write_tile(const Tile& tile, bool transposed, uint32_t* out) {
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    const unsigned row = lane / 4, column = 2 * (lane % 4);
    out[lane] = transposed ? tile[column][row] | uint32_t{tile[column + 1][row]} << 16
                           : tile[row][column] | uint32_t{tile[row][column + 1]} << 16;
  }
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

uint64_t encode(double value, const MatrixShape& shape) {
  if (shape.d == Element::kF64) return bit_cast<uint64_t>(value);
  if (shape.d == Element::kF16) return scalar::narrow(value, {});
  if (shape.d == Element::kF32) {
    return std::isnan(value) ? 0x7FFFFFFF : bit_cast<uint32_t>(static_cast<float>(value));
  }
  if (shape.saturates) value = std::clamp<double>(value, INT32_MIN, INT32_MAX);
  return static_cast<uint32_t>(static_cast<int64_t>(value));
}

// Where the elements of a fragment are.
class Fragment {
 public:
  // A lane holds `run` neighbouring elements of a row.
  Fragment(const Warp& warp, const Slot* slots, Element element, unsigned rows, unsigned run)
      : warp_(warp),
        slots_(slots),
        element_(element),
        bits_(bits_in(element)),
        rows_(rows),
        run_(run) {}

  double get(unsigned row, unsigned column) const {
    const auto [slot, lane, shift] = place(row, column);
    if (bits_ == 64) return decode(warp_.row<uint64_t>(slot)[lane], element_);
    return decode((warp_.row<uint32_t>(slot)[lane] >> shift) & low_bits(bits_), element_);
  }

  void set(unsigned row, unsigned column, uint64_t bits) const {
    const auto [slot, lane, shift] = place(row, column);
    if (bits_ == 64) {
      warp_.row<uint64_t>(slot)[lane] = bits;
    } else {
      uint32_t& word = warp_.row<uint32_t>(slot)[lane];
      word = static_cast<uint32_t>((word & ~(low_bits(bits_) << shift)) | bits << shift);
    }
  }

 private:
  struct Place {
    Slot slot;
    unsigned lane, shift;
  };

  Place place(unsigned row, unsigned column) const {
    const unsigned tile = column / (4 * run_) * (rows_ / kTile) + row / kTile;
    const unsigned bit = (tile * run_ + column % run_) * bits_;
    return {slots_[bit / std::max(bits_, 32U)], 4 * (row % kTile) + column / run_ % 4, bit % 32};
  }

  const Warp& warp_;
  const Slot* slots_;
  Element element_;
  unsigned bits_, rows_, run_;
};

}  // namespace

unsigned bits_in(Element element) {
  constexpr uint8_t kBits[] = {16, 16, 32, 8, 8, 32, 64, 8, 8, 4, 4, 32};
  return kBits[static_cast<int>(element)];
}

unsigned fragment_registers(Element element, unsigned rows, unsigned columns) {
  return rows * columns / kLanes * bits_in(element) / std::max(bits_in(element), 32U);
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

// B is held by columns, so it is read as its transpose. Sums are kept in double precision.
const Op* multiply_matrices(Warp& warp, const Op* op, std::byte*) {
  const auto shape = bit_cast<MatrixShape>(op->immediate);
  const Slot* slots = warp.list(*op);
  const auto next_fragment = [&](Element element, unsigned rows, unsigned columns, unsigned run) {
    const Fragment fragment(warp, slots, element, rows, run);
    slots += fragment_registers(element, rows, columns);
    return fragment;
  };
  const unsigned run = std::max(32 / bits_in(shape.a), 1U);
  const Fragment d = next_fragment(shape.d, shape.rows, kTile, 2);
  const Fragment a = next_fragment(shape.a, shape.rows, shape.depth, run);
  const Fragment b = next_fragment(shape.b, kTile, shape.depth, run);
  const Fragment c = next_fragment(shape.c, shape.rows, kTile, 2);

  double right[kGreatestDepth][kTile], sums[kMostRows][kTile];
  for (unsigned j = 0; j < kTile; ++j) {
    for (unsigned k = 0; k < shape.depth; ++k) right[k][j] = b.get(j, k);
    for (unsigned i = 0; i < shape.rows; ++i) sums[i][j] = c.get(i, j);
  }
  for (unsigned i = 0; i < shape.rows; ++i) {
    for (unsigned k = 0; k < shape.depth; ++k) {
      const double left = a.get(i, k);
      for (unsigned j = 0; j < kTile; ++j) sums[i][j] = std::fma(left, right[k][j], sums[i][j]);
    }
  }
  for (unsigned i = 0; i < shape.rows; ++i) {
    for (unsigned j = 0; j < kTile; ++j) d.set(i, j, encode(sums[i][j], shape));
  }
  return op + 1;
}

}  // namespace cudr::cpu
