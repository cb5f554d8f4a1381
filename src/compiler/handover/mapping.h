// A call of sapply() or one of its kin outside loops, with its arguments evaluated.
#pragma once

#include "compiler/handover/region.h"

namespace cudr::compiler {

// An argument that differs from one iteration to the next.
struct Varying {
  enum class Kind : unsigned char {
    kElements,  // of `values`, which are recycled
    kSlices,    // of the array `values`, one for each cell of its `margins`
    kItems,     // of `values`, which is a list, a factor or strings
  };

  Kind kind;
  Item values;
  std::size_t count;
  std::string tag{};
  std::vector<int> margins{};  // from 0
  std::size_t longest = 0;     // of the vectors in an item
};

struct Mapping {
  // What becomes of the results.
  enum class Shaping : unsigned char {
    kList,
    kSimplified,
    kArray,    // as by simplify = "array"
    kChecked,  // against `model`, as by vapply()
    kMargins,  // as by apply()
    kOwn,      // in a way that only R's own function knows
  };

  Operands operands;  // one for each argument of the call, if it has been evaluated
  int function_position = -1;
  Root function;
  std::vector<Varying> varying;
  Call fixed;                      // the arguments that every iteration gets
  std::vector<Root> fixed_values;  // of sapply(), lapply() and vapply()
  std::size_t count = 0;
  Shaping shaping = Shaping::kSimplified;
  Item model;
  Root names;
  bool drops_names = false;
  // Of sapply(), lapply() and vapply(), whose iterations cudr can take one by one.
  Item over;
  // Not empty if the device cannot take the arguments.
  std::string problem;
  bool is_trivial = false;
};

// Whether Vectorize() made it.
bool is_vectorized(SEXP function);

}  // namespace cudr::compiler
