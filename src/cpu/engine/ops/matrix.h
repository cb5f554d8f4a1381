// Warp-wide matrix instructions. Their fragments are in the Op's list.
#pragma once

#include "cpu/engine/ops/ops.h"

namespace cudr::cpu {

HandlerFunction load_matrix;       // `mode` matrices; transposed if `bits` is set
HandlerFunction transpose_matrix;  // movmatrix
// `immediate` holds a Product, and d, a, b and c are listed. Source 0 is a sparse a's metadata.
HandlerFunction multiply_matrices;
// wmma.load or wmma.store. `mode` holds a FragmentShape, and source 1 is the stride.
HandlerFunction transfer_fragment;

// The first five are as in scalar::Format.
enum class Element : uint8_t {
  kF16,
  kBf16,
  kTf32,
  kE4m3,
  kE5m2,
  kF32,
  kF64,
  kS8,
  kU8,
  kS4,
  kU4,
  kS32,
  kB1
};

// d = a * b + c
struct Product {
  enum Which : uint8_t { kD, kA, kB, kC };

  Element elements[4];
  uint32_t m : 6, n : 6, k : 9;
  uint32_t opaque : 1;                     // wmma, whose layout PTX leaves open
  uint32_t quartered : 1;                  // mma.m8n8k4 on f16, which is four products at once
  uint32_t a_by_column : 1, b_by_row : 1;  // if it is quartered
  uint32_t sparse : 1, ordered : 1;        // a keeps half of each row
  uint32_t selector : 2;                   // which lanes hold the metadata
  uint32_t saturates : 1, exclusive_or : 1;

  static bool is_factor(unsigned which) { return which == kA || which == kB; }
  unsigned rows(unsigned which) const { return which == kB ? k : m; }
  unsigned columns(unsigned which) const { return which == kA ? k >> sparse : n; }
  unsigned registers(unsigned which) const;
  // How many of each four lanes hold metadata.
  unsigned metadata_lanes() const;
};

struct FragmentShape {
  uint8_t rows, columns;
  Element element;
  bool by_column : 1, is_factor : 1;

  unsigned registers() const;
};

}  // namespace cudr::cpu
