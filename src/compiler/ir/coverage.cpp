#include "compiler/ir/coverage.h"

#include <algorithm>
#include <cmath>

#include "compiler/ir/linear.h"
#include "compiler/ir/walk.h"

namespace cudr::compiler {
namespace {

using algorithm::Box;
using Kind = Statement::Kind;

// The first such statement that every iteration reaches, or null.
const Statement* certain(const Block& block, FunctionRef<bool(const Statement&)> test) {
  for (const Statement& s : block) {
    if (test(s)) return &s;
    if (s.kind == Kind::kScope || s.kind == Kind::kSplice) {
      if (const Statement* found = certain(*s.body, test)) return found;
    }
    if (leaves({s})) break;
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
  const Statement* store = certain(kernel.body, [&](const Statement& s) {
    return s.kind == Kind::kStore && s.values[0]->operands[0]->storage == &storage;
  });
  Linear position;
  if (store == nullptr || !add_linear(store->values[0]->operands[1], 1, inputs, position))
    return std::nullopt;
  const std::vector<Counter>& counters = kernel.grid.counters;
  for (const Linear::Part& part : position.parts) {
    const auto is_it = [&](const Counter& counter) { return counter.variable == part.variable; };
    if (std::none_of(counters.begin(), counters.end(), is_it)) return std::nullopt;
  }
  const std::optional<Box> box = box_of(position, kernel.grid, inputs);
  const bool fits = box && box->first >= 0 && box->last() < inputs[storage.input].length;
  return fits ? box : std::nullopt;
}

bool always_appends(const Kernel& kernel) {
  const auto appends = [](const Statement& s) {
    return s.kind == Kind::kRun && s.values[0]->is(op::kAppend);
  };
  return certain(kernel.body, appends) != nullptr;
}

}  // namespace cudr::compiler
