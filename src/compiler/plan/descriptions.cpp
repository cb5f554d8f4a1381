#include "compiler/plan/descriptions.h"

#include <cudr/text.h>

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
