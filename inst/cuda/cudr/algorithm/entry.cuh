// Lets a kernel that takes untyped pointers hand them to any of the algorithms.
#pragma once

namespace cudr::algorithm {

struct Untyped {
  void* address;

  template <typename T>
  __device__ operator T*() const {
    return static_cast<T*>(address);
  }
};

}  // namespace cudr::algorithm
