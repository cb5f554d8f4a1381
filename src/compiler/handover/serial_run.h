// One run of a loop whose turns R takes one after another.
#pragma once

#include "compiler/handover/loop_graph.h"
#include "compiler/handover/region.h"

namespace cudr::compiler {

// A count of the work that is worth going through sites for.
std::uint64_t work_done(const Session& session);
void set_guard(Site& site, bool is_on);

class SerialRun {
 public:
  SerialRun(Session& session, const Node& loop, Reason reason);
  SerialRun(const SerialRun&) = delete;
  SerialRun& operator=(const SerialRun&) = delete;
  ~SerialRun() { session_.loops.pop_back(); }

  // Asked before each turn. False once the loop has long had no work for the device, and when a
  // graph has taken some turns.
  bool takes_turn();
  std::size_t turns() const { return turns_; }
  bool has_stopped() const { return has_stopped_; }
  void expect_turns(std::size_t count) { expected_turns_ = count; }
  // For a `for` loop, once its turns are known.
  void allow_replay(const Activation& activation);
  // Whether R is to go on with the turns that a graph has left.
  bool has_replayed() const { return has_replayed_; }
  void never_stop() { may_stop_ = false; }

  // Runs the rest of the loop, in R's own code.
  void leave_to_r(FunctionRef<void()> rest);
  // Runs R's own code, for which each call of a twin is a turn.
  void call_twins(FunctionRef<void()> code);
  // Asked by such a twin. False if R is to run the helper's own code instead.
  bool twin_takes_turn();
  // Evaluates the loop's code. An error that R meets in it gives way to an earlier one that the
  // device has still to report.
  void evaluate_hiding_errors(SEXP code, SEXP frame);
  // Whether only cudr has been in control since this turn began, within such a call.
  bool hides_errors() const { return hides_errors_ && effects_before_turn_ == session_.effects; }
  bool has_used_device() const;
  void end();
  // Raises the error of `strict`, with the reasons why the loops around it are not parallel.
  [[noreturn]] static void refuse_within_loops(const Session& session, const std::string& refusal);

 private:
  std::string refusal() const;
  void refuse_if_strict() const;

  Session& session_;
  const Node& loop_;
  Reason reason_;
  Stopwatch watch_;
  std::uint64_t first_pieces_;
  std::uint64_t last_work_;
  std::size_t turns_ = 0;
  std::size_t expected_turns_ = SIZE_MAX;
  std::uint64_t idle_turns_ = 0;
  std::uint64_t effects_before_turn_ = 0;
  std::optional<LoopGraph> replay_;
  bool has_replayed_ = false;
  bool hides_errors_ = false;
  bool may_stop_ = true;
  bool is_of_twins_ = false;
  bool has_stopped_ = false;
};

}  // namespace cudr::compiler
