#include "compiler/handover/sequence.h"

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
    if (x.call.items[0]->value != std::trunc(x.call.items[0]->value)) return std::nullopt;
    return Progression{x.call.items[0]->value,
                       x.call.items[0]->value <= x.call.items[1]->value ? 1.0 : -1.0};
  }
  if (x.is_pending() &&
      (starts_with(x.call.row->name, "seq_") || starts_with(x.call.row->name, "gpu_")))
    return Progression{1.0, 1.0};
  if (!x.in_r || x.type == Type::kLogical || x.type == Type::kComplex) return std::nullopt;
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
  // R's own values show whether seq() is evenly spaced.
  if (is_cheap_in_r(*sequence) && !progression(*sequence)) to_r(sequence);
  const auto even = progression(*sequence);
  resolver.give(even ? from_number(sequence->type, even->first) : sequence, even ? "first" : "over",
                !even);
  resolver.give(from_number(Type::kDouble, even ? even->step : 0), "step");
  resolver.give(from_number(Type::kDouble, static_cast<double>(sequence->shape.length)), "count");
}

SEXP rest_of(SEXP vector, std::size_t count, const Object& sequence) {
  const auto range = [](double first, double last) {
    const Protected from(Rf_ScalarReal(first));
    return call_r("base", ":", {from, Protected(Rf_ScalarReal(last))});
  };
  const auto length = static_cast<std::size_t>(XLENGTH(vector));
  // R keeps a range in constant memory.
  const auto even =
      TYPEOF(vector) == INTSXP && sequence.is_data ? progression(sequence) : std::nullopt;
  if (even && std::fabs(even->step) == 1) return range(even->at(count), even->at(length - 1));
  const Protected places(range(static_cast<double>(count) + 1, static_cast<double>(length)));
  return call_r("base", ".subset", {vector, places});
}

}  // namespace cudr::compiler
