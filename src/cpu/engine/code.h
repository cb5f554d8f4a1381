// Decoded code: what the decoder makes and warps run. Each Op acts on all 32 lanes of a warp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "cpu/ptx/model.h"

namespace cudr::cpu {

using ptx::Space;

constexpr unsigned kLanes = 32;
using LaneMask = uint32_t;
constexpr LaneMask kAllLanes = ~LaneMask{0};

// A value is stored as a row with one element for each lane, except that a predicate is one
// LaneMask. Values of 8 and 16 bits sit in 32, and the bits above them mean nothing.
enum class Width : uint8_t { kNone, kPredicate, k32, k64 };

constexpr uint32_t row_bytes(Width width) {
  return width == Width::k64 ? 8 * kLanes : width == Width::k32 ? 4 * kLanes : sizeof(LaneMask);
}

struct alignas(64) Row {
  std::byte bytes[row_bytes(Width::k64)];
};

// Ops write only registers and the scratch row. The other rows are filled before a thread starts.
enum Bank : uint8_t { kRegisterBank, kLiteralBank, kLaunchBank, kBlockBank, kWarpBank, kBankCount };

enum LaunchRow : uint8_t {
  kBlockExtentRow = 0,  // x, y and z
  kGridExtentRow = 3,
  kLaneRow = 6,
  kLaneMaskRow,  // eq, le, lt, ge and gt
  kMultiprocessorsRow = kLaneMaskRow + 5,
  kDynamicSharedRow,
  kTotalSharedRow,
  kWorkspaceRow,  // high half, low half
  kGridIdRow = kWorkspaceRow + 2,
  kFirstParameterRow,
};
enum BlockRow : uint8_t { kBlockIndexRow = 0, kMultiprocessorRow = 3, kScratchRow, kBlockRows };
enum WarpRow : uint8_t { kThreadIndexRow = 0, kWarpIndexRow = 3, kWarpRows };

struct Slot {
  uint32_t bank : 3;
  uint32_t offset : 29;
};

// Whether it holds the same in all the threads of a block.
constexpr bool is_uniform(Slot slot) {
  const size_t row = slot.offset / sizeof(Row);
  if (slot.bank == kLaunchBank) return row < kLaneRow || row >= kMultiprocessorsRow;
  return slot.bank == kLiteralBank || (slot.bank == kBlockBank && row != kScratchRow);
}

// A generic address is a device address, or one of these plus an address in that space.
constexpr uint64_t kSharedWindow = uint64_t{1} << 56;
constexpr uint64_t kLocalWindow = uint64_t{2} << 56;
constexpr uint64_t kParamWindow = uint64_t{3} << 56;
constexpr uint64_t kFunctionWindow = uint64_t{4} << 56;
constexpr uint64_t kFunctionSpacing = 16;

constexpr uint64_t window_of(Space space) {
  return space == Space::kShared  ? kSharedWindow
         : space == Space::kLocal ? kLocalWindow
         : space == Space::kParam ? kParamWindow
                                  : 0;
}

// Shared variables lie far apart, one to a page, so that running off one is caught.
constexpr unsigned kSharedPageBits = 18;
constexpr uint32_t kSharedPages = uint32_t{1} << (31 - kSharedPageBits);
constexpr uint32_t kDynamicSharedPage = 1, kReservedSharedPage = 2;
constexpr uint32_t kReservedSharedBytes = 1024;

constexpr uint32_t kLargestLocalBytes = 512 * 1024;

enum class Access : uint8_t { kRead, kWrite, kAtomic };
enum class Rounding : uint8_t { kNearest, kZero, kDown, kUp, kNearestAway };

// One lane's operands, for operations too rare to deserve a vectorised handler.
struct Scalars {
  uint64_t a, b, c, d;
  unsigned bits;
  uint32_t mode;
};

class Warp;
struct Op;
struct Exchange;
struct Team;

// Writes the Op's result to `out`, and returns the next Op or null if the lanes were parked.
using Handler = const Op* (*)(Warp& warp, const Op* op, std::byte* out);
// The same for each warp of a team. It returns the next Op of those that are still in the team.
using TeamHandler = const Op* (*)(Team& team, const Op* op);
using ScalarFunction = uint64_t (*)(const Scalars&);
using Collective = void (*)(const Exchange&, uint32_t* results);

struct Op {
  Handler run = nullptr;
  Slot sources[4] = {};
  uint32_t dest = 0;  // in the registers
  uint32_t site = 0;  // in Code::sites
  uint64_t immediate = 0;
  union {
    ScalarFunction scalar = nullptr;
    Handler inner;
    Collective collective;
  };
  uint32_t mode = 0;
  uint32_t list = 0;           // where its further operands start in Function::lists
  Width merge = Width::kNone;  // set where idle lanes of `dest` must keep their values
  uint8_t wide = 0;            // bit i: source i has 64 bits; kWideResult: so has the result
  uint8_t bits = 0;            // of the instruction's type

  Space space = Space::kGeneric;
  Access access = Access::kRead;
  uint8_t bytes = 0;
  uint8_t alignment = 1;
  bool strong = false;  // volatile, relaxed, acquire or release: meant to race

  static constexpr uint8_t kWideResult = 1 << 4;
};

struct Site {
  ptx::Location source;
  int ptx_line = 0;
};

struct SharedVariable {
  std::string name;
  uint32_t page = 0, size = 0, alignment = 1;
  uint32_t offset = 0;  // in the block's memory
};

struct ParameterLoad {
  uint32_t offset = 0, bytes = 0;
};

struct Function {
  enum class Builtin : uint8_t { kNone, kPrintf, kAssert, kMalloc, kFree };

  std::string name;
  Builtin builtin = Builtin::kNone;
  bool entry = false, address_taken = false;
  std::vector<Op> ops;
  std::vector<TeamHandler> team_handlers;  // of each Op
  std::vector<Slot> lists;
  uint32_t register_rows = 0;
  uint32_t local_bytes = 0, local_alignment = 1;

  // Arguments and results travel as 64-bit words, and these are the registers that hold them.
  std::vector<Slot> parameter_words, result_words;
  uint32_t signature = 0;  // equal for functions whose parameters and results have equal sizes

  // For a kernel: the launch bank's rows from kFirstParameterRow on, and all the shared memory
  // that it can reach.
  std::vector<ParameterLoad> parameter_loads;
  std::vector<SharedVariable> shared;
};

struct InitialValue {
  struct Relocation {
    uint64_t offset, variable, addend;
    uint8_t first_byte, bytes;
  };

  std::vector<ptx::Initializer::Run> runs;
  std::vector<Relocation> relocations;
};

struct Code {
  std::vector<Function> functions;
  std::vector<Row> literals;
  std::vector<InitialValue> initial_values;  // of Program::variables
  std::vector<Site> sites;
  std::vector<ptx::Module::File> files;
};

}  // namespace cudr::cpu
