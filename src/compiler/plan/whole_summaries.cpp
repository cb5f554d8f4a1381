#include "compiler/plan/whole_summaries.h"

#include <algorithm>
#include <cmath>

#include "compiler/plan/device_numbers.h"
#include "compiler/plan/fusion.h"
#include "compiler/plan/pass.h"

namespace cudr::compiler {
namespace {

// Each summary in a kernel takes a few registers.
constexpr std::size_t kMostInOnePass = 8;

std::size_t length_summarized(const Object& summary) { return summary.call.items[0]->shape.length; }

Items sharing_a_pass(Object& first) {
  Items group = {first.shared_from_this()};
  for (const Item& other : device_numbers()) {
    if (group.size() == kMostInOnePass) break;
    if (other != group[0] && other->is_summary() && !awaits_summary(other->call) &&
        length_summarized(*other) == length_summarized(first) &&
        other->pending.device == first.pending.device &&
        (!other->owes_warning() || time_for(other->pending) == time_for(first.pending))) {
      group.push_back(other);
    }
  }
  return group;
}

// `operands` are those of each summary in turn.
void summarize_all(Translator& t, Variant& variant, const Items& summaries,
                   const Values& operands) {
  auto next = operands.begin();
  for (const Item& summary : summaries) {
    const auto count = static_cast<std::ptrdiff_t>(summary->call.items.size());
    const auto number = static_cast<double>(t.kernel().reductions.size());
    summarize(t, *summary->call.row, {next, next + count});
    next += count;
    Storage& result = t.new_storage("number", summary->type, Storage::Space::kOutput, index(1));
    variant.outputs.push_back(&result);
    t.within(t.kernel().conclusion, [&] {
      t.store(result, index(0), t.outcome(Type::kDouble, op::kResult, {index(number)}));
    });
  }
}

}  // namespace

Value summarize(Translator& t, const Builtin& row, Values arguments) {
  if (arguments.empty() || arguments.back().tag != kWhere) return t.whole_summary(row, arguments);
  const Value mask = arguments.back();
  arguments.pop_back();
  Value result;
  t.when(convert(mask.at(t.spread_over({mask.length})), Type::kBool),
         [&] { result = t.whole_summary(row, arguments); });
  return result;
}

bool has_fixed_type(const Builtin& summary, Type type, bool may_be_empty) {
  if (starts_with(summary.name, "which")) return false;
  if (type != Type::kLogical && type != Type::kInteger) return true;
  if (summary.name == "sum") return type == Type::kLogical;
  return !may_be_empty || (summary.name != "max" && summary.name != "min");
}

bool is_plain_summary(const Call& call) {
  if (call.items.empty() || !call.tags[0].empty() || starts_with(call.row->name, "which"))
    return false;
  for (std::size_t k = 1; k < call.items.size(); ++k) {
    const Object& option = *call.items[k];
    if (call.tags[k] != kWhere &&
        (call.tags[k] != "na.rm" || !option.is_scalar() || std::isnan(option.value))) {
      return false;
    }
  }
  return true;
}

bool may_be_empty(const Call& call) { return call.items.size() > 1; }

Item summary_of(const Call& call, Type type) {
  Pass pass(call, 0, WarningTime::kNow);
  pass.require("f", [&](Translator& t, Variant&, Values& arguments) {
    if (is_plain_summary(call)) pass.graph.spread(t, arguments[0]);
    summarize(t, *call.row, arguments);
  });
  note_call(call, "device", "fused");
  const Launch launch = pass.run();
  const double value = launch.result(0);
  if (type == Type::kComplex) return from_complex(value, launch.result(1));
  if (std::isnan(value) && starts_with(call.row->name, "which"))
    return from_r(new_vector(INTSXP, 0));
  return from_number(std::fabs(value) > kLargestInteger ? Type::kDouble : type, value);
}

void compute_summary(Object& first) {
  compute_summaries_beneath(Call(first.call));
  // A warning's handler may have asked for it.
  if (!first.is_pending()) return;
  const Items group = sharing_a_pass(first);
  Items distinct;
  std::vector<std::size_t> places;
  Call all = bundle_of({}, first.call.code);
  std::string purpose = "s";
  bool owes_warning = false;
  for (const Item& summary : group) {
    const auto same = std::find_if(distinct.begin(), distinct.end(),
                                   [&](const Item& old) { return is_same_value(old, summary); });
    places.push_back(same - distinct.begin());
    owes_warning |= summary->owes_warning();
    note_call(summary->call, "device", "fused");
    if (same != distinct.end()) continue;
    distinct.push_back(std::make_shared<Object>(*summary));
    const Call& call = summary->call;
    all.items.insert(all.items.end(), call.items.begin(), call.items.end());
    all.tags.insert(all.tags.end(), call.tags.begin(), call.tags.end());
    purpose += concat(call.row->name, call.items.size());
  }
  Pass pass(std::move(all), 0, time_for(first.pending), length_summarized(first));
  pass.require(purpose, [&](Translator& t, Variant& variant, Values& operands) {
    pass.graph.spread(t, operands[0]);
    summarize_all(t, variant, distinct, operands);
  });
  const Launch launch = pass.run([&](Launch& ready) {
    ready.trust();
    if (!owes_warning) ready.warn(WarningTime::kNever, R_NilValue);
  });
  for (std::size_t k = 0; k < group.size(); ++k) {
    if (!group[k]->is_pending()) continue;
    group[k]->array = launch.written(*pass.variant().outputs[places[k]])->array;
    group[k]->call = {};
  }
}

}  // namespace cudr::compiler
