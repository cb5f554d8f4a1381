// Code that R may not evaluate at all, such as a branch of ifelse(). If it can be evaluated with no
// trace, nothing need wait to learn whether R would.

#include <algorithm>
#include <cmath>

#include "compiler/handover/region.h"
#include "compiler/plan/device_numbers.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/variables.h"
#include "device/capture.h"

namespace cudr::compiler {
namespace {

using Kind = Node::Kind;

bool is_plain(const Object& x) {
  return x.is_data && x.masked == nullptr && !x.is_factor && !x.has_labels() &&
         (x.shape.length > 1 || (x.shape.length == 1 && x.shape.dim.empty()));
}

bool is_modest(const Object& x) {
  constexpr double kLargestFactor = 46340;
  for (std::size_t k = 0; k < x.shape.length; ++k) {
    if (!(std::fabs(element_in_r(x, k)) <= kLargestFactor)) return false;
  }
  return true;
}

// Whether R can do this arithmetic on its own values with neither a warning nor an error.
bool is_quiet_in_r(const Call& call) {
  const std::string& name = call.row->name;
  const Items& x = call.items;
  const auto vectors =
      std::count_if(x.begin(), x.end(), [](const Item& one) { return !one->is_scalar(); });
  const auto is_odd = [](const Object& one) { return !one.is_data || one.type == Type::kComplex; };
  if (x.empty() || x.size() > 2 || (x.size() == 1 && name != "-") || vectors > 1 ||
      any_item(call, is_odd))
    return false;
  const bool is_in_doubles =
      name == "/" || any_item(call, [](const Object& one) { return is_real(one.type); });
  if (name == "+" || name == "-" || name == "*" || name == "/")
    return is_in_doubles || (is_modest(*x[0]) && is_modest(*x.back()));
  return name == ":" && vectors == 0 && std::fabs(x[0]->value) <= kLargestInteger &&
         std::fabs(x[1]->value) <= kLargestInteger;
}

}  // namespace

Item Region::without_trace(const Node& node) {
  if (node.is(Kind::kName)) {
    SEXP home = starts_with(node.text, "..") ? nullptr : home_of(origin_of(node), frame_);
    if (home == nullptr || reading_of(origin_of(node), home) != Reading::kHarmless) return nullptr;
  }
  if (node.is(Kind::kName) || node.is(Kind::kNumber) || node.is(Kind::kEmpty)) {
    Operand value = leaf(node);
    if (value.is_object()) return nullptr;
    const Item& item = value.item_as_is();
    return is_plain(*item) || item->is_absent() ? item : nullptr;
  }
  if (!node.is(Kind::kCall) || !node.head->is(Kind::kName) || has_named_arguments(node))
    return nullptr;
  SEXP function = function_if_any(origin_of(*node.head), frame_);
  const Builtin* row = function == nullptr ? nullptr : row_of(function);
  if (row == nullptr || has_users_method(*row, function, frame_)) return nullptr;
  if (row->syntax == Syntax::kParentheses && node.arguments.size() == 1)
    return without_trace(node[0]);
  if ((!is_by_position(*row) && row->name != "[" && row->name != ":") || row->name == "ifelse")
    return nullptr;
  Call call{
      row, {}, std::vector<std::string>(node.arguments.size()), Root(origin_of(node)), frame_};
  call.keeps_numbers = Capture::active() == nullptr;
  for (const Branch& argument : node.arguments) {
    if (call.items.emplace_back(without_trace(*argument.value)) == nullptr) return nullptr;
  }
  const Item result = offer_unsettled(call).result;
  if (result == nullptr) {
    const bool is_in_r = !any_item(call, [](const Object& x) { return !x.in_r; });
    return is_in_r && is_quiet_in_r(call) ? from_r(call_in_r(call)) : nullptr;
  }
  if (!is_plain(*result) || result->pending.may_warn || result->pending.may_fail) return nullptr;
  if (result->shape.length == 1 && call.keeps_numbers) keep_on_device(result);
  return result;
}

}  // namespace cudr::compiler
