// One thread's part in a kernel that runs in several launches. The host launches it again, with the
// same grid, for as long as a thread has paused.
#pragma once

#include "arithmetic.cuh"

namespace cudr {

class Slice {
 public:
  // `memory` has `words` for each thread. The kernel's own loop takes the first `outer_words` of
  // them after one, and the iteration the rest. The budget of the first launch is negated, and 0
  // is no limit.
  __device__ Slice(Word* memory, int words, int outer_words, int budget)
      : memory_(memory, words),
        outer_words_(outer_words),
        left_(larger(abs(budget), 1)),
        rate_(budget != 0 ? 1 : 0) {
    static_assert(sizeof(Thread) <= kThreadWords * sizeof(Word));
    point_ = budget <= 0 ? 0 : int(memory_[0]);
  }

  // Where the thread paused, while it is on its way back there. Otherwise 0.
  __device__ int point() const { return point_; }
  __device__ void resume() {
    point_ = 0;
    next_ = 1 + outer_words_;
  }

  // True if the budget had run out before this work.
  __device__ bool spend(int cost) {
    const bool is_spent = left_ <= 0;
    left_ = larger(left_ - cost * rate_, 0);
    return is_spent;
  }

  // Values come back in the order in which they were kept.
  template <typename T>
  __device__ void keep(const T& value) {
    Word words[words_in<T>()] = {};
    memcpy(words, &value, sizeof value);
    for (const Word word : words) memory_[next_++] = word;
  }
  template <typename T>
  __device__ void restore(T& value) {
    Word words[words_in<T>()];
    for (Word& word : words) word = memory_[next_++];
    memcpy(&value, words, sizeof value);
  }

  __device__ void pause(int point, double share_done) {
    point_ = point;
    share_done_ = float(share_done);
  }

  // Takes up the kernel's own loop where the last launch left it. A thread that fails keeps
  // nothing, so it counts as done until it says otherwise.
  template <typename... Reducers>
  __device__ void begin(Index& item, Index total, Reducers&... reducers) {
    next_ = 1;
    if (point_ != 0) {
      restore(item);
      (restore(reducers), ...);
    }
    if (point_ == kDone) item = total;
    memory_[0] = Word(kDone);
    next_ = 1 + outer_words_;
  }

  // Tells the host how many iterations are left.
  template <typename... Reducers>
  __device__ void end(const Thread& thread, Index item, Index total, Index step,
                      const Reducers&... reducers) {
    next_ = 1;
    keep(item);
    (keep(reducers), ...);
    if (item >= total) return;
    atomicMax(&thread.report()->first_paused, ~Word(thread.order()));
    memory_[0] = Word(point_);
    const double left = double((total - item - 1) / step + 1) - smaller(share_done_, 0.999F);
    increment_real(&thread.report()->iterations_left, left);
  }

 private:
  static constexpr int kDone = -1;

  template <typename T>
  static __device__ constexpr int words_in() {
    static_assert(sizeof(T) <= kObjectWords * sizeof(Word) || is_array(static_cast<T*>(nullptr)));
    return (sizeof(T) + sizeof(Word) - 1) / sizeof(Word);
  }
  template <typename T, unsigned long long kLength>
  static __device__ constexpr bool is_array(T (*)[kLength]) {
    return true;
  }
  static __device__ constexpr bool is_array(const void*) { return false; }

  Scratch<Word> memory_;
  int outer_words_;
  int left_;
  int rate_;
  int point_;
  int next_ = 0;
  float share_done_ = 0;
};

// For the last block, once all have published their parts.
__device__ inline bool has_finished(const volatile Report* report) {
  return report->first_paused == 0;
}

}  // namespace cudr
