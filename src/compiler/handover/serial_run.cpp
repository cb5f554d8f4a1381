#include "compiler/handover/serial_run.h"

#include <cudr/guard.h>

#include "compiler/handover/descriptions.h"
#include "compiler/plan/journal.h"
#include "compiler/plan/launch.h"

namespace cudr::compiler {
namespace {

// With `strict`, giving up on a loop raises an error, so it gets more turns to find work.
constexpr std::uint64_t kMostIdleTurnsIfStrict = 1000;

}  // namespace

std::uint64_t work_done(const Session& session) {
  return session.is_strict ? workload.pieces : workload.large_pieces;
}

void set_guard(Site& site, bool is_on) {
  Rf_defineVar(Rf_install("on"), Rf_ScalarLogical(is_on ? 1 : 0), site.guard);
  site.idle_visits = 0;
}

SerialRun::SerialRun(Session& session, const Node& loop, Reason reason)
    : session_(session),
      loop_(loop),
      reason_(std::move(reason)),
      first_pieces_(workload.pieces),
      last_work_(work_done(session)) {
  if (Journal::is_active() && !reason_.why.empty())
    Journal::note_step(loop_title(loop), "host", reason_.why);
  session.loops.push_back(this);
}

bool SerialRun::has_used_device() const { return workload.pieces != first_pieces_; }

void SerialRun::allow_replay(const Activation& activation) {
  if (may_stop_ && expected_turns_ >= LoopGraph::kFewestTurns)
    replay_.emplace(session_, activation, loop_);
}

bool SerialRun::takes_turn() {
  session_.late_checks.poll();
  const std::size_t replayed = replay_ ? replay_->before_turn(turns_, expected_turns_ - turns_) : 0;
  turns_ += replayed;
  has_replayed_ = replayed > 0;
  if (has_replayed_) return false;
  effects_before_turn_ = session_.effects;
  const std::uint64_t work = work_done(session_);
  idle_turns_ = std::exchange(last_work_, work) == work ? idle_turns_ + 1 : 0;
  // The last turns of a loop whose work shrinks are not worth moving its data to R for.
  const bool is_nearly_done =
      idle_turns_ <= turns_ && expected_turns_ - turns_ <= turns_ - idle_turns_;
  has_stopped_ = may_stop_ && !is_nearly_done &&
                 idle_turns_ > (session_.is_strict ? kMostIdleTurnsIfStrict : kMostIdleTurns);
  turns_ += has_stopped_ ? 0 : 1;
  return !has_stopped_;
}

std::string SerialRun::refusal() const {
  if (!reason_.refusal.empty()) return reason_.refusal;
  return concat("Cannot run `", loop_title(loop_), "` on the device: ", reason_.why, ".");
}

void SerialRun::refuse_if_strict() const {
  if (!session_.is_strict || reason_.why.empty() || has_used_device()) return;
  refuse_within_loops(session_, refusal());
}

void SerialRun::refuse_within_loops(const Session& session, const std::string& refusal) {
  std::string message = refusal;
  for (auto outer = session.loops.rbegin(); outer != session.loops.rend(); ++outer) {
    if ((*outer)->reason_.refusal.empty() || (*outer)->refusal() == refusal) continue;
    message += concat("\nThe loop around it, `", loop_title((*outer)->loop_),
                      "`, is not parallel either. ", (*outer)->refusal());
  }
  fail(kTranslateError, message);
}

void SerialRun::leave_to_r(FunctionRef<void()> rest) {
  replay_.reset();
  refuse_if_strict();
  const Setting<int> unwatched(session_.unwatched_loops, session_.unwatched_loops + 1);
  session_.note_foreign_code();
  const Stopwatch watch = has_used_device() ? Stopwatch() : watch_;
  const std::uint64_t pieces = workload.large_pieces;
  rest();
  session_.note_foreign_code();
  if (reason_.why.empty() || workload.large_pieces != pieces) return;
  session_.note_time(loop_, reason_.why, notes_on<CallNotes>(loop_).tally, watch);
}

void SerialRun::evaluate_hiding_errors(SEXP code, SEXP frame) {
  const auto body = [](void* data) {
    const auto& [loop, environment] = *static_cast<std::pair<SEXP, SEXP>*>(data);
    return Rf_eval(loop, environment);
  };
  const auto raise_earlier = [](SEXP /*error*/, void* checks) {
    return guard([&] {
      static_cast<LateChecks*>(checks)->settle();
      return R_NilValue;
    });
  };
  // The loop around it can go on hiding them.
  const bool is_covered =
      session_.loops.size() > 1 && (*(session_.loops.rbegin() + 1))->hides_errors();
  std::pair<SEXP, SEXP> loop{code, frame};
  const Setting<bool> hiding(hides_errors_, true);
  call_safely([&] {
    return is_covered
               ? body(&loop)
               : R_withCallingErrorHandler(body, &loop, raise_earlier, &session_.late_checks);
  });
  if (!has_replayed_ && (!is_covered || !hides_errors())) session_.late_checks.settle();
}

void SerialRun::call_twins(FunctionRef<void()> code) {
  is_of_twins_ = true;
  const std::uint64_t pieces = workload.large_pieces;
  code();
  if (reason_.why.empty() || workload.large_pieces != pieces) return;
  session_.note_time(loop_, reason_.why, notes_on<CallNotes>(loop_).tally, watch_);
}

bool SerialRun::twin_takes_turn() {
  if (!is_of_twins_ || takes_turn()) return true;
  refuse_if_strict();
  session_.note_foreign_code();
  return false;
}

void SerialRun::end() {
  if (has_used_device() || reason_.why.empty()) return;
  // A `while` loop is asked once more than it runs.
  if (turns_ > (loop_.calls("while") ? 1 : 0)) refuse_if_strict();
  if (Journal::is_active()) Journal::move_step(loop_title(loop_), "host", "R", reason_.why);
}

}  // namespace cudr::compiler
