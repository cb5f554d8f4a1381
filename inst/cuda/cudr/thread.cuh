// What each thread of a translated kernel carries, and how it reaches memory.
#pragma once

#include "report.h"

using Index = long long;

namespace cudr {

using Word = unsigned long long;

class Thread {
 public:
  __device__ explicit Thread(Report* report, Index seed = 0) : report_(report), seed_(seed) {}

  // Starts the piece of work that plain R would do in place `order`.
  __device__ void begin(Index order) {
    order_ = order;
    draws_ = 0;
  }
  // In gpu_blocks(), the high half of the order is the block, and the low half goes on through its
  // gpu_threads() loops. Each of those is a round.
  __device__ void begin_block(Index block) { begin(block << 32); }
  __device__ Index begin_round() {
    ++round_;
    return order_ + 1;
  }
  __device__ Index round() const { return round_; }
  __device__ Index order() const { return order_; }
  __device__ Report* report() const { return report_; }
  __device__ double result(int reduction) const { return report_->results[reduction].value; }

  __device__ void warn(bool condition, Warning warning) { warnings_ |= condition ? warning : 0U; }
  __device__ void flag(int number) { flags_ |= 1U << number; }
  // Starts suppressWarnings(), and gives what restore_warnings() needs to end it.
  __device__ Index mute_warnings() {
    const unsigned before = warnings_;
    warnings_ |= kMuted;
    return before;
  }
  __device__ void restore_warnings(Index warnings) { warnings_ = unsigned(warnings); }

  __device__ void detail(int number, double value) const {
    for (int part = 0; part < 4; ++part) {
      const Word bits = Word(__double_as_longlong(value)) >> 16 * part & 0xffff;
      atomicMax(&report_->details[number][part], ~Word(order_) << 16 | bits);
    }
  }

  // A barrier does not wait for threads that have exited, so the rest of the block goes on.
  __device__ void fail(int fault) const {
    atomicMax(&report_->fault, ~(Word(order_) << kFaultBits | Word(fault)));
    asm volatile("exit;");
  }

  __device__ void finish() {
    // A thread that pauses while it is muted keeps its warnings, and gives those that remain later.
    if ((warnings_ & kMuted) != 0) warnings_ = 0;
    // The report may be in the host's memory, where each atomic would wait for the bus.
    for (; warnings_ != 0; warnings_ &= warnings_ - 1) {
      report_->warned[__ffs(int(warnings_)) - 1] = 1;
    }
    if (flags_ != 0) atomicOr(&report_->flags, flags_);
    flags_ = 0;
  }

  // A key for one random vector. It depends on the order of the work, never on the thread.
  __device__ Index new_seed() { return Index(scrambled(seed_, order_) + draws_++); }
  // set.seed(): the rest of this piece of work draws what any other does after the same number.
  __device__ void reseed(Index number) { set_draws(draws_for(number)); }

  // The same in steps, for code that has to make its draws again.
  __device__ Index draws() const { return Index(draws_); }
  __device__ void set_draws(Index draws) { draws_ = Word(draws); }
  __device__ Index seed_at(Index draws) const {
    return Index(scrambled(seed_, order_) + Word(draws));
  }
  __device__ Index draws_for(Index number) const {
    return Index(scrambled(1, number) - scrambled(seed_, order_));
  }
  // Only a mark for the compiler, which refuses a derivative in the operand.
  __device__ void require_fixed(double) const {}

 private:
  __device__ static Word scrambled(Index seed, Index step) {
    Word key = Word(seed) + Word(step) * 0x9e3779b97f4a7c15ULL;
    key = (key ^ key >> 30) * 0xbf58476d1ce4e5b9ULL;
    key = (key ^ key >> 27) * 0x94d049bb133111ebULL;
    return key ^ key >> 31;
  }

  Report* report_;
  Index seed_;
  Index order_ = 0;
  Index round_ = 0;
  Word draws_ = 0;
  unsigned warnings_ = 0;
  unsigned flags_ = 0;
};

__device__ inline bool below(Index position, Index length) { return Word(position) < Word(length); }
__device__ inline bool below(int position, int length) {
  return unsigned(position) < unsigned(length);
}
__device__ inline bool below(int subscript, int shift, int length) {
  return unsigned(subscript) + unsigned(shift) < unsigned(length);
}

template <typename T>
__device__ T smaller(T a, T b) {
  return b < a ? b : a;
}

template <typename T>
__device__ T larger(T a, T b) {
  return b > a ? b : a;
}

// Loops over the grid: for (Index i = first_x(); i < n; i += step_x())
__device__ inline Index first_x() { return Index(blockIdx.x) * blockDim.x + threadIdx.x; }
__device__ inline Index first_y() { return blockIdx.y * blockDim.y + threadIdx.y; }
__device__ inline Index first_z() { return blockIdx.z * blockDim.z + threadIdx.z; }
__device__ inline Index step_x() { return Index(gridDim.x) * blockDim.x; }
__device__ inline Index step_y() { return gridDim.y * blockDim.y; }
__device__ inline Index step_z() { return gridDim.z * blockDim.z; }

__device__ inline unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ inline unsigned block_count() { return gridDim.x * gridDim.y * gridDim.z; }
__device__ inline unsigned thread_rank() {
  return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
__device__ inline unsigned block_rank() {
  return blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
}

// A warp's batches lie side by side.
__device__ inline Index first_batch() {
  return (first_x() & ~Index(31)) * kBatch + threadIdx.x % 32;
}

// The elements of an input for a thread's next few iterations. Loading them together keeps the
// memory busy, where any branch in the loop's body would let only one load be under way.
template <typename T>
struct Batch {
  __device__ Batch(const T* __restrict__ x, Index length, Index first) {
#pragma unroll
    for (int part = 0; part < kBatch; ++part) {
      const Index k = first + 32 * part;
      values[part] = k < length ? x[k] : T();
    }
  }

  T values[kBatch];
};

// One thread's long vector. Those of a warp are interleaved, so that its accesses coalesce.
template <typename T>
class Scratch {
 public:
  __device__ Scratch(T* all, Index capacity) {
    const Index rank = Index(block_rank()) * block_size() + thread_rank();
    first_ = all + (rank & ~Index(31)) * capacity + (rank & 31);
  }
  __device__ T& operator[](Index position) const { return first_[position * 32]; }

 private:
  T* first_;
};

template <typename T>
__device__ T* shared(Index offset) {
  extern __shared__ __align__(16) double cudr_shared[];
  return reinterpret_cast<T*>(reinterpret_cast<char*>(cudr_shared) + offset);
}

#if __CUDA_ARCH__ >= 700
#define CUDR_GRID_CONSTANT __grid_constant__
#else
#define CUDR_GRID_CONSTANT
#endif

// As a __grid_constant__ parameter, this stays in constant memory.
template <typename T>
struct Constant {
  T values[kConstantBytes / sizeof(T)];
};

// Appended values, each with its order. The count goes on past the capacity, so that the host
// learns how much room is needed.
template <typename T>
struct Log {
  T* values;
  Index* orders;
  Index capacity;

  __device__ void append(const Thread& thread, int result, T value) const {
    const auto place = Index(atomicAdd(&thread.report()->results[result].count, 1ULL));
    if (place >= capacity) return;
    values[place] = value;
    orders[place] = thread.order();
  }
};

enum Use : unsigned { kUnused, kRead, kIncrement, kWrite };

// Notes in an element's shadow that `owner` uses it during `round`. False if that use and another
// owner's do not commute.
__device__ inline bool claim(Word* shadow, Index round, Index owner, Use use) {
  constexpr Word kMany = 0xffffffffULL;
  const Word mine = Word(round) << 34 | (Word(owner) & kMany) << 2 | use;
  for (Word seen = atomicAdd(shadow, 0ULL);;) {
    Word next = mine;
    if (seen >> 34 == mine >> 34 && (seen & 3) != kUnused) {
      const bool alike = (seen & 3) == use;
      if (seen >> 2 == mine >> 2) {
        next = alike ? seen : seen | kWrite;
      } else if (alike && use != kWrite) {
        next = seen | kMany << 2;
      } else {
        return false;
      }
    }
    if (next == seen) return true;
    const Word found = atomicCAS(shadow, seen, next);
    if (found == seen) return true;
    seen = found;
  }
}

}  // namespace cudr
