// Runs a function's body on the host. Whole-vector work goes to fusion.h and loops to the grid; R
// evaluates whatever is left.
#pragma once

#include "compiler/ir/dependence.h"
#include "compiler/plan/frame.h"
#include "compiler/plan/variant.h"

namespace cudr::compiler {

// Runs a closure's body in a frame of its own.
Item call_helper(SEXP closure, const Call& arguments);
// Calls any function of R's on the arguments' values.
Item call_in_r(SEXP function, const Call& arguments, SEXP environment);
// Whichever of these, or of apply(), suits the function.
Item call_function(SEXP function, Call arguments, SEXP environment);

class Interpreter {
 public:
  // The arguments of sapply() or vapply().
  struct Mapping {
    Item over;
    Item function;
    Item model;
    Call extra;
    bool keeps_dims = false;  // as replicate() does
  };

  explicit Interpreter(Frame& frame) : frame_(frame) {}

  Item run(const Node& node);
  Item run_body();

 private:
  enum class Flow : unsigned char { kOn, kBreak, kNext, kReturn };
  // A closure can be passed an argument that is missing, and a helper one that is not evaluated.
  enum class Passing : unsigned char { kValues, kValuesOrGaps, kPromises };
  // Why a loop is not the grid. One that was refused must give the device some work from the host.
  struct Reason {
    std::string text;
    bool is_refusal = false;
  };

  // interpreter.cpp
  SEXP callee(const Node& call);
  const Builtin* row_called(const Node& call);
  Item run_call(const Node& node);
  Item run_syntax(const Builtin& row, const Node& node);
  Item in_r(const Node& node);
  Item argument(const Node& node, Passing passing);
  Call arguments_of(const Node& call, std::size_t first = 0, Passing passing = Passing::kValues);
  Item assign(const Node& node);
  void assign_part(const Node& node, const Item& value);
  void assign_in_r(SEXP target, const Item& value);
  Item check(const Node& node);
  bool is_true(const Node& test);
  Item short_circuit(const Node& node, bool is_and);
  Item pick(const Node& node);
  // Whether the loop goes on after one run of its body.
  bool iterate(const Node& body, const Names& carried);

  // loops.cpp
  void for_loop(const Node& node);
  void make_room(const Node& loop, const Item& sequence);
  void conditional_loop(const Node& node);
  // Nothing, if the loop has run.
  std::optional<Reason> try_parallel(const Node& node, const Header& header, const Item& sequence);
  void apply_effects(const Node& node, const Kernel& kernel, const class Launch& launch,
                     const Resolver& resolver);
  // Runs `step` until it gives false.
  void on_host(const Node& loop, std::size_t count, const Reason& reason,
               FunctionRef<bool()> may_work, FunctionRef<bool(std::size_t)> step);
  static void note_grid(const Node& loop, Variant& variant, const Verdict& verdict,
                        const Inputs& inputs);

  // mapping.cpp
  Item replicated(const Node& expression);
  Item map_on_host(const Node& node, const Mapping& mapping, const Reason& reason);
  Item run_mapping(const Node& node, const Mapping& mapping);
  Item apply_loop(const Builtin& row, const Node& node);

  Frame& frame_;
  Flow flow_ = Flow::kOn;
  bool in_loop_ = false;
  Item returned_;
};

// Whether a loop's body, run on the host, might give the device whole vectors or loops to do.
bool may_use_device(const Node& body, SEXP environment);

}  // namespace cudr::compiler
