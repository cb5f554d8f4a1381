// Writes a kernel's statements, in the order in which they are to run.
#pragma once

#include <cudr/function_ref.h>

#include <functional>

#include "compiler/ir/evaluate.h"

namespace cudr::compiler {

class Builder {
 public:
  using Action = FunctionRef<void()>;

  // `inputs` are those of the launch at hand. Whatever is assumed of them is noted as a guard.
  Builder(Kernel& kernel, const Inputs& inputs)
      : kernel_(kernel), inputs_(inputs), block_(&kernel.body) {}

  Kernel& kernel() const { return kernel_; }
  void include(const char* header) { kernel_.headers.insert(header); }
  [[noreturn]] void refuse(std::string_view why) const { refuse_at(site, why); }

  // Computes x once, here. Use it before an expression appears twice. A declared variable is
  // returned as it is.
  Expr let(const Expr& x, const std::string& name = "t");
  // For a position: plain arithmetic reads better where it is used.
  Expr let_unless_plain(const Expr& x);
  // Like let(), but a variable is copied too, so the result outlasts a change to it.
  Expr snapshot(const Expr& x, const std::string& name);
  // Like let(), for an x that is known to lie between `first` and `last`.
  Expr let_between(const Expr& x, const Expr& first, const Expr& last,
                   const std::string& name = "k");
  // An element of a range, as `type`, from an Index between `first` and `last`.
  Expr range_element(const Expr& x, const Expr& first, const Expr& last, Type type);
  // Of integers, where a is not negative and b is uniform and positive.
  Expr divide_whole(const Expr& a, const Expr& b, bool wants_remainder);
  Variable& new_variable(const std::string& name, Type type);
  // A variable that may be assigned again.
  const Variable& declare(const std::string& name, const Expr& initial);
  // An object of a C++ class, for use as an operand of run() and operation().
  Expr declare_object(const std::string& name, const std::string& cuda_class);
  void assign(const Variable& variable, const Expr& x);
  // Runs an operation that acts: run(op::kAccumulate, {reducer, x})
  void run(const Operation& op, Exprs operands = {});
  void run(const Operation&& op, Exprs operands = {}) { run(row_for(op), std::move(operands)); }
  // The same, for one that has a result.
  Expr outcome(Type type, const Operation& op, Exprs operands);
  Expr outcome(Type type, const Operation&& op, Exprs operands) {
    return outcome(type, row_for(op), std::move(operands));
  }
  void emit(Statement statement);

  void when(const Expr& condition, Action yes);
  // Like select(), for operands that need statements of their own.
  Expr choose(const Expr& condition, FunctionRef<Expr()> yes, FunctionRef<Expr()> no);
  // A serial loop from 0 to below `count`.
  void repeat(const Expr& turns, FunctionRef<void(const Expr&)> body);
  const Variable& new_counter(const Expr& count, const std::string& name = "k");

  // Runs `body` with its statements going to `block`.
  void within(Block& block, Action body);
  std::shared_ptr<Block> nested(Action body);
  // A place for statements that are not known yet.
  std::shared_ptr<Block> placeholder();

  // R's own error, unless `condition` is true.
  void require(const Expr& condition, const std::string& message) {
    check(condition, true, message);
  }
  // R's error for one problem among many, so the message says which. `details` go into it.
  void require_of_iteration(const Expr& condition, const std::string& message,
                            const Exprs& details = {});
  // A refusal at run time, unless `condition` is true: R would go on, but the kernel cannot.
  void expect(const Expr& condition, const std::string& message) {
    check(condition, false, message);
  }
  // `warning` is an enumerator in cudr/report.h.
  void warn(const Expr& condition, const char* warning);
  // Drops the warnings of `body`.
  void quietly(Action body);
  // Whether an unconditional check is bound to fail for the inputs at hand.
  bool doomed() const { return doomed_; }

  // Whether `condition` is known to hold. Asking specialises the kernel on the answer.
  bool assume(const Expr& condition);
  // The same, for a choice that only affects the speed. A launch may then still raise Kernel::room.
  bool prefers(const Expr& condition);
  // The count as a constant, if it is uniform and at most `most`. The kernel is specialised on it.
  Expr specialized(const Expr& count, int most);
  // The same for the length of a vector, if that is short enough to work through without a loop.
  Expr short_length(const Expr& length);
  // The value of x, if it is uniform and not NA. The kernel is specialised on it.
  std::optional<double> known(const Expr& x);
  // Whether x is known to be whole and within [low, high].
  bool assume_within(const Expr& x, const Expr& low, const Expr& high);

  // A constant that x cannot exceed, or null. The kernel is specialised on it.
  Expr bound(const Expr& x);
  // A uniform number to within a factor of three, as prefers() would find it.
  double roughly(const Expr& x);

  // Whether the launch's inputs bound x. Nothing is assumed by asking.
  bool has_range(const Expr& x) const { return whole_range(x, inputs_).has_value(); }

  // `capacity`, or if that is null a guess, which a launch raises until it holds `length`.
  Expr capacity_for(const Expr& length, const Expr& capacity);
  void expect_room(const Expr& length, const Expr& capacity);
  // A vector of this thread: in registers if the `bound` on its length is small.
  Storage& new_local(const std::string& name, Type type, const Expr& bound);
  // A vector of doubles with as much room as `model`, which the program may write to.
  Storage& new_like(const Storage& model, const std::string& name);
  // A vector of constants.
  Storage& new_table(Type type, std::vector<double> values);
  Storage& new_storage(const std::string& name, Type type, Storage::Space space,
                       const Expr& capacity);
  // For a value that R holds as `from` on some paths.
  void note_widening(Type from, Type to);
  Expr load(Storage& storage, const Expr& position);
  void store(Storage& storage, const Expr& position, const Expr& x);
  void update(Access::Kind kind, Storage& storage, const Expr& position, const Expr& x);
  int new_flag();
  void raise_flag(int flag);

  // A key for one random vector: the same whenever its elements are computed, and never reused.
  Expr new_seed();

  // Code in a gpu_blocks() loop but outside gpu_threads() runs in every thread of the block.
  bool at_block_level() const { return kernel_.by_blocks && team_ < 0 && !alone_; }
  void barrier();
  // Makes sure that `body` takes effect only once for a block.
  void once(Action body);
  // The same, for a body that writes what other threads read.
  void alone(Action body);
  // Like repeat(), but at block level the threads share the iterations.
  void together(const Expr& count, FunctionRef<void(const Expr&)> body);

  // The expression that messages quote.
  const Node* site = nullptr;
  // Within code of cudr's own, the user's call that led there.
  const Node* users_site = nullptr;
  // See Statement::search.
  const char* search = nullptr;
  // Gives the guess that capacity_for() falls back on. It is null in whole-vector code.
  std::function<Expr()> room;
  // Whether 0 times NaN is to be 0 in a derivative. A plain product is quicker, and gives the same
  // derivative unless that comes out as NaN.
  bool guards_zeros = true;
  // Whether this is a loop in single precision.
  bool is_single = false;

  // What lies around the code that is being written.
  struct Catcher {
    int label = -1;   // of the scope that R's errors leave, within tryCatch()
    Expr warnings{};  // those to go back to on the way out, within suppressWarnings()
    bool is_muted = false;
  };
  Catcher catcher;

 protected:
  const Inputs& inputs() const { return inputs_; }
  int fault(bool in_r, const std::string& message);
  void fail(bool in_r, const std::string& message);
  void detail(int number, const Expr& value);
  void restore_warnings(const Expr& warnings);
  const Block* place() const { return block_; }
  Statement for_statement(const Expr& count, FunctionRef<void(const Expr&)> body);

  int team_ = -1;
  int draw_count_ = 0;
  // Outside loops, the host supplies the key of each random vector.
  Expr given_seed_;

 private:
  void check(const Expr& condition, bool in_r, const std::string& message);
  Expr element(Storage& storage, const Expr& position);
  void add_guard(Guard guard);
  int note_access(Access::Kind kind, Storage& storage, const Expr& position);

  Kernel& kernel_;
  const Inputs& inputs_;
  Block* block_;
  int flags_ = 0;
  // Of the vectors in registers that the loop being written has touched, the longest.
  int longest_touched_ = 0;
  bool alone_ = false;
  bool doomed_ = false;
};

// Unchecked arithmetic on a few variables.
bool is_plain_arithmetic(const Expr& x, int depth = 0);

// Sets a variable for one scope.
template <typename T>
class Setting {
 public:
  Setting(T& place, T value) : place_(place), saved_(std::move(place)) {
    place_ = std::move(value);
  }
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() { place_ = std::move(saved_); }

 private:
  T& place_;
  T saved_;
};

}  // namespace cudr::compiler
