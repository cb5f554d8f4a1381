// The user's own functions, called from a site. R calls a twin: a closure with the same formals and
// environment, whose body has sites. The call is the user's own, so sys.call() and messages are
// too.

#include <algorithm>

#include "compiler/handover/serial_run.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/variables.h"

namespace cudr::compiler {
namespace {

using Kind = Node::Kind;

// A twin takes more of R's stack than the helper does, so deep recursion is left to R.
constexpr int kDeepestTwin = 100;
// After so many calls with no work for the device, R calls the helper itself.
constexpr std::uint64_t kMostIdleCalls = 100;

// The call that is about to reach a twin.
struct Arrival {
  const Node& call;
  Activation& caller;
  Loans& loans;
};
Arrival* arrival = nullptr;
int twins_running = 0;

// R has made promises of the user's code. They are replaced before any is forced.
void hand_over_arguments(const Activation& callee, Activation& caller) {
  const Node& call = *callee.call;
  if (callee.script.reads_argument_code || count_mentions(call, "...") != 0) return;
  const auto is_worthwhile = [](const Branch& argument) {
    return is_worth_a_site(*argument.value);
  };
  if (std::none_of(call.arguments.begin(), call.arguments.end(), is_worthwhile)) return;
  const Matching matching = match_arguments(callee.function->arguments, argument_names(call));
  SEXP formal = CADR(origin_of(*callee.function));
  for (std::size_t k = 0; k < matching.formals.size() && matching.problem.empty();
       ++k, formal = CDR(formal)) {
    const int position = matching.formals[k];
    if (position < 0 || !is_worth_a_site(call[position])) continue;
    define_promise(TAG(formal), caller.script.promised(call[position]), caller.frame, callee.frame);
  }
}

// Whether R may evaluate a call among the arguments or defaults with no site.
bool has_unseen_code(const Node& call, const Tree& function) {
  const bool hands_over =
      !Script::of(function).reads_argument_code && count_mentions(call, "...") == 0;
  const auto is_unseen = [&](const Branch& argument) {
    const Node& code = *argument.value;
    return code.is(Kind::kCall) && root_of_path(code) == nullptr &&
           !(hands_over && is_worth_a_site(code));
  };
  const auto is_call = [](const Branch& formal) { return formal.value->is(Kind::kCall); };
  return std::any_of(call.arguments.begin(), call.arguments.end(), is_unseen) ||
         std::any_of(function->arguments.begin(), function->arguments.end(), is_call);
}

}  // namespace

void hand_over_defaults(const Activation& activation) {
  static SEXP missing = function_of(builtin_named("missing"));
  for (const auto& [symbol, code] : activation.script.defaults_with_work()) {
    if (Rf_asLogical(evaluate(Rf_lang2(missing, symbol), activation.frame)) != TRUE) continue;
    // An argument that is passed on, and is itself missing, has no default.
    if (TYPEOF(code_or_value(symbol, activation.frame)) != LANGSXP) continue;
    define_promise(symbol, activation.script.promised(*code), activation.frame, activation.frame);
  }
}

SEXP run_twin(Script& script, Session& session, SEXP frame) {
  Arrival* const from = std::exchange(arrival, nullptr);
  if (from != nullptr) from->loans.take_back();
  const Setting<int> depth(twins_running, twins_running + 1);
  Session::Entry entry(session, script.function(), frame);
  if (from != nullptr) {
    entry.activation.call = &from->call;
    entry.activation.caller = from->caller.frame;
    hand_over_arguments(entry.activation, from->caller);
  }
  hand_over_defaults(entry.activation);
  return evaluate(script.rewritten_body(), frame);
}

SEXP body_if_idle(Script& script, Session& session, SEXP frame) {
  if (arrival != nullptr || session.loops.empty() || session.loops.back()->twin_takes_turn())
    return R_NilValue;
  return script.compiled_body(frame);
}

bool Region::is_helper(SEXP function) const {
  if (TYPEOF(function) != CLOSXP || Rf_isObject(function) == TRUE || twins_running == kDeepestTwin)
    return false;
  // A package's function is a helper only to that package.
  SEXP home = closure_environment(function);
  if (R_IsNamespaceEnv(home) == TRUE &&
      (home != parent_environment(frame_) || is_standard_environment(home)))
    return false;
  const Tree tree = read_closure_if_shallow(function);
  return tree != nullptr && !Script::of(tree).needs_own_closure;
}

Operand Region::helper(const Node& node, SEXP closure) {
  auto& notes = notes_on<CallNotes>(node);
  if (std::exchange(notes.session, session_.number) != session_.number) notes.idle_calls = 0;
  if (notes.idle_calls > kMostIdleCalls && !session_.is_strict) return foreign(node, closure);
  const std::uint64_t before = work_done(session_);
  ++notes.idle_calls;
  const Tree function = read_closure(closure);
  if (!session_.loops.empty() &&
      std::exchange(notes.session_of_reads, session_.number) != session_.number) {
    notes.reads_have_effects =
        session_.note_reads(read_first(*function), closure_environment(closure));
  }
  if (has_unseen_code(node, function) || notes.reads_have_effects) session_.note_effect();
  const std::vector<Branch>& formals = activation_.function->arguments;
  const auto is_it = [&](const Branch& formal) { return formal.name == node.text; };
  // An argument's promise could not be put back.
  const bool may_hide =
      node.head->is(Kind::kName) && std::none_of(formals.begin(), formals.end(), is_it);
  Loans loans(frame_);
  const Protected twin(Script::of(function).twin(closure_environment(closure)));
  SEXP name = may_hide ? loans.lend_over(origin_of(*node.head), twin)
                       : loans.lend(loan_name(*node.head), twin);
  const Protected code(name == origin_of(*node.head) ? origin_of(node)
                                                     : Rf_lcons(name, CDR(origin_of(node))));
  Arrival here{node, activation_, loans};
  const Setting<Arrival*> setting(arrival, &here);
  Operand result(cudr::evaluate(code, frame_));
  if (work_done(session_) != before) notes.idle_calls = 0;
  return result;
}

}  // namespace cudr::compiler
