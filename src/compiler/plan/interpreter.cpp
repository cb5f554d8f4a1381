#include "compiler/plan/interpreter.h"

#include <cudr/convert.h>

#include <algorithm>

#include "compiler/plan/fusion.h"
#include "compiler/plan/journal.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/r_functions.h"

namespace cudr::compiler {
namespace {

using Kind = Node::Kind;

constexpr const char* kBeyondSubset = "it is beyond the subset";

// A helper that uses one of these needs a real R call.
const Names kIntrospection = {
    "substitute",   "match.arg",       "match.call", "sys.call",   "sys.function", "sys.frame",
    "parent.frame", "on.exit",         "UseMethod",  "NextMethod", "nargs",        "environment",
    "Recall",       "standardGeneric", "hasArg",     "eval",       "match.fun"};

// These let R code see the function's variables after it has returned.
const Names kFrameKeepers = {"on.exit", "environment", "~", "delayedAssign", "local", "new.env"};
const Names kJumps = {"break", "next"};
const Names kHandlers = {"tryCatch", "withCallingHandlers", "suppressWarnings"};

// Closures that only want their arguments' values, which the device can then compute.
const Names kPlainClosures = {"solve",  "chol",     "chol2inv", "backsolve", "forwardsolve",
                              "det",    "diag",     "eigen",    "svd",       "qr",
                              "print",  "message",  "paste",    "paste0",    "sprintf",
                              "format", "setNames", "unname",   "cat"};

bool jumps_only_by_syntax(const Node& node, bool may_jump) {
  if (!node.is(Kind::kCall)) return true;
  if (!may_jump && (node.calls("return") || node.calls("missing"))) return false;
  static const Names kSyntax = {"{", "(",      "if", "for", "while", "repeat", "<-",
                                "=", "switch", "&&", "||",  "!",     "return"};
  may_jump &= kSyntax.count(node.text) != 0;
  return std::all_of(node.arguments.begin(), node.arguments.end(), [&](const Branch& argument) {
    return jumps_only_by_syntax(*argument.value, may_jump);
  });
}

bool defines_function(const Node& node) {
  return node.is(Kind::kFunction) ||
         std::any_of(node.arguments.begin(), node.arguments.end(),
                     [](const Branch& argument) { return defines_function(*argument.value); });
}

bool reads_dots(const Node& node) {
  return (!node.is(Kind::kString) && starts_with(node.text, "..")) ||
         (node.head != nullptr && reads_dots(*node.head)) ||
         std::any_of(node.arguments.begin(), node.arguments.end(),
                     [](const Branch& argument) { return reads_dots(*argument.value); });
}

bool can_interpret(SEXP function) {
  if (TYPEOF(function) != CLOSXP || Rf_isObject(function) == TRUE ||
      R_IsNamespaceEnv(closure_environment(function)) == TRUE) {
    return false;
  }
  const Tree tree = read_closure(function);
  auto& answer = notes_on<std::optional<bool>>(*tree);
  if (!answer) {
    answer = !calls_any(*tree, kIntrospection) && !reads_dots(*tree) &&
             jumps_only_by_syntax(*tree->head, true);
  }
  return *answer;
}

// Whether assigning to a variable's elements is better left to R. Without a cell, R has it.
bool is_in_r(const Item& cell, const Call& parts) {
  const auto is_single = [](const Item& part) { return part->is_scalar(); };
  return cell == nullptr || cell->in_r ||
         (is_cheap_in_r(*cell) && std::all_of(parts.items.begin(), parts.items.end(), is_single));
}

// Adds the arguments from `first` to below `end` after the cell `last` of a protected call.
void append_values(SEXP last, const Call& arguments, std::size_t first, std::size_t end) {
  for (std::size_t k = first; k < end; ++k) {
    last = SETCDR(last, Rf_cons(Protected(quoted(to_r(arguments.items[k]))), R_NilValue));
    if (!arguments.tags[k].empty()) SET_TAG(last, symbol_named(arguments.tags[k]));
  }
}

Item null() { return from_r(R_NilValue); }

Item literal_item(const Node& node) {
  Item& item = notes_on<Item>(node);
  if (item == nullptr) {
    item = from_r(origin_of(node));
    item->is_literal = node.is(Kind::kNumber);
  }
  // The last use may have been on another device.
  item->array = nullptr;
  return item;
}

}  // namespace

Item call_in_r(SEXP function, const Call& arguments, SEXP environment) {
  const Protected call(Rf_lcons(function, R_NilValue));
  append_values(call, arguments, 0, arguments.items.size());
  const bool is_plain =
      arguments.row != nullptr && std::all_of(arguments.items.begin(), arguments.items.end(),
                                              [](const Item& item) { return item->is_data(); });
  if (!is_plain) return from_r(Frame::evaluate_in_r(call, environment));
  // By name, so that a message shows it; nothing of the program's can run.
  SETCAR(call, Rf_install(arguments.row->name.c_str()));
  return from_r(
      evaluate(call, TYPEOF(function) == CLOSXP && closure_environment(function) != R_BaseNamespace
                         ? closure_environment(function)
                         : R_BaseEnv));
}

Item call_helper(SEXP closure, const Call& arguments) {
  const Tree function = read_closure(closure);
  const Matching matching = match_arguments(function->arguments, arguments.tags);
  if (!matching.problem.empty()) return nullptr;
  SEXP enclosure = closure_environment(closure);
  const Protected environment(call_safely([&] {
    R_CheckStack();
    return R_NewEnv(enclosure, FALSE, 0);
  }));
  Frame frame(environment, enclosure, *function);
  frame.is_helper = true;
  if (R_IsNamespaceEnv(enclosure) == TRUE) frame.stands_for = arguments.code;
  frame.dots = from_list({}, {});
  for (const int position : matching.dots) {
    frame.dots->call.items.push_back(arguments.items[position]);
    frame.dots->call.tags.push_back(arguments.tags[position]);
  }
  SEXP formal = CADR(origin_of(*function));
  for (std::size_t k = 0; k < matching.formals.size(); ++k, formal = CDR(formal)) {
    const int position = matching.formals[k];
    if (position >= 0 && !arguments.items[position]->is_absent()) {
      frame.set(TAG(formal), arguments.items[position]);
      continue;
    }
    if ((*function)[k].is(Kind::kEmpty)) {
      Rf_defineVar(TAG(formal), R_MissingArg, environment);
    } else {
      frame.set(TAG(formal), frame.promise((*function)[k]));
    }
    frame.left_out.push_back(TAG(formal));
  }
  return Interpreter(frame).run_body();
}

Item call_function(SEXP function, Call arguments, SEXP environment) {
  function = original_of(function);
  arguments.row = row_of(function);
  if (arguments.row != nullptr && arguments.row->role != Role::kSyntax)
    return apply(std::move(arguments));
  arguments.row = nullptr;
  if (Item result = can_interpret(function) ? call_helper(function, arguments) : nullptr)
    return result;
  if (arguments.code.get() != R_NilValue) note_download(arguments, kBeyondSubset);
  return call_in_r(function, arguments, environment);
}

Item Interpreter::run_body() {
  Item result = run(*frame_.function().head);
  if (flow_ == Flow::kReturn) result = std::move(returned_);
  frame_.close();
  return result;
}

Item Interpreter::run(const Node& node) {
  if (node.is(Kind::kCall)) return run_call(node);
  if (node.is(Kind::kFunction)) {
    frame_.note_closure(node);
    return from_r(evaluate(origin_of(node), frame_.environment()));
  }
  if (!node.is(Kind::kName)) return literal_item(node);
  Item item = Frame::get(origin_of(node), frame_.environment());
  if (item->kind == Object::Kind::kLost) to_r(item);
  if (item->name.empty()) item->name = node.text;
  return item;
}

SEXP Interpreter::callee(const Node& call) {
  if (call.text.empty()) return to_r(run(*call.head));
  return Frame::function_named(origin_of(*call.head), frame_.environment());
}

const Builtin* Interpreter::row_called(const Node& call) {
  const bool is_named = call.is(Kind::kCall) && (!call.text.empty() || call.head->calls("::"));
  return is_named ? row_of(callee(call)) : nullptr;
}

Item Interpreter::in_r(const Node& node) {
  if (Journal::is_active()) Journal::note_step(quote(node), "R", kBeyondSubset);
  frame_.adopt_arrays(node);
  if (calls_any(node, kHandlers)) Frame::give_warnings();
  frame_.may_be_kept |= calls_any(node, kFrameKeepers) || defines_function(node);
  if (!in_loop_ || !calls_any(node, kJumps)) {
    return from_r(Frame::evaluate_in_r(origin_of(node), frame_.environment()));
  }
  const Protected trap(call_r("cudr", "trap_jumps", {origin_of(node)}));
  Frame::evaluate_in_r(list_element(trap, "loop"), frame_.environment());
  const Protected outcome(call_r(list_element(trap, "outcome")));
  if (TYPEOF(outcome) == VECSXP) return from_r(VECTOR_ELT(outcome, 0));
  flow_ = as_string(outcome, "outcome") == "break" ? Flow::kBreak : Flow::kNext;
  return null();
}

Item Interpreter::argument(const Node& node, Passing passing) {
  static const Names kExits = {"return", "break", "next"};
  if (passing != Passing::kValues && frame_.lacks(node)) return from_r(R_MissingArg);
  const bool waits =
      passing == Passing::kPromises && node.is(Kind::kCall) && !calls_any(node, kExits);
  return waits ? frame_.promise(node) : run(node);
}

Call Interpreter::arguments_of(const Node& node, std::size_t first, Passing passing) {
  Call call;
  call.items.reserve(node.arguments.size());
  for (std::size_t k = first; k < node.arguments.size(); ++k) {
    if (!node[k].is_name("...")) {
      call.items.push_back(argument(node[k], passing));
      call.tags.push_back(node.arguments[k].name);
      continue;
    }
    if (frame_.dots == nullptr) {
      SEXP list = function_of(builtin_named("list"));
      frame_.dots =
          from_arguments(Protected(evaluate(Rf_lang2(list, R_DotsSymbol), frame_.environment())));
      for (const Item& item : frame_.dots->call.items)
        frame_.has_array_argument |= item->array != nullptr;
    }
    const Call& dots = frame_.dots->call;
    call.items.insert(call.items.end(), dots.items.begin(), dots.items.end());
    call.tags.insert(call.tags.end(), dots.tags.begin(), dots.tags.end());
  }
  return call;
}

Item Interpreter::run_call(const Node& node) {
  const Protected function(original_of(callee(node)));
  const Builtin* row = row_of(function);
  if (row != nullptr && row->role == Role::kSyntax) return run_syntax(*row, node);
  const bool is_helper = row == nullptr && can_interpret(function);
  const bool takes_values = row != nullptr || TYPEOF(function) == BUILTINSXP || is_helper ||
                            node.text.empty() ||
                            (kPlainClosures.count(node.text) != 0 && TYPEOF(function) == CLOSXP &&
                             is_standard_environment(closure_environment(function)));
  if (!takes_values || (row != nullptr && row->reads_code)) return in_r(node);
  const bool is_closure = row == nullptr && TYPEOF(function) == CLOSXP;
  Call call = arguments_of(node, 0,
                           is_helper    ? Passing::kPromises
                           : is_closure ? Passing::kValuesOrGaps
                                        : Passing::kValues);
  if (flow_ != Flow::kOn) return null();
  call.code = frame_.stands_for.get() != R_NilValue ? frame_.stands_for : Root(origin_of(node));
  call.row = row;
  const Item result = row != nullptr ? apply(std::move(call))
                      : is_helper    ? call_helper(function, call)
                                  : call_function(function, std::move(call), frame_.environment());
  // R words the error for arguments that do not match.
  if (result == nullptr) return in_r(node);
  // One number is of most use in R, and does not make kernels think of it as a vector.
  if (result->is_data() && result->shape.length == 1 && result->shape.dim.empty()) to_r(result);
  return result;
}

bool Interpreter::is_true(const Node& test) {
  const Item value = run(test);
  if (flow_ != Flow::kOn) return false;
  if (value->is_scalar() && !ISNAN(value->value)) return value->value != 0;
  // R words the error.
  const Protected code(quoted(to_r(value)));
  const Protected check(
      Rf_lang4(Rf_install("if"), code, Rf_ScalarLogical(TRUE), Rf_ScalarLogical(FALSE)));
  return Rf_asLogical(evaluate(check, R_BaseEnv)) == TRUE;
}

Item Interpreter::short_circuit(const Node& node, bool is_and) {
  const Item left = run(node[0]);
  if (flow_ != Flow::kOn) return left;
  const std::optional<double> value = left->is_factor ? std::nullopt : single_value(left);
  if (value && !ISNAN(*value) && (*value != 0) != is_and) {
    return from_number(Type::kLogical, is_and ? 0 : 1);
  }
  const Item right = run(node[1]);
  if (flow_ != Flow::kOn) return right;
  return apply_in_r(Call{&builtin_named(is_and ? "&&" : "||"), {left, right}, {"", ""}});
}

Item Interpreter::pick(const Node& node) {
  const Item choice = run(node[0]);
  if (flow_ != Flow::kOn) return choice;
  const Node* picked = nullptr;
  if (TYPEOF(choice->r) == STRSXP && Rf_xlength(choice->r) == 1) {
    picked = switch_case(node, utf8(STRING_ELT(choice->r, 0)));
  } else if (const std::optional<double> place = single_value(choice); !place) {
    // R words the error.
    return call_in_r(function_of(builtin_named("switch")), {nullptr, {choice}, {""}}, R_BaseEnv);
  } else if (*place >= 1 && *place < static_cast<double>(node.arguments.size())) {
    picked = &node[static_cast<std::size_t>(*place)];
  }
  return picked == nullptr ? null() : run(*picked);
}

bool Interpreter::iterate(const Node& body, const Names& carried) {
  check_interrupt();
  const Setting<bool> setting(in_loop_, true);
  give_up(run(body));
  frame_.compute_carried(carried);
  if (flow_ == Flow::kReturn) return false;
  return std::exchange(flow_, Flow::kOn) != Flow::kBreak;
}

void Interpreter::assign_part(const Node& node, const Item& value) {
  const Node& place = node[0];
  SEXP symbol = origin_of(assigned_variable(place));
  static const Names kAssignments = {"<-", "=", "<<-"};
  if (place.calls("[") && place[0].is(Kind::kName) && !calls_any(place, kAssignments) &&
      can_launch() &&
      TYPEOF(Frame::function_named(Rf_install("[<-"), frame_.environment())) == SPECIALSXP) {
    Call call = arguments_of(place, 1);
    call.items.push_back(value);
    call.tags.emplace_back("value");
    frame_.adopt_arrays(place[0]);
    bool is_all_in_r = is_in_r(frame_.in_cell(symbol), call);
    // A little that is on the device comes to a vector in R, rather than the other way round.
    for (const Item& item : call.items)
      is_all_in_r &= item->in_r || item->shape.length < kShortestLazy;
    call.items.insert(call.items.begin(), is_all_in_r ? nullptr : run(place[0]));
    call.tags.emplace(call.tags.begin());
    call.code = Root(origin_of(node));
    if (Item result = is_all_in_r ? nullptr : assign_elements(call))
      return frame_.set(symbol, std::move(result));
    const Protected target(Rf_lang2(R_BracketSymbol, symbol));
    append_values(CDR(target), call, 1, call.items.size() - 1);
    return assign_in_r(target, value);
  }
  frame_.adopt_arrays(place);
  assign_in_r(origin_of(place), value);
}

void Interpreter::assign_in_r(SEXP target, const Item& value) {
  const Protected code(quoted(to_r(value)));
  Frame::evaluate_in_r(Rf_lang3(function_of(builtin_named("<-")), target, code),
                       frame_.environment());
}

Item Interpreter::assign(const Node& node) {
  if (node.arguments.size() != 2 || !assigned_variable(node[0]).is(Kind::kName)) return in_r(node);
  Item value = run(node[1]);
  if (flow_ != Flow::kOn) return value;
  if (node[0].is(Kind::kName)) {
    frame_.set(origin_of(node[0]), value);
  } else {
    assign_part(node, value);
  }
  return value;
}

Item Interpreter::run_syntax(const Builtin& row, const Node& node) {
  const std::size_t count = node.arguments.size();
  Item result;
  switch (row.syntax) {
    case Syntax::kBraces:
    case Syntax::kParentheses:
      for (std::size_t k = 0; k < count && flow_ == Flow::kOn; ++k) {
        // A value that is still held cannot be overwritten in place.
        give_up(std::exchange(result, nullptr));
        result = run(node[k]);
      }
      break;
    case Syntax::kAssign:
      return assign(node);
    case Syntax::kIf:
      if (count < 2) return in_r(node);
      if (is_true(node[0])) return run(node[1]);
      if (count == 3 && flow_ == Flow::kOn) return run(node[2]);
      break;
    case Syntax::kFor:
      if (count != 3) return in_r(node);
      for_loop(node);
      break;
    case Syntax::kWhile:
    case Syntax::kRepeat:
      if (count != (row.syntax == Syntax::kWhile ? 2 : 1)) return in_r(node);
      conditional_loop(node);
      break;
    case Syntax::kBreak:
    case Syntax::kNext:
      if (!in_loop_) return in_r(node);
      flow_ = row.syntax == Syntax::kBreak ? Flow::kBreak : Flow::kNext;
      break;
    case Syntax::kReturn:
      result = count == 0 ? null() : run(node[0]);
      if (std::exchange(flow_, Flow::kReturn) != Flow::kReturn) returned_ = result;
      break;
    case Syntax::kAnd:
    case Syntax::kOr:
      return count == 2 ? short_circuit(node, row.syntax == Syntax::kAnd) : in_r(node);
    case Syntax::kField:
      return count == 2 ? field_of(run(node[0]), node[1].text, R_DollarSymbol) : in_r(node);
    case Syntax::kNamespace:
      return from_r(evaluate(origin_of(node), R_BaseEnv));
    case Syntax::kMissing:
      return count == 1 ? from_r(r_number(frame_.is_missing(origin_of(node[0])))) : in_r(node);
    case Syntax::kList: {
      Call fields = arguments_of(node);
      return from_list(std::move(fields.items), std::move(fields.tags));
    }
    case Syntax::kSwitch:
      return count < 2 ? in_r(node) : pick(node);
    case Syntax::kStop:
    case Syntax::kWarning:
      return in_r(node);
    case Syntax::kStopIfNot:
      return check(node);
    default:
      return apply_loop(row, node);
  }
  return result == nullptr ? null() : result;
}

// The conditions of stopifnot() are tested where the data is.
Item Interpreter::check(const Node& node) {
  if (!jumps_only_by_syntax(node, false)) return in_r(node);
  for (const Branch& claim : node.arguments) {
    if (starts_with(claim.name, "expr") || claim.name == "local" || claim.value->is_name("..."))
      return in_r(node);
  }
  for (const Branch& claim : node.arguments) {
    const Item value = run(*claim.value);
    if (value->is_data() && value->type == Type::kLogical) {
      if (apply("all", {value})->value == 1) continue;
      stop_in_r(failed_claim(claim, value->shape.length == 1), origin_of(node));
    }
    // A logical with a class may yet hold. all.equal() gives its own account of a failure.
    std::string message = failed_claim(claim, true);
    if (claim.name.empty() && TYPEOF(value->r) == STRSXP) {
      message += concat(": ", utf8(Rf_asChar(value->r)));
    }
    call_in_r(function_of(builtin_named("stopifnot")), {nullptr, {value}, {message}}, R_BaseEnv);
  }
  return null();
}

}  // namespace cudr::compiler
