// The kernels that arrays need without NVRTC. tools/array-kernels compiles them to array.ptx.inc.
#include "array/element_codec.h"

#define CUDR_KERNEL extern "C" __attribute__((global)) void

namespace {

using cudr::ElementType;
using cudr::codec::I64;
using cudr::codec::U64;

CUDR_CODEC U64 first_index() {
  const U64 block = __nvvm_read_ptx_sreg_ctaid_x();
  return block * __nvvm_read_ptx_sreg_ntid_x() + __nvvm_read_ptx_sreg_tid_x();
}

CUDR_CODEC U64 index_step() {
  const U64 blocks = __nvvm_read_ptx_sreg_nctaid_x();
  return blocks * __nvvm_read_ptx_sreg_ntid_x();
}

template <typename Word>
CUDR_CODEC void copy_word(const void* source, U64 from, void* target, U64 to) {
  static_cast<Word*>(target)[to] = static_cast<const Word*>(source)[from];
}

CUDR_CODEC void copy_element(U64 size, const void* source, U64 from, void* target, U64 to) {
  if (size == 8) {
    copy_word<U64>(source, from, target, to);
  } else if (size == 4) {
    copy_word<unsigned>(source, from, target, to);
  } else if (size == 2) {
    copy_word<unsigned short>(source, from, target, to);
  } else if (size == 1) {
    copy_word<unsigned char>(source, from, target, to);
  } else {
    copy_word<U64>(source, 2 * from, target, 2 * to);
    copy_word<U64>(source, 2 * from + 1, target, 2 * to + 1);
  }
}

}  // namespace

// Lowers *first_misfit to the index of any element that the target's type cannot hold.
CUDR_KERNEL cudr_cast(U64 count, const void* source, U64 from, void* target, U64 to,
                      unsigned long long* first_misfit) {
  for (U64 i = first_index(); i < count; i += index_step()) {
    const auto value = cudr::codec::load(static_cast<ElementType>(from), source, i);
    if (!cudr::codec::store(static_cast<ElementType>(to), target, i, value)) {
      __nvvm_atom_min_gen_ull(first_misfit, i);
      return;
    }
  }
}

// A negative offset leaves its element of the target as it was.
CUDR_KERNEL cudr_gather(U64 count, U64 size, const void* source, void* target, const I64* offsets) {
  for (U64 i = first_index(); i < count; i += index_step()) {
    if (offsets[i] >= 0) copy_element(size, source, offsets[i], target, i);
  }
}

// A source_step of 0 repeats the source's one element. Null offsets stand for 0, 1, 2, ...
CUDR_KERNEL cudr_scatter(U64 count, U64 size, const void* source, U64 source_step, void* target,
                         const I64* offsets) {
  for (U64 i = first_index(); i < count; i += index_step()) {
    const I64 offset = offsets ? offsets[i] : static_cast<I64>(i);
    if (offset >= 0) copy_element(size, source, i * source_step, target, offset);
  }
}
