// Running totals, sorting and counting outside loops. A rule that gives null leaves the
// call to R, which also words any error.

#include <climits>

#include "algorithm/scan.h"
#include "algorithm/sort.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/whole_rules.h"

namespace cudr::compiler {
namespace {

using algorithm::Cumulative;
using algorithm::Missing;

Item as_real(const Item& x) { return is_real(x->type) ? x : apply("as.double", {x}); }

template <Cumulative kKind>
Offer cumulate(const Call& call) {
  const Items x = call.matched();
  if (x.empty() || !suits_device(x[0]) || (x[0]->shape.dim.size() == 1 && x[0]->has_labels()))
    return nullptr;
  const Item values = kKind == Cumulative::kProduct ? as_real(x[0]) : x[0];
  Item result = from_array(algorithm::cumulate(current_stream(), *to_array(values), kKind));
  result->shape.names = x[0]->shape.names;
  return done_on_device(call, "a scan in one pass", result);
}

std::optional<Missing> treatment_of_na(const Item& na_last, Missing fallback) {
  if (na_last == nullptr) return fallback;
  if (!na_last->is_scalar()) return std::nullopt;
  return ISNAN(na_last->value) ? Missing::kDrop
         : na_last->value != 0 ? Missing::kLast
                               : Missing::kFirst;
}

Offer sort(const Call& call) {
  const Items x = call.matched();
  // An array of rank 1 keeps its dim.
  if (x.empty() || !suits_device(x[0]) || x[0]->has_labels() || x[0]->shape.dim.size() == 1)
    return nullptr;
  const auto decreasing = flag_or(x[1], false);
  const auto missing = treatment_of_na(x[2], Missing::kDrop);
  if (!decreasing || !missing) return nullptr;
  return done_on_device(
      call, "a radix sort",
      from_array(algorithm::sort(current_stream(), *to_array(x[0]), *decreasing, *missing)));
}

Offer order(const Call& call) {
  const Items x = call.matched();
  if (x.size() != 3 || !suits_device(x[2])) return nullptr;
  const auto missing = treatment_of_na(x[0], Missing::kLast);
  const auto decreasing = flag_or(x[1], false);
  if (!decreasing || !missing) return nullptr;
  return done_on_device(
      call, "a radix sort",
      from_array(algorithm::order(current_stream(), *to_array(x[2]), *decreasing, *missing)));
}

// median() and quantile() have methods for arrays, which sort and then read a few elements.
Offer by_array_method(const Call& call) {
  if (call.items.empty() || !call.tags[0].empty() || !suits_device(call.items[0])) return nullptr;
  const ArrayPtr& array = to_array(call.items[0]);
  Call on_array = call;
  on_array.items[0] = std::make_shared<Object>();
  on_array.items[0]->r = Root(wrap_array(array->view(0, array->length())));
  on_array.items[0]->in_r = true;
  return done_on_device(call, "a radix sort", from_r(call_in_r(on_array)));
}

Offer which(const Call& call) {
  const Items x = call.matched();
  if (x.empty() || !suits_device(x[0]) || x[0]->type != Type::kLogical || x[0]->has_labels() ||
      flag_or(x[1], false) != false)
    return nullptr;
  return done_on_device(call, "a count, a scan and a scatter",
                        from_array(algorithm::which(current_stream(), *to_array(x[0]), false)));
}

Offer tabulate(const Call& call) {
  const Items x = call.matched();
  if (x.empty() || !x[0]->is_data || x[0]->type == Type::kLogical ||
      (x[0]->in_r && x[0]->shape.length < smallest_large()))
    return nullptr;
  const Item bins = x[0]->type == Type::kInteger ? x[0] : apply("as.integer", {x[0]});
  const Item one = from_number(Type::kLogical, 1);
  const auto count = scalar_or(
      x[1] != nullptr ? x[1]
                      : apply("max", {one, apply("as.integer", {bins}), one}, {"", "", "na.rm"}),
      0);
  if (!count || !(*count >= 0 && *count <= INT_MAX)) return nullptr;
  return done_on_device(call, "counted with atomic additions",
                        from_array(algorithm::tabulate(current_stream(), *to_array(bins),
                                                       static_cast<Count>(*count))));
}

const WholeArrayRules kRules = {
    {"cumsum", cumulate<Cumulative::kSum>},
    {"cumprod", cumulate<Cumulative::kProduct>},
    {"cummax", cumulate<Cumulative::kMax>},
    {"cummin", cumulate<Cumulative::kMin>},
    {"sort", sort},
    {"order", order},
    {"median", by_array_method},
    {"quantile", by_array_method},
    {"which", which},
    {"tabulate", tabulate},
};

}  // namespace
}  // namespace cudr::compiler
