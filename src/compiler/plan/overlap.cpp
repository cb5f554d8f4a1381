#include "compiler/plan/overlap.h"

#include <algorithm>
#include <map>

#include "compiler/plan/call_graph.h"
#include "compiler/plan/fusion.h"

namespace cudr::compiler {
namespace {

// For x and each value that reads it: how many of its holders have not been met.
using Holders = std::map<const Object*, long>;

void count_holders(const Item& value, const Item& x, Holders& unmet) {
  if (!reads(value, x)) return;
  const auto [entry, is_new] = unmet.try_emplace(value.get(), value.use_count());
  --entry->second;
  if (!is_new) return;
  for (const Item& operand : value->call.items) count_holders(operand, x, unmet);
}

bool are_apart(const Item& positions, const Subscript& target) {
  const std::optional<Runs> runs = runs_of(*positions);
  if (!runs || !target.runs) return false;
  const Range read = range_of(*runs);
  const Range written = range_of(*target.runs);
  return read.highest < written.lowest || written.highest < read.lowest;
}

// With `is_aligned`, element k of the slice goes only into element k of what is assigned.
bool slice_overlaps(const Call& slice, const std::vector<Subscript>& target, bool is_aligned) {
  const auto count = std::count(slice.tags.begin() + 1, slice.tags.end(), "");
  if (static_cast<std::size_t>(count) != target.size()) return true;
  bool is_same = true;
  for (std::size_t axis = 0; axis < target.size(); ++axis) {
    const Item& positions = slice.items[axis + 1];
    if (are_apart(positions, target[axis])) return false;
    is_same &= is_same_value(positions, target[axis].positions);
  }
  return !is_same || !is_aligned;
}

bool overlaps(const Item& value, const Item& x, const std::vector<Subscript>& target,
              bool is_aligned) {
  if (value == x) return true;
  if (!value->is_pending()) return false;
  const Call& call = value->call;
  const bool is_slice = (call.row->name == "[" || call.row->name == "[[") && call.items[0] == x;
  if (is_slice && slice_overlaps(call, target, is_aligned)) return true;
  return std::any_of(call.items.begin() + (is_slice ? 1 : 0), call.items.end(),
                     [&](const Item& operand) {
                       return overlaps(operand, x, target,
                                       is_aligned && is_by_position(*call.row) &&
                                           operand->shape.length == value->shape.length);
                     });
}

}  // namespace

bool reads(const Item& value, const Item& x) {
  const Items& operands = value->call.items;
  return value == x || std::any_of(operands.begin(), operands.end(),
                                   [&](const Item& operand) { return reads(operand, x); });
}

bool is_read_only_by(const Item& value, const Item& x, long known_holders) {
  Holders unmet = {{x.get(), x.use_count() - known_holders}};
  count_holders(value, x, unmet);
  return std::all_of(unmet.begin(), unmet.end(),
                     [](const auto& entry) { return entry.second == 0; });
}

bool overlaps(const Item& value, const Item& x, const std::vector<Subscript>& target) {
  std::size_t count = 1;
  for (const Subscript& subscript : target) count *= subscript.count;
  return overlaps(value, x, target, value->shape.length == count);
}

}  // namespace cudr::compiler
