// From a draft to the Ops of a function. Each pass takes time in proportion to the draft.
#pragma once

#include <unordered_map>

#include "cpu/engine/decode/builder.h"

namespace cudr::cpu::decode {

// Registers that calls and matrix instructions reach by their lists must stay as they are.
std::vector<bool> find_pinned(const Draft& draft);

// Replaces registers that only ever hold a constant, folds subscripts into loads and stores, and
// drops results that nothing uses.
void simplify(Draft& draft);

// Puts every block after those that lead to it, and the blocks of a loop together. Running the
// earliest lanes first then brings them together wherever paths join.
void order_blocks(Draft& draft);

class LiteralPool {
 public:
  Slot slot_for(Value value);
  std::vector<Row> take_rows() { return std::move(rows_); }

 private:
  std::vector<Row> rows_;
  std::unordered_map<uint64_t, uint32_t> narrow_, wide_;
};

// Gives registers their slots, and fills in the function's Ops.
void assemble(const Draft& draft, LiteralPool& literals, Function& function);

}  // namespace cudr::cpu::decode
