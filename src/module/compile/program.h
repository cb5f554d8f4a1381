// One run of NVRTC.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "generated/nvrtc_entries.h"
#include "module/compile/source.h"

namespace cudr {

class Program {
 public:
  // `instances` name kernels to instantiate.
  Program(const Source& source, std::vector<std::string> options,
          std::vector<std::string> instances);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  // Safe on any thread. Ctrl-C ends it early, from NVRTC 12.8 on.
  void compile() noexcept;

  // False if the code or an option is at fault. Any other failure raises nvrtc_error, or the
  // interrupt.
  bool succeeded() const;
  std::string log() const;
  std::string ptx() const;
  // Empty unless a real architecture was asked for.
  std::string cubin() const;
  std::vector<std::string> instance_symbols() const;

 private:
  nvrtcProgram get() const { return static_cast<nvrtcProgram>(program_.get()); }

  std::shared_ptr<void> program_;
  std::vector<std::string> options_;
  std::vector<const char*> option_pointers_;
  std::vector<std::string> instances_;
  decltype(nvrtc::nvrtcCompileProgram)::Function compile_;
  std::atomic<bool> is_cancelled_ = false;
  nvrtcResult status_ = NVRTC_ERROR_INVALID_PROGRAM;
};

}  // namespace cudr
