// Whether the threads of a team can deal out the turns of a loop.
#pragma once

#include <optional>

#include "compiler/ir/builder.h"
#include "compiler/ir/uses.h"

namespace cudr::compiler {

// How such a loop writes what outlasts a turn, other than elements that are the turn's own.
struct Sharing {
  // Sums, reducers and vectors in registers, of which each thread keeps a part.
  Places totals;
  // Vectors in memory to which any turn may add.
  Places gathered;
  // Vectors that nothing outside the loop uses, so that each thread needs its own.
  Places privates;
};

// `is_private` says whether only the loop uses a vector.
std::optional<Sharing> sharing_of(Builder& builder, const Statement& loop,
                                  FunctionRef<bool(const Storage&)> is_private);

// The reduction of the whole kernel that the statement adds to, or null.
const Reduction* reduction_in(const Kernel& kernel, const Statement& s);

// Whether x changes the thread's place in its random stream.
bool moves_stream(const Term& x);

}  // namespace cudr::compiler
