// Assignments to a part of a variable, and by `<<-`. R makes them, unless the vector is on the
// device.

#include <algorithm>

#include "compiler/handover/region.h"
#include "compiler/plan/late_checks.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/precision.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/runs.h"
#include "compiler/plan/variables.h"
#include "compiler/plan/whole_assignments.h"

namespace cudr::compiler {
namespace {

using Kind = Node::Kind;

bool is_much(Operand& part) {
  const Object& x = *part.item_as_is();
  return part.is_on_device() &&
         (x.masked != nullptr ? x.masked->mask->shape.length >= smallest_large() : part.is_large());
}

// Whether R would be quicker: a little that is on the device comes to a vector in R, rather than
// the other way round. In a loop that would be a wait at each step, so a short vector moves.
bool is_for_r(Operands& parts, Operand& value, bool is_in_loop) {
  const auto is_single = [](Operand& part) { return part.item_as_is()->is_scalar(); };
  if (parts[0].is_on_device()) {
    return is_cheap_in_r(*parts[0].item()) && is_single(value) &&
           std::all_of(parts.begin() + 1, parts.end(), is_single);
  }
  const bool moves = is_in_loop && !parts[0].is_large();
  const auto draws = [&](Operand& part) {
    return part.is_evaluated() && (is_much(part) || (moves && !part.item_as_is()->in_r));
  };
  return !draws(value) && std::none_of(parts.begin() + 1, parts.end(), draws);
}

// Replacement functions that only ever change the vector that they are given.
bool is_plain_replacement(const Node& target) {
  static const Names kPlain = {"[",    "[[",     "$",        "dim",      "names", "dimnames",
                               "attr", "length", "rownames", "colnames", "diag"};
  return target.is(Kind::kName) ||
         (kPlain.count(target.text) != 0 && !target.arguments.empty() && target[0].is(Kind::kName));
}

// Whether a plain assignment changes more than a variable of this function.
bool may_be_seen(const Node& assignment, SEXP frame) {
  SEXP symbol = origin_of(assigned_variable(assignment[0]));
  return assignment.calls("<<-") || TYPEOF(symbol) != SYMSXP ||
         R_existsVarInFrame(frame, symbol) != TRUE || TYPEOF(evaluate(symbol, frame)) == ENVSXP;
}

bool has_calls_in_subscripts(const Node& target) {
  return std::any_of(target.arguments.begin(), target.arguments.end(),
                     [](const Branch& part) { return part.value->is(Kind::kCall); });
}

}  // namespace

// `call` has the vector and the subscripts. The operands let go of what they hold, so that the plan
// can count who else does.
bool Region::assign_on_device(const Node& node, Call call, Operand& vector, Operand& value) {
  const Node& target = node[0];
  SEXP symbol = origin_of(target[0]);
  settled(call.items[0]);
  call.items.push_back(value.item_as_is());
  call.tags.emplace_back();
  call.code = Root(origin_of(node));
  require_exact_subscripts(call.items, call.items.size() - 1);
  // Nothing but the variable may hold the temporary when R's references to it are counted.
  const Protected old(vector.value());
  vector = {};
  const bool may_overwrite = !script_.outlives_errors &&
                             R_existsVarInFrame(frame_, symbol) == TRUE &&
                             cudr::evaluate(symbol, frame_) == old && is_unshared_temporary(old);
  const bool lets_go = unused_ == &node && !value.is_rs();
  if (lets_go) value = {};
  const Item result = assign_elements(call, may_overwrite);
  if (result == nullptr) {
    vector = Operand(SEXP{old});
    if (lets_go) value = Operand(call.items.back());
    return false;
  }
  result->name = target[0].text;
  define_variable(symbol, expose(result), frame_);
  return true;
}

bool Region::assign_part(const Node& node, Operands& parts, Operand& value) {
  if (value.is_object() || !can_launch() || is_for_r(parts, value, session_.drives_device()))
    return false;
  return assign_on_device(node, call_of(nullptr, node[0], parts, true), parts[0], value);
}

// diag(x) <- value assigns every (nrow(x) + 1)th element.
bool Region::assign_diagonal(const Node& node, Operand& value) {
  const Node& target = node[0];
  if (!node.is_assignment() || !target.calls("diag", 1) || !target[0].is(Kind::kName) ||
      has_named_arguments(target) || value.is_object() || !can_launch()) {
    return false;
  }
  SEXP function = function_if_any(Rf_install("diag<-"), frame_);
  SEXP home = home_of(origin_of(target[0]), frame_);
  if (function == nullptr || row_of(function) != &builtin_named("diag<-") ||
      Rf_isS4(function) != FALSE || home == nullptr ||
      reading_of(origin_of(target[0]), home) != Reading::kHarmless) {
    return false;
  }
  Operand matrix = leaf(target[0]);
  if (matrix.is_object() || !matrix.is_on_device() || matrix.item()->shape.dim.size() != 2)
    return false;
  const std::vector<int> dim = matrix.item()->shape.dim;
  const auto count = static_cast<std::size_t>(std::min(dim[0], dim[1]));
  const Item& values = value.item_as_is()->masked != nullptr ? value.item() : value.item_as_is();
  if (count == 0 || (values->shape.length != 1 && values->shape.length != count)) return false;
  Call call{nullptr, {matrix.item(), from_runs({{1, dim[0] + 1.0, count}})}, {"", ""}, {}, frame_};
  return assign_on_device(node, std::move(call), matrix, value);
}

// A temporary that is put in an environment may outlive the call.
void Region::note_escape(const Node& node, SEXP value) {
  const Node& variable = assigned_variable(node[0]);
  if (!variable.is(Kind::kName) ||
      (Rf_isVectorAtomic(value) == TRUE && ALTREP(value) == 0 && XLENGTH(value) <= 1))
    return;
  SEXP symbol = origin_of(variable);
  SEXP home = home_of(symbol, node.calls("<<-") ? parent_environment(frame_) : frame_);
  if (home == nullptr || R_BindingIsActive(symbol, home) == TRUE) return;
  const bool is_outside = session_.activation_of(home) == nullptr;
  if (is_outside || (node[0].is(Kind::kCall) && TYPEOF(cudr::evaluate(symbol, home)) == ENVSXP)) {
    session_.note_outside_variable(symbol, home);
  }
}

Operand Region::assignment(const Node& node) {
  const Node& target = node[0];
  Operands sides = {Operand(), evaluate(node[1])};
  Operands parts;
  Offer reason = Offer::Left::kAsTrivial;
  const bool is_subscript = node.is_assignment() && target.calls("[") &&
                            !target.arguments.empty() && target[0].is(Kind::kName) &&
                            assigned_in(target).all().empty() &&
                            TYPEOF(function_named(Rf_install("[<-"), frame_)) == SPECIALSXP;
  bool is_foreign = !is_plain_replacement(target) || sides[1].is_object();
  const bool has_parts = is_subscript && evaluate_operands(target, 0, true, parts);
  if (has_parts ? assign_part(node, parts, sides[1]) : assign_diagonal(node, sides[1])) {
    const Protected value(unused_ == &node ? R_NilValue : sides[1].value_as_is());
    set_visible(false);
    return Operand(SEXP{value});
  }
  if (has_parts) {
    if (!is_for_r(parts, sides[1], false)) {
      reason = unable(
          "the device assigns only through positions that exist and differ, or through a mask as "
          "long as the vector");
    }
  } else if (target.is(Kind::kCall)) {
    is_foreign |= is_subscript || has_calls_in_subscripts(target) || [&] {
      SEXP home = is_foreign ? nullptr : home_of(origin_of(target[0]), frame_);
      return home == nullptr || R_BindingIsActive(origin_of(target[0]), home) == TRUE ||
             Rf_isObject(cudr::evaluate(origin_of(target[0]), home)) == TRUE;
    }();
  }
  if (reason.left == Offer::Left::kUnable &&
      std::any_of(parts.begin(), parts.end(), [](const Operand& x) { return x.is_large(); })) {
    leave_to_r(node, reason);
  }
  // R changes a vector in place only if nothing else holds it.
  if (!parts.empty()) parts[0] = {};
  Loans loans(frame_);
  const Protected code(with_loans(node, sides, loans));
  if (!parts.empty()) SETCADR(code, with_loans(target, parts, loans));
  if (is_foreign) session_.note_foreign_code();
  if (!has_parts && !is_foreign && may_be_seen(node, frame_)) session_.note_effect();
  if (target.is(Kind::kCall)) before_possible_warning();
  const Protected value(cudr::evaluate(code, frame_));
  if (is_foreign) session_.note_foreign_code();
  note_escape(node, value);
  set_visible(false);
  return Operand(SEXP{value});
}

}  // namespace cudr::compiler
