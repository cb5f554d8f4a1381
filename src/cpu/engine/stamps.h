// How the check of races in global memory records an access.
#pragma once

#include <cstdint>

namespace cudr::cpu {

// Which thread made an access, at which moment of its block, and with which instruction. From its
// lowest bit, it has the thread's index in the grid, the moment, the instruction's number and the
// low bits of the address. Moments start at 1, so 0 is no stamp.
using Stamp = uint64_t;
constexpr unsigned kMomentShift = 32, kNumberShift = 48, kAddressShift = 61;
constexpr uint32_t kLastMoment = 0xFFFF;  // stands for all later ones, which are not checked

inline uint32_t moment_of(Stamp stamp) { return (stamp >> kMomentShift) & kLastMoment; }
inline uint32_t thread_of(Stamp stamp) { return static_cast<uint32_t>(stamp); }
inline bool is_other(Stamp stamp, Stamp now) {
  return stamp != 0 && thread_of(stamp) != thread_of(now);
}
inline Stamp load(const Stamp* stamp) { return __atomic_load_n(stamp, __ATOMIC_ACQUIRE); }
inline void store(Stamp* stamp, Stamp value) { __atomic_store_n(stamp, value, __ATOMIC_RELEASE); }
// From one thread's stamp to the next's, if their accesses are that many bytes apart.
inline Stamp stamp_step(uint64_t bytes) { return (bytes << kAddressShift) + 1; }

// A word's last write and last read. They lie together, as most accesses look at both.
struct Cell {
  Stamp writer, reader;
};

using Role = Stamp Cell::*;

// A cell in half the room, for a word that one thread alone has touched, whole, at early moments.
// From its lowest bit, it has the thread, then a number and a moment for the write, and the same
// for the read. An untouched word has 0.
using Owner = uint64_t;

class OwnerPart {
 public:
  explicit OwnerPart(Role role) : shift_(role == &Cell::writer ? 32 : 48) {}

  static bool can_hold(Stamp stamp) { return moment_of(stamp) < 1U << (kBits - kNumberBits); }

  // What a new stamp leaves of an Owner, and what it adds.
  Owner kept() const { return ~(kMask << shift_); }
  Owner from(Stamp stamp) const {
    const Owner part = (stamp >> kNumberShift & kNumberMask) | moment_of(stamp) << kNumberBits;
    return thread_of(stamp) | part << shift_;
  }

  Stamp stamp_in(Owner owner, uintptr_t address) const {
    const Owner part = owner >> shift_ & kMask;
    if (part == 0) return 0;
    return thread_of(owner) | (part >> kNumberBits) << kMomentShift |
           (part & kNumberMask) << kNumberShift | Stamp{address} << kAddressShift;
  }

 private:
  static constexpr unsigned kBits = 16, kNumberBits = kAddressShift - kNumberShift;
  static constexpr Owner kMask = (1 << kBits) - 1, kNumberMask = (1 << kNumberBits) - 1;

  unsigned shift_;
};

}  // namespace cudr::cpu
