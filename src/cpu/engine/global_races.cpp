#include "cpu/engine/global_races.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "cpu/engine/block.h"
#include "cpu/engine/faults.h"
#include "cpu/engine/lane_accesses.h"
#include "cpu/ptx/bits.h"

namespace cudr::cpu {
namespace {

Stamp address_bits(const std::byte* host) {
  return reinterpret_cast<uintptr_t>(host) << kAddressShift;
}

// Which of the 8 bytes around it an access covers.
unsigned bytes_of(Stamp stamp, unsigned bytes) {
  return bytes >= 8 ? 0xFF : low_bits(bytes) << (stamp >> kAddressShift);
}

// These use plain accesses, which vectorise. No stamp is torn, since each is aligned.
template <typename StampOf>
__attribute__((no_sanitize("thread"))) bool is_free_or_own(StampOf stamp_of, Stamp first) {
  Stamp used = 0, foreign = 0;
  if (*stamp_of(0) == 0) {
#pragma GCC unroll 32
    for (unsigned lane = 0; lane < kLanes; ++lane) used |= *stamp_of(lane);
    return used == 0;
  }
#pragma GCC unroll 32
  for (unsigned lane = 0; lane < kLanes; ++lane) foreign |= *stamp_of(lane) ^ (first + lane);
  return thread_of(foreign) == 0;
}

bool is_free_or_own(const Cell* row, Role role, Stamp first) {
  return is_free_or_own([=](unsigned lane) { return &(row[lane].*role); }, first);
}

__attribute__((no_sanitize("thread"))) void stamp_row(Cell* row, Role role, Stamp first,
                                                      unsigned bytes) {
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kLanes; ++lane, first += stamp_step(bytes)) {
    row[lane].*role = first;
  }
}

__attribute__((no_sanitize("thread"))) void stamp_row(Owner* row, Owner kept, Owner first) {
  for (uint64_t lane = 0; lane < kLanes; ++lane) row[lane] = (row[lane] & kept) | (first + lane);
}

__attribute__((no_sanitize("thread"))) void keep_other_readers(const Cell* row, Stamp* others,
                                                               Stamp first) {
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    const Stamp reader = row[lane].reader;
    if (reader != 0 && thread_of(reader) != thread_of(first + lane)) others[lane] = reader;
  }
}

template <typename Word, typename Value>
void write_words(std::byte* host, uint64_t stride, const Value* values, unsigned count) {
  if (sizeof(Word) == sizeof(Value) && stride == 1 && count == kLanes) {
    return void(std::memcpy(host, values, kLanes * sizeof(Word)));
  }
  auto* words = reinterpret_cast<Word*>(host);
  for (unsigned i = 0; i < count; ++i) words[i * stride] = static_cast<Word>(values[i]);
}

// Makes the writes of `count` lanes from `lane` on, whose words are `stride` apart.
void write_lanes(const Warp& warp, const Op& op, std::byte* host, uint64_t stride, unsigned lane,
                 unsigned count) {
  with_word(host, op.bytes, [&](auto* word) {
    using Word = std::remove_pointer_t<decltype(word)>;
    if (op.wide & 2) {
      write_words<Word>(host, stride, warp.row<uint64_t>(op.sources[1]) + lane, count);
    } else {
      write_words<Word>(host, stride, warp.row<uint32_t>(op.sources[1]) + lane, count);
    }
  });
}

// The bytes from each of `count` offsets to the next, or 0 unless they rise evenly.
uint64_t even_spacing(const uint64_t* offsets, unsigned count) {
  const uint64_t gap = offsets[1] - offsets[0];
  if (offsets[1] <= offsets[0] || offsets[count - 1] - offsets[0] != (count - 1) * gap) return 0;
  uint64_t strays = 0;
  if (count == kLanes) {
#pragma GCC unroll 16
    for (unsigned i = 1; i < kLanes - 1; ++i) strays |= (offsets[i + 1] - offsets[i]) ^ gap;
  } else {
    for (unsigned i = 1; i < count - 1; ++i) strays |= (offsets[i + 1] - offsets[i]) ^ gap;
  }
  return strays == 0 ? gap : 0;
}

}  // namespace

History& GlobalRaces::history_of(const Region& region, unsigned word_bytes) {
  const std::lock_guard lock(mutex_);
  const std::pair<const std::byte*, uint64_t> place{region.host, region.size};
  // After a free(), malloc() may put a new buffer in the same host memory. No block still uses the
  // old history, since each holds the owner of every region that it watches.
  const auto old = histories_.find(place);
  if (old != histories_.end() && region.owner && old->second.owner.expired()) histories_.erase(old);
  return histories_.try_emplace(place, region, word_bytes).first->second;
}

// What a stamp's number stands for. It fills a word of GlobalRaces::instructions_.
struct BlockStamper::Instruction {
  uint32_t site;
  uint8_t bytes;
  Access access;
  bool strong;
  bool is_present;
};

void BlockStamper::restart() {
  threads_ = static_cast<uint32_t>(block_.grid().launch.block.count());
  first_thread_ = static_cast<uint32_t>(block_.index()) * threads_;
  moments_.assign(1, 0);
  published_moments_ = 1;
  acquired_ = known_moment_ = 0;
}

void BlockStamper::publish() {
  if (published_moments_ == moments_.size()) return;
  published_moments_ = moments_.size();
  const std::lock_guard lock(launch_.mutex_);
  launch_.publications_[block_.index()].push_back(
      {static_cast<uint32_t>(moments_.size() - 1), ++launch_.tick_});
}

// Number 0 is for those that find no room. Their accesses are not checked.
Stamp BlockStamper::number_of(const Op& op) {
  constexpr unsigned kMostProbes = 64;
  const auto key = bit_cast<uint64_t>(Instruction{op.site, op.bytes, op.access, op.strong, true});
  if (key == last_key_) return last_number_;
  last_key_ = key;
  for (unsigned probe = 0; probe < kMostProbes; ++probe) {
    const Stamp number = (op.site + 127 * probe) % (GlobalRaces::kInstructions - 1) + 1;
    std::atomic<uint64_t>& entry = launch_.instructions_[number];
    uint64_t found = entry.load(std::memory_order_acquire);
    if (found == 0 && entry.compare_exchange_strong(found, key)) found = key;
    if (found == key) return last_number_ = number;
  }
  return last_number_ = 0;
}

BlockStamper::Instruction BlockStamper::instruction_of(Stamp stamp) const {
  const size_t number = (stamp >> kNumberShift) % GlobalRaces::kInstructions;
  return bit_cast<Instruction>(launch_.instructions_[number].load());
}

Stamp BlockStamper::first_stamp(const Warp& warp, const Op& op) {
  const uint64_t now = block_.races()->now();
  if (moments_.back() != now && moments_.size() <= kLastMoment) moments_.push_back(now);
  return (first_thread_ + warp.thread(0)) | (moments_.size() - 1) << kMomentShift |
         number_of(op) << kNumberShift;
}

inline LaneMask BlockStamper::add_runs(Warp& warp, const Op& op, History& history, std::byte* host,
                                       uint64_t stride, unsigned lane, unsigned count) {
  constexpr size_t kChunk = History::kChunkWords;
  const bool writes = op.access == Access::kWrite;
  const Stamp first = first_stamp(warp, op);
  LaneMask left = 0;
  for (const unsigned end = lane + count; lane < end; lane += count) {
    const size_t word = history.word_at(host), room = kChunk - 1 - word % kChunk;
    count = end - lane;
    if ((count - 1) * stride > room) count = static_cast<unsigned>(room / stride) + 1;
    const History::Words words{word, static_cast<unsigned>(std::min<uint64_t>(stride, kChunk)),
                               count};
    const auto access = [&] {
      if (writes) write_lanes(warp, op, host, stride, lane, count);
    };
    if (!history.add_run(writes ? &Cell::writer : &Cell::reader, words,
                         (first + lane) | address_bits(host), access)) {
      left |= static_cast<LaneMask>(low_bits(count) << lane);
    }
    if (lane + count < end) host += count * stride * op.bytes;
  }
  return left;
}

bool BlockStamper::admit_run(Warp& warp, const Op& op, History& history, std::byte* host,
                             unsigned count, FunctionRef<void()> access) {
  const bool writes = op.access == Access::kWrite;
  const size_t word = history.word_at(host);
  if (op.bytes != history.word_bytes() ||
      word % History::kChunkWords + count > History::kChunkWords) {
    return false;
  }
  if (writes) history.note_write();
  return history.add_run(writes ? &Cell::writer : &Cell::reader, {word, 1, count},
                         first_stamp(warp, op) | address_bits(host), access);
}

bool BlockStamper::own_row(Warp& warp, const Op& op, History& history, std::byte* host) {
  const History::Owners owners(history);
  Owner* row = owners.find(history.word_at(host));
  const Stamp first = first_stamp(warp, op);
  if (!row || !OwnerPart::can_hold(first) ||
      !is_free_or_own([=](unsigned lane) { return row + lane; }, first)) {
    return false;
  }
  const bool writes = op.access == Access::kWrite;
  if (writes) write_lanes(warp, op, host, 1, 0, kLanes);
  std::atomic_signal_fence(std::memory_order_release);
  const OwnerPart part(writes ? &Cell::writer : &Cell::reader);
  stamp_row(row, part.kept(), part.from(first));
  return owners.are_kept();
}

bool BlockStamper::admit_row(Warp& warp, const Op& op, History& history, std::byte* host) {
  const bool reads = op.access == Access::kRead;
  if (op.bytes != history.word_bytes()) return false;
  if (!reads) history.note_write();
  const size_t word = history.word_at(host);
  if (history.may_take_runs(word) && add_runs(warp, op, history, host, 1, 0, kLanes) == 0)
    return true;
  if (word % History::kChunkWords + kLanes > History::kChunkWords) return false;
  if (history.make_owners(word)) return own_row(warp, op, history, host);
  Cell* row = history.cell(word);
  const Stamp first = first_stamp(warp, op) | address_bits(host);
  if (!is_free_or_own(row, &Cell::writer, first)) return false;
  const bool has_other_readers = !is_free_or_own(row, &Cell::reader, first);
  if (reads) {
    if (has_other_readers) keep_other_readers(row, history.other_reader(word), first);
    stamp_row(row, &Cell::reader, first, op.bytes);
    return true;
  }
  const Stamp* others = history.find_other_reader(word);
  if (has_other_readers ||
      (others && !is_free_or_own([=](unsigned lane) { return others + lane; }, first))) {
    return false;
  }
  write_lanes(warp, op, host, 1, 0, kLanes);
  std::atomic_signal_fence(std::memory_order_release);
  stamp_row(row, &Cell::writer, first, op.bytes);
  return true;
}

void BlockStamper::access_lanes(Warp& warp, const Op& op, History& history,
                                const uint64_t* offsets) {
  const bool writes = op.access == Access::kWrite;
  if (writes) history.note_write();
  LaneMask lanes = warp.active();
  const unsigned lane = first_lane(lanes), count = kLanes - __builtin_clz(lanes) - lane;
  const bool is_whole_word = op.bytes == history.word_bytes();
  if (is_whole_word && lanes >> lane == low_bits(count) &&
      (history.may_take_runs(history.word_at(history.host + offsets[lane])) ||
       history.may_take_runs(history.word_at(history.host + offsets[lane + count - 1])))) {
    const uint64_t stride =
        count == 1 ? 1 : even_spacing(offsets + lane, count) >> history.word_bits();
    if (stride != 0) {
      lanes = add_runs(warp, op, history, history.host + offsets[lane], stride, lane, count);
    }
  }
  if (lanes != 0 && is_whole_word) lanes = own_lanes(warp, op, history, offsets, lanes);
  if (lanes != 0) stamp_lanes(warp, op, history, offsets, lanes);
}

LaneMask BlockStamper::own_lanes(Warp& warp, const Op& op, History& history,
                                 const uint64_t* offsets, LaneMask lanes) {
  const auto word_of = [&](unsigned lane) { return history.word_at(history.host + offsets[lane]); };
  if (!history.has_any_owners() && history.has_cells(word_of(first_lane(lanes)))) return lanes;
  const LaneAccesses accesses(warp, op, history, offsets, first_stamp(warp, op));
  if (!OwnerPart::can_hold(accesses.first)) return lanes;
  for (;;) {
    const History::Owners owners(history);
    LaneMask left = accesses.own(owners, lanes), again = 0;
    for (unsigned lane : LanesOf{left})
      again |= LaneMask{history.make_owners(word_of(lane))} << lane;
    if (again != 0) left = (left & ~again) | accesses.own(owners, again);
    if (left == lanes || owners.are_kept()) return left;
  }
}

void BlockStamper::stamp_lanes(Warp& warp, const Op& op, History& history, const uint64_t* offsets,
                               LaneMask lanes) {
  const auto contested = [&](unsigned lane) {
    access_contested(warp, op, lane, history, offsets, lanes);
  };
  if (op.bytes <= history.word_bytes()) {
    return LaneAccesses(warp, op, history, offsets, first_stamp(warp, op)).stamp(lanes, contested);
  }
  for (unsigned lane : LanesOf{lanes}) contested(lane);
}

void BlockStamper::access_contested(Warp& warp, const Op& op, unsigned lane, History& history,
                                    const uint64_t* offsets, LaneMask lanes) {
  std::byte* host = history.host + offsets[lane];
  if (op.access == Access::kWrite) {
    const uint64_t value = warp.source(op, 1, lane);
    return access(warp, op, lane, history, host, &value);
  }
  // A word keeps only two readers, so a third lane that reads it adds nothing.
  const bool is_third = lane >= 2 && (lanes >> (lane - 2) & 3) == 3 &&
                        offsets[lane - 1] == offsets[lane] && offsets[lane - 2] == offsets[lane];
  if (!is_third) access(warp, op, lane, history, host, nullptr);
}

// Two writes of one value do not race. So a write's stamp follows its data, and the next writer
// reads the stamp before it compares the data.
void BlockStamper::access(Warp& warp, const Op& op, unsigned lane, History& history,
                          std::byte* host, const uint64_t* value) {
  const bool reads = op.access != Access::kWrite;
  if (!reads) history.note_write();
  const Stamp now = (first_stamp(warp, op) + lane) | address_bits(host);
  const size_t first = history.word_at(host), last = history.word_at(host + op.bytes - 1);
  const auto races = [&](Stamp stamp) { return is_other(stamp, now) && conflicts(stamp, now, op); };
  for (size_t word = first; word <= last; ++word) {
    Cell& cell = *history.cell(word);
    const Stamp writer = load(&cell.writer), reader = load(&cell.reader);
    if (races(writer) && !(value && std::memcmp(host, value, op.bytes) == 0)) {
      report(warp, op, lane, writer, history, host);
    }
    if (reads) {
      if (is_other(reader, now)) store(history.other_reader(word), reader);
      store(&cell.reader, now);
    } else {
      for (const Stamp earlier : {reader, history.other_reader_of(word)}) {
        if (races(earlier)) report(warp, op, lane, earlier, history, host);
      }
    }
  }
  if (value) write_word(host, op.bytes, *value);
  for (size_t word = first; !reads && word <= last; ++word) store(&history.cell(word)->writer, now);
}

bool BlockStamper::conflicts(Stamp earlier, Stamp now, const Op& op) {
  const Instruction other = instruction_of(earlier);
  const uint32_t moment = moment_of(earlier);
  if ((other.strong && op.strong) || !other.is_present || moment == kLastMoment ||
      (bytes_of(earlier, other.bytes) & bytes_of(now, op.bytes)) == 0) {
    return false;
  }
  const uint32_t thread = thread_of(earlier) - first_thread_;
  if (thread < threads_) {
    return !block_.races()->is_ordered(moments_[moment], thread, thread_of(now) - first_thread_);
  }
  // A volatile or atomic access needs no fence to be ordered before a block that has polled.
  if (other.strong && acquired_ != 0) return false;
  return !is_published(thread_of(earlier) / threads_, moment);
}

bool BlockStamper::is_published(uint64_t block, uint32_t moment) {
  if (block == known_block_ && moment <= known_moment_) return true;
  const std::lock_guard lock(launch_.mutex_);
  const auto& publications = launch_.publications_[block];
  const auto later = std::partition_point(publications.begin(), publications.end(),
                                          [&](const auto& one) { return one.tick <= acquired_; });
  known_block_ = block;
  known_moment_ = later == publications.begin() ? 0 : later[-1].moment;
  return moment <= known_moment_;
}

void BlockStamper::report(Warp& warp, const Op& op, unsigned lane, Stamp earlier,
                          const History& history, const std::byte* host) const {
  const Grid& grid = block_.grid();
  const auto clause = [&](uint32_t thread, Access access, uint32_t site) {
    return "thread " + describe(coordinates(thread % threads_, grid.launch.block)) + " of block " +
           describe(coordinates(thread / threads_, grid.launch.grid)) + " " + verb(access) +
           " at " + describe_site(grid.code, site);
  };
  const Instruction other = instruction_of(earlier);
  Fault fault;
  fault.kind = Fault::Kind::kRace;
  fault.message = "race in kernel '" + plain_name(grid.launch.kernel->name) + "', at offset " +
                  std::to_string(host - history.host) + " of a buffer of " +
                  count_of_bytes(history.size) + ": " +
                  clause(thread_of(earlier), other.access, other.site) + " and " +
                  clause(first_thread_ + warp.thread(lane), op.access, op.site) +
                  ", with nothing to order them";
  warp.fault(op, lane, std::move(fault));
}

}  // namespace cudr::cpu
