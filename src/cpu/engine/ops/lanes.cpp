#include "cpu/engine/ops/lanes.h"

#include <limits>
#include <unordered_map>

#include "cpu/engine/engine.h"

namespace cudr::cpu {
namespace {

unsigned widest_vector = std::numeric_limits<unsigned>::max();

const LaneEngine& choose_engine() {
#ifdef CUDR_HAS_X86_LANES
  if (widest_vector >= 512 && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
    return kAvx512Lanes;
  }
  if (widest_vector >= 256 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return kAvx2Lanes;
  }
#endif
  return kPortableLanes;
}

struct Index {
  std::unordered_map<std::string_view, Handler> by_name;
  std::unordered_map<Handler, const TeamHandler*> for_teams;

  explicit Index(const LaneEngine& engine) {
    for (size_t i = 0; i < engine.table_size; ++i) {
      const auto& [name, handlers] = engine.table[i];
      by_name[name] = handlers.run;
      for_teams[handlers.run] = handlers.run_team;
    }
  }
};

const Index& handler_index() {
  static const Index index(lane_engine());
  return index;
}

}  // namespace

void limit_vector_bits(unsigned bits) { widest_vector = bits; }

const LaneEngine& lane_engine() {
  static const LaneEngine& engine = choose_engine();
  return engine;
}

Handler handler_named(std::string_view name) {
  const auto found = handler_index().by_name.find(name);
  return found == handler_index().by_name.end() ? nullptr : found->second;
}

TeamHandler team_handler_for(const Op& op) {
  const auto found = handler_index().for_teams.find(op.run);
  if (found == handler_index().for_teams.end()) return lane_engine().run_unlisted;
  unsigned variant = 0;
  for (unsigned i = 0; 1U << i < Handlers::kVariants; ++i) {
    variant |= unsigned{is_uniform(op.sources[i])} << i;
  }
  return found->second[variant] ? found->second[variant] : found->second[0];
}

}  // namespace cudr::cpu
