#include "cpu/engine/history.h"

#include <algorithm>
#include <cstring>
#include <thread>

#include "cpu/engine/spares.h"

namespace cudr::cpu {

History::History(const Region& region, unsigned word_bytes)
    : size(region.size),
      host(region.host),
      owner(region.owner),
      origin_(reinterpret_cast<uintptr_t>(region.host) & ~uintptr_t{7}),
      word_bits_(__builtin_ctz(word_bytes | 8)),
      chunks_(word_at(host + size) / kChunkWords + 1),
      owners_(chunks_.size()) {}

History::~History() {
  for (const Chunk& chunk : chunks_) {
    Spares<Runs>::keep(chunk.runs);
    Spares<Table<Owner>>::keep(chunk.owners);
    Spares<Table<Cell>>::keep(chunk.cells);
    Spares<Table<Stamp>>::keep(chunk.other_readers);
  }
}

History::Run* History::Runs::place_for(const Words& words, uint32_t thread) {
  const uint16_t first = words.first % kChunkWords, stride = words.stride;
  const uint16_t last = first + (words.count - 1) * stride;
  const uint16_t phase = stride == 1 ? 0 : first % stride;
  for (Run* run = all + (first < end ? count : 0); run-- != all;) {
    const bool is_between = run->stride == stride && run->phase != phase;
    if (run->first > last || run->last < first || is_between) continue;
    const bool is_same = run->first == first && run->last == last && run->stride == stride &&
                         thread_of(run->cell.writer | run->cell.reader) == thread;
    return is_same ? run : nullptr;
  }
  if (count >= (stride >= kWideStride ? kMostIfWide : kMost)) return nullptr;
  end = std::max(end, last + 1U);
  return &(all[count++] = {first, last, stride, phase, {}});
}

std::optional<History::Form> History::lock_before(Chunk& chunk, Form limit) {
  for (;; std::this_thread::yield()) {
    Form form = chunk.form.load(std::memory_order_acquire);
    if (form == Form::kLocked) continue;
    if (form >= limit) return std::nullopt;
    if (chunk.form.compare_exchange_strong(form, Form::kLocked)) return form;
  }
}

// Here and below, memory is taken first, so that a lack of it leaves nothing locked.
bool History::lock_runs_slowly(Chunk& chunk) {
  const Form seen = chunk.form.load(std::memory_order_acquire);
  if (seen == Form::kOwners || seen == Form::kCells) return false;
  auto fresh = seen == Form::kUntouched ? Spares<Runs>::take() : nullptr;
  const std::optional<Form> form = lock_before(chunk, Form::kOwners);
  if (form == Form::kUntouched) {
    fresh->count = fresh->end = 0;
    chunk.runs = fresh.release();
  }
  return form.has_value();
}

bool History::replace_runs(size_t word) {
  Chunk& chunk = chunks_[word / kChunkWords];
  std::atomic<Table<Owner>*>& slot = owners_[word / kChunkWords];
  auto owners = Spares<Table<Owner>>::take();
  owners->fill(0);
  const std::optional<Form> form = lock_before(chunk, Form::kOwners);
  if (!form) return find(slot, word) != nullptr;
  for (unsigned i = 0; form == Form::kRuns && i < chunk.runs->count; ++i) {
    const Run& run = chunk.runs->all[i];
    if (!OwnerPart::can_hold(run.cell.writer | run.cell.reader)) {
      chunk.form.store(Form::kRuns, std::memory_order_release);
      return false;
    }
    Owner owner = OwnerPart(&Cell::writer).from(run.cell.writer) |
                  OwnerPart(&Cell::reader).from(run.cell.reader);
    for (size_t at = run.first; at <= run.last; at += run.stride) (*owners)[at] = owner++;
  }
  chunk.owners = owners.release();
  ++owner_tables_;
  slot.store(chunk.owners, std::memory_order_release);
  chunk.form.store(Form::kOwners, std::memory_order_release);
  return true;
}

void History::spread(const Runs& runs, Table<Cell>& cells) const {
  for (const Run* run = runs.all; run != runs.all + runs.count; ++run) {
    const Stamp step = stamp_step(uint64_t{run->stride} << word_bits_);
    Cell cell = run->cell;
    for (size_t at = run->first; at <= run->last; at += run->stride) {
      cells[at] = cell;
      if (cell.writer != 0) cell.writer += step;
      if (cell.reader != 0) cell.reader += step;
    }
  }
}

void History::spread(const Table<Owner>& owners, Table<Cell>& cells) const {
  for (size_t at = 0; at < kChunkWords; ++at) {
    const Owner owner = load(&owners[at]);
    if (owner == 0) continue;
    // A chunk starts at a multiple of 8, and a stamp keeps no more of an address.
    cells[at] = {OwnerPart(&Cell::writer).stamp_in(owner, at << word_bits_),
                 OwnerPart(&Cell::reader).stamp_in(owner, at << word_bits_)};
  }
}

Cell* History::make_cells(size_t word) {
  Chunk& chunk = chunks_[word / kChunkWords];
  auto cells = Spares<Table<Cell>>::take();
  std::memset(cells.get(), 0, sizeof *cells);
  if (const std::optional<Form> form = lock_before(chunk, Form::kCells)) {
    if (form == Form::kRuns) spread(*chunk.runs, *cells);
    if (form == Form::kOwners) {
      // Either this sees another host thread's stamps, or Owners::are_kept() sees the move.
      owners_[word / kChunkWords] = nullptr;
      ++moves_;
      std::atomic_thread_fence(std::memory_order_seq_cst);
      spread(*chunk.owners, *cells);
    }
    chunk.cells.store(cells.release(), std::memory_order_release);
    chunk.form.store(Form::kCells, std::memory_order_release);
  }
  return find(chunk.cells, word);
}

void History::fetch(const uint64_t* offsets, unsigned count) const {
  const std::atomic<Table<Owner>*>* tables = owners_.data();
  const std::byte* const start = host;
  const uintptr_t origin = origin_;
  const unsigned word_bits = word_bits_;
#pragma GCC unroll 4
  for (unsigned i = 0; i < count; ++i) {
    const std::byte* byte = start + offsets[i];
    const size_t word = (reinterpret_cast<uintptr_t>(byte) - origin) >> word_bits;
    __builtin_prefetch(byte);
    if (const Owner* owner = find(tables[word / kChunkWords], word)) __builtin_prefetch(owner, 1);
  }
}

Stamp* History::add_other_readers(size_t word) {
  Table<Stamp>*stamps = Spares<Table<Stamp>>::take().release(), *none = nullptr;
  stamps->fill(0);
  has_other_readers_ = true;
  if (!chunks_[word / kChunkWords].other_readers.compare_exchange_strong(none, stamps)) {
    Spares<Table<Stamp>>::keep(stamps);
  }
  return find_other_reader(word);
}

}  // namespace cudr::cpu
