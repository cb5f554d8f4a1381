#include "compiler/plan/sequence.h"

#include <cmath>

namespace cudr::compiler {
namespace {

double element_of(const Object& x, std::size_t k) {
  const auto place = static_cast<R_xlen_t>(k);
  if (is_real(x.type)) return REAL_ELT(x.r, place);
  const int whole = x.type == Type::kInteger ? INTEGER_ELT(x.r, place) : LOGICAL_ELT(x.r, place);
  return whole == NA_INTEGER ? NA_REAL : whole;
}

}  // namespace

std::optional<Progression> progression(const Object& x) {
  if (x.is_pending() && x.call.row->name == ":") {
    return Progression{x.call.items[0]->value,
                       x.call.items[0]->value <= x.call.items[1]->value ? 1.0 : -1.0};
  }
  if (x.is_pending() &&
      (starts_with(x.call.row->name, "seq_") || starts_with(x.call.row->name, "gpu_")))
    return Progression{1.0, 1.0};
  if (!x.in_r || x.type == Type::kLogical) return std::nullopt;
  const double first = element_of(x, 0);
  const double step = x.shape.length == 1 ? 1 : element_of(x, 1) - first;
  for (std::size_t k = 0; k < x.shape.length; ++k) {
    const double element = element_of(x, k);
    const bool is_whole = std::fabs(element) < 0x1p50 && element == std::trunc(element) &&
                          !(element == 0 && std::signbit(element));
    if (!is_whole || element != first + step * static_cast<double>(k)) return std::nullopt;
  }
  return Progression{first, step};
}

void give_sequence(Resolver& resolver, const Item& sequence) {
  const auto even = progression(*sequence);
  resolver.give(even ? from_number(sequence->type, even->first) : sequence, even ? "first" : "over",
                !even);
  resolver.give(from_number(Type::kDouble, even ? even->step : 0), "step");
  resolver.give(from_number(Type::kDouble, static_cast<double>(sequence->shape.length)), "count");
}

Item item_at(const Item& sequence, std::size_t k) {
  if (const auto even = sequence->is_pending() ? progression(*sequence) : std::nullopt) {
    return from_number(sequence->type, even->at(k));
  }
  to_r(sequence);
  return from_number(sequence->type, element_of(*sequence, k));
}

}  // namespace cudr::compiler
