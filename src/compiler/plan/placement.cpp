#include "compiler/plan/placement.h"

#include <cudr/text.h>

#include <algorithm>

namespace cudr::compiler {
namespace {

constexpr double kFewIterations = 256;
// About how many elements one thread works through in the time that the host takes for an
// iteration.
constexpr double kElementsPerLaunch = 400;
constexpr double kShortestLong = 4096;

// Whether x may differ between the iterations of `counter`.
bool varies_with(const Expr& x, const Variable* counter, std::set<const Variable*>& seen) {
  const Variable* variable = x->variable;
  if (variable == nullptr) {
    return std::any_of(x->operands.begin(), x->operands.end(),
                       [&](const Expr& operand) { return varies_with(operand, counter, seen); });
  }
  if (variable->definition == nullptr) return variable == counter || variable->first == nullptr;
  return seen.insert(variable).second && varies_with(variable->definition, counter, seen);
}

// Whether each iteration of the outermost loop changes the same elements.
bool repeats_changes(const Kernel& kernel) {
  return std::any_of(kernel.accesses.begin(), kernel.accesses.end(), [&](const Access& access) {
    std::set<const Variable*> seen;
    return access.kind != Access::Kind::kRead &&
           !varies_with(access.position, kernel.grid.counters[0].variable, seen);
  });
}

double longest_serial(const Kernel& kernel, const Inputs& inputs) {
  double longest = 0;
  for (const Expr& length : kernel.serial_lengths)
    longest = std::max(longest, host_value(length, inputs));
  return longest;
}

const char* role_of(const Effect& effect, const Kernel& kernel, const Verdict& verdict) {
  if (effect.kind == Effect::Kind::kReduced) return "reduction, ";
  if (effect.kind == Effect::Kind::kAppended) return "ordered append";
  for (std::size_t k = 0; k < kernel.accesses.size(); ++k) {
    if (kernel.accesses[k].storage == effect.storage && (verdict.care[k] & kAtomic) != 0)
      return kernel.accesses[k].kind == Access::Kind::kIncrement ? "atomic increments"
                                                                 : "atomic extremes";
  }
  return "disjoint writes";
}

}  // namespace

bool has_care(const Verdict& verdict, Care care) {
  return std::any_of(verdict.care.begin(), verdict.care.end(),
                     [&](char bits) { return (bits & care) != 0; });
}

double iterations_of(const Kernel& kernel, const Inputs& inputs) {
  double iterations = 1;
  for (const Counter& counter : kernel.grid.counters)
    iterations *= host_value(counter.count, inputs);
  return iterations;
}

const char* reason_for_host(const Kernel& kernel, const Verdict& verdict, const Inputs& inputs) {
  if (kernel.by_blocks || kernel.has_carried_loops) return nullptr;
  double longest = longest_serial(kernel, inputs);
  if (longest >= std::max(kElementsPerLaunch * iterations_of(kernel, inputs), kShortestLong))
    return "it has few iterations, over long vectors";
  const auto& counters = kernel.grid.counters;
  if (counters.size() > 1)
    longest = std::max(host_value(counters[1].count, inputs), kFewIterations);
  const bool steps = host_value(counters[0].count, inputs) <= longest &&
                     has_care(verdict, kAtomic) && repeats_changes(kernel);
  return steps ? "each iteration adds to what the last one left" : nullptr;
}

bool looks_like_steps(const Kernel& kernel, const Inputs& inputs, const Names& live) {
  if (kernel.by_blocks || iterations_of(kernel, inputs) >= kFewIterations) return false;
  const auto is_needed = [&](const Effect& effect) {
    return effect.kind == Effect::Kind::kLost && live.count(effect.name) != 0;
  };
  // On the host, a carried inner loop would be refused, so short work stays in the one thread.
  const bool gains = !kernel.has_carried_loops || longest_serial(kernel, inputs) >= kFewIterations;
  return (gains && iterations_of(kernel, inputs) == 1 && kernel.grid.counters.size() == 1 &&
          repeats_changes(kernel)) ||
         std::any_of(kernel.effects.begin(), kernel.effects.end(), is_needed);
}

std::string loop_title(const Node& loop) {
  if (loop.calls("for", 3)) return concat("for (", loop[0].text, " in ", quote(loop[1]), ")");
  return loop.calls("while", 2) ? concat("while (", quote(loop[0]), ")")
         : loop.calls("repeat") ? "repeat"
                                : quote(loop);
}

std::string describe_grid(const Kernel& kernel, const Verdict& verdict, const Inputs& inputs) {
  std::vector<std::string> counts;
  for (const Counter& counter : kernel.grid.counters)
    counts.push_back(concat(host_value(counter.count, inputs)));
  std::string text =
      concat("a grid of ", join(counts, " x "), kernel.by_blocks ? " blocks" : " threads");
  if (kernel.grid.promised) text += ", independent by promise";
  if (kernel.has_serial_loops) text += "; inner loops run within each thread";
  if (has_care(verdict, kCheckBlocks) || has_care(verdict, kCheckThreads))
    text += "; watched for races";
  std::vector<std::string> private_names;
  for (const Effect& effect : kernel.effects) {
    if (effect.kind == Effect::Kind::kPrivate || effect.kind == Effect::Kind::kLost) {
      private_names.push_back(effect.name);
    } else {
      text += concat("; ", effect.name, ": ", role_of(effect, kernel, verdict), effect.how);
    }
  }
  return private_names.empty() ? text : concat(text, "; ", join(private_names, ", "), ": private");
}

std::string describe_conflict(const Node& loop, const Verdict& verdict) {
  const std::string& name = verdict.write->storage->name;
  const auto place = [](const Access& access) {
    const Node& node = *access.node;
    return quote(access.kind != Access::Kind::kRead && node.is_assignment() ? node[0] : node);
  };
  const char* other = verdict.other->kind == Access::Kind::kRead ? "reads" : "writes";
  const char* advice =
      verdict.other->kind == Access::Kind::kRead
          ? "Read from a copy made before the loop, or use a function such as cumsum()"
          : "Index it by the loop's variable";
  return concat("Cannot run `", loop_title(loop), "` in parallel: one iteration writes `",
                place(*verdict.write), "`, and another may touch the same element of `", name,
                "` where it ", other, " `", place(*verdict.other), "`. ", advice,
                "; if they never meet, promise it with gpu_independent().");
}

std::string gist_of(const std::string& refusal) {
  std::size_t start = 0;
  for (const std::string_view mark : {"` on the device: ", "` in parallel: "}) {
    if (const std::size_t place = refusal.find(mark); place != std::string::npos)
      start = place + mark.size();
  }
  bool in_code = false;
  std::size_t end = start;
  for (; end < refusal.size() && (in_code || (refusal[end] != '.' && refusal[end] != ';')); ++end)
    in_code ^= refusal[end] == '`';
  return refusal.substr(start, end - start);
}

}  // namespace cudr::compiler
