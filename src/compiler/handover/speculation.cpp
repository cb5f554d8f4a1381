// Code that R may not evaluate at all, such as a branch of ifelse(). If it can be evaluated with no
// trace, nothing need wait to learn whether R would.

#include "compiler/handover/region.h"
#include "compiler/plan/device_numbers.h"
#include "compiler/plan/quiet_calls.h"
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
    return is_quiet_in_r(call) ? from_r(call_in_r(call)) : nullptr;
  }
  if (!is_plain(*result) || result->pending.may_warn || result->pending.may_fail) return nullptr;
  if (result->shape.length == 1 && call.keeps_numbers) keep_on_device(result);
  return result;
}

}  // namespace cudr::compiler
