// The way back goes through a loop's turns from last to first, and runs each again. A History keeps
// what the turns overwrite, so that each can start as it did the first time.
#pragma once

#include "compiler/ir/builder.h"
#include "compiler/ir/uses.h"

namespace cudr::compiler {

// Room for several copies of some variables and vectors.
class Snapshots {
 public:
  Snapshots(Builder& builder, const Places& places, const Expr& slots);
  void save(const Expr& slot) const;
  void restore(const Expr& slot) const;

 private:
  Builder* builder_;
  std::vector<std::pair<Place, Storage*>> tapes_;
};

class History {
 public:
  using Turn = FunctionRef<void(const Expr& number)>;

  // `loop` is the first run, to which this adds the code that keeps. Each turn is to find `carried`
  // as it was, and `wanted` are to end as they were before the loop. `turns` counts them, unless it
  // is null because none can end the loop.
  History(Builder& builder, Statement& loop, const Variable* turns, const Places& carried,
          const Places& wanted, const Expr& threads, bool keeps_all);

  // Whether there is room to keep the state before every turn. If not, the turns between those kept
  // are run again, and `carried` must hold all that they need. `threads` is a uniform double: how
  // many may run the loop at once.
  static bool keeps_all(Builder& builder, const Statement& loop, const Places& carried,
                        const Expr& threads);

  // Whether the way back needs the vector as the loop left it.
  bool undoes(const Place& place) const { return undone_.has(place); }

  // Emits the first run.
  void run_forward();
  // Emits the way back. `advance` runs a turn for its effect on what is carried. `changed` are what
  // `reverse` writes.
  void run_back(Turn advance, Turn reverse, const Places& changed);

 private:
  using Undo = std::function<void(const Expr& slot)>;

  Undo log_writes(Block& block, Storage& vector, const Expr& slot, const Expr& slots,
                  bool is_certain);
  void from_checkpoint(const Expr& turn, const Variable& top, Turn advance);

  Builder& b_;
  Statement& loop_;
  const Variable* turns_;
  Expr slots_;
  Storage* marks_ = nullptr;  // the turn of each checkpoint
  Block preparation_;
  Places undone_;
  std::vector<std::pair<Place, Undo>> undos_;
  std::optional<Snapshots> each_turn_;
  std::optional<Snapshots> before_turns_;  // of vectors in which each turn has its own elements
  std::optional<Snapshots> before_loop_;
};

}  // namespace cudr::compiler
