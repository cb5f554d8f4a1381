#include "compiler/plan/quiet_calls.h"

#include <algorithm>
#include <cmath>

#include "compiler/plan/pending.h"

namespace cudr::compiler {
namespace {

bool is_modest(const Object& x) {
  constexpr double kLargestFactor = 46340;
  for (std::size_t k = 0; k < x.shape.length; ++k) {
    if (!(std::fabs(element_in_r(x, k)) <= kLargestFactor)) return false;
  }
  return true;
}

}  // namespace

bool is_quiet_in_r(const Call& call) {
  static const Names kComparisons = {"==", "!=", "<", ">", "<=", ">="};
  const std::string& name = call.row->name;
  const Items& x = call.items;
  if (call.row->role == Role::kShape) return x.size() == 1;
  const auto is_odd = [](const Object& one) { return !one.is_data || !one.in_r || one.is_factor; };
  if (any_item(call, is_odd)) return false;
  if (name == "c") return true;
  const auto vectors =
      std::count_if(x.begin(), x.end(), [](const Item& one) { return !one->is_scalar(); });
  if (x.size() == 1 ? name != "-" && name != "!" : x.size() != 2 || name == "!" || vectors > 1)
    return false;
  const auto has = [&](Type type) {
    return any_item(call, [&](const Object& one) { return one.type == type; });
  };
  if (name == "+" || name == "-" || name == "*" || name == "/") {
    return name == "/" || has(Type::kDouble) || has(Type::kComplex) ||
           (is_modest(*x[0]) && is_modest(*x.back()));
  }
  if (has(Type::kComplex)) return false;
  return name == "!" || kComparisons.count(name) != 0 ||
         (name == ":" && vectors == 0 && std::fabs(x[0]->value) <= kLargestInteger &&
          std::fabs(x[1]->value) <= kLargestInteger);
}

}  // namespace cudr::compiler
