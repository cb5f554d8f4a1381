#include "compiler/ir/coverage.h"

#include <algorithm>
#include <cmath>

#include "compiler/ir/linear.h"
#include "compiler/ir/walk.h"

namespace cudr::compiler {
namespace {

using algorithm::Box;
using Kind = Statement::Kind;

bool may_leave(const Statement& s) {
  // A helper's return stays within the iteration.
  std::set<int> inner;
  return any_statement({s}, [&](const Statement& each) {
    if (each.kind == Kind::kScope) inner.insert(each.number);
    return each.kind == Kind::kLeave && inner.count(each.number) == 0;
  });
}

// Where every iteration stores to `storage`, or null.
Expr certain_store(const Block& block, const Storage& storage) {
  for (const Statement& s : block) {
    if (s.kind == Kind::kStore) {
      const Term& cell = *s.values[0];
      if (cell.operands[0]->storage == &storage) return cell.operands[1];
    } else if (s.kind == Kind::kScope || s.kind == Kind::kSplice) {
      if (Expr position = certain_store(*s.body, storage)) return position;
    }
    if (may_leave(s)) break;
  }
  return nullptr;
}

std::optional<Box> box_of(const Linear& position, const Team& grid, const Inputs& inputs) {
  Box box{static_cast<Count>(position.constant)};
  std::vector<Box::Axis> axes;
  for (const Counter& counter : grid.counters) {
    const auto count = static_cast<Count>(host_value(counter.count, inputs));
    const auto step = static_cast<Count>(position.factor_of(counter.variable));
    if (count < 1) return std::nullopt;
    box.first += std::min<Count>(step, 0) * (count - 1);
    if (count > 1) axes.push_back({std::abs(step), count});
  }
  std::sort(axes.begin(), axes.end(), [](auto a, auto b) { return a.step < b.step; });
  if (axes.empty() || axes[0].step != 1) return std::nullopt;
  Count span = box.run = axes[0].count;
  for (std::size_t k = 1; k < axes.size(); ++k) {
    if (axes[k].step < span) return std::nullopt;
    (k == 1 ? box.runs : box.slabs) = axes[k];
    span += axes[k].step * (axes[k].count - 1);
  }
  return box;
}

}  // namespace

std::optional<Box> overwritten(const Kernel& kernel, const Storage& storage, const Inputs& inputs) {
  const auto needs_old_value = [&](const Access& access) {
    return access.storage == &storage && access.kind != Access::Kind::kWrite;
  };
  if (kernel.by_blocks ||
      std::any_of(kernel.accesses.begin(), kernel.accesses.end(), needs_old_value)) {
    return std::nullopt;
  }
  const Expr store = certain_store(kernel.body, storage);
  Linear position;
  if (store == nullptr || !add_linear(store, 1, inputs, position)) return std::nullopt;
  const std::vector<Counter>& counters = kernel.grid.counters;
  for (const Linear::Part& part : position.parts) {
    const auto is_it = [&](const Counter& counter) { return counter.variable == part.variable; };
    if (std::none_of(counters.begin(), counters.end(), is_it)) return std::nullopt;
  }
  const std::optional<Box> box = box_of(position, kernel.grid, inputs);
  const bool fits = box && box->first >= 0 && box->last() < inputs[storage.input].length;
  return fits ? box : std::nullopt;
}

}  // namespace cudr::compiler
