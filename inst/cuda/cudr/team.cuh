// The threads that run one iteration together: a warp, a whole block, or the whole grid.
//
// They pass values on in two halves, with a sync() between. Each thread offers its part of a total,
// and then merges those of all. Or the leader tells a value, and then all hear it.
#pragma once

#include "reduce.cuh"

namespace cudr {

// What the three kinds do alike. A short vector is passed on one element at a time.
template <typename Kind>
class TeamWork {
 public:
  __device__ bool is_leader() const { return static_cast<const Kind*>(this)->rank() == 0; }

  // Before a loop whose turns are dealt out: only the leader keeps what the total has so far.
  template <typename T>
  __device__ void split(T& total) const {
    if (!is_leader()) total = T();
  }
  template <typename T, int kLength>
  __device__ void split(T (&totals)[kLength]) const {
    for (T& total : totals) split(total);
  }

  template <typename Reducer>
  __device__ void offer(const Reducer& part) {
    kind().offer_reducer(part);
  }
  __device__ void offer(double part) { offer(Total{part}); }
  __device__ void offer(float part) { offer(Total{part}); }
  template <int kLength>
  __device__ void offer(const double (&parts)[kLength]) {
    for (const double part : parts) offer(part);
  }

  // All get the same bits.
  template <typename Reducer>
  __device__ void merge(Reducer& reducer) {
    reducer = kind().merged(reducer);
  }
  __device__ void merge(double& sum) { sum = kind().merged(Total{sum}).sum; }
  __device__ void merge(float& sum) { sum = float(kind().merged(Total{sum}).sum); }
  template <int kLength>
  __device__ void merge(double (&sums)[kLength]) {
    for (double& sum : sums) merge(sum);
  }

  template <typename T>
  __device__ void tell(const T& value) {
    Word words[(sizeof(T) + sizeof(Word) - 1) / sizeof(Word)] = {};
    memcpy(words, &value, sizeof value);
    for (const Word word : words) kind().tell_word(word);
  }
  template <typename T>
  __device__ void hear(T& value) {
    Word words[(sizeof(T) + sizeof(Word) - 1) / sizeof(Word)] = {};
    memcpy(words, &value, sizeof value);
    for (Word& word : words) word = kind().heard(word);
    memcpy(&value, words, sizeof value);
  }

  // Adds to the cell the part of each thread of the warp.
  __device__ void add_parts(double& cell, double part) const {
    for (int distance = 16; distance > 0; distance /= 2)
      part += __shfl_down_sync(0xffffffffU, part, distance);
    if (threadIdx.x % 32 == 0) add_atomically(&cell, part);
  }

 private:
  __device__ Kind& kind() { return *static_cast<Kind*>(this); }
};

template <int kLanes>
struct Team : TeamWork<Team<kLanes>> {
  __device__ int rank() const { return int(threadIdx.x) % kLanes; }
  __device__ int size() const { return kLanes; }

  __device__ void sync() const {
    if constexpr (kLanes == 32) {
      __syncwarp();
    } else {
      __syncthreads();
    }
  }

  template <typename Reducer>
  __device__ void offer_reducer(const Reducer&) const {}
  template <typename Reducer>
  __device__ Reducer merged(Reducer reducer) const {
    if constexpr (kLanes == 32) {
      reduce_warp(reducer);
    } else {
      reduce_block(reducer);
    }
    auto words = Words<Reducer>::of(reducer);
    for (Word& word : words.word) word = heard(word);
    return words.reducer();
  }

  __device__ void tell_word(Word) const {}
  __device__ Word heard(Word word) const {
    if constexpr (kLanes == 32) {
      return __shfl_sync(0xffffffffU, word, 0);
    } else {
      __shared__ Word told;
      __syncthreads();
      if (rank() == 0) told = word;
      __syncthreads();
      return told;
    }
  }

  // A sync() that gives all of them the fault of the earliest turn that met one. -1 is none.
  __device__ bool has_failed(Index turn, int& fault) const {
    if constexpr (kLanes == 32) sync();
    const bool any =
        kLanes == 32 ? __any_sync(0xffffffffU, fault >= 0) : __syncthreads_or(fault >= 0);
    if (!any) return false;
    FirstBest first;
    if (fault >= 0) first.add(0, turn, fault);
    fault = int(merged(first).value);
    return true;
  }
};

// Its launch is cooperative, so all blocks run at once and can wait for one another.
class GridTeam : public TeamWork<GridTeam> {
 public:
  // `memory` starts as zeros. After the barrier's word it has two mailboxes, which take turns so
  // that a quick block cannot overwrite what a slow one is reading. Each has a word for a fault,
  // and then `words` for each block.
  __device__ GridTeam(Word* memory, int words)
      : barrier_(reinterpret_cast<unsigned*>(memory)),
        outgoing_(memory + 1),
        incoming_(outgoing_ + 1 + words * gridDim.x) {}

  __device__ int rank() const { return int(first_x()); }
  __device__ int size() const { return int(step_x()); }

  __device__ void sync() {
    wait_for_all(barrier_);
    Word* const filled = outgoing_;
    outgoing_ = incoming_;
    incoming_ = filled;
    written_ = read_ = 1;
  }

  template <typename Reducer>
  __device__ void offer_reducer(const Reducer& part) {
    publish_part(part, outgoing_ + written_);
    written_ += Words<Reducer>::kCount * int(gridDim.x);
  }
  template <typename Reducer>
  __device__ Reducer merged(const Reducer&) {
    const Word* parts = incoming_ + read_;
    read_ += Words<Reducer>::kCount * int(gridDim.x);
    return merge_parts<Reducer>(parts);
  }

  __device__ void tell_word(Word word) {
    if (is_leader()) outgoing_[written_] = word;
    ++written_;
  }
  __device__ Word heard(Word) { return fresh(incoming_ + read_++); }

  __device__ bool has_failed(Index turn, int& fault) {
    if (fault >= 0) atomicMax(outgoing_, ~(Word(turn) << kFaultBits | Word(fault)));
    sync();
    const Word first = fresh(incoming_);
    if (first != 0) fault = int(~first % (1U << kFaultBits));
    return first != 0;
  }

 private:
  __device__ static Word fresh(const volatile Word* word) { return *word; }

  // The blocks' shares add up to the highest bit, so that bit turns over when the last one arrives.
  __device__ __noinline__ static void wait_for_all(unsigned* barrier) {
    constexpr unsigned kHighest = 1U << 31;
    __syncthreads();
    if (threadIdx.x == 0) {
      __threadfence();
      const unsigned before = atomicAdd(barrier, blockIdx.x == 0 ? kHighest - (gridDim.x - 1) : 1);
      while (((*static_cast<volatile unsigned*>(barrier) ^ before) & kHighest) == 0) {
      }
      __threadfence();
    }
    __syncthreads();
  }

  template <typename Reducer>
  __device__ __noinline__ static void publish_part(Reducer part, Word* parts) {
    reduce_block(part);
    if (threadIdx.x != 0) return;
    parts += blockIdx.x * Words<Reducer>::kCount;
    for (const Word word : Words<Reducer>::of(part).word) *parts++ = word;
  }

  template <typename Reducer>
  __device__ __noinline__ static Reducer merge_parts(const Word* parts) {
    Reducer all;
    for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x) {
      Words<Reducer> words;
      const Word* part = parts + block * Words<Reducer>::kCount;
      for (Word& word : words.word) word = fresh(part++);
      all.merge(words.reducer());
    }
    return Team<kTeamBlock>().merged(all);
  }

  unsigned* barrier_;
  Word* outgoing_;
  Word* incoming_;
  int written_ = 1;
  int read_ = 1;
};

}  // namespace cudr
