// One lane's result for the rarer instructions. Operands come in the order that PTX has them.
#pragma once

#include "cpu/engine/code.h"

namespace cudr::cpu::scalar {

using Function = uint64_t(const Scalars&);

// Bits of `mode` for integers.
constexpr uint32_t kSigned = 1, kSecondSigned = 2, kVariant = 4;

Function extract_field, insert_field, find_nth_set, bit_mask;
Function extend_from_bit;  // variant: the bit wraps
Function lookup_logic;     // d is the truth table
Function dot_product;      // `bits` in each element of a; variant: the high half of b
Function permute;          // `mode` is a PermuteMode
enum PermuteMode : uint8_t {
  kBySelector,
  kForward,
  kBackward,
  kReplicate8,
  kClampLeft,
  kClampRight,
  kReplicate16
};

// vmad. a and b are exact in 64 bits, d is the shift, and `mode` holds a VideoProduct.
Function video_multiply_add;
struct VideoProduct {
  bool negates_product : 1, negates_addend : 1, adds_one : 1, is_signed : 1, saturates : 1;
};

// Atomic updates: a is the old value, and d says whether it is in shared memory.
Function add, least, greatest, bit_and, bit_or, bit_xor, increment, decrement, swap,
    compare_and_swap;
Function add_single, add_double, add_halves;

// An mbarrier object has its phase in bit 63, and the arrivals that it expects in each phase and
// still awaits in this one in two fields. b is the count of arrivals; the variant also expects that
// many fewer in later phases.
constexpr unsigned kArrivalBits = 20;
Function arrive_at_object;

// Floats of fewer than 32 bits are worked on as doubles, which hold them exactly.
enum class Format : uint8_t { kF16, kBf16, kTf32, kE4m3, kE5m2 };
struct Narrowing {
  Format format = Format::kF16;
  Rounding rounding = Rounding::kNearest;
  bool flush = false;   // subnormal numbers become zero
  bool finite = false;  // overflow gives the largest number
};
double widen(uint32_t bits, Format format);
uint32_t narrow(double value, Narrowing how);

Function to_double, from_double, from_double_with_payload;  // `mode` holds a Narrowing
// a * b + c on narrow floats, rounded so that narrowing it does not round twice.
Function fused_for_narrowing;

}  // namespace cudr::cpu::scalar
