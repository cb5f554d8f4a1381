// The calls that R makes itself.

#include <algorithm>

#include "compiler/handover/descriptions.h"
#include "compiler/handover/region.h"
#include "compiler/handover/serial_run.h"
#include "compiler/plan/journal.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/quiet_calls.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/variables.h"

namespace cudr::compiler {
namespace {

using Kind = Node::Kind;
using Left = Offer::Left;

// Through a method, an environment or a function, one of R's own functions can run any code.
bool may_run_code(Operand& operand) {
  if (!operand.is_rs()) return false;
  SEXP value = operand.value();
  return operand.is_object() || TYPEOF(value) == ENVSXP || Rf_isFunction(value) == TRUE;
}

// Steps that say something, or that are cudr's own, are not work that the device might have done.
bool is_work(const Node& call, SEXP function) {
  static const Names kSignals = {"stop", "warning", "on.exit", "rm", "environment", "Sys.time"};
  return kSignals.count(called_name(call)) == 0 && Rf_inherits(function, "cudr_handle") != TRUE &&
         (TYPEOF(function) != CLOSXP || closure_environment(function) != cudr_namespace());
}

// R's functions that call another many times, with the formals that take one.
const std::map<std::string, Names> kCallers = {{"optim", {"fn", "gr"}},
                                               {"optimHess", {"fn", "gr"}},
                                               {"nlminb", {"objective", "gradient", "hessian"}},
                                               {"constrOptim", {"f", "grad"}},
                                               {"nlm", {"f"}},
                                               {"optimize", {"f"}},
                                               {"optimise", {"f"}},
                                               {"uniroot", {"f"}},
                                               {"integrate", {"f"}},
                                               {"Reduce", {"f"}},
                                               {"Filter", {"f"}},
                                               {"Find", {"f"}},
                                               {"Position", {"f"}}};

const Names kLoops = {"for", "sapply", "vapply", "replicate", "lapply", "apply", "mapply", "Map"};

// A method for cbind() labels a column by any code, and R's own only by a variable.
bool has_own_method(const Node& call, Operands& operands, SEXP frame) {
  for (Operand& x : operands) {
    SEXP classes = x.is_object() ? Rf_getAttrib(x.value(), R_ClassSymbol) : R_NilValue;
    for (R_xlen_t k = 0; k < Rf_xlength(classes); ++k) {
      if (s3_method(called_name(call), utf8(STRING_ELT(classes, k)), frame) != nullptr) return true;
    }
  }
  return false;
}

bool stores_values(const Node& call) {
  static const Names kStores = {"assign", "list2env", "options", "delayedAssign",
                                "makeActiveBinding"};
  return kStores.count(called_name(call)) != 0;
}

}  // namespace

SEXP Region::with_loans(const Node& node, Operands& operands, Loans& loans) {
  const Protected copy(Rf_lang1(origin_of(*node.head)));
  SEXP last = copy;
  SEXP old = CDR(origin_of(node));
  for (std::size_t k = 0; k < node.arguments.size(); ++k, old = CDR(old)) {
    const Node& argument = node[k];
    bool is_lent =
        k < operands.size() && operands[k].is_evaluated() && !argument.is_name("...") &&
        (argument.is(Kind::kCall) || argument.is(Kind::kName) || operands[k].stands_in());
    // A formula has no effects, and results keep it in their calls.
    is_lent &= !argument.calls("~");
    if (is_lent && argument.is(Kind::kName) && operands[k].is_rs()) {
      // A later operand may have assigned to it.
      SEXP home = home_of(origin_of(argument), frame_);
      is_lent =
          home != nullptr && (R_BindingIsActive(origin_of(argument), home) == TRUE ||
                              cudr::evaluate(origin_of(argument), frame_) != operands[k].value());
    }
    last = SETCDR(last,
                  Rf_cons(is_lent ? loans.lend(loan_name(argument), operands[k].value()) : CAR(old),
                          R_NilValue));
    // A loan must not pass for one of the user's variables.
    if (is_lent && argument.is(Kind::kCall) && labels_by_code(called_name(node)) &&
        !has_own_method(node, operands, frame_))
      SETCAR(last, Rf_lang2(Rf_install("("), CAR(last)));
    SET_TAG(last, TAG(old));
  }
  return copy;
}

void Region::leave_to_r(const Node& node, const Offer& reason) {
  if (session_.is_strict && reason.left == Left::kUnable && can_launch())
    SerialRun::refuse_within_loops(
        session_, concat("Cannot run `", quote(node), "` on the device: ", reason.why, "."));
  if (Journal::is_active())
    Journal::note_step(quote(node), reason.left == Left::kForLibrary ? "library" : "R", reason.why);
}

bool Region::is_quiet(const Node& node, Operands& operands) {
  SEXP function = node.head->is(Kind::kName) ? callee(node) : nullptr;
  const Builtin* row = function == nullptr ? nullptr : row_of(function);
  if (row == nullptr || count_mentions(node, "...") != 0) return false;
  if (row->syntax == Syntax::kField) return true;
  const auto is_plain = [](const Operand& x) { return x.is_evaluated() && !x.is_object(); };
  return std::all_of(operands.begin(), operands.end(), is_plain) &&
         is_quiet_in_r(call_of(row, node, operands, true));
}

Operand Region::in_r(const Node& node, Operands& operands, const Offer& reason) {
  const bool is_step = reason.left != Left::kAsTrivial;
  if (is_step && (session_.is_strict || Journal::is_active())) {
    bool matters = false;
    for (std::size_t k = 0; k < operands.size(); ++k) {
      const Operand& x = operands[k];
      matters |= x.is_evaluated() ? x.is_large() || (x.is_on_device() && !session_.is_strict)
                                  : mentions_large_data(node[k]);
    }
    if (matters) leave_to_r(node, reason);
  }
  bool is_foreign = false;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    is_foreign |= operands[k].is_evaluated()
                      ? may_run_code(operands[k]) && !node.calls("list")
                      : node[k].is(Kind::kCall) && !node.calls("&&") && !node.calls("||");
  }
  const bool may_warn = !would_warning_matter() || !is_quiet(node, operands);
  Loans loans(frame_);
  const Protected code(with_loans(node, operands, loans));
  const Stopwatch watch;
  for (std::size_t k = 0; k < operands.size() && is_foreign; ++k) {
    if (!operands[k].is_evaluated()) lend_array_arguments(node[k], loans);
  }
  if (is_foreign) session_.note_foreign_code();
  if (may_warn) before_possible_warning();
  Operand result(cudr::evaluate(code, frame_));
  if (is_foreign) session_.note_foreign_code();
  if (called_name(node) == "dist" && Rf_inherits(result.value(), "dist") == TRUE) {
    SEXP function = function_of(builtin_named("dist"));
    result = Operand(call_r("cudr", "with_call", {result.value(), function, origin_of(node)}));
  }
  if (called_name(node) == "as.dist" && !operands.empty() && operands[0].is_evaluated() &&
      !operands[0].is_object())
    result = Operand(call_r("cudr", "with_as_dist_call", {result.value(), origin_of(node)}));
  if (reason.left == Left::kUnable)
    session_.note_time(node, reason.why, notes_on<CallNotes>(node).tally, watch);
  return result;
}

// R may never read a name in a call that cudr does not know, so an error here means nothing.
bool Region::mentions_large_data(const Node& node) {
  static const Names kShapes = {"length", "dim", "nrow", "ncol", "NROW", "NCOL", "names", "quote"};
  if (const Node* root = root_of_path(node)) {
    SEXP home = root->text == "..." ? nullptr : home_of(origin_of(*root), frame_);
    if (home == nullptr || reading_of(origin_of(*root), home) != Reading::kHarmless) return false;
    int has_failed = 0;
    SEXP value = R_tryEvalSilent(origin_of(node), frame_, &has_failed);
    return has_failed == 0 && Operand(value).is_large();
  }
  return node.is(Kind::kCall) && kShapes.count(node.text) == 0 &&
         std::any_of(node.arguments.begin(), node.arguments.end(),
                     [&](const Branch& argument) { return mentions_large_data(*argument.value); });
}

// Code that cudr does not know is to see an array argument as a vector with no class.
void Region::lend_array_arguments(const Node& node, Loans& loans) {
  if (script_.reads_argument_code) return;
  for (const std::string& name : read_first(node)) {
    SEXP symbol = symbol_named(name);
    if (symbol == R_DotsSymbol || R_existsVarInFrame(frame_, symbol) != TRUE ||
        !seems_to_be_array(symbol, frame_) || !session_.may_be_argument(symbol, frame_)) {
      continue;
    }
    Operand argument(cudr::evaluate(symbol, frame_));
    if (Rf_inherits(argument.value(), "gpu_array") != TRUE) continue;
    session_.note_array(symbol, frame_);
    if (argument.is_object()) continue;
    argument.item()->name = name;
    loans.lend_over(symbol, expose(argument.item()));
  }
}

SEXP Region::with_twins(const Node& node, SEXP function, Loans& loans) {
  const auto caller = kCallers.find(called_name(node));
  if (caller == kCallers.end() || !is_standard_closure(function) ||
      count_mentions(node, "...") != 0) {
    return nullptr;
  }
  const Tree shape = read_closure(function);
  const Matching matching = match_arguments(shape->arguments, argument_names(node));
  Operands operands(node.arguments.size());
  bool has_twins = false;
  for (std::size_t k = 0; k < matching.formals.size(); ++k) {
    const int position = matching.formals[k];
    // Reduce() always reads its list, which a parallel loop may make.
    if (position >= 0 && shape->arguments[k].name == "x" && is_worth_a_site(node[position])) {
      operands[position] = evaluate(node[position]);
      has_twins = true;
    }
    if (position < 0 || caller->second.count(shape->arguments[k].name) == 0) continue;
    const Node& code = node[position];
    SEXP home = code.is(Kind::kName) ? home_of(origin_of(code), frame_) : nullptr;
    if (!code.is(Kind::kFunction) &&
        (home == nullptr || reading_of(origin_of(code), home) != Reading::kHarmless)) {
      continue;
    }
    const Protected given(cudr::evaluate(origin_of(code), frame_));
    if (!is_helper(given)) continue;
    const Tree helper = read_closure(given);
    operands[position] = Operand::stand_in(Script::of(helper).twin(closure_environment(given)));
    has_twins = true;
  }
  return has_twins ? with_loans(node, operands, loans) : nullptr;
}

Operand Region::foreign(const Node& node, SEXP function) {
  const Protected kept(function);
  static const Root& by_r = *new Root(internal_function("by_r"));
  if (function == by_r.get()) {
    before_possible_warning();
    return Operand(cudr::evaluate(origin_of(node), frame_));
  }
  const Stopwatch watch;
  const std::uint64_t downloads = session_.downloads;
  const std::uint64_t pieces = workload.pieces;
  const bool is_step = is_work(node, function);
  Loans loans(frame_);
  if (is_step && !calls_cudr(origin_of(node))) lend_array_arguments(node, loans);
  session_.note_foreign_code();
  Operand result;
  SEXP changed = with_twins(node, function, loans);
  const Protected code(changed == nullptr ? origin_of(node) : changed);
  const auto run = [&] { result = Operand(cudr::evaluate(code, frame_)); };
  if (changed != nullptr) {
    SerialRun(session_, node, {}).call_twins(run);
    if (called_name(node) == "integrate")
      result = Operand(call_r("cudr", "with_call", {result.value(), function, origin_of(node)}));
  } else if (is_step) {
    session_.temporaries.watch(stores_values(node), run);
  } else {
    run();
  }
  session_.note_foreign_code();
  loans.take_back();
  if (!is_step) return result;
  const bool is_listed = session_.is_strict || Journal::is_active();
  if (workload.pieces != pieces && (changed != nullptr || session_.downloads == downloads))
    return result;
  const Offer reason =
      unable(changed == nullptr ? no_rule_for(called_name(node))
                                : "the function that it calls has too little work for the device");
  const bool hides_loop = changed == nullptr && calls_any(node, kLoops);
  if (is_listed && (hides_loop || mentions_large_data(node) || result.is_large() ||
                    (session_.downloads != downloads && !session_.is_strict))) {
    leave_to_r(node, reason);
  }
  session_.note_time(node, reason.why, notes_on<CallNotes>(node).tally, watch);
  return result;
}

Operand Region::under_handlers(const Node& node) {
  const auto is_expression = [](const Branch& argument) { return argument.name == "expr"; };
  auto expression = std::find_if(node.arguments.begin(), node.arguments.end(), is_expression);
  if (expression == node.arguments.end()) {
    expression = std::find_if(node.arguments.begin(), node.arguments.end(),
                              [](const Branch& argument) { return argument.name.empty(); });
  }
  if (expression == node.arguments.end() || !expression->value->is(Kind::kCall) ||
      expression->value->calls("stop")) {
    return foreign(node, R_NilValue);
  }
  const Node& code = *expression->value;
  Loans loans(frame_);
  const Protected call(Rf_shallow_duplicate(origin_of(node)));
  SETCAR(Rf_nthcdr(call, static_cast<int>(expression - node.arguments.begin()) + 1),
         loans.lend_promise(loan_name(code), script_.rewritten(code)));
  session_.note_foreign_code();
  Operand result(cudr::evaluate(call, frame_));
  session_.note_foreign_code();
  return result;
}

}  // namespace cudr::compiler
