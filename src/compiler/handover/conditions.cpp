// Calls that evaluate an operand only if the value of another says so.

#include <algorithm>

#include "compiler/handover/region.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/masks.h"
#include "compiler/plan/r_functions.h"

namespace cudr::compiler {
namespace {

using Kind = Node::Kind;
using Left = Offer::Left;

// Enough of a test to see, as a rule, that both of ifelse()'s branches are needed.
constexpr std::size_t kSampledTests = 256;

// Whether a logical or a number is TRUE or FALSE. Nothing for NA and for any other value.
std::optional<bool> truth_of(SEXP value) {
  const int type = TYPEOF(value);
  if ((type != LGLSXP && type != INTSXP && type != REALSXP) || XLENGTH(value) != 1 ||
      Rf_isObject(value) == TRUE) {
    return std::nullopt;
  }
  const int truth = ALTREP(value) == 0 ? Rf_asLogical(value) : Rf_asLogical(to_r(from_r(value)));
  return truth == NA_LOGICAL ? std::nullopt : std::optional(truth != 0);
}

// Whether a test has an element that is `wanted`.
bool has_element(const Item& test, const Item& sample, bool wanted) {
  const auto look = [&](const Item& flags) {
    const Item matches = apply(wanted ? "!=" : "==", {flags, from_number(Type::kInteger, 0)});
    return apply("any", {matches, from_number(Type::kLogical, 1)}, {"", "na.rm"})->value == 1;
  };
  if (sample != nullptr) {
    const Protected flags(Rf_coerceVector(to_r(sample), LGLSXP));
    const int* first = LOGICAL(flags);
    if (std::count(first, first + XLENGTH(flags), wanted ? 1 : 0) != 0) return true;
    if (sample == test) return false;
  }
  return look(test);
}

}  // namespace

SEXP Region::test(const Node& node) {
  Operand condition = evaluate(node);
  if (const std::optional<bool> truth = truth_of(condition.value()))
    return Rf_ScalarLogical(*truth ? 1 : 0);
  // R words the error.
  Loans loans(frame_);
  const Protected lent(loans.lend(loan_name(node), condition.value()));
  return cudr::evaluate(Rf_lang4(Rf_install("if"), lent, Rf_ScalarLogical(1), Rf_ScalarLogical(0)),
                        frame_);
}

// R evaluates a branch only if the test picks it somewhere, and the type comes from those alone.
Operand Region::if_else(const Builtin& row, const Node& node) {
  const Matching matching = match_arguments(row.formals, argument_names(node));
  if (node.arguments.size() != 3 || !matching.problem.empty() || count_mentions(node, "...") != 0) {
    return foreign(node, function_of(row));
  }
  Operands operands(3);
  Operand& test = operands[matching.formals[0]] = evaluate(node[matching.formals[0]]);
  if (test.is_object() || !(test.is_on_device() || test.is_large()) || !test.item()->is_vector() ||
      test.item()->is_factor || test.item()->shape.length == 0 || !can_launch()) {
    return in_r(node, operands, Left::kAsTrivial);
  }
  const Item flags = test.item();
  Call call{&row, {flags, nullptr, nullptr}, {"", "", ""}, Root(origin_of(node)), frame_};
  // Branches of one type settle the result's, unless the whole test is NA. A loop allows for that.
  if (session_.drives_device() || is_complete(flags)) {
    const Item yes = without_trace(node[matching.formals[1]]);
    const Item no = yes == nullptr ? nullptr : without_trace(node[matching.formals[2]]);
    if (no != nullptr && yes->is_data && no->is_data && yes->type == no->type) {
      operands[matching.formals[1]] = Operand(call.items[1] = yes);
      operands[matching.formals[2]] = Operand(call.items[2] = no);
      return offered(node, call, operands);
    }
  }
  // A graph cannot wait for the answer.
  const bool may_look = current_stream().capture() == nullptr;
  Item sample = may_look ? first_elements(flags, kSampledTests) : nullptr;
  if (may_look && flags->shape.length <= kSampledTests) sample = flags;
  const auto take = [&](int branch, bool is_needed) {
    const int position = matching.formals[branch];
    if (is_needed) operands[position] = evaluate(node[position]);
    call.items[branch] =
        is_needed ? operands[position].item() : from_number(Type::kLogical, NA_REAL);
  };
  // A number in the code need not be asked about if the other branch settles the type.
  const int first = node[matching.formals[1]].is(Kind::kNumber) ? 2 : 1;
  take(first, !may_look || has_element(flags, sample, first == 1));
  const Node& other = node[matching.formals[3 - first]];
  const bool is_harmless = other.is(Kind::kNumber) && call.items[first]->is_data &&
                           other.type <= call.items[first]->type;
  take(3 - first, is_harmless || !may_look || has_element(flags, sample, first == 2));
  const auto is_strings = [](const Item& x) { return x->in_r && TYPEOF(x->r) == STRSXP; };
  if (std::any_of(call.items.begin(), call.items.end(), is_strings))
    return in_r(node, operands,
                {Left::kByChoice, "it only picks or compares strings, which R holds"});
  return offered(node, call, operands);
}

Operand Region::short_circuit(const Node& node, bool is_and) {
  Operands operands(2);
  operands[0] = evaluate(node[0]);
  if (operands[0].is_on_device() && operands[0].item()->shape.length == 1)
    operands[0] = Operand(to_r(operands[0].item()));
  const std::optional<bool> left = truth_of(operands[0].value());
  if (left && *left == is_and) operands[1] = evaluate(node[1]);
  if (!left) session_.note_foreign_code();
  return in_r(node, operands, Left::kAsTrivial);
}

// The conditions of stopifnot() are tested where the data is. R takes over at the first in doubt.
Operand Region::check_claims(const Node& node) {
  const auto is_special = [](const Branch& claim) {
    return starts_with(claim.name, "expr") || claim.name == "local" ||
           claim.value->is_name("...") || claim.value->calls("all.equal");
  };
  if (std::any_of(node.arguments.begin(), node.arguments.end(), is_special)) {
    return foreign(node, function_of(builtin_named("stopifnot")));
  }
  Operands claims(node.arguments.size());
  for (std::size_t k = 0; k < claims.size(); ++k) {
    claims[k] = evaluate(node[k]);
    const bool is_logical = !claims[k].is_object() && claims[k].item()->is_data &&
                            claims[k].item()->type == Type::kLogical;
    if (is_logical && apply("all", {claims[k].item()})->value == 1) continue;
    session_.note_foreign_code();
    return in_r(node, claims, Left::kAsTrivial);
  }
  set_visible(false);
  return Operand(R_NilValue);
}

}  // namespace cudr::compiler
