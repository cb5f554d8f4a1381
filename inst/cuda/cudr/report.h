// How a translated kernel talks to the host. Both sides include this file.
#pragma once

namespace cudr {

enum Warning : unsigned {
  kOverflow = 1,
  kNanProduced = 2,
  kNaProduced = 4,
  kCoercion = 8,
  kRecycling = 16,
  kReplacementLength = 32,
  kEmptyMax = 64,
  kEmptyMin = 128,
  kModulus = 256,
  kCumsumOverflow = 512,
  kZeroDeviation = 1024,
  kFractionalRecycling = 2048,
  kRoundedK = 4096,
  kNonInteger = 1 << 16,
  kMuted = 1 << 21,  // no warning, but the mark of a thread within suppressWarnings()
  // For complex numbers, R names the function.
  kNanInExp = 1U << 22,
  kNanInLog = 1U << 23,
  kNanInLog2 = 1U << 24,
  kNanInLog10 = 1U << 25,
  kNanInSin = 1U << 26,
  kNanInCos = 1U << 27,
  kNanInTan = 1U << 28,
  kNanInSinh = 1U << 29,
  kNanInCosh = 1U << 30,
  kNanInTanh = 1U << 31,
};

constexpr int kMostResults = 32;
constexpr int kFaultBits = 12;
constexpr int kMostDetails = 4;
// The room that one block has for its part of one reduction.
constexpr int kPartialBytes = 32;

// How many iterations of a light loop a thread loads for at once.
constexpr int kBatch = 4;

// The longest vector whose increments a block gathers in shared memory.
constexpr int kTallyCells = 1024;

// The room in which a thread that pauses keeps its cudr::Thread, and any one reducer.
constexpr int kThreadWords = 6;
constexpr int kObjectWords = 16;

// The threads of a block whose iteration is shared by it, or by the whole grid.
constexpr int kTeamBlock = 256;

// The room for one gpu_constant().
constexpr int kConstantBytes = 1024;

// R raises a complex number to a whole power up to this by multiplying.
constexpr int kLargestWholeExponent = 65536;

// All zero before a launch.
struct Report {
  // The complement of (order << kFaultBits | fault), so that the earliest fault is the largest.
  unsigned long long fault;
  unsigned char warned[32];  // for each bit of a Warning
  unsigned flags;
  unsigned blocks_done;
  // Of reductions as doubles, and of appends as counts.
  union {
    double value;
    unsigned long long count;
  } results[kMostResults];
  // Of the threads that have paused: their work, and the complement of the earliest one's order.
  double iterations_left;
  unsigned long long first_paused;
  // Numbers for the message of stop(), 16 bits to a word under the complement of the order.
  unsigned long long details[kMostDetails][4];
};

}  // namespace cudr
