// The shapes of the whole-array kernels. The host includes this too, to size their launches.
#pragma once

namespace cudr::algorithm {

using Count = long long;

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / 32;

// Odd, so that threads walking their own runs of a tile use different banks of shared memory.
constexpr int kScanItems = 21;
constexpr int kScanTile = kThreads * kScanItems;
constexpr int kLargestScanState = 24;

constexpr int kWhichItems = 8;
constexpr int kWhichTile = kThreads * kWhichItems;

constexpr int kDigitBits = 8;
constexpr int kDigits = 1 << kDigitBits;
constexpr int kSortItems = 12;
constexpr int kSortTile = kThreads * kSortItems;

constexpr int kSharedBins = 4096;

// A sparse line with more entries than this for each of its lanes is shared by a whole block.
constexpr int kMostEntriesForLane = 128;

constexpr int kTransposeTile = 32;

constexpr int kProductTile = 64;
constexpr int kProductDepth = 16;

}  // namespace cudr::algorithm
