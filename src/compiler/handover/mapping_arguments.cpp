// Reads the call of each function that maps another over data.

#include <algorithm>
#include <climits>

#include "compiler/handover/descriptions.h"
#include "compiler/handover/mapping.h"
#include "compiler/plan/labels.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/variables.h"

namespace cudr::compiler {
namespace {

using Shaping = Mapping::Shaping;

constexpr const char* kOddOption = "one of its options is not TRUE or FALSE";

std::optional<bool> flag_of(SEXP value) {
  if (TYPEOF(value) != LGLSXP || XLENGTH(value) != 1 || Rf_isObject(value) == TRUE ||
      LOGICAL_ELT(value, 0) == NA_LOGICAL) {
    return std::nullopt;
  }
  return LOGICAL_ELT(value, 0) != 0;
}

void read_simplify(SEXP option, Mapping& mapping) {
  if (is_one_string(option) && utf8(STRING_ELT(option, 0)) == "array") {
    mapping.shaping = Shaping::kArray;
  } else if (const std::optional<bool> flag = flag_of(option)) {
    mapping.shaping = *flag ? Shaping::kSimplified : Shaping::kList;
  } else {
    mapping.problem = kOddOption;
  }
}

void read_use_names(SEXP option, Mapping& mapping) {
  const std::optional<bool> flag = flag_of(option);
  if (!flag) mapping.problem = kOddOption;
  mapping.drops_names = flag.has_value() && !*flag;
}

bool is_plain_list(SEXP value) {
  return TYPEOF(value) == VECSXP &&
         (Rf_isObject(value) != TRUE || (Rf_inherits(value, "data.frame") == TRUE &&
                                         Rf_xlength(Rf_getAttrib(value, R_ClassSymbol)) == 1));
}

bool is_numbers(Operand& operand) {
  return !operand.is_object() && operand.item()->is_data && !operand.item()->is_factor;
}

bool is_strings(Operand& operand) { return operand.is_rs() && TYPEOF(operand.value()) == STRSXP; }

Root names_of(Operand& operand) {
  if (!is_numbers(operand)) return Root(Rf_getAttrib(operand.value(), R_NamesSymbol));
  const Object& x = *operand.item();
  return x.shape.dim.size() == 1 ? Root(labels_of(x, 0)) : x.shape.names;
}

bool has_items(Operand& operand) {
  if (operand.is_object()) return is_plain_list(operand.value());
  if (operand.item()->is_factor) return true;
  return operand.is_rs() && (TYPEOF(operand.value()) == STRSXP || is_plain_list(operand.value()));
}

// The first that is added gives the results their names.
void add_varying(Operand& operand, std::string tag, Mapping& mapping) {
  std::optional<Varying> varying;
  if (is_numbers(operand)) {
    varying = {Varying::Kind::kElements, operand.item(), operand.item()->shape.length};
  } else if (has_items(operand)) {
    varying = {Varying::Kind::kItems, operand.item(),
               static_cast<std::size_t>(Rf_xlength(operand.value()))};
    varying->longest =
        static_cast<std::size_t>(Rf_asReal(call_r("cudr", "tallest_element", {operand.value()})));
  }
  if (!varying) {
    mapping.problem = kNotOverNumbers;
    mapping.is_trivial = operand.is_rs() && Rf_xlength(operand.value()) == 0;
    return;
  }
  if (mapping.varying.empty()) mapping.names = names_of(operand);
  if (mapping.varying.empty() && is_strings(operand) && mapping.names.get() == R_NilValue)
    mapping.names = Root(operand.value());
  varying->tag = std::move(tag);
  mapping.is_trivial |= varying->count == 0;
  mapping.count = std::max(mapping.count, varying->count);
  mapping.varying.push_back(std::move(*varying));
}

void add_fixed(Item item, std::string tag, Mapping& mapping) {
  mapping.fixed.items.push_back(std::move(item));
  mapping.fixed.tags.push_back(std::move(tag));
}

// What mapply() does once it has its arguments.
void finish_parallel_vectors(Mapping& mapping) {
  if (mapping.drops_names) mapping.names = {};
  if (!mapping.problem.empty() || mapping.is_trivial) return;
  mapping.is_trivial = mapping.varying.empty();
  for (const Varying& varying : mapping.varying) {
    const bool has_names = &varying == mapping.varying.data() && mapping.names.get() != R_NilValue;
    if (mapping.count % varying.count != 0 || (has_names && varying.count != mapping.count))
      mapping.problem = "its vectors differ in length; use rep_len() to make them agree";
  }
}

// Empty unless they are different axes of x.
std::vector<int> margins_of(const Object& x, SEXP given) {
  std::vector<int> margins;
  if ((TYPEOF(given) != REALSXP && TYPEOF(given) != INTSXP) || Rf_isObject(given) == TRUE)
    return {};
  const Protected numbers(Rf_coerceVector(given, REALSXP));
  for (R_xlen_t k = 0; k < XLENGTH(numbers); ++k) {
    const double axis = REAL_ELT(numbers, k);
    if (!(axis >= 1 && axis <= static_cast<double>(x.shape.dim.size())) ||
        std::count(margins.begin(), margins.end(), static_cast<int>(axis) - 1) != 0) {
      return {};
    }
    margins.push_back(static_cast<int>(axis) - 1);
  }
  return margins;
}

// replicate()'s expression as a function of the iteration.
SEXP replicated(const Node& expression, SEXP frame) {
  static const Root& formals = *new Root(call_r("cudr", "iteration_formals"));
  return evaluate(Rf_lang3(Rf_install("function"), formals, origin_of(expression)), frame);
}

}  // namespace

bool is_vectorized(SEXP function) {
  static SEXP mark = Rf_install("vectorize.args");
  return TYPEOF(function) == CLOSXP && Rf_isObject(function) != TRUE &&
         R_existsVarInFrame(closure_environment(function), mark) == TRUE &&
         Rf_asLogical(call_r("cudr", "is_vectorized", {function})) == TRUE;
}

Operand& Region::take(const Node& node, int position, Mapping& mapping) {
  return mapping.operands[position] = evaluate(node[position]);
}

void Region::read_function(const Node& node, int position, Mapping& mapping) {
  SEXP function = take(node, position, mapping).value();
  if (is_one_string(function))
    function = function_if_any(Rf_installTrChar(STRING_ELT(function, 0)), frame_);
  if (function == nullptr || Rf_isFunction(function) != TRUE) {
    mapping.problem = "its FUN is not a function";
    return;
  }
  mapping.function_position = position;
  mapping.function = Root(function);
  SEXP original = original_of(function);
  if (row_of(original) == nullptr && !is_helper(original) && !is_vectorized(original) &&
      (TYPEOF(original) != CLOSXP || is_standard_environment(closure_environment(original)))) {
    mapping.problem = no_rule_for(node[position].is(Node::Kind::kCall) ? "" : node[position].text);
  }
}

// Only R knows whether another function evaluates its further arguments.
void Region::read_further(const Node& node, const std::vector<int>& positions, Mapping& mapping) {
  if (positions.empty() || !mapping.problem.empty() || mapping.is_trivial) return;
  SEXP function = original_of(mapping.function);
  const auto has_effects = [&](int position) {
    return calls_any(node[position], {"stop", "warning", "message", "cat", "print", "<-", "<<-"});
  };
  if (std::any_of(positions.begin(), positions.end(), has_effects) ||
      (is_helper(function) && calls_any(*read_closure(function), {"<<-"}))) {
    mapping.problem =
        "it matters when its further arguments are evaluated; name them in the function instead";
    return;
  }
  if (row_of(function) == nullptr &&
      (!is_helper(function) || Script::of(read_closure(function)).reads_argument_code)) {
    mapping.problem = no_rule_for(node[mapping.function_position].text);
    return;
  }
  for (const int position : positions) {
    if (node[position].is_name("...")) {
      const Protected dots(
          cudr::evaluate(Rf_lang2(function_of(builtin_named("list")), R_DotsSymbol), frame_));
      mapping.fixed = from_arguments(dots);
      for (R_xlen_t k = 0; k < XLENGTH(dots); ++k)
        mapping.fixed_values.emplace_back(VECTOR_ELT(dots, k));
      continue;
    }
    add_fixed(take(node, position, mapping).item(), node.arguments[position].name, mapping);
    mapping.fixed_values.emplace_back(mapping.operands[position].value());
  }
}

void Region::read_replicate(const Node& node, const Matching& matching, Mapping& mapping) {
  const std::vector<int>& given = matching.formals;
  Operand& count = take(node, given[0], mapping);
  mapping.is_trivial = count.is_object() || !count.item()->is_scalar() ||
                       !(count.item()->value >= 1) || count.item()->type == Type::kLogical;
  if (mapping.is_trivial) return;
  Operand iterations(mapping.over = apply("seq_len", {count.item()}));
  add_varying(iterations, "", mapping);
  mapping.function = Root(replicated(node[given[1]], frame_));
  mapping.shaping = Shaping::kArray;
  if (given[2] >= 0) read_simplify(take(node, given[2], mapping).value(), mapping);
}

void Region::read_sapply(Syntax syntax, const Node& node, const Matching& matching,
                         Mapping& mapping) {
  const std::vector<int>& given = matching.formals;
  read_function(node, given[1], mapping);
  if (mapping.function.get() == R_NilValue) return;
  Operand& over = take(node, given[0], mapping);
  if (mapping.problem.empty()) add_varying(over, "", mapping);
  mapping.is_trivial |= over.item()->is_data && over.item()->shape.length == 0;
  if (!mapping.problem.empty() || mapping.is_trivial) return;
  if (is_numbers(over) || is_plain_list(over.value())) mapping.over = over.item();
  if (syntax == Syntax::kLapply) mapping.shaping = Shaping::kList;
  if (syntax == Syntax::kSapply && given[3] >= 0)
    read_simplify(take(node, given[3], mapping).value(), mapping);
  if (syntax == Syntax::kVapply) {
    mapping.shaping = Shaping::kChecked;
    mapping.model = take(node, given[2], mapping).item();
  }
  if (syntax != Syntax::kLapply && given[4] >= 0)
    read_use_names(take(node, given[4], mapping).value(), mapping);
  if (is_strings(over) && (syntax == Syntax::kLapply || mapping.drops_names))
    mapping.names = names_of(over);
  // sapply() keeps the names of X either way.
  mapping.drops_names &= syntax == Syntax::kVapply;
  read_further(node, matching.dots, mapping);
}

void Region::read_mapply(Syntax syntax, const Node& node, const Matching& matching,
                         Mapping& mapping) {
  read_function(node, matching.formals[0], mapping);
  if (!mapping.problem.empty()) return;
  // Map() passes its further arguments on to mapply().
  Operand more(R_NilValue);
  if (syntax == Syntax::kMap) mapping.shaping = Shaping::kList;
  for (int position = 0; position < static_cast<int>(node.arguments.size()); ++position) {
    const std::string& tag = node.arguments[position].name;
    if (position == matching.formals[0]) continue;
    if (tag == "FUN" || (tag == "SIMPLIFY" && syntax == Syntax::kMap)) {
      mapping.is_trivial = true;
      return;
    }
    Operand& operand = take(node, position, mapping);
    if (tag == "MoreArgs") {
      more = operand;
    } else if (tag == "SIMPLIFY") {
      read_simplify(operand.value(), mapping);
    } else if (tag == "USE.NAMES") {
      read_use_names(operand.value(), mapping);
    } else {
      add_varying(operand, tag, mapping);
    }
  }
  if (more.value() != R_NilValue && (TYPEOF(more.value()) != VECSXP || more.is_object())) {
    mapping.problem = "its MoreArgs is not a plain list";
  } else if (more.value() != R_NilValue) {
    mapping.fixed = from_arguments(more.value());
  }
  finish_parallel_vectors(mapping);
  // USE.NAMES affects only the names from the first vector, so the results keep their own.
  mapping.drops_names = false;
}

void Region::read_vectorized(SEXP function, const Node& node, Mapping& mapping) {
  SEXP settings = closure_environment(function);
  const auto setting = [&](const char* name) { return cudr::evaluate(Rf_install(name), settings); };
  mapping.function = Root(setting("FUN"));
  const Tree shape = read_closure(function);
  const Matching matching = match_arguments(shape->arguments, argument_names(node));
  mapping.is_trivial = !matching.problem.empty() || !matching.dots.empty();
  if (mapping.is_trivial) return;
  read_simplify(setting("SIMPLIFY"), mapping);
  read_use_names(setting("USE.NAMES"), mapping);
  const Protected vectorized(setting("vectorize.args"));
  for (std::size_t k = 0; k < matching.formals.size(); ++k) {
    if (matching.formals[k] < 0) continue;
    const std::string& name = shape->arguments[k].name;
    Operand& operand = take(node, matching.formals[k], mapping);
    if (Rf_asLogical(call_r("base", "%in%", {Protected(r_string(name)), vectorized})) == TRUE) {
      add_varying(operand, name, mapping);
    } else {
      add_fixed(operand.item(), name, mapping);
    }
  }
  finish_parallel_vectors(mapping);
  mapping.drops_names = false;
}

void Region::read_apply(const Node& node, const Matching& matching, Mapping& mapping) {
  const std::vector<int>& given = matching.formals;
  read_function(node, given[2], mapping);
  if (!mapping.problem.empty()) return;
  Operand array = take(node, given[0], mapping);
  if (array.is_rs() && array.is_object() && is_plain_list(array.value()))
    array = Operand(call_r("base", "as.matrix", {array.value()}));
  if (!is_numbers(array) || array.item()->shape.dim.size() < 2) {
    mapping.problem = "its X is not a plain matrix or array of numbers; as.matrix() gives one";
    return;
  }
  const Item& x = array.item();
  Varying slices{Varying::Kind::kSlices, x, 1};
  slices.margins = margins_of(*x, take(node, given[1], mapping).value());
  mapping.is_trivial = x->shape.length == 0;
  if (slices.margins.empty()) mapping.problem = "its MARGIN is not the numbers of different axes";
  for (const int axis : slices.margins) slices.count *= x->shape.dim[axis];
  mapping.count = slices.count;
  mapping.varying = {slices};
  if (given[4] >= 0) read_simplify(take(node, given[4], mapping).value(), mapping);
  const bool has_titles = x->has_labels() && x->shape.dimnames.get() != R_NilValue &&
                          Rf_getAttrib(x->shape.dimnames, R_NamesSymbol) != R_NilValue;
  mapping.shaping =
      mapping.shaping == Shaping::kSimplified && !has_titles ? Shaping::kMargins : Shaping::kOwn;
  read_further(node, matching.dots, mapping);
}

}  // namespace cudr::compiler
