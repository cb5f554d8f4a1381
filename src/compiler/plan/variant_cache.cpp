#include "compiler/plan/variant_cache.h"

#include <unordered_map>

namespace cudr::compiler {
namespace {

constexpr std::size_t kMostGraphs = 1024;

}  // namespace

// When `recent` is full it becomes `older`, so what is in use stays and the rest goes.
std::shared_ptr<Variants> variants_for(const std::string& key) {
  using Cache = std::unordered_map<std::string, std::shared_ptr<Variants>>;
  static Cache& recent = *new Cache();
  static Cache& older = *new Cache();
  if (const auto found = recent.find(key); found != recent.end()) return found->second;
  const auto old = older.extract(key);
  if (recent.size() == kMostGraphs) older = std::exchange(recent, {});
  return recent[key] = old.empty() ? std::make_shared<Variants>() : old.mapped();
}

}  // namespace cudr::compiler
