// Running totals, sorting, counting and sampling outside loops. A rule that gives null leaves the
// call to R, which also words any error.

#include <climits>
#include <cmath>

#include "algorithm/scan.h"
#include "algorithm/sort.h"
#include "compiler/plan/interpreter.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/whole_rules.h"

namespace cudr::compiler {
namespace {

using algorithm::Cumulative;
using algorithm::Missing;

Item as_real(const Item& x) { return is_real(x->type) ? x : apply("as.double", {x}); }

template <Cumulative kKind>
Item cumulate(const Call& call) {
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

Item sort(const Call& call) {
  const Items x = call.matched();
  if (x.empty() || !suits_device(x[0]) || x[0]->has_labels()) return nullptr;
  const auto decreasing = flag_or(x[1], false);
  const auto missing = treatment_of_na(x[2], Missing::kDrop);
  if (!decreasing || !missing) return nullptr;
  return done_on_device(
      call, "a radix sort",
      from_array(algorithm::sort(current_stream(), *to_array(x[0]), *decreasing, *missing)));
}

Item order(const Call& call) {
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
Item by_array_method(const Call& call) {
  if (call.items.empty() || !call.tags[0].empty() || !suits_device(call.items[0])) return nullptr;
  const ArrayPtr& array = to_array(call.items[0]);
  Call on_array = call;
  on_array.row = nullptr;
  on_array.items[0] = std::make_shared<Object>();
  on_array.items[0]->r = Root(wrap_array(array->view(0, array->length())));
  on_array.items[0]->in_r = true;
  return call_in_r(function_of(*call.row), on_array, R_BaseEnv);
}

Item which(const Call& call) {
  const Items x = call.matched();
  if (x.empty() || !suits_device(x[0]) || x[0]->type != Type::kLogical || x[0]->has_labels())
    return nullptr;
  return done_on_device(call, "a count, a scan and a scatter",
                        from_array(algorithm::which(current_stream(), *to_array(x[0]), false)));
}

Item tabulate(const Call& call) {
  const Items x = call.matched();
  if (x.empty() || !x[0]->is_data() || x[0]->type == Type::kLogical ||
      (x[0]->in_r && x[0]->shape.length < kShortestLazy))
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

// Runs the R function `kDefinition`, which says how to do the call with whole vectors.
template <const char* kDefinition>
Item by_definition(const Call& call) {
  bool is_worthwhile = false;
  for (const Item& item : call.items) {
    if (item->is_null()) continue;
    if (!item->is_data() || item->is_factor || item->shape.length == 0 ||
        item->shape.dim.size() > 2)
      return nullptr;
    is_worthwhile |= suits_device(item);
  }
  if (!is_worthwhile) return nullptr;
  const Item result = call_helper(internal_function(kDefinition), call);
  return result == nullptr || result->is_null() ? nullptr : result;
}

constexpr char kIsSorted[] = "is_sorted";
constexpr char kVar[] = "whole_var";
constexpr char kSd[] = "whole_sd";
constexpr char kCov[] = "whole_cov";
constexpr char kCor[] = "whole_cor";

// A sample by sorting or searching, where it is large enough for that to beat R.
Item sample_int(const Call& call) {
  const Items x = call.matched();
  if (x.empty() || !x[0]->is_scalar()) return nullptr;
  const double n = x[0]->value;
  const auto size = scalar_or(x[1], n);
  const auto replace = flag_or(x[2], false);
  const bool is_weighted = x[3] != nullptr && !x[3]->is_null();
  if (replace.value_or(false) && !is_weighted) return nullptr;
  const bool is_large =
      size && *size >= kShortestLazy && n >= 1 && n <= INT_MAX && n == std::floor(n);
  if (!is_large || !replace || (!*replace && (*size > n || *size < n / 64)))
    return apply_in_r(call);
  const Item result =
      call_helper(internal_function(*replace ? "whole_weighted_sample" : "whole_distinct_sample"),
                  {nullptr,
                   {x[0], from_number(Type::kDouble, std::floor(*size)),
                    is_weighted ? x[3] : from_r(R_NilValue)},
                   {"", "", ""}});
  return result->is_null() ? apply_in_r(call) : result;
}

Item sample(const Call& call) {
  const Items x = call.matched();
  if (x.empty() || !x[0]->is_data() ||
      (x[0]->shape.length == 1 &&
       !(x[0]->is_scalar() && x[0]->type != Type::kLogical && !x[0]->is_factor &&
         x[0]->value >= 1 && std::isfinite(x[0]->value))))
    return nullptr;
  Call draw{&builtin_named("sample.int"), {x[0]}, {""}, call.code};
  if (!x[0]->is_scalar())
    draw.items[0] = from_number(Type::kDouble, static_cast<double>(x[0]->shape.length));
  for (std::size_t k = 1; k < x.size(); ++k) {
    if (x[k] == nullptr) continue;
    draw.items.push_back(x[k]);
    draw.tags.push_back(call.row->formals[k].name);
  }
  const Item positions = apply(std::move(draw));
  return x[0]->is_scalar() ? positions : apply("[", {x[0], positions});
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
    {"is_sorted", by_definition<kIsSorted>},
    {"var", by_definition<kVar>},
    {"sd", by_definition<kSd>},
    {"cov", by_definition<kCov>},
    {"cor", by_definition<kCor>},
    {"sample.int", sample_int},
    {"sample", sample},
};

}  // namespace
}  // namespace cudr::compiler
