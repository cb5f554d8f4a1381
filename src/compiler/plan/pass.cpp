#include "compiler/plan/pass.h"

#include <cudr/guard.h>

#include <algorithm>
#include <set>

#include "compiler/plan/fusion.h"
#include "compiler/plan/uploads.h"

namespace cudr::compiler {
namespace {

using Cost = Value::Cost;

constexpr std::size_t kMostKept = 4;

const Builtin kBundle("bundle", "...", Role::kElementwise, Labels::kNone, nullptr);

// The calls whose results a second kernel has needed. Only their addresses are used, so they need
// no protection. Each call of a function starts with none, and so runs the same kernels.
std::set<SEXP>& used_twice() {
  static auto& code = *new std::set<SEXP>();
  return code;
}

void register_uses(DllInfo* /*dll*/) {
  when_uploads_are_forgotten([] { used_twice().clear(); });
}
CUDR_ON_LOAD(register_uses);

void mark_wanted(const Call& call) {
  for (const Item& item : call.items) {
    if (!item->is_pending() || item->is_summary()) continue;
    item->pending.is_wanted = true;
    mark_wanted(item->call);
  }
}

void compute_summaries(const Call& call) {
  // A copy, because a summary's kernel may store the value that has this call.
  for (const Item& item : Items(call.items)) {
    if (item->is_summary()) compute(*item);
    if (item->is_pending()) compute_summaries(item->call);
  }
}

// A value that a second kernel needs is worth keeping. And one that owes a warning from an earlier
// call must not give it to the handlers of this one.
void compute_unfused(const Call& call, WarningTime time) {
  for (const Item& item : Items(call.items)) {
    if (!item->is_pending()) continue;
    const Pending& pending = item->pending;
    if ((pending.was_fused && pending.cost != Cost::kLoad && time != WarningTime::kNever) ||
        (time == WarningTime::kNow && pending.is_exposed && pending.may_warn &&
         are_warnings_watched())) {
      compute(*item);
    } else {
      compute_unfused(item->call, time);
    }
  }
}

void choose_kept(const Call& call, std::size_t length, bool is_covered, Items& kept) {
  for (const Item& item : call.items) {
    if (!item->is_pending()) continue;
    const Pending& pending = item->pending;
    // What lies beneath a stored value is wanted only through that.
    const bool is_kept =
        item->shape.length == length && length > 1 &&
        (pending.must_be_stored ||
         (pending.is_exposed && pending.cost != Cost::kLoad &&
          ((pending.is_wanted && !is_covered) || used_twice().count(item->call.code) != 0)));
    if (is_kept && kept.size() < kMostKept && std::count(kept.begin(), kept.end(), item) == 0)
      kept.push_back(item);
    choose_kept(item->call, length, is_covered || is_kept, kept);
  }
}

Items prepare(const Call& call, WarningTime time, std::size_t length) {
  compute_summaries_beneath(call);
  compute_unfused(call, time);
  Items kept;
  if (current_stream().capture() == nullptr) choose_kept(call, length, call.row != &kBundle, kept);
  return kept;
}

void mark_fused(const Call& call) {
  for (const Item& item : call.items) {
    item->pending.was_fused = true;
    item->pending.is_wanted = false;
    if (item->is_pending()) mark_fused(item->call);
  }
}

}  // namespace

Pass::Pass(Call call, double seed, WarningTime time, std::size_t length)
    : call_(std::move(call)), time_(time), graph(call_, seed, prepare(call_, time, length)) {}

bool Pass::translate(std::string_view purpose, CallGraph::Job job) {
  variant_ = graph.variant(purpose, job);
  return variant_->kernel->refusal.empty();
}

void Pass::require(std::string_view purpose, CallGraph::Job job) {
  if (!translate(purpose, job)) fail(kTranslateError, variant_->kernel->refusal);
}

Launch Pass::run(FunctionRef<void(Launch&)> prepare) {
  const Root blamed(blamed_for(call_));
  mark_fused(call_);
  Launch launch(*variant_, {}, graph.resolver, call_.code);
  launch.warn(time_, blamed);
  prepare(launch);
  launch.run();
  for (std::size_t k = 0; k < graph.kept().size(); ++k) {
    Object& item = *graph.kept()[k];
    // A warning's handler may have computed it.
    if (!item.is_pending()) continue;
    item.array = launch.written(*variant_->kept[k])->array;
    item.call = {};
  }
  return launch;
}

Call bundle_of(Items items, SEXP code) {
  const std::size_t count = items.size();
  return {&kBundle, std::move(items), std::vector<std::string>(count), Root(code)};
}

bool awaits_summary(const Call& call) {
  return std::any_of(call.items.begin(), call.items.end(), [](const Item& item) {
    return item->is_summary() || (item->is_pending() && awaits_summary(item->call));
  });
}

void compute_summaries_beneath(const Call& call) {
  if (!awaits_summary(call)) return;
  mark_wanted(call);
  compute_summaries(call);
}

void note_second_use(const Object& pending) {
  if (are_uploads_kept() && pending.call.code.get() != R_NilValue)
    used_twice().insert(pending.call.code);
}

WarningTime time_for(const Pending& pending) {
  return pending.was_fused    ? WarningTime::kNever
         : pending.is_exposed ? WarningTime::kLate
                              : WarningTime::kNow;
}

}  // namespace cudr::compiler
