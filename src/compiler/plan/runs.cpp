#include "compiler/plan/runs.h"

#include <algorithm>
#include <cmath>

#include "compiler/translate/translator.h"
#include "device/capture.h"

namespace cudr::compiler {
namespace {

constexpr std::size_t kMostRuns = 3;

// The operands are the first element, the step and the length of each run.
Value lower_runs(Translator& t, Values& x) {
  struct Part {
    Expr first;
    Expr step;
    Expr start;
  };
  const auto number = [&](std::size_t k) { return t.let(convert(x[k].scalar, Type::kIndex)); };
  std::vector<Part> parts;
  Expr length = index(0);
  Expr lowest = number(0);
  Expr highest = lowest;
  for (std::size_t k = 0; k < x.size(); k += 3) {
    const Expr first = number(k);
    const Expr step = t.assume(equal(number(k + 1), index(1))) ? index(1) : number(k + 1);
    const Expr last = plus(first, times(step, minus(number(k + 2), index(1))));
    parts.push_back({first, step, length});
    length = t.let(plus(length, number(k + 2)));
    lowest = smaller(lowest, smaller(first, last));
    highest = larger(highest, larger(first, last));
  }
  const Type type =
      t.assume(at_most(highest, index(kLargestInteger))) ? Type::kInteger : Type::kDouble;
  return vector_value(t, type, length, [&t, parts, lowest, highest, type](const Expr& k) {
    Expr element;
    for (const auto& [first, step, start] : parts) {
      const Expr own = plus(times(step, k), t.let(minus(first, times(step, start))));
      element = element == nullptr ? own : select(less(k, start), element, own);
    }
    return t.range_element(element, lowest, highest, type);
  });
}

const Builtin kRuns("runs", "...", Role::kRearranging, Labels::kNone, lower_runs);

// It is exact in a double, and so is arithmetic on two of them.
bool is_modest_whole(double x) {
  return std::fabs(x) < 0x1p50 && x == std::trunc(x) && !(x == 0 && std::signbit(x));
}

// False if there are now too many.
bool append(Runs& runs, Run next) {
  if (!runs.empty()) {
    Run& run = runs.back();
    const double step = next.first - run.last();
    if ((run.count == 1 || run.step == step) && (next.count == 1 || next.step == step)) {
      run = {run.first, step, run.count + next.count};
      return true;
    }
  }
  runs.push_back(next);
  return runs.size() <= kMostRuns;
}

std::optional<Runs> runs_in_r(const Object& x) {
  Runs runs;
  for (std::size_t k = 0; k < x.shape.length; ++k) {
    const double element = element_in_r(x, k);
    if (!is_modest_whole(element) || !append(runs, {element, 1, 1})) return std::nullopt;
  }
  return runs;
}

std::optional<Runs> joined(const Items& parts) {
  Runs all;
  for (const Item& part : parts) {
    const std::optional<Runs> runs = runs_of(*part);
    if (!runs) return std::nullopt;
    for (const Run& run : *runs) {
      if (!append(all, run)) return std::nullopt;
    }
  }
  return all;
}

// x * factor + shift
std::optional<Runs> mapped(const Object& x, double factor, double shift) {
  std::optional<Runs> runs = runs_of(x);
  if (!runs || !is_modest_whole(factor) || !is_modest_whole(shift + 0.0)) return std::nullopt;
  for (Run& run : *runs) run = {run.first * factor + shift, run.step * factor, run.count};
  return runs;
}

std::optional<Runs> arithmetic(const std::string& name, const Items& x) {
  if (x.size() == 1) return mapped(*x[0], name == "-" ? -1 : 1, 0);
  const bool leads = x[0]->is_scalar();
  if (!leads && !x[1]->is_scalar()) return std::nullopt;
  const Object& vector = *x[leads ? 1 : 0];
  const double number = x[leads ? 0 : 1]->value;
  if (name == "*") return mapped(vector, number, 0);
  if (name == "+") return mapped(vector, 1, number);
  return leads ? mapped(vector, -1, number) : mapped(vector, 1, -number);
}

std::optional<Runs> sequence(const Call& call, std::size_t count) {
  const Items x = call.matched();
  const auto is_number = [](const Item& item) { return item != nullptr && item->is_scalar(); };
  if (x.empty() || !is_number(x[0])) return std::nullopt;
  if (x.size() > 2 && is_number(x[2]) && is_number(x[1])) {
    // The last element never lies past `to`.
    const Run run{x[0]->value, x[2]->value, count};
    if ((x[1]->value - run.last()) * run.step < 0) return std::nullopt;
    return Runs{run};
  }
  if (!is_number(x[1]) || (x.size() > 2 && (x[2] != nullptr || x[3] != nullptr)))
    return std::nullopt;
  return Runs{{x[0]->value, x[0]->value <= x[1]->value ? 1.0 : -1.0, count}};
}

std::optional<Runs> runs_of_call(const Call& call, std::size_t count) {
  const std::string& name = call.row->name;
  const Items& x = call.items;
  if (call.row == &kRuns) {
    Runs runs;
    for (std::size_t k = 0; k < x.size(); k += 3)
      runs.push_back({x[k]->value, x[k + 1]->value, static_cast<std::size_t>(x[k + 2]->value)});
    return runs;
  }
  if (name == ":" || name == "seq") return sequence(call, count);
  if (starts_with(name, "seq_") || name == "gpu_blocks" || name == "gpu_threads")
    return Runs{{1, 1, count}};
  if (name == "+" || name == "-" || name == "*") return arithmetic(name, x);
  if (name == "c") return joined(x);
  std::optional<Runs> runs = name == "rev" ? runs_of(*x[0]) : std::nullopt;
  if (!runs) return runs;
  std::reverse(runs->begin(), runs->end());
  for (Run& run : *runs) run = {run.last(), -run.step, run.count};
  return runs;
}

}  // namespace

std::optional<Runs> runs_of(const Object& x) {
  if (!x.is_data || (x.type != Type::kInteger && x.type != Type::kDouble)) return std::nullopt;
  if (!x.is_pending()) return x.in_r ? runs_in_r(x) : std::nullopt;
  std::optional<Runs> runs = runs_of_call(x.call, x.shape.length);
  const double limit = x.type == Type::kInteger ? kLargestInteger : 0x1p50;
  const auto fits = [&](const Run& run) {
    return run.first == std::trunc(run.first) && run.step == std::trunc(run.step) &&
           std::fabs(run.first) <= limit && std::fabs(run.last()) <= limit;
  };
  if (!runs || x.shape.length == 0 || !std::all_of(runs->begin(), runs->end(), fits))
    return std::nullopt;
  return runs;
}

std::size_t length_of(const Runs& runs) {
  std::size_t length = 0;
  for (const Run& run : runs) length += run.count;
  return length;
}

Range range_of(const Runs& runs) {
  Range range{R_PosInf, R_NegInf};
  for (const Run& run : runs) {
    range = {std::min({range.lowest, run.first, run.last()}),
             std::max({range.highest, run.first, run.last()})};
  }
  return range;
}

std::optional<Runs> left_by(const Runs& negative, std::size_t extent) {
  std::vector<Range> gaps;
  for (const Run& run : negative) {
    const Range range = range_of({{-run.first, -run.step, run.count}});
    if (run.count > 2 && std::fabs(run.step) > 1) return std::nullopt;
    if (run.count > 2) gaps.push_back(range);
    for (std::size_t k = 0; k < run.count && run.count <= 2; ++k)
      gaps.push_back({-run.at(k), -run.at(k)});
  }
  const auto end = static_cast<double>(extent) + 1;
  gaps.push_back({end, end});
  std::sort(gaps.begin(), gaps.end(), [](Range a, Range b) { return a.lowest < b.lowest; });
  Runs left;
  double next = 1;
  for (const Range& gap : gaps) {
    const double count = std::min(gap.lowest, end) - next;
    if (count > 0 && !append(left, {next, 1, static_cast<std::size_t>(count)})) return std::nullopt;
    next = std::max(next, gap.highest + 1);
  }
  return left;
}

Item from_runs(const Runs& runs) {
  if (length_of(runs) == 1) return from_number(Type::kDouble, runs[0].first);
  const auto item = std::make_shared<Object>();
  item->is_data = true;
  item->type = range_of(runs).highest <= kLargestInteger ? Type::kInteger : Type::kDouble;
  item->shape = Shape(length_of(runs));
  item->call.row = &kRuns;
  for (const Run& run : runs) {
    for (const double number : {run.first, run.step, static_cast<double>(run.count)})
      item->call.items.push_back(from_number(Type::kDouble, number));
  }
  item->call.tags.resize(item->call.items.size());
  item->pending.device = &current_stream().device();
  item->is_from_capture = Capture::active() != nullptr;
  return item;
}

}  // namespace cudr::compiler
