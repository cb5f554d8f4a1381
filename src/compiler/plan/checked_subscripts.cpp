#include "compiler/plan/checked_subscripts.h"

#include <cudr/guard.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "algorithm/scan.h"
#include "compiler/plan/uploads.h"
#include "compiler/plan/whole_rules.h"
#include "compiler/translate/translator.h"

namespace cudr::compiler {
namespace {

// The host reads this many elements in about the time of a launch and a wait.
constexpr std::size_t kLongestScanned = 16384;
constexpr std::size_t kMostRemembered = 16;

struct Remembered {
  std::weak_ptr<Array> array;
  std::uint64_t version;
  Facts facts;
};

std::deque<Remembered>& remembered() {
  static auto& all = *new std::deque<Remembered>();
  return all;
}

void register_facts(DllInfo* /*dll*/) {
  when_uploads_are_forgotten([] { remembered().clear(); });
}
CUDR_ON_LOAD(register_facts);

// Tells the kernel that the positions x[0] lie between 1 and x[1].
Value lower_within(Translator& t, Values& x) {
  const Expr last = t.let(convert(x[1].scalar, Type::kIndex));
  const Type type = x[0].type == Type::kInteger ? Type::kInteger : Type::kDouble;
  const auto element = [&t, positions = x[0], last, type](const Expr& k) {
    return t.range_element(convert(known_present(positions.at(k)), Type::kIndex), index(1), last,
                           type);
  };
  return vector_value(t, type, x[0].length, element, {x[0]});
}

const Builtin kWithin("within", "x, last", Role::kElementwise, Labels::kNone, lower_within);

Subscript within(const Item& positions, std::size_t extent) {
  const std::size_t count = positions->shape.length;
  if (count == 0) return {};
  const Item last = from_number(Type::kDouble, static_cast<double>(extent));
  return {pending_call({&kWithin, {positions, last}, {"", ""}}), count};
}

Subscript of_runs(const Runs& runs) {
  return {runs.empty() ? nullptr : from_runs(runs), length_of(runs), runs};
}

// Both ends are NaN if an element is.
Range range_in_r(const Object& x) {
  Range range{R_PosInf, R_NegInf};
  for (std::size_t k = 0; k < x.shape.length; ++k) {
    const double element = element_in_r(x, k);
    if (std::isnan(element)) return {element, element};
    range = {std::min(range.lowest, element), std::max(range.highest, element)};
  }
  return range;
}

Range measured(const Item& x) {
  const auto summary = [bare = unlabelled(x)](const char* name) {
    Call call{&builtin_named(name), {bare}, {""}};
    call.keeps_numbers = true;
    return offer(call).result;
  };
  const Item lowest = summary("min");
  const Item highest = summary("max");
  const Range range{settled(lowest)->value, settled(highest)->value};
  facts_of(x).range = range;
  return range;
}

// A range that holds all the elements, though not always the narrowest.
Range range_on_device(const Item& x) {
  const Items& operands = x->call.items;
  const bool is_shifted = x->is_pending() && operands.size() == 2 && operands[1]->is_scalar() &&
                          (x->call.row->name == "+" || x->call.row->name == "-") &&
                          operands[0]->type != Type::kFloat && operands[0]->type != Type::kLogical;
  if (is_shifted) {
    const double shift = x->call.row->name == "+" ? operands[1]->value : -operands[1]->value;
    const Range range = range_on_device(Item(operands[0]));
    const bool overflows = x->type == Type::kInteger && range.highest + shift > kLargestInteger;
    return overflows ? Range{R_NaN, R_NaN} : Range{range.lowest + shift, range.highest + shift};
  }
  if (x->in_r) to_array(x);
  const std::optional<Range> known = known_range(x);
  return known ? *known : measured(x);
}

bool exist(const Range& range, std::size_t extent) {
  return range.lowest >= 1 && range.highest < static_cast<double>(extent) + 1;
}

// R works out what masks, zeros and scattered negative numbers pick.
std::optional<Subscript> by_rs_rules(const Item& subscript, std::size_t extent) {
  if (extent > kLongestScanned || subscript->shape.length > kLongestScanned) return std::nullopt;
  SEXP given = to_r(subscript);
  const Range range = range_in_r(*subscript);
  if (std::isnan(range.lowest) || std::isinf(range.lowest) ||
      (range.lowest < 0 && range.highest > 0) || subscript->is_factor) {
    return std::nullopt;
  }
  const Protected all(position_vector(Shape(extent)));
  const Item picked = from_r(call_r("base", ".subset", {all, given}));
  if (picked->shape.length == 0) return Subscript{};
  return exist(range_in_r(*picked), extent) ? checked(picked, extent) : std::nullopt;
}

}  // namespace

Facts& facts_of(const Item& x) {
  if (x->array == nullptr || !x->is_borrowed) return x->facts;
  const Allocation& memory = x->array->allocation();
  if (!are_uploads_kept() || memory.changes_unseen() || memory.is_in_graph()) return x->facts;
  std::deque<Remembered>& all = remembered();
  for (Remembered& entry : all) {
    if (entry.array.lock() == x->array && entry.version == memory.version()) return entry.facts;
  }
  if (all.size() == kMostRemembered) all.pop_front();
  return all.emplace_back(Remembered{x->array, memory.version(), {}}).facts;
}

std::optional<Range> known_range(const Item& x) {
  const bool may_be_positions = x->type == Type::kInteger || x->type == Type::kDouble;
  return x->facts.range || !may_be_positions ? x->facts.range : facts_of(x).range;
}

std::size_t extent_for(const Object& x, std::size_t axis, std::size_t count) {
  return count == 1 ? x.shape.length : axis < x.shape.dim.size() ? x.shape.dim[axis] : 0;
}

bool is_at_hand(const Object& subscript) {
  return subscript.in_r && subscript.shape.length <= kLongestScanned;
}

std::optional<Subscript> checked(const Item& subscript, std::size_t extent) {
  if (extent == 0) return std::nullopt;
  if (subscript->is_absent()) return Subscript{subscript, extent, Runs{{1, 1, extent}}};
  const bool is_mask = subscript->type == Type::kLogical;
  if (!subscript->is_data || subscript->type == Type::kComplex ||
      (subscript->shape.dim.size() > 1 && !is_mask)) {
    return std::nullopt;
  }
  if (subscript->shape.length == 0) return Subscript{};
  // A longer mask is an error for a matrix, and stretches a vector that is assigned to.
  if (is_mask && (!is_at_hand(*subscript) || subscript->shape.length > extent)) return std::nullopt;
  if (is_mask) return by_rs_rules(subscript, extent);
  if (subscript->is_scalar() && !subscript->is_factor && !subscript->has_labels() &&
      exist({subscript->value, subscript->value}, extent)) {
    return Subscript{subscript, 1, Runs{{std::trunc(subscript->value), 1, 1}}};
  }
  const bool is_readable = is_at_hand(*subscript) || subscript->is_pending();
  if (const std::optional<Runs> runs = is_readable ? runs_of(*subscript) : std::nullopt) {
    // The runs fit the subscript's type, so its arithmetic cannot overflow.
    subscript->pending.may_warn = false;
    const Range range = range_of(*runs);
    if (exist(range, extent)) return of_runs(*runs);
    const std::optional<Runs> left = range.highest < 0 ? left_by(*runs, extent) : std::nullopt;
    return left ? of_runs(*left) : by_rs_rules(subscript, extent);
  }
  if (is_at_hand(*subscript)) {
    if (!exist(range_in_r(*subscript), extent)) return by_rs_rules(subscript, extent);
  } else if (!exist(range_on_device(subscript), extent) && !exist(measured(subscript), extent)) {
    return std::nullopt;
  }
  return within(subscript->is_pending() ? subscript : unlabelled(subscript), extent);
}

Subscript where_true(const Item& mask) {
  const Item positions = from_array(algorithm::which(current_stream(), *to_array(mask), false));
  return within(positions, mask->shape.length);
}

bool picks_none_twice(const Item& subscript, const Subscript& checked) {
  if (checked.count <= 1 || subscript->type == Type::kLogical) return true;
  if (checked.runs && checked.runs->size() == 1) return checked.runs->front().step != 0;
  if (checked.runs) {
    std::vector<Range> ranges;
    for (const Run& run : *checked.runs) {
      if (run.step == 0 && run.count > 1) return false;
      ranges.push_back(range_of({run}));
    }
    std::sort(ranges.begin(), ranges.end(), [](Range a, Range b) { return a.lowest < b.lowest; });
    const auto meet = [](Range a, Range b) { return a.highest >= b.lowest; };
    if (std::adjacent_find(ranges.begin(), ranges.end(), meet) == ranges.end()) return true;
  }
  if (!is_at_hand(*subscript) && facts_of(subscript).is_distinct) return true;
  const Protected codes(call_r("base", "as.integer", {to_r(subscript)}));
  const bool is_distinct = Rf_asReal(call_r("base", "anyDuplicated", {codes})) == 0;
  return facts_of(subscript).is_distinct = is_distinct;
}

}  // namespace cudr::compiler
