#include "compiler/handover/region.h"

#include <algorithm>

#include "compiler/handover/classed.h"
#include "compiler/handover/descriptions.h"
#include "compiler/handover/mapping.h"
#include "compiler/handover/serial_run.h"
#include "compiler/plan/device_numbers.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/precision.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/variables.h"
#include "device/capture.h"
#include "device/recording.h"

namespace cudr::compiler {
namespace {

using Kind = Node::Kind;
using Left = Offer::Left;

constexpr int kDepthBetweenChecks = 16;

constexpr const char* kOpenLoop =
    "its iterations are not known in advance; only for, sapply(), vapply() and replicate() can be "
    "parallel";

// R's closures that only want their arguments' values, which the device can then compute.
const Names kPlainClosures = {"print",  "message", "paste",    "paste0",    "cat",
                              "format", "sprintf", "setNames", "as.matrix", "unname"};
// Likewise, but their results quote the code of their arguments.
const Names kQuotingClosures = {"binom.test",   "prop.test",    "chisq.test", "fisher.test",
                                "mcnemar.test", "poisson.test", "addmargins"};
// These evaluate their first argument where it stands, with handlers or a clock around it.
const Names kHandlers = {
    "tryCatch",         "try",        "withCallingHandlers", "suppressWarnings",
    "suppressMessages", "system.time"};
// These only take vectors apart or put them together.
const Names kJoiners = {
    "do.call",       "unlist",         "simplify2array", "split",       "data.frame",
    "as.data.frame", "vector",         "character",      "expand.grid", "gl",
    "append",        "replace",        "lengths",        "structure",   "rownames",
    "colnames",      "levels",         "unsplit",        "ts",          "data.matrix",
    "na.omit",       "complete.cases", "merge",          "droplevels",  "relevel"};
// These evaluate their other arguments among the columns of the first.
const Names kWithData = {"with", "subset", "transform"};
// These lay out the variables of a formula.
const Names kDesigns = {"model.matrix", "model.frame"};
// Primitives that run other code, or give away the frame.
const Names kOpaquePrimitives = {
    ".Call",          ".External",          ".External2",     ".C",         ".Fortran",
    ".Call.graphics", ".External.graphics", "as.environment", "pos.to.env", "standardGeneric"};
// Primitives that do not read a vector's elements.
const Names kShallowPrimitives = {"list",     "class",   "attr",  "attributes",
                                  "oldClass", "unclass", "nargs", "seq_along"};

bool is_standard(SEXP function, const std::string& name, const Names& names) {
  if (names.count(name) == 0 || TYPEOF(function) != CLOSXP) return false;
  // A package may have made it an S4 generic.
  if (Rf_isS4(function) != FALSE) return Rf_inherits(function, "standardGeneric") == TRUE;
  SEXP home = closure_environment(function);
  return is_standard_environment(home) && function_if_any(symbol_named(name), home) == function;
}

// Whether a label that R makes of an argument's code would be the same for a loan named after it.
bool has_short_code(const Node& call) {
  constexpr std::size_t kShortestBroken = 56;
  return std::all_of(call.arguments.begin(), call.arguments.end(), [](const Branch& argument) {
    const Node& code = *argument.value;
    return !starts_with(argument.name, "deparse.") && !code.is_name("...") &&
           (!argument.name.empty() || !code.is(Kind::kCall) ||
            (!calls_any(code, {"{"}) && quote(code).size() < kShortestBroken));
  });
}

// Whether the terms of a formula are bare variables, whose columns need no arithmetic.
bool has_bare_terms(const Node& terms) {
  if (!terms.is(Kind::kCall)) return true;
  return (terms.calls("~") || terms.calls("+") || terms.calls("-")) &&
         std::all_of(terms.arguments.begin(), terms.arguments.end(),
                     [](const Branch& part) { return has_bare_terms(*part.value); });
}

bool only_lays_out_columns(const Node& call) {
  return !call.arguments.empty() && call[0].calls("~") && has_bare_terms(call[0]) &&
         std::all_of(call.arguments.begin() + 1, call.arguments.end(),
                     [](const Branch& data) { return root_of_path(*data.value) != nullptr; });
}

// as.matrix() of a plain matrix, or of what dist() has left on the device. Null for any other
// value.
Item as_matrix(const Node& call, Operand& x, SEXP frame) {
  if (!x.is_object()) {
    const bool is_matrix = x.item()->is_data && x.item()->shape.dim.size() == 2;
    return is_matrix && s3_method("as.matrix", "matrix", frame) == nullptr ? x.item() : nullptr;
  }
  SEXP method = s3_method("as.matrix", "dist", frame);
  if (temporary_of(x.value()) == nullptr || Rf_inherits(x.value(), "dist") != TRUE ||
      Rf_xlength(Rf_getAttrib(x.value(), R_ClassSymbol)) != 1 || method == nullptr ||
      !is_standard_closure(method)) {
    return nullptr;
  }
  Call square = from_arguments(Protected(call_r("cudr", "dist_parts", {x.value()})));
  square.row = &builtin_named("square_of_distances");
  square.code = Root(origin_of(call));
  return offer(square).result;
}

}  // namespace

SEXP loan_name(const Node& node) {
  if (node.is(Kind::kName)) return origin_of(node);
  SEXP& name = notes_on<CallNotes>(node).name;
  if (name == nullptr) name = symbol_named(quote(node));
  return name;
}

SEXP Region::run(Site& site) {
  const Node& node = site.node;
  if (site.kind == Site::Kind::kTurn)
    return Rf_ScalarLogical(session_.loops.back()->takes_turn() ? 1 : 0);
  if (site.kind == Site::Kind::kResult) {
    const Protected value(cudr::evaluate(script_.rewritten(node), frame_));
    return session_.is_outermost(activation_) ? session_.finish(value, ends_invisibly(node))
                                              : value;
  }
  if (site.is_statement) session_.temporaries.release_unreferenced(activation_.first_temporary);
  if (session_.unwatched_loops > 0) forget_uploads();
  const std::uint64_t before = work_done(session_);
  ++site.visits.all;
  const auto note_work = [&] {
    const bool has_worked = work_done(session_) != before;
    site.visits.with_work += has_worked ? 1 : 0;
    site.idle_visits = has_worked ? 0 : site.idle_visits + 1;
    if (site.idle_visits == kMostIdleTurns && site.guard.get() != R_NilValue)
      set_guard(site, false);
  };
  if (site.kind == Site::Kind::kTest) {
    const Protected truth(test(node));
    note_work();
    return truth;
  }
  if (site.is_unused) unused_ = &node;
  Operand result = evaluate(node, site.is_statement);
  note_work();
  // The vector's old value may share its memory with the new one.
  if (site.is_statement && site.is_unused && result.is_rs() && result.value() == R_NilValue)
    session_.temporaries.release_unreferenced(activation_.first_temporary);
  if (result.is_rs()) return result.value();
  if (result.item_as_is()->name.empty()) result.item_as_is()->name = site.assigned_to;
  const bool is_result = site.is_last && session_.is_outermost(activation_);
  const Protected value(is_result ? session_.result_of(result.item()) : result.value_as_is());
  set_visible(true);
  return value;
}

Operand Region::leaf(const Node& node) {
  if (node.is(Kind::kNumber)) {
    Item& number = notes_on<Item>(node);
    // One that has been uploaded may be on another device.
    if (number == nullptr || number->array != nullptr) number = from_r(origin_of(node));
    number->is_literal = true;
    return Operand(number);
  }
  Operand operand(node.is(Kind::kEmpty) ? R_MissingArg
                                        : cudr::evaluate(script_.rewritten(node), frame_));
  if (const Node* root = is_array(operand.value()) ? root_of_path(node) : nullptr) {
    session_.note_array(origin_of(*root), frame_);
  }
  return operand;
}

Operand Region::evaluate(const Node& node, bool is_statement) {
  if (!node.is(Kind::kCall) || is_left_in_place(node)) return leaf(node);
  // R checks the stack whenever it evaluates a call, but nested rows recurse here without R.
  static int depth = 0;
  const Setting<int> deeper(depth, depth + 1);
  if (depth % kDepthBetweenChecks == 0) {
    call_safely([] {
      R_CheckStack();
      return R_NilValue;
    });
  }
  return call(node, is_statement);
}

SEXP Region::callee(const Node& call) {
  const Node& head = *call.head;
  if (head.is(Kind::kName)) return function_named(origin_of(head), frame_);
  const auto only_vectorizes = [&](const Node& code) {
    static const Names kVectorize = {"Vectorize"};
    const auto is_harmless = [](const Branch& argument) {
      return argument.value->is(Kind::kFunction) || argument.value->is(Kind::kName) ||
             argument.value->is(Kind::kString);
    };
    return code.calls("Vectorize") &&
           std::all_of(code.arguments.begin(), code.arguments.end(), is_harmless) &&
           is_standard(callee(code), "Vectorize", kVectorize);
  };
  if (!head.calls("::") && !head.calls(":::") && !head.is(Kind::kFunction) &&
      root_of_path(head) == nullptr && !(head.calls("(", 1) && head[0].is(Kind::kFunction)) &&
      !only_vectorizes(head)) {
    return nullptr;
  }
  SEXP function = cudr::evaluate(origin_of(head), frame_);
  return Rf_isFunction(function) == TRUE ? function : nullptr;
}

Operand Region::call(const Node& node, bool is_statement) {
  SEXP found = callee(node);
  if (found == nullptr) return foreign(node, R_NilValue);
  const Protected given(found);
  SEXP function = original_of(given);
  const Builtin* row = row_of(function);
  if (row != nullptr && (!row->serves_only_loops ||
                         (row->whole_definition != nullptr && has_plain_large_operands(node)))) {
    if (has_users_method(*row, function, frame_) ||
        (labels_by_code(row->name) &&
         (called_name(node) != row->name ||
          (!has_short_code(node) && !has_plain_large_operands(node))))) {
      return foreign(node, function);
    }
    return row->role == Role::kSyntax ? syntax(*row, node, is_statement)
                                      : by_row(*row, function, node);
  }
  const std::string name = called_name(node);
  if (TYPEOF(function) == SPECIALSXP && node.calls("<<-", 2)) return assignment(node);
  if ((TYPEOF(function) == BUILTINSXP && kOpaquePrimitives.count(name) == 0 && !name.empty()) ||
      is_standard(function, name, kPlainClosures) || is_diagonal_maker(function, name)) {
    return by_values(function, node);
  }
  if (is_standard(function, name, kQuotingClosures) && has_short_code(node))
    return by_values(function, node);
  if (is_standard(function, name, kHandlers)) return under_handlers(node);
  if (is_standard(function, name, kJoiners)) return joining(node, name);
  if (is_standard(function, name, kDesigns) && only_lays_out_columns(node)) {
    Operands unevaluated(node.arguments.size());
    return in_r(node, unevaluated, only_moved());
  }
  if (is_standard(function, name, kWithData)) {
    Operands operands;
    if (evaluate_within_data(node, frame_, operands))
      return name == "with" ? operands[1] : in_r(node, operands, only_moved());
  }
  if (is_vectorized(function)) return mapping(nullptr, function, node);
  // A gpu_function() that is strict, or has another precision, needs a session of its own.
  const bool is_stricter = function != given && !session_.is_strict &&
                           Rf_asLogical(Rf_getAttrib(given, Rf_install("strict"))) == TRUE;
  SEXP precision = function == given ? R_NilValue : Rf_getAttrib(given, Rf_install("precision"));
  const bool is_other_precision = is_one_string(precision) && (utf8(STRING_ELT(precision, 0)) ==
                                                               "single") != computes_in_single;
  return is_helper(function) && !is_stricter && !is_other_precision ? helper(node, function)
                                                                    : foreign(node, given);
}

// Whether the call works only on plain values, some of them large, so that cudr can evaluate them.
bool Region::has_plain_large_operands(const Node& node) {
  const auto is_option = [](const Branch& argument) {
    return starts_with(argument.name, "deparse.");
  };
  const auto calls_others = [](const Branch& argument) {
    return !argument.value->calls("as.matrix", 1) && !calls_only_rows(*argument.value);
  };
  if (std::any_of(node.arguments.begin(), node.arguments.end(), calls_others) ||
      calls_any(node, {"list", "lapply", "Map"}) || count_mentions(node, "...") != 0 ||
      std::any_of(node.arguments.begin(), node.arguments.end(), is_option)) {
    return false;
  }
  bool is_large = false;
  const auto are_plain = [&](const Node& part, const auto& self) -> bool {
    if (part.calls("as.matrix", 1)) {
      is_large |= mentions_large_data(part);
      return true;
    }
    if (const Node* root = root_of_path(part)) {
      SEXP home = home_of(origin_of(*root), frame_);
      if (home == nullptr || reading_of(origin_of(*root), home) != Reading::kHarmless) return false;
      Operand operand(cudr::evaluate(origin_of(part), frame_));
      is_large |= operand.is_large() || operand.is_on_device();
      return !operand.is_object() &&
             (Rf_isVectorAtomic(operand.value()) == TRUE || row_of(operand.value()) != nullptr);
    }
    return !part.is(Kind::kFunction) && !is_left_in_place(part) &&
           std::all_of(part.arguments.begin(), part.arguments.end(),
                       [&](const Branch& argument) { return self(*argument.value, self); });
  };
  return are_plain(node, are_plain) && is_large;
}

Operand Region::syntax(const Builtin& row, const Node& node, bool is_statement) {
  const auto is_usual = [&](std::size_t count) { return node.calls(row.name, count); };
  switch (row.syntax) {
    case Syntax::kParentheses: {
      if (!is_usual(1)) break;
      Operand inner = evaluate(node[0]);
      set_visible(true);
      return inner;
    }
    case Syntax::kAssign:
      if (is_usual(2)) return assignment(node);
      break;
    case Syntax::kFor:
      if (is_usual(3)) return for_loop(node, is_statement);
      break;
    case Syntax::kWhile:
    case Syntax::kRepeat:
      if (!is_usual(row.syntax == Syntax::kWhile ? 2 : 1)) break;
      return serial_loop(node, {}, {kOpenLoop}, is_statement);
    case Syntax::kAnd:
    case Syntax::kOr:
      if (is_usual(2)) return short_circuit(node, row.syntax == Syntax::kAnd);
      break;
    case Syntax::kField: {
      if (!is_usual(2)) break;
      Operands whole = {evaluate(node[0])};
      return in_r(node, whole, Left::kAsTrivial);
    }
    case Syntax::kList: {
      Operand list = by_values(function_of(row), node);
      session_.note_list(list.value());
      return list;
    }
    case Syntax::kStopIfNot:
      return check_claims(node);
    case Syntax::kSapply:
    case Syntax::kVapply:
    case Syntax::kReplicate:
    case Syntax::kLapply:
    case Syntax::kMapply:
    case Syntax::kMap:
      return mapping(&row, function_of(row), node);
    default:
      break;
  }
  return foreign(node, function_of(row));
}

// A closure or a subscript can be given an argument that is missing.
bool Region::is_missing(const Node& argument) {
  const std::vector<Branch>& formals = activation_.function->arguments;
  const auto has_no_default = [&](const Branch& formal) {
    return formal.value->is(Kind::kEmpty) && argument.is_name(formal.name);
  };
  if (std::none_of(formals.begin(), formals.end(), has_no_default) ||
      R_existsVarInFrame(frame_, origin_of(argument)) != TRUE) {
    return false;
  }
  static SEXP missing = function_of(builtin_named("missing"));
  return Rf_asLogical(cudr::evaluate(Rf_lang2(missing, origin_of(argument)), frame_)) == TRUE;
}

bool Region::evaluate_operands(const Node& call, std::size_t first, bool stops_at_objects,
                               Operands& operands) {
  operands.resize(call.arguments.size());
  for (std::size_t k = first; k < operands.size(); ++k) {
    if (call[k].is_name("...")) {
      // The dots may hold a gap, as in x[...].
      if (starts_with(call.text, "[")) return false;
      static SEXP list = function_of(builtin_named("list"));
      operands[k] = Operand(cudr::evaluate(Rf_lang2(list, R_DotsSymbol), frame_));
      continue;
    }
    if (stops_at_objects && is_missing(call[k])) return false;
    operands[k] = evaluate(call[k]);
    if (stops_at_objects && operands[k].is_object()) return false;
    if (k == 0 && starts_with(call.text, "[") && operands[0].is_rs() &&
        !operands[0].is_on_device() && Rf_isVectorAtomic(operands[0].value()) != TRUE) {
      return false;
    }
  }
  return true;
}

Call Region::call_of(const Builtin* row, const Node& node, Operands& operands, bool as_is) {
  Call call{row, {}, {}, Root(origin_of(node)), frame_};
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (!node[k].is_name("...")) {
      const Item& item =
          call.items.emplace_back(as_is ? operands[k].item_as_is() : operands[k].item());
      if (node[k].is(Kind::kName) ||
          (item->name.empty() && item->is_vector() && root_of_path(node[k]) != nullptr)) {
        item->name = node[k].is(Kind::kName) ? node[k].text : node[k][1].text;
      }
      call.tags.push_back(node.arguments[k].name);
      continue;
    }
    SEXP values = operands[k].value();
    for (R_xlen_t place = 0; place < XLENGTH(values); ++place) {
      if (is_array(VECTOR_ELT(values, place))) session_.note_array(R_DotsSymbol, frame_);
    }
    const Call dots = from_arguments(values);
    call.items.insert(call.items.end(), dots.items.begin(), dots.items.end());
    call.tags.insert(call.tags.end(), dots.tags.begin(), dots.tags.end());
  }
  return call;
}

Operand Region::by_row(const Builtin& row, SEXP function, const Node& node) {
  if (row.name == "ifelse") return if_else(row, node);
  if (row.name == "apply") return mapping(&row, function, node);
  Operands operands;
  bool is_whole = evaluate_operands(node, 0, TYPEOF(function) != BUILTINSXP, operands);
  if (auto result = by_matrix_rule(&row, function, node, operands)) return *result;
  if (SEXP classes = class_passed_on(row, operands, frame_)) {
    const Protected kept(classes);
    for (Operand& x : operands) {
      if (x.is_object()) x = Operand(call_r("base", "unclass", {x.value()}));
    }
    Operand plain = offered(node, call_of(&row, node, operands, true), operands);
    return Operand(call_r("base", "oldClass<-", {plain.value(), classes}));
  }
  const auto is_taken = [&](Operand& x) { return takes_as_it_is(row, node, x.value(), frame_); };
  bool moves_parts = false;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (!operands[k].is_object()) continue;
    const Protected plain(operands[k].is_large() ? plain_form(row, operands[k].value(), frame_)
                                                 : R_NilValue);
    moves_parts = plain == R_NilValue && only_moves_parts(row, operands[k].value(), frame_);
    if (plain == R_NilValue && !moves_parts && !is_taken(operands[k])) break;
    if (plain != R_NilValue) operands[k] = Operand(SEXP{plain});
    if (!is_whole) is_whole = evaluate_operands(node, k + 1, true, operands);
  }
  const bool is_shallow =
      row.role == Role::kShape || (row.role == Role::kMarker && row.name != "gpu_constant");
  const bool counts_chosen = row.name == "length" && operands.size() == 1 && is_whole &&
                             operands[0].is_on_device() &&
                             operands[0].item_as_is()->masked != nullptr;
  if (is_shallow && !counts_chosen) return in_r(node, operands, Left::kAsTrivial);
  const auto object = std::find_if(operands.begin(), operands.end(),
                                   [&](Operand& x) { return x.is_object() && !is_taken(x); });
  if (object != operands.end() && row.name == "[[" && TYPEOF(object->value()) == VECSXP)
    return in_r(node, operands, Left::kAsTrivial);
  if (object != operands.end()) {
    drop_array_classes(node, operands);
    if (moves_parts) return in_r(node, operands, only_moved());
    return in_r(node, operands,
                unable(concat("`", quote(node[object - operands.begin()]),
                              "` has a class, which may have methods; ",
                              "as.numeric(), as.matrix() or `$` gives its plain values")));
  }
  if (!is_whole) return in_r(node, operands, Left::kAsTrivial);
  Call call = call_of(&row, node, operands, true);
  // Elsewhere, R is likely to want an element, or arithmetic in a loop, at once.
  const bool reads_element = row.name[0] == '[';
  call.is_in_loop = session_.drives_device();
  call.keeps_numbers =
      Capture::active() == nullptr &&
      (call.is_in_loop || row.role == Role::kSummary || (!reads_element && session_.loops.empty()));
  return offered(node, call, operands);
}

Operand Region::offered(const Node& node, const Call& call, Operands& operands) {
  const Offer outcome = offer_unsettled(call);
  if (const Item& result = outcome.result) {
    if (result->in_r && !result->is_data && Rf_isObject(result->r) == TRUE)
      return Operand(result->r.get());
    if (result->is_data && result->shape.length == 1 && result->shape.dim.empty()) {
      if (call.keeps_numbers) keep_on_device(result);
      if (!result->is_device_number()) to_r(result);
    }
    return Operand(result);
  }
  if (outcome.left != Left::kAsTrivial && !labels_by_code(call.row->name))
    drop_array_classes(node, operands);
  Operand result = in_r(node, operands, outcome);
  const auto is_float = [](const Item& item) { return item->type == Type::kFloat; };
  if (outcome.left == Left::kAsTrivial ||
      std::none_of(call.items.begin(), call.items.end(), is_float))
    return result;
  return Operand(in_precision_of(call, result.item()));
}

Operand Region::by_values(SEXP function, const Node& node) {
  Operands operands;
  evaluate_operands(node, 0, TYPEOF(function) != BUILTINSXP, operands);
  if (auto result = by_matrix_rule(nullptr, function, node, operands)) return *result;
  const std::string name = called_name(node);
  if (kShallowPrimitives.count(name) != 0 || starts_with(name, "is.") || name == "setNames" ||
      name == "unname") {
    // class(x) and is.vector(x) are to answer as for the vector that the argument stands for.
    if (name != "list" && !node.arguments.empty() && node[0].is(Kind::kName) &&
        session_.may_be_argument(origin_of(node[0]), frame_)) {
      drop_array_classes(node, operands);
    }
    return in_r(node, operands, Left::kAsTrivial);
  }
  // The function may print.
  session_.late_checks.settle();
  Recording::abandon_active();
  drop_array_classes(node, operands);
  if (name == "as.matrix" && operands.size() == 1 && operands[0].is_evaluated()) {
    if (Item matrix = as_matrix(node, operands[0], frame_)) return Operand(matrix);
    if (Rf_inherits(operands[0].value(), "data.frame") == TRUE || !operands[0].is_object())
      return in_r(node, operands, only_moved());
  }
  return in_r(node, operands, unable(no_rule_for(name)));
}

// The device may make the list. Joining it only moves values, unless do.call() has other work.
Operand Region::joining(const Node& node, const std::string& name) {
  static const Names kBinders = {"rbind", "cbind", "c"};
  const bool is_call = name == "do.call";
  const bool binds = !is_call || (node.arguments.size() == 2 && !has_named_arguments(node) &&
                                  !node[0].is(Kind::kCall) && kBinders.count(node[0].text) != 0);
  // data.frame() names a column after its code, unless that gives a matrix.
  const bool is_matrix =
      name == "as.data.frame" && node.arguments.size() == 1 && node[0].calls("t");
  if (!binds || count_mentions(node, "...") != 0 ||
      (ends_with(name, "data.frame") && !is_matrix && !has_short_code(node))) {
    return foreign(node, R_NilValue);
  }
  Operands operands;
  evaluate_operands(node, 0, true, operands);
  // A method, or a function that hides R's, may run.
  session_.note_foreign_code();
  Operand result = in_r(node, operands, only_moved());
  session_.note_foreign_code();
  return result;
}

}  // namespace cudr::compiler
