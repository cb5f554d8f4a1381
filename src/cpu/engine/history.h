// What a launch has done to one buffer in global memory, for the check of races.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "cpu/engine/engine.h"
#include "cpu/engine/stamps.h"

namespace cudr::cpu {

// Each word has a cell, and a stamp for one other thread that read it. They are kept by chunk.
//
// Storing them all costs more than most kernels do. So as long as no two threads have touched the
// same word of a chunk, it has a list of runs instead, each of which stands for many cells. When
// its accesses are too scattered for that, it has an Owner for each word.
class History {
 public:
  static constexpr size_t kChunkWords = 2048;

  // Evenly spaced words of one chunk, which consecutive threads access.
  struct Words {
    size_t first;
    unsigned stride, count;
  };

  // A word has `word_bytes`, up to 8.
  History(const Region& region, unsigned word_bytes);
  ~History();

  size_t word_at(const std::byte* host) const {
    return (reinterpret_cast<uintptr_t>(host) - origin_) >> word_bits_;
  }
  uintptr_t origin() const { return origin_; }
  unsigned word_bits() const { return word_bits_; }
  unsigned word_bytes() const { return 1U << word_bits_; }

  // Stamps the words, from `first` on, if it is plain that no other thread has touched them. It
  // then calls `access`, before any other host thread can see the stamps.
  template <typename Access>
  bool add_run(Role role, const Words& words, Stamp first, Access access) {
    Chunk& chunk = chunks_[words.first / kChunkWords];
    if (!lock_runs(chunk)) return false;
    Run* run = chunk.runs->place_for(words, thread_of(first));
    if (run) {
      run->cell.*role = first;
      access();
    }
    chunk.form.store(Form::kRuns, std::memory_order_release);
    return run != nullptr;
  }

  bool may_take_runs(size_t word) const {
    const Form form = chunks_[word / kChunkWords].form.load(std::memory_order_relaxed);
    return form != Form::kOwners && form != Form::kCells;
  }

  // Finds Owners, and may be copied into registers.
  class Owners {
   public:
    explicit Owners(History& history)
        : history_(history),
          tables_(history.owners_.data()),
          moves_(history.moves_.load(std::memory_order_acquire)) {}

    // Null unless its chunk has them.
    Owner* find(size_t word) const { return History::find(tables_[word / kChunkWords], word); }
    // Whether what has been stored through this is sure to last. Another host thread may have been
    // turning the same chunk into cells, and then the accesses must be stamped again.
    bool are_kept() const {
      std::atomic_thread_fence(std::memory_order_seq_cst);
      return history_.moves_.load(std::memory_order_relaxed) == moves_;
    }

   private:
    History& history_;
    const std::atomic<std::array<Owner, kChunkWords>*>* tables_;
    uint32_t moves_;
  };

  // True if its chunk has Owners, for which it gives up its runs if it can.
  bool make_owners(size_t word) {
    return may_take_runs(word) ? replace_runs(word)
                               : find(owners_[word / kChunkWords], word) != nullptr;
  }
  bool has_any_owners() const {
    return owner_tables_.load(std::memory_order_relaxed) != moves_.load(std::memory_order_relaxed);
  }

  bool has_cells(size_t word) const { return find(chunks_[word / kChunkWords].cells, word); }
  // The word's cell. Its chunk turns into cells if it has none yet.
  Cell* cell(size_t word) {
    Cell* found = find(chunks_[word / kChunkWords].cells, word);
    return found ? found : make_cells(word);
  }
  // The same for the words at `offsets` in the buffer. They are fetched ahead, so that their cache
  // misses overlap.
  template <typename ForEachLane>
  void find_cells(const uint64_t* offsets, Cell** cells, ForEachLane for_each_lane) {
    const Chunk* chunks = chunks_.data();
    const std::byte* const start = host;
    const uint64_t lead = reinterpret_cast<uintptr_t>(start) - origin_;
    const unsigned word_bits = word_bits_;
    for_each_lane([&](unsigned lane) {
      const size_t word = (lead + offsets[lane]) >> word_bits;
      Table<Cell>* table = chunks[word / kChunkWords].cells.load(std::memory_order_acquire);
      cells[lane] =
          __builtin_expect(table != nullptr, 1) ? &(*table)[word % kChunkWords] : make_cells(word);
      __builtin_prefetch(cells[lane], 1);
      __builtin_prefetch(start + offsets[lane]);
    });
  }
  // Starts to bring the words at `offsets` into the cache, with their Owners.
  void fetch(const uint64_t* offsets, unsigned count) const;
  bool has_other_readers() const { return has_other_readers_.load(std::memory_order_relaxed); }
  // Null if no word of its chunk has had two readers.
  Stamp* find_other_reader(size_t word) const {
    return find(chunks_[word / kChunkWords].other_readers, word);
  }
  Stamp other_reader_of(size_t word) const {
    const Stamp* stamp = find_other_reader(word);
    return stamp ? load(stamp) : 0;
  }
  Stamp* other_reader(size_t word) {
    Stamp* found = find_other_reader(word);
    return found ? found : add_other_readers(word);
  }

  // Most buffers are only read. So until one is written, only its first reads are stamped.
  bool stamps_reads() const {
    return is_written_.load(std::memory_order_relaxed) ||
           early_reads_.load(std::memory_order_relaxed) < kEarlyReads;
  }
  void count_reads(unsigned lanes) {
    if (is_written_.load(std::memory_order_relaxed)) return;
    early_reads_.store(early_reads_.load(std::memory_order_relaxed) + lanes,
                       std::memory_order_relaxed);
  }
  // Whether to stamp reads that are about to be made. If so, it counts them.
  bool wants_reads(unsigned lanes) {
    if (!stamps_reads()) return false;
    count_reads(lanes);
    return true;
  }
  void note_write() {
    if (!is_written_.load(std::memory_order_relaxed)) is_written_ = true;
  }

  const uint64_t size;
  std::byte* const host;
  const std::weak_ptr<void> owner;

 private:
  static constexpr uint32_t kEarlyReads = 1 << 16;

  struct Run {
    uint16_t first, last, stride;
    uint16_t phase;  // `first` modulo `stride`
    Cell cell;       // of its first word
  };
  // No two share a word.
  struct Runs {
    // A widely spaced run has few words in a chunk, so many such cost more than cells do.
    static constexpr unsigned kMost = 80, kMostIfWide = 16, kWideStride = 128;

    // A run of the same words and threads, or else a new one. Null if there can be neither.
    Run* place_for(const Words& words, uint32_t thread);

    unsigned count, end;  // no run has a word from `end` on
    Run all[kMost];
  };
  template <typename Item>
  using Table = std::array<Item, kChunkWords>;
  enum class Form : uint8_t { kUntouched, kRuns, kOwners, kCells, kLocked };
  struct Chunk {
    std::atomic<Form> form{Form::kUntouched};
    Runs* runs = nullptr;
    Table<Owner>* owners = nullptr;  // kept to the end, as other host threads may be using it
    std::atomic<Table<Cell>*> cells{nullptr};
    std::atomic<Table<Stamp>*> other_readers{nullptr};
  };

  template <typename Item>
  static Item* find(const std::atomic<Table<Item>*>& slot, size_t word) {
    Table<Item>* table = slot.load(std::memory_order_acquire);
    return table ? &(*table)[word % kChunkWords] : nullptr;
  }
  // False, with no lock, if the chunk takes no more runs.
  static bool lock_runs(Chunk& chunk) {
    Form form = chunk.form.load(std::memory_order_acquire);
    return (form == Form::kRuns && chunk.form.compare_exchange_weak(form, Form::kLocked)) ||
           lock_runs_slowly(chunk);
  }
  static bool lock_runs_slowly(Chunk& chunk);
  // The form that it had. Nothing, with no lock, if it has already come as far as `limit`.
  static std::optional<Form> lock_before(Chunk& chunk, Form limit);
  bool replace_runs(size_t word);
  Cell* make_cells(size_t word);
  void spread(const Runs& runs, Table<Cell>& cells) const;
  void spread(const Table<Owner>& owners, Table<Cell>& cells) const;
  Stamp* add_other_readers(size_t word);

  const uintptr_t origin_;
  const unsigned word_bits_;
  std::vector<Chunk> chunks_;
  // For each chunk, its owners while they count. Side by side, they stay in the cache.
  std::vector<std::atomic<Table<Owner>*>> owners_;
  std::atomic<uint32_t> owner_tables_{0};
  std::atomic<uint32_t> moves_{0};  // of those, to cells
  std::atomic<bool> is_written_{false}, has_other_readers_{false};
  std::atomic<uint32_t> early_reads_{0};
};

}  // namespace cudr::cpu
