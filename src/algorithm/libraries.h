// NVIDIA's libraries for linear algebra and Fourier transforms, which are opened on first use.
#pragma once

#include <string>

#include "algorithm/launch.h"

namespace cudr::algorithm {

struct OpenLibrary {
  void* handle = nullptr;  // null until it has been found
  std::string path;
  int major = 0;
};

extern OpenLibrary cublas_library;
extern OpenLibrary cusolver_library;
extern OpenLibrary cufft_library;

// Each opens the release that serves every GPU, or else `device`. False if there is none.
bool find_cublas(Device& device);
bool find_cusolver(Device& device);
bool find_cufft(Device& device);

// A library's handle has one workspace, so its calls on different streams are kept in order.
class Turns {
 public:
  void take_turn(Stream& stream) {
    if (!turn_) turn_ = Allocation::create(stream, 1);
    turn_->use(stream, Access::kWrite);
  }

 private:
  std::shared_ptr<Allocation> turn_;
};

}  // namespace cudr::algorithm
