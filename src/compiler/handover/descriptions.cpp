#include "compiler/handover/descriptions.h"

#include <cudr/text.h>

#include <cmath>

namespace cudr::compiler {
namespace {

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
    if (effect.axis >= 0) continue;
    if (effect.kind == Effect::Kind::kPrivate || effect.kind == Effect::Kind::kLost) {
      private_names.push_back(effect.name);
    } else {
      text += concat("; ", effect.name, ": ", role_of(effect, kernel, verdict), effect.how);
    }
  }
  Names late;
  for (const Replay& replay : kernel.replays) {
    if (late.insert(replay.name).second)
      text += concat("; ", replay.name, ": assigned by R afterwards");
  }
  return private_names.empty() ? text : concat(text, "; ", join(private_names, ", "), ": private");
}

std::string no_rule_for(const std::string& function) {
  static const Names kLoops = {"Filter", "by", "aggregate"};
  if (kLoops.count(function) != 0) {
    return concat("the device does not take ", function,
                  "(); write the loop with for, sapply() or vapply()");
  }
  return concat("the device has no rule for ", function.empty() ? "this function" : function + "()",
                "; write it with the functions that ?\"gpu-subset\" lists, or give it less data");
}

std::string describe_slow_step(SEXP code, const std::string& why, double seconds, double total) {
  const auto rounded = [](double time) { return std::round(100 * time) / 100; };
  return concat("`", loop_title(*read_code(code)), "` ran in R, and took ", rounded(seconds),
                " of this call's ", rounded(total), " seconds: ", why,
                ". gpu_explain() shows every step.");
}

std::string describe_conflict(const Node& loop, const Verdict& verdict) {
  const std::string& name = verdict.write->storage->name;
  const auto place = [](const Access& access) {
    const Node& node = *access.node;
    return quote(access.kind != Access::Kind::kRead && (node.is_assignment() || node.calls("<<-"))
                     ? node[0]
                     : node);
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

}  // namespace cudr::compiler
