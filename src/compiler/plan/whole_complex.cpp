// Complex numbers outside loops. What needs a kernel of its own is done to their parts.

#include "compiler/plan/whole_complex.h"

#include <algorithm>
#include <array>

#include "compiler/plan/labels.h"
#include "compiler/plan/whole_rules.h"

namespace cudr::compiler {
namespace {

// A thread sums this many products quickly.
constexpr std::size_t kShortSum = 16;

using Parts = std::array<Item, 2>;

bool is_complex(const Item& x) { return x->type == Type::kComplex; }

Parts parts_of(const Item& z) { return {apply("Re", {z}), apply("Im", {z})}; }

// The call, with other operands in the first places.
Item apply_to(Call call, std::initializer_list<Item> operands) {
  std::copy(operands.begin(), operands.end(), call.items.begin());
  return apply(std::move(call));
}

Item joined(const Item& real, const Item& imaginary) {
  const Item flat = apply("complex", {real, imaginary}, {"real", "imaginary"});
  if (flat->in_r) return nullptr;
  // Pending work would not have the shape.
  const Item z = from_array(to_array(flat));
  z->shape = real->shape;
  return z;
}

Offer running_total(const Call& call) {
  if (call.items.size() != 1 || !suits_device(call.items[0])) return nullptr;
  const auto [real, imaginary] = parts_of(call.items[0]);
  return joined(apply_to(call, {real}), apply_to(call, {imaginary}));
}

// R defines these as real + 1i * imaginary, in which an infinity spreads.
Offer margin(const Call& call) {
  const Item& z = call.items[0];
  if (!call.tags[0].empty() || !is_complex(z) || !suits_device(z) || z->shape.dim.size() != 2 ||
      call.matched().empty() || !flag_or(call.matched()[1], false)) {
    return nullptr;
  }
  const auto [real, imaginary] = parts_of(z);
  return apply(
      "+", {apply_to(call, {real}), apply("*", {from_complex(0, 1), apply_to(call, {imaginary})})});
}

bool is_finite(const Item& x) { return apply("all", {apply("is.finite", {x})})->value == 1; }

// Four real products, which cuBLAS can take. They would turn an infinity into NaN.
Offer product(Call call) {
  if (call.row->name != "%*%" && call.items.size() == 1) {
    call.items.push_back(call.items[0]);
    call.tags.emplace_back();
  }
  const auto is_long = [](const Item& x) {
    return x->is_data && !x->is_factor && x->shape.length > kShortSum && x->shape.dim.size() <= 2;
  };
  const Items& x = call.items;
  if (x.size() != 2 || !join(call.tags, "").empty() || !is_long(x[0]) || !is_long(x[1]) ||
      (!suits_device(x[0]) && !suits_device(x[1])) || current_stream().capture() != nullptr ||
      !is_finite(x[0]) || !is_finite(x[1])) {
    return nullptr;
  }
  const Parts a = parts_of(x[0]);
  const Parts b = parts_of(x[1]);
  const auto times = [&](int left, int right) { return apply_to(call, {a[left], b[right]}); };
  if (!is_complex(x[0])) return joined(times(0, 0), times(0, 1));
  if (!is_complex(x[1])) return joined(times(0, 0), times(1, 0));
  const Item real = apply("-", {times(0, 0), times(1, 1)});
  return joined(real, apply("+", {times(0, 1), times(1, 0)}));
}

}  // namespace

bool has_complex_operand(const Call& call) {
  return std::any_of(call.items.begin(), call.items.end(), is_complex);
}

Offer offer_complex(const Call& call) {
  static const Names kMargins = {"rowSums", "colSums", "rowMeans", "colMeans"};
  static const Names kProducts = {"%*%", "crossprod", "tcrossprod"};
  const Builtin& row = *call.row;
  const bool picks = row.name[0] == '[';
  if (complex_rule_of(row) == nullptr || row.name == "apply" ||
      (picks && std::any_of(call.items.begin() + 1, call.items.end(), is_complex))) {
    return unable(no_complex_rule(row));
  }
  if (picks || row.name == "c" || ends_with(row.name, "bind") || row.name == "fft" ||
      row.lower == nullptr)
    return nullptr;
  const Offer by_parts = row.name == "cumsum"             ? running_total(call)
                         : kMargins.count(row.name) != 0  ? margin(call)
                         : kProducts.count(row.name) != 0 ? product(call)
                                                          : nullptr;
  if (by_parts.result == nullptr) return offer_fused(call);
  return done_on_device(call, "the real and the imaginary parts in turn", by_parts.result);
}

}  // namespace cudr::compiler
