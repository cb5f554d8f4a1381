// Translates R code to the statements of one kernel.
//
// Each assignment makes a new variable, and variables are merged where paths meet. When a type
// turns out too narrow, the translator notes a wider one and starts again.
#pragma once

#include <cudr/text.h>

#include <map>

#include "compiler/translate/labels.h"
#include "compiler/translate/outside.h"

namespace cudr::compiler {

using Binding = std::shared_ptr<const Value>;
using Bindings = std::map<std::string, Binding>;

// One of the paths that meet at a point.
struct Arm {
  std::shared_ptr<Block> tail;  // where its last statements go
  Bindings bindings;
  Value value{};
  bool leaves_loop = false;
};

// A variable that a serial loop carries from one iteration to the next, or a vector within one.
struct Slot {
  std::string name;
  std::string key;
  Binding binding;
  const Variable* variable;         // the scalar, or the length of a vector whose length varies
  std::vector<std::size_t> path{};  // through the fields of the variable's value
  const Variable* was_updated = nullptr;  // kept if an update gives it dims or names
};

struct SerialLoop {
  std::vector<Slot> slots;
  std::vector<Arm> exits;
  bool ends_are_exits = false;
  bool is_parallel = false;
  Bindings carried{};  // the variables that the slots are parts of
};

struct Scope {
  const Node* body = nullptr;
  const Node* function = nullptr;
  const Block* top = nullptr;  // where the statements that run on every path go
  bool has_ended = false;
  bool is_cudrs = false;        // the code is that of a definition
  Scope* parent = nullptr;      // the enclosing function, if the loop made it or is it
  int lookup = Lookup::kFrame;  // otherwise, the function in whose environment to look
  Bindings bindings;
  std::map<std::string, const Node*> defaults;  // those not yet evaluated
  Names left_out;
  Bindings at_entry;  // the formals, before the body runs
  Names growing;      // vectors that start empty
  Assigned assigned;
  // A name in both may call a function that is given on another path or in an earlier iteration.
  Names held_function;
  Names called_while_unset;
  std::vector<Arm> returns;
  SerialLoop* loop = nullptr;
  int label = 0;
};

// What earlier attempts learnt about a variable.
struct Widening {
  Type type = Type::kLogical;
  bool is_strong = false;
  Expr capacity;  // set if its length varies
  bool changes_labels = false;
  bool grows = false;
  // What it has from its first update on. Each label is a source or some names.
  Exprs dims{};
  std::vector<std::pair<int, std::vector<std::string>>> labels{};
  std::string attributes_of{};
};
using Widenings = std::map<std::string, Widening>;

// What a for loop runs over.
struct Header {
  const Node* sequence;
  bool promised = false;
  bool blocks = false;
  bool threads = false;
};
// `resolve` gives the row that a call calls, or null.
Header read_header(const Node& loop, FunctionRef<const Builtin*(const Node&)> resolve);

// The loop that is the whole body of `loop`, or null.
const Node* inner_loop(const Node& loop);

// The elements of a sequence that the host has evaluated: given numbers 0 to 2 are its first
// element, step and length, or number 0 is the vector itself.
inline constexpr int kSequenceInputs = 3;

class Translator : public Builder {
 public:
  // Runs `job` until no variable needs widening. `lookups` starts with those given.
  static std::unique_ptr<Kernel> build(Outside& outside, std::vector<Lookup>& lookups,
                                       FunctionRef<void(Translator&)> job);

  // Jobs. `live` names what is read after the loop.
  void parallel_loop(const Node& loop, const Header& header, int depth, const Names& live);
  // `element` gives the result for one element of the sequence; `model` is vapply()'s FUN.VALUE.
  // With `keeps_dims`, matrices are stacked in an array, as by replicate().
  void parallel_apply(const Value& model, bool keeps_dims,
                      FunctionRef<Value(const Value&)> element);
  // The same, for results of any form. Each is kept apart, as by lapply().
  void parallel_collect(FunctionRef<Value(const Value&)> element);
  // The same, where nothing reads the results.
  void parallel_effects(FunctionRef<Value(const Value&)> element);
  // Lets `function`, which the three above are to call, change its maker's variables by `<<-`.
  void allow_outer_assignments(const Value& function);
  void whole_vector(const Value& x);
  // x[subscripts] <- value, where the subscripts are in range and pick no element twice.
  void whole_assignment(const Value& x, const Values& subscripts, const Value& value);
  // The value of `function`, and then its derivative of that order in the formals `wrt`.
  void whole_derivative(const Value& function, int order, const Values& wrt, Values arguments);
  Value whole_summary(const Builtin& row, Values& arguments);

  Value given(int number) { return value_from(number); }
  void give_seed(const Expr& seed) { given_seed_ = seed; }
  int draw_count() const { return draw_count_; }

  // For the rows of the table.
  Value call(const Value& function, Values arguments);
  // Within one thread, the results for positions from 0 to below the length of `over`, simplified
  // as by sapply().
  Value stack_results(const Value& over, const Value& model, bool keeps_dims,
                      FunctionRef<Value(const Expr&)> result_at);
  Value share(const Value& x, const std::string& name);
  Value field(const Value& list, const std::string& name, Lookup::Mode mode);
  // Of an input. One that cannot be used is unset.
  Value field_if_usable(const Value& list, const std::string& name, int position);
  // What a function of R/function-lists.R makes of an input.
  Value derived(const Value& input, const char* function, const std::string& argument = "");
  // Whether the loop assigns to that field of the input, or to any if none is named.
  bool is_changed_later(const Value& x, const std::string& field = "") const;
  // Calls an R function of cudr's.
  Value call_definition(const char* name, Values arguments);
  // The k-th of `count` values, from 0.
  Value choose_value(const Expr& k, std::size_t count, FunctionRef<Value(std::size_t)> value_at);
  // The code of argument k of the `count` that the row being lowered has, or null.
  const Node* code_of_argument(std::size_t k, std::size_t count) const;
  // The arguments that the helper being translated was given.
  Values own_arguments();
  // How often the code that is being written will be differentiated.
  int derivative_order() const { return derivative_order_; }
  // Whether a summary is to spread its work over the grid.
  bool is_whole_vector() const { return whole_vector_; }
  // Makes the grid a loop of that length, and gives its counter.
  Expr spread(const Expr& count);
  // Makes the grid a nest of loops over the cells of an array, and gives the position of one. Later
  // calls of spread() give that too, so several jobs can share the grid.
  Expr spread_over(const Exprs& extents);
  Reduction& new_reduction(const std::string& name, const std::string& reducer, Type type);
  Value bind_arguments_and_lower(const Builtin& row, Values arguments);

 private:
  // Thrown by widen(), and caught by build().
  struct Restart {};
  // How the loop treats a variable of the function around it.
  struct Treatment {
    Effect effect;
    const Node* node;
    Values seen;
  };
  enum class Taking : unsigned char { kAsItIs, kNegated, kUnlessNa };
  struct Addend {
    const Node* node;
    bool negative;
    bool leads = false;  // it stands to the left of the total
  };

  Translator(Kernel& kernel, Outside& outside, std::vector<Lookup>& lookups, Widenings& widenings);

  // expressions.cpp
  Value translate(const Node& node, bool wanted = true);
  Value translate_call(const Node& node, bool wanted);
  Value translate_syntax(const Builtin& row, const Node& node, bool wanted);
  Values translate_arguments(const Node& call, std::size_t first = 0);
  // Copies the arguments so far, if the next one assigns to a part of a vector.
  void keep_from_changes(Values& earlier, const Node& next);
  Value early_return(const Node& node);
  bool is_left_out(const std::string& formal) const;
  Value list(const Node& node);
  Value short_circuit(const Node& node, bool is_and);
  void stop(const Node& node);
  void warning(const Node& node);
  void stop_if_not(const Node& node);
  // calls.cpp
  // Like translate_arguments(), but one that the helper may never read waits until it does.
  Values helper_arguments(const Node& call, const Node& function);
  Value value_or_promise(const Node& code, const std::string& name);
  void bind_default(const std::string& name);
  Value call_helper(const Value& function, Values arguments, const std::string& name);
  // In a scope of its own, where the fields of `data` are variables.
  Value evaluate_apart(const Node& body, const Values& data = {});
  Value run_body(Scope& scope, const std::string& name);
  void bind_formals(const Node& function, Values arguments);

  // derivatives.cpp
  struct Derivatives {
    Values models;  // the arguments that it is taken in
    Expr length;    // of those together
    Expr value;
    Storage* numbers = nullptr;
  };
  Derivatives differentiate(const Value& made, Values arguments);
  Value call_derivative(const Value& made, Values arguments);
  Value symmetric(Storage& matrix, const Expr& order);

  // mappings.cpp
  Value serial_apply(const Builtin& row, const Node& node);
  Value serial_mapply(const Builtin& row, const Node& node);
  bool option(const Node& call, int position, const char* name);
  Value given_element(const char* name);
  Value listed_results(const Value& over, FunctionRef<Value(const Expr&)> result_at);
  Value conform(const Value& result, const Value& model);
  // Of `count` results like `one`, side by side.
  Exprs simplified_dims(const Value& one, const Expr& count, bool keeps_dims);

  // collecting.cpp
  Storage& new_output(const char* name, Type type, const Expr& size);
  Collected collect(const Value& x, const Expr& position, const Expr& count);
  Collected collect_data(const Value& x, const Expr& position, const Expr& count);
  void find_late_variables(const Node& loop);
  bool try_late_assignment(const Node& node);

  // handlers.cpp
  Value special_call(const Builtin& row, const Node& node, bool wanted);
  Value catching_errors(const Node& whole, const Node& code, bool wanted,
                        FunctionRef<Value()> handle);
  Value without_warnings(const Node& code, bool wanted);
  Value matched_choice(const Node& argument);
  Value varying_switch(const Node& node, const Value& choice, bool wanted);

  // models.cpp
  std::optional<Value> test_by_formula(const Value& test, const Node& node);
  Value model_call(const Builtin& row, const Node& node);

  // names.cpp
  Value read_name(const std::string& name);
  Value find(const std::string& name, Lookup::Mode mode);
  void require_known_function(const Scope& scope, const std::string& name) const;
  Value callee(const Node& call);
  const Builtin* row_called(const Node& call);
  Value look_outside(Lookup::Mode mode, const std::string& name, int parent,
                     const std::string& argument = "");
  void start_loop();
  Value value_from(int lookup);
  Storage& input_storage(int lookup);
  Scope& new_scope(const Node& body, Scope* parent, int lookup);
  void bind(const std::string& name, const Value& x, bool is_argument = false);
  Value own(const Value& x, const std::string& name, Type type);
  const Value* bound(const std::string& name) const;
  void widen(const std::string& key, Widening wider);
  bool rounds_to_single() const { return is_single && !scope_->is_cudrs; }
  Names read_after(const Node& call);
  bool at_root() const { return scope_ == root_; }

  // control.cpp
  Expr condition(const Node& node);
  Value if_else(const Node& node);
  Value branch(const Node& node, bool wanted);
  Arm arm(Value value = {});
  Value join_paths(const Node& node, const std::vector<Arm>& arms, const Bindings& before,
                   Block& declarations, bool wanted);
  Value merge_values(const std::string& name, const std::vector<Arm>& arms, Block& declarations,
                     FunctionRef<const Value*(const Arm&)> pick);
  void merge_bindings(const std::vector<Arm>& arms, const Bindings& before, Block& declarations,
                      const Names& wanted);

  // serial_loops.cpp
  void serial_loop(const Node& node);
  Statement counted_loop(const Node& node, const Value& sequence, const Expr& count);
  Statement conditional_loop(const Node& node, bool tests_last);
  bool try_unrolling(const Node& node, const Value& sequence, const Expr& count);
  SerialLoop open_slots(const Node& node, const Names& live);
  Value open_parts(const std::string& name, const Value& initial, std::vector<std::size_t>& path,
                   SerialLoop& loop);
  void finish_slot(const Slot& slot, bool has_run);
  Slot open_slot(const std::string& name, const Value& initial, bool is_whole);
  void update_slot(const Slot& slot, const Value& x);
  void end_iteration(bool exits);
  void jump(bool is_break);

  // assignments.cpp
  Value assignment(const Node& node, bool wanted);
  Value outer_assignment(const Node& node, bool wanted);
  Value assign_by_function(const Node& node);
  Value assign_field(const Node& node);
  void grow_for(const std::string& name, const Node& place, const Values& subscripts);
  Value assign_part(const Node& node, bool wanted);
  Value writable(const std::string& name, Type type);
  void assign_shared(const std::string& name, const Node& node);
  bool try_increment(const Node& node, const Value& target, const Values& subscripts);
  // If `node` is target <- max(target, ...), target + ... or the like: how it updates, and with
  // what.
  std::optional<Access::Kind> split_update(const Node& node, std::vector<Addend>& terms);
  bool split_chain(const Node& node, const Node& target, bool product, std::vector<Addend>& terms);
  void require_type(const Value& target, const Values& stored, Type at_least);

  // effects.cpp
  bool try_reduction(const Node& node);
  bool try_chain(const Node& node, const Value& initial);
  bool try_best(const Node& node);
  void keep_best(const Node& test, int side, const std::vector<const Node*>& updates);
  void accumulate(const Node& node, const std::string& how, const Values& values, Taking taking);
  void append(const Node& node, const Values& values);
  void write_to_log(Treatment& treatment, const Value& x);
  void note_private(const std::string& name, const Value& x);
  // The names of x, perhaps blank. Absent if nothing that the loop gives the variable has any.
  Value names_given_to(const std::string& name, const Value& x);
  Treatment& treat_names(const std::string& name, int axis, Effect::Kind kind);
  void offer_name(const std::string& name, int axis, const std::string& reducer, const Expr& key,
                  const Value& labels);
  void name_total(const std::string& name, const Value& term, bool leads);
  Treatment& treat(const std::string& name, Effect::Kind kind, const std::string& how);
  Reduction& reduction_for(Treatment& treatment, const std::string& reducer);
  Value initial_value(const std::string& name);
  [[noreturn]] void refuse_carried(const std::string& name);
  [[noreturn]] void refuse_attributes_of(const Value& x);
  void finish_effects();

  // parallel_loops.cpp
  Value given_sequence();
  void threads_loop(const Node& node);
  const Node* open_threads(const Node& node, Team& team, Values& sequences);
  void bind_threads(const Node& node, const Values& sequences, const Expr& rank, Team& team);

  Outside& outside_;
  std::vector<Lookup>& lookups_;
  Widenings& widenings_;
  std::deque<Scope> scopes_;
  Scope* root_;
  Scope* scope_;
  std::map<int, Storage*> input_storages_;
  std::map<std::string, Treatment> treatments_;
  Names live_after_;
  std::map<const Node*, LaterReads> later_reads_;  // by a scope's body
  // The variables that R assigns after the loop, each with the fields that change, if those are
  // known.
  struct LateVariable {
    int lookup;
    Names fields;
  };
  std::map<std::string, LateVariable> late_variables_;
  const Node* row_call_ = nullptr;
  int call_depth_ = 0;
  int derivative_order_ = 0;
  int labels_ = 0;
  int constants_ = 0;
  // Numbers loops and shared vectors in the order in which they are met, to key widenings.
  int widenable_ = 0;
  std::map<const Storage*, std::string> widening_keys_;
  // The function that may assign by `<<-`, and the variable that it is now assigning.
  const Node* outer_assigner_ = nullptr;
  std::string outer_target_;
  bool drops_result_ = false;
  bool reachable_ = true;
  bool whole_vector_ = false;
  Expr shared_position_;
};

// Whether a function of x has to be made of steps that each have a derivative: see
// R/function-differentiable.R.
inline bool needs_smooth_steps(const Translator& t, const Value& x) {
  return t.derivative_order() > 0 && x.is(Value::Kind::kData) && is_real(x.type);
}

}  // namespace cudr::compiler
