// Hints to a GPU's caches. They are checked, and change no result.
#include "cpu/engine/decode/instruction.h"
#include "cpu/ptx/bits.h"

namespace cudr::cpu::decode {
namespace {

Value prefetch(Instruction& x) {
  x.expect_operands(1);
  x.address(x.operand(0), x.space());
  return {};
}

Value hint_at_line(Instruction& x) {
  x.expect_operands(2);
  x.address(x.operand(0), x.space());
  x.require(x.constant(1) == 128, "its size must be 128");
  return {};
}

Value set_policy(Instruction& x) {
  x.assign(x.operand(0), literal(0, Width::k64), x.type());
  return {};
}

Value convert_policy(Instruction& x) {
  x.expect_operands(2);
  x.source(1, "u64");
  return set_policy(x);
}

Value policy_for_fraction(Instruction& x) {
  const bool has_fraction = x.operand_count() > 1;
  x.expect_operands(1 + has_fraction);
  if (const Value value = has_fraction ? x.source(1, "f32") : Value{}; value.is_literal()) {
    const auto fraction = bit_cast<float>(static_cast<uint32_t>(value.number));
    x.require(fraction > 0 && fraction <= 1, "its fraction must be above 0 and at most 1");
  }
  return set_policy(x);
}

Value policy_for_range(Instruction& x) {
  x.expect_operands(4);
  x.address(x.operand(1), x.space());
  x.source(2, "u32");
  x.source(3, "u32");
  return set_policy(x);
}

#define CUDR_PRIORITIES                                                   \
  " L2::evict_last|L2::evict_normal|L2::evict_first|L2::evict_unchanged " \
  "L2::evict_first|L2::evict_unchanged?"

}  // namespace

std::vector<Form> cache_forms() {
  return {
      {"prefetch", "global|local? L1|L2", "", "", prefetch},
      {"prefetch", "global? L2::evict_last|L2::evict_normal", "", "", prefetch},
      {"prefetchu", "L1", "", "", prefetch},
      {"applypriority", "global? L2::evict_normal", "", "", hint_at_line},
      {"discard", "global? L2", "", "", hint_at_line},
      {"createpolicy", "fractional" CUDR_PRIORITIES, "b64", "", policy_for_fraction},
      {"createpolicy", "range global?" CUDR_PRIORITIES, "b64", "", policy_for_range},
      {"createpolicy", "cvt L2", "b64", "", convert_policy},
  };
}

}  // namespace cudr::cpu::decode
