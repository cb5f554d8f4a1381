#include "compiler/handover/sequence.h"

#include <cmath>

namespace cudr::compiler {
std::optional<Run> progression(const Object& x) {
  // Arithmetic on doubles may make a negative zero.
  if (x.is_pending() && x.call.row->role != Role::kRearranging) return std::nullopt;
  const std::optional<Runs> runs = runs_of(x);
  return runs && runs->size() == 1 ? std::optional(runs->front()) : std::nullopt;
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
