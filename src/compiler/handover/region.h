// What happens at a site. A region is a tree of calls that the table knows; R evaluates its leaves,
// and any call whose function or operands have no rule.
#pragma once

#include "compiler/handover/loan.h"
#include "compiler/handover/operand.h"
#include "compiler/handover/session.h"
#include "compiler/ir/dependence.h"
#include "compiler/plan/fusion.h"
#include "compiler/plan/variant.h"

namespace cudr::compiler {

class Launch;
struct Mapping;

// What is kept from one visit of a call to the next.
struct CallNotes {
  static constexpr int kDeepestNest = 3;

  SEXP name = nullptr;  // for a loan of its value
  Session::Tally tally;
  // Of a helper.
  std::uint64_t session = 0;
  std::uint64_t idle_calls = 0;
  std::uint64_t session_of_reads = 0;
  bool reads_have_effects = false;
  // Of a loop.
  Variants by_depth[kDeepestNest];
  std::map<std::string, Variants> by_form;  // of a mapping
  std::optional<Names> live;
  std::optional<Names> read;
  std::optional<std::vector<const Node*>> growing;
  Root watched_loop;
  std::vector<Site*> sites;
  std::map<std::string, Root> compiled_loops;
};

// Why a loop is not a grid.
struct Reason {
  // Empty if it would have been one, had there been a device.
  std::string why;
  // The translator's own words, if it gave the reason.
  std::string refusal{};
};

inline Reason refused(const std::string& refusal) { return {reason_in(refusal), refusal}; }

inline constexpr const char* kNotOverNumbers =
    "it is not over plain numbers; put the data in a matrix, and loop over its rows or columns";

class Region {
 public:
  Region(Session& session, Activation& activation)
      : session_(session),
        activation_(activation),
        script_(activation.script),
        frame_(activation.frame) {}

  SEXP run(Site& site);

 private:
  using NewValues = std::vector<std::pair<SEXP, Item>>;

  // region.cpp
  Operand evaluate(const Node& node, bool is_statement = false);
  Operand leaf(const Node& node);
  Operand call(const Node& node, bool is_statement);
  bool has_plain_large_operands(const Node& node);
  Operand syntax(const Builtin& row, const Node& node, bool is_statement);
  // Null unless it can be looked up twice with no effect.
  SEXP callee(const Node& call);
  bool is_missing(const Node& argument);
  // Evaluates arguments from `first` on. False if R is to evaluate the rest.
  bool evaluate_operands(const Node& call, std::size_t first, bool stops_at_objects,
                         Operands& operands);
  // With `as_is`, its items may be unsettled.
  Call call_of(const Builtin* row, const Node& node, Operands& operands, bool as_is = false);
  Operand by_row(const Builtin& row, SEXP function, const Node& node);
  Operand offered(const Node& node, const Call& call, Operands& operands);
  Operand by_values(SEXP function, const Node& node);
  Operand joining(const Node& node, const std::string& name);

  // conditions.cpp
  Operand if_else(const Builtin& row, const Node& node);
  Operand short_circuit(const Node& node, bool is_and);
  Operand check_claims(const Node& node);
  SEXP test(const Node& node);

  // speculation.cpp
  // Null unless the code can be evaluated with no effect, warning or error.
  Item without_trace(const Node& node);

  // matrix_package.cpp
  // Nothing unless an operand is of the package Matrix, or the function makes one that is.
  std::optional<Operand> by_matrix_rule(const Builtin* row, SEXP function, const Node& node,
                                        Operands& operands);

  // in_r.cpp
  // The call, with loans for those of its arguments that have been evaluated.
  SEXP with_loans(const Node& node, Operands& operands, Loans& loans);
  Operand in_r(const Node& node, Operands& operands, const Offer& reason);
  bool is_quiet(const Node& node, Operands& operands);
  Operand foreign(const Node& node, SEXP function);
  // Null, or the call with twins in the place of the helpers that `function` is to call.
  SEXP with_twins(const Node& node, SEXP function, Loans& loans);
  Operand under_handlers(const Node& node);
  bool mentions_large_data(const Node& node);
  void lend_array_arguments(const Node& node, Loans& loans);
  void leave_to_r(const Node& node, const Offer& reason);

  // assignment.cpp
  Operand assignment(const Node& node);
  bool assign_on_device(const Node& node, Call call, Operand& vector, Operand& value);
  bool assign_part(const Node& node, Operands& parts, Operand& value);
  bool assign_diagonal(const Node& node, Operand& value);
  void note_escape(const Node& node, SEXP value);

  // helpers.cpp
  bool is_helper(SEXP function) const;
  Operand helper(const Node& node, SEXP closure);

  // parallel_loops.cpp
  Operand for_loop(const Node& node, bool is_statement);
  NewValues make_room(const Node& loop, const Item& sequence);
  const Names& live_after(const Node& loop);
  // Both give nothing if the loop has run.
  std::optional<Reason> try_parallel(const Node& node, const Header& header, const Item& sequence);
  std::optional<Reason> run_grid(const Node& loop, Variant& variant, const Verdict& verdict,
                                 Resolver& resolver, bool only_if_large,
                                 FunctionRef<void(const Launch&)> take_results);
  NewValues effects_of(const Node& loop, const Kernel& kernel, const Launch& launch,
                       const Resolver& resolver) const;
  void define_all(const NewValues& values);
  void lose_variable(const Effect& effect);

  // serial_loops.cpp
  Operand serial_loop(const Node& node, Operand sequence, const Reason& reason, bool is_statement);
  SEXP compiled_loop(const Node& node, SEXP sequence, bool is_statement,
                     const std::vector<Visits>& before);
  void make_ordinary(const Node& loop, const std::vector<Visits>& before, Loans& loans);

  // mapping.cpp
  Operand mapping(const Builtin* row, SEXP function, const Node& node);
  // Gives nothing if it has run, and has set `result`.
  std::optional<Reason> map_on_grid(const Node& node, Mapping& mapping, bool only_if_large,
                                    Operand& result);
  Operand serial_mapping(const Node& node, Mapping& mapping, const Reason& reason);
  Operand mapping_in_r(const Node& node, Mapping& mapping, const Reason& reason);
  Operand shaped_results(const Node& node, Mapping& mapping, SEXP results);

  // mapping_arguments.cpp
  Operand& take(const Node& node, int position, Mapping& mapping);
  void read_function(const Node& node, int position, Mapping& mapping);
  void read_further(const Node& node, const std::vector<int>& positions, Mapping& mapping);
  void read_replicate(const Node& node, const Matching& matching, Mapping& mapping);
  void read_sapply(Syntax syntax, const Node& node, const Matching& matching, Mapping& mapping);
  void read_mapply(Syntax syntax, const Node& node, const Matching& matching, Mapping& mapping);
  void read_vectorized(SEXP function, const Node& node, Mapping& mapping);
  void read_apply(const Node& node, const Matching& matching, Mapping& mapping);

  Session& session_;
  Activation& activation_;
  Script& script_;
  SEXP frame_;
  // The site's code, if nothing reads its value.
  const Node* unused_ = nullptr;
};

// Whether the function names a part of its result after an argument that is a variable.
inline bool labels_by_code(const std::string& name) {
  return name == "cbind" || name == "rbind" || name == "table";
}

// Whether it is Matrix's Diagonal(), which a call knows by `name`.
bool is_diagonal_maker(SEXP function, const std::string& name);

// The name under which the value of `node` is lent.
SEXP loan_name(const Node& node);

// The body of a helper's twin.
SEXP run_twin(Script& script, Session& session, SEXP frame);
// What R is to evaluate in its place, if R's own code calls it and it has long had no work for the
// device. Otherwise NULL.
SEXP body_if_idle(Script& script, Session& session, SEXP frame);
// Replaces the promises of the function's defaults with ones that have sites.
void hand_over_defaults(const Activation& activation);

}  // namespace cudr::compiler
