// A `for` loop whose turns all queue the same work. A few turns are recorded as they run, and a
// graph then stands in for most of the rest, which R does not evaluate.
//
// Those turns must leave R's own values as they found them, the device's vectors of the same shape,
// and no other trace. Then the next ones would queue the same kernels with the same numbers.
#pragma once

#include "compiler/handover/session.h"
#include "device/recording.h"

namespace cudr::compiler {

class LoopGraph {
 public:
  // A graph costs about as much to make as the turns that it holds.
  static constexpr std::size_t kFewestTurns = 100;

  LoopGraph(Session& session, const Activation& activation, const Node& loop)
      : session_(session), activation_(activation), loop_(loop) {}

  // For before each turn. Gives the number of turns that it has replayed, which is less than
  // `left`.
  std::size_t before_turn(std::size_t taken, std::size_t left);

 private:
  // A variable that one turn passes to the next, as it was when the recording began.
  struct Carried {
    SEXP symbol;
    Root value{};  // if it is R's own
    Object form{};
    CUdeviceptr address = 0;
    std::size_t bytes = 0;
  };

  bool may_repeat() const;
  void begin();
  bool end();
  bool pass_on(const Carried& variable);

  Session& session_;
  const Activation& activation_;
  const Node& loop_;
  std::uint64_t effects_ = 0;
  std::uint64_t waits_ = 0;
  Root seed_;
  std::vector<Carried> carried_;
  std::optional<Recording> recording_;
};

}  // namespace cudr::compiler
