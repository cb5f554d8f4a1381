// Runs the device functions of inst/cuda/cudr/algorithm as kernels.
#pragma once

#include <cudr/rounding.h>

#include <initializer_list>
#include <string>

#include "../../inst/cuda/cudr/algorithm/tiles.h"
#include "array/array.h"
#include "module/launch/launch.h"

namespace cudr::algorithm {

// A number, or an array that the kernel reads or writes. A null array is a null pointer.
struct Operand {
  Operand(Count number) : number(number) {}
  Operand(const Array* array, Access access) : array(array), access(access), is_pointer(true) {}

  Count number = 0;
  const Array* array = nullptr;
  Access access = Access::kRead;
  bool is_pointer = false;
};

inline Operand reads(const Array* array) { return {array, Access::kRead}; }
inline Operand writes(const ArrayPtr& array) { return {array.get(), Access::kWrite}; }

struct Routine {
  const char* header;
  const char* name;
  std::string template_arguments;
};

// Blocks have kThreads threads.
void launch(Stream& stream, const Routine& routine, Dim3 grid,
            std::initializer_list<Operand> operands);

inline Count length_of(const Array& array) { return static_cast<Count>(array.length()); }
inline unsigned blocks_for(Count count, Count tile) {
  return static_cast<unsigned>(divide_up(count, tile));
}

// "int", "float" or "double". Any other type is an error.
const char* cuda_type(const Array& array);
// Any CUDA type of its elements' size, for moving them about.
const char* word_type(const Array& array);
inline const char* cuda_flag(bool flag) { return flag ? "true" : "false"; }

ArrayPtr new_array(Stream& stream, ElementType type, Count length);
ArrayPtr new_zeros(Stream& stream, ElementType type, Count length);
ArrayPtr new_matrix(Stream& stream, ElementType type, Count rows, Count columns);

// One element of an int64 or uint32 array. Waits for it.
Count read_count(const Array& counts, Count position);

}  // namespace cudr::algorithm
