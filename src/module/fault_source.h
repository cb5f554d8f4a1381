// Quotes the source line of a fault, whose file and line the CPU device reports.
#pragma once

#include <string>

#include "module/module.h"

namespace cudr {

// Part of a kernel. Code that is edited and compiled again keeps its names, so a fault is put down
// to the latest launch of its kernel's name.
class FaultSource {
 public:
  FaultSource(const Module& module, const KernelInfo& kernel);
  FaultSource(const FaultSource&) = delete;
  FaultSource& operator=(const FaultSource&) = delete;
  ~FaultSource();

  void note_launch() { launched_ = ++launches_; }

  // "\n  4 | y[i] = 0;" for each place in `fault` whose source is at hand.
  static std::string quote(const std::string& fault);

 private:
  static inline std::uint64_t launches_ = 0;

  const Module& module_;
  const KernelInfo& kernel_;
  std::uint64_t launched_ = 0;
};

}  // namespace cudr
