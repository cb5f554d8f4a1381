// The limits of compute capability 8.9, and this device's own.
#pragma once

namespace cudr::cpu::driver {

constexpr int kMaxDevices = 16;
constexpr int kWarpSize = 32;
constexpr int kMaxBlockThreads = 1024;
constexpr int kMaxBlockDepth = 64;
constexpr int kMaxGridWidth = 2147483647;
constexpr int kMaxGridHeight = 65535;
constexpr int kMaxPitch = 2147483647;
constexpr int kConstantBytes = 64 << 10;
constexpr int kDefaultSharedBytes = 48 << 10;
constexpr int kOptInSharedBytes = 99 << 10;
constexpr int kReservedSharedBytes = 1 << 10;
constexpr int kPitchAlignment = 512;
constexpr int kGreatestPriority = -5;
constexpr unsigned kMaxImageBytes = 1U << 30;

// Fixed, so that occupancy, and with it the order of floating-point sums, is the same on any host.
constexpr int kMultiprocessors = 8;
constexpr int kMultiprocessorThreads = 1536;
constexpr int kMultiprocessorBlocks = 24;
constexpr int kMultiprocessorRegisters = 64 << 10;
constexpr int kMultiprocessorSharedBytes = 100 << 10;

}  // namespace cudr::cpu::driver
