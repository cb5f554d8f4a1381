// Calls of the table's rows, and of helpers, which are inlined.

#include "compiler/ir/walk.h"
#include "compiler/translate/lists.h"
#include "compiler/translate/precision.h"
#include "compiler/translate/text.h"
#include "compiler/translate/translator.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;

constexpr int kDeepestCall = 100;

// The row's rule for these arguments. It is empty unless one is complex, and may be then.
Lower complex_rule_for(Builder& builder, const Builtin& row, const Values& arguments) {
  const auto is_complex = [](const Value& x) { return x.type == Type::kComplex; };
  if (std::none_of(arguments.begin(), arguments.end(), is_complex)) return nullptr;
  const Lower* rule = complex_rule_of(row);
  if (rule == nullptr) builder.refuse(no_complex_rule(row));
  return *rule;
}

bool may_signal(const Block& block) {
  return may_warn(block) || may_fail(block) ||
         any_term(block, [](const Term& x) { return x.is(op::kFlag); });
}

bool mentions_outside_functions(const Node& code, const std::string& name) {
  return code.is_name(name) ||
         (code.is(Node::Kind::kCall) &&
          (code.text == name ||
           std::any_of(code.arguments.begin(), code.arguments.end(), [&](const Branch& each) {
             return mentions_outside_functions(*each.value, name);
           })));
}

// Whether a helper only makes a function that reads its argument, which R evaluates no sooner.
bool may_be_read_late(const Node& body, const std::string& name) {
  const std::vector<const Node*> statements = statements_of(body);
  const auto is_function = [](const Branch& each) { return each.value->is(Node::Kind::kFunction); };
  const auto makes_function = [&](const Node& x) {
    return x.is(Node::Kind::kFunction) ||
           ((x.calls("return") || x.calls("list")) &&
            std::any_of(x.arguments.begin(), x.arguments.end(), is_function));
  };
  return !statements.empty() && makes_function(*statements.back()) &&
         count_mentions(body, name) != 0 && !mentions_outside_functions(body, name);
}

int count_assignments(const Node& code, const std::string& name) {
  if (!code.is(Node::Kind::kCall)) return 0;
  int count = code.is_assignment() && assigned_variable(code[0]).text == name ? 1 : 0;
  for (const Branch& each : code.arguments) count += count_assignments(*each.value, name);
  return count;
}

bool reads_reassigned(const Node& code, const Node& body) {
  const Names names = read_first(code);
  const Names given = read_first(body);
  return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
    return count_assignments(body, name) + given.count(name) > 1;
  });
}

// The function whose attributes the row's result may have, if any.
std::string attributes_passed_on(const Builtin& row, const Values& operands, const Value& result) {
  static const Names kDropping = {"c",       "as.double", "as.integer", "as.logical", "as.vector",
                                  "[[",      "seq_along", "seq_len",    "matrix",     "array",
                                  "cbind",   "rbind",     "%*%",        "crossprod",  "tcrossprod",
                                  "rowSums", "colSums",   "rowMeans",   "colMeans",   "quantile",
                                  "var",     "sd",        "cov",        "cor",        "cumsum",
                                  "which",   "order",     "unlist",     "as.matrix",  "apply"};
  if (row.role == Role::kMarker || row.name == "determinant") return result.attributes_of;
  const auto carrier = std::find_if(operands.begin(), operands.end(),
                                    [](const Value& x) { return !x.attributes_of.empty(); });
  if (carrier == operands.end() || !result.is(Kind::kData)) return "";
  const std::string& function = carrier->attributes_of;
  if (row.name == "as.matrix" && function != "dist") return function;
  if (row.role == Role::kSummary || row.role == Role::kShape || kDropping.count(row.name) != 0)
    return "";
  // A part of a table is a table.
  const bool is_table = function == "table" || function == "tapply";
  if (row.name == "[" && (!is_table || result.is_scalar() || carrier != operands.begin()))
    return "";
  const bool keeps_all = row.labels == Labels::kOperands && result.type != Type::kLogical;
  return function == "dist" && !keeps_all ? "a function of dist" : function;
}

// A Bool for whether x is NULL, where the rows see an empty vector.
Expr is_null_now(const Value& x) {
  const bool may_be = x.is(Kind::kOptional) && x.text == kNullOrEmpty;
  return may_be ? is_true(x.fields[1].scalar) : boolean(x.is(Kind::kNull));
}

// The row's result, mended where R treats NULL and an empty vector differently. `nulls` says which
// arguments are NULL, and `first` is the position of the row's first formal among them.
Value minding_null(Builder& builder, const Builtin& row, const Exprs& nulls, int first,
                   const Value& result) {
  static const Names kKeeping = {"c", "[", "rev", "sort", "rep", "as.vector"};
  static const Names kDiffering = {"mean",      "median",     "is.numeric",
                                   "is.double", "is.integer", "is.logical"};
  const bool keeps = kKeeping.count(row.name) != 0;
  if (!result.is(Kind::kData) || (!keeps && kDiffering.count(row.name) == 0)) return result;
  Expr is_null = first >= 0 ? nulls[first] : boolean(true);
  for (const Expr& each : row.name == "c" ? nulls : Exprs()) is_null = both(is_null, each);
  if (is_null->is_constant(0) || (is_null->is_constant() && row.role == Role::kShape))
    return result;
  const bool can_be_null =
      keeps && !result.is_scalar() && result.dims.empty() && !is_labelled(result);
  builder.expect(
      either(negation(is_null), both(boolean(can_be_null), equal(result.length, index(0)))),
      "its operand is NULL; start it as numeric()");
  if (!can_be_null) return result;
  Value optional = value_of(Kind::kOptional, kNullOrEmpty);
  optional.fields = {result, scalar_value(is_null)};
  return optional;
}

// Whether R takes an argument of that name as an option, where the row would take it as data.
bool is_unknown_option(const Builtin& row, const std::string& tag) {
  if (row.name == "c") return tag == "use.names" || tag == "recursive";
  if (row.name == "data.frame") return tag == "check.rows" || tag == "fix.empty.names";
  return (row.name == "cbind" || row.name == "rbind") && tag == "deparse.level";
}

// Turns lists among the arguments into matrices or vectors, where R's own function does. It gives
// the row to call, which is another only for cbind() of data frames.
const Builtin& row_for_lists(Translator& t, const Builtin& row, Values& arguments) {
  static const Names kOfMatrices = {"rowSums", "colSums", "rowMeans", "colMeans", "apply",
                                    "t",       "cor",     "cov",      "var"};
  for (Value& x : arguments) {
    if (!x.is(Kind::kList)) continue;
    if (row.name == "cbind" && is_frame(t, x)) return builtin_named("frames_side_by_side");
    const std::string tag = x.tag;
    if (kOfMatrices.count(row.name) != 0 && (row.name != "apply" || &x == arguments.data()))
      x = lower(t, "as.matrix", {x});
    if (x.text == "factor" && (row.name == "as.integer" || row.name == "as.double")) {
      x = t.field(x, "codes", Lookup::Mode::kElement);
    } else if (row.name == "as.double" || row.name == "as.integer") {
      for (const Value& field : expanded(t, x).fields) {
        if (!field.is_scalar() || field.is_factor)
          t.refuse("each element of the list must be one number");
      }
      x = lower(t, "unlist", {x});
    }
    x.tag = tag;
  }
  return row;
}

}  // namespace

// An argument that may warn or fail is put off until the helper reads it, as in R. It is translated
// anew at each reading, which is the same as once unless it draws or assigns.
Value Translator::value_or_promise(const Node& code, const std::string& name) {
  const int draws = draw_count_;
  Value value;
  const auto work = nested([&] {
    value = translate(code);
    if (value.is_scalar()) value.scalar = let(value.scalar);
  });
  if (draws != draw_count_ || !may_signal(*work)) {
    emit({Statement::Kind::kSplice, nullptr, {}, work});
    return value;
  }
  reachable_ = true;
  value =
      value_of(Kind::kUnset, concat("`", name, "` may never be read; compute it before the call"));
  value.function = &code;
  value.scope = scope_;
  return value;
}

void Translator::bind_default(const std::string& name) {
  const auto entry = scope_->defaults.find(name);
  if (entry == scope_->defaults.end()) return;
  const Node& code = *entry->second;
  scope_->defaults.erase(entry);
  // Other defaults that it reads must outlive a translation of it that is put off.
  const Names inputs = read_first(code);
  for (const auto& [other, unused] : std::map(scope_->defaults)) {
    if (inputs.count(other) != 0 || calls_any(code, {other})) bind_default(other);
  }
  const bool is_needed =
      scope_->is_cudrs || scope_->assigned.has(name) || surely_reads(*scope_->body, name);
  bind(name, is_needed ? translate(code) : value_or_promise(code, name), true);
}

Values Translator::helper_arguments(const Node& call, const Node& function) {
  const Matching matching = match_arguments(function.arguments, argument_names(call));
  if (count_mentions(call, "...") != 0 || !matching.problem.empty())
    return translate_arguments(call);
  const Assigned assigned = assigned_in(*function.head);
  Values values;
  for (std::size_t k = 0; k < call.arguments.size(); ++k) {
    const Node& code = call[k];
    const auto formal =
        std::find(matching.formals.begin(), matching.formals.end(), static_cast<int>(k));
    const std::string name = formal == matching.formals.end()
                                 ? ""
                                 : function.arguments[formal - matching.formals.begin()].name;
    const Value* passed_on = code.is(Node::Kind::kName) ? bound(code.text) : nullptr;
    if (!name.empty() && may_be_read_late(*function.head, name) && scope_->body != nullptr &&
        reads_reassigned(code, *scope_->body))
      refuse(concat("`", name, "` may be read only after its value has changed; call force(", name,
                    ")"));
    if (!assigned_in(code).part.empty()) refuse("assign before the call, not within an argument");
    if (name.empty() || assigned.has(name) || surely_reads(*function.head, name)) {
      values.push_back(translate(code));
    } else if (passed_on != nullptr && passed_on->is_promise()) {
      values.push_back(*passed_on);
    } else {
      if (!assigned_in(code).all().empty())
        refuse("assign before the call, not within an argument");
      values.push_back(value_or_promise(code, name));
    }
    values.back().tag = call.arguments[k].name;
  }
  return values;
}

Value lower(Translator& translator, std::string_view name, Values arguments) {
  for (Value& argument : arguments) argument.tag.clear();
  return translator.bind_arguments_and_lower(builtin_named(name), std::move(arguments));
}

Value Translator::call_definition(const char* name, Values arguments) {
  if (room == nullptr) refuse("the device takes these arguments only within a parallel loop");
  return call_helper(look_outside(Lookup::Mode::kInternal, name, Lookup::kFrame),
                     std::move(arguments), name);
}

const Node* Translator::code_of_argument(std::size_t k, std::size_t count) const {
  static const Names kNaming = {"cbind", "rbind", "data.frame"};
  const bool is_plain = row_call_ != nullptr && kNaming.count(row_call_->text) != 0 &&
                        row_call_->arguments.size() == count &&
                        count_mentions(*row_call_, "...") == 0;
  return is_plain ? &(*row_call_)[k] : nullptr;
}

Value Translator::bind_arguments_and_lower(const Builtin& given, Values arguments) {
  static const Names kOfOptionals = {"is.null", "inherits", "length"};
  Exprs nulls;
  for (const Value& argument : arguments) nulls.push_back(is_null_now(argument));
  if (given.role != Role::kMarker && kOfOptionals.count(given.name) == 0) {
    for (Value& argument : arguments) argument = narrowed(*this, argument);
  }
  for (const Value& argument : arguments) {
    if (is_unknown_option(given, argument.tag))
      refuse(concat("`", argument.tag, "` is not supported; leave it out"));
  }
  const Builtin& row = row_for_lists(*this, given, arguments);
  if (row.lower == nullptr) refuse(concat("`", row.name, "` works only outside loops"));
  const std::vector<std::string> tags = tags_of(arguments);
  if (row.name.find_first_of("+-*/^%<>=&|:") == 0 && !join(tags, "").empty())
    refuse("an operator ignores the names of its operands; leave them out");
  const Matching matching = match_arguments(row.formals, tags);
  if (!matching.problem.empty() && row.fuller_definition != nullptr)
    return call_definition(row.fuller_definition, arguments);
  if (!matching.problem.empty()) refuse(matching.problem);
  Values ordered;
  for (std::size_t k = 0; k < row.formals.size(); ++k) {
    const Branch& formal = row.formals[k];
    if (formal.name == "...") continue;
    Value value = matching.formals[k] >= 0 ? arguments[matching.formals[k]] : Value();
    if (value.is(Kind::kAbsent) && formal.value->is(Node::Kind::kEmpty)) {
      refuse(concat("the argument `", formal.name, "` is missing"));
    }
    ordered.push_back(value.is(Kind::kAbsent) ? literal(*formal.value) : std::move(value));
    ordered.back().tag.clear();
  }
  for (const int position : matching.dots) ordered.push_back(arguments[position]);
  if (std::optional<Value> result = lower_on_text(*this, row, ordered)) return *result;
  const Lower of_complex = complex_rule_for(*this, row, ordered);
  Value result = (of_complex != nullptr ? of_complex : row.lower)(*this, ordered);
  // With a statement of its own, this call is the one that is quoted if it has no derivative.
  if (derivative_order_ > 0 && result.is_scalar() && !is_whole(result.type) &&
      !result.scalar->uniform)
    result.scalar = let(result.scalar);
  pass_on_labels(*this, row, ordered, result);
  result.attributes_of = attributes_passed_on(row, ordered, result);
  result.tag.clear();
  // Definitions count on an empty vector.
  if (room == nullptr || scope_->is_cudrs || matching.formals.empty()) return result;
  return minding_null(*this, row, nulls, matching.formals[0], result);
}

Value Translator::call(const Value& function, Values arguments) {
  if (function.is(Kind::kString)) {
    return call(find(function.text, Lookup::Mode::kFunction), std::move(arguments));
  }
  if (!function.is(Kind::kFunction)) {
    refuse(function.is(Kind::kUnset) ? function.text : "a function is needed");
  }
  if (function.builtin == nullptr) return call_helper(function, std::move(arguments), "helper");
  if (!function.fields.empty()) return call_derivative(function, std::move(arguments));
  if (!rounds_to_single()) return bind_arguments_and_lower(*function.builtin, std::move(arguments));
  round_operands(*this, *function.builtin, arguments);
  return bind_arguments_and_lower(sampler_in_single(*function.builtin), std::move(arguments));
}

void Translator::bind_formals(const Node& function, Values arguments) {
  const Matching matching = match_arguments(function.arguments, tags_of(arguments));
  if (!matching.problem.empty()) refuse(matching.problem);
  Value dots = value_of(Kind::kList);
  for (const int position : matching.dots) dots.fields.push_back(arguments[position]);
  for (std::size_t k = 0; k < function.arguments.size(); ++k) {
    const Branch& formal = function.arguments[k];
    const int position = matching.formals[k];
    if (formal.name == "...") {
      bind(formal.name, dots, true);
      continue;
    }
    if (position >= 0 && !arguments[position].is(Kind::kAbsent)) {
      bind(formal.name, arguments[position], true);
      continue;
    }
    scope_->left_out.insert(formal.name);
    bind(formal.name, Value());
    if (!formal.value->is(Node::Kind::kEmpty)) scope_->defaults[formal.name] = formal.value.get();
  }
  // R evaluates a default when it is first needed, which is the same unless its inputs change.
  const Names needed = read_first(*function.head);
  for (const auto& [name, expression] : std::map(scope_->defaults)) {
    for (const std::string& input : read_first(*expression)) {
      if (!scope_->assigned.has(input)) continue;
      refuse(concat("the default of `", name, "` uses `", input,
                    "`, which the helper assigns; pass the argument"));
    }
    if (needed.count(name) != 0 || calls_any(*function.head, {name})) bind_default(name);
  }
  scope_->defaults.clear();
  scope_->at_entry = scope_->bindings;
}

Value Translator::call_helper(const Value& function, Values arguments, const std::string& name) {
  const Setting<int> depth(call_depth_, call_depth_ + 1);
  if (call_depth_ > kDeepestCall) {
    refuse(concat("helpers call one another more than ", kDeepestCall,
                  " deep; if one is recursive, write it as a loop"));
  }
  // A macro has the name of its row.
  if (!function.text.empty()) complex_rule_for(*this, builtin_named(function.text), arguments);
  Scope& scope = new_scope(*function.function->head, function.scope, function.lookup);
  const Setting<Scope*> setting(scope_, &scope);
  const bool searches = !function.text.empty() && builtin_named(function.text).is_search;
  const Setting<const char*> within(search,
                                    searches ? builtin_named(function.text).name.c_str() : search);
  const Node* outermost = users_site != nullptr ? users_site : site;
  const Setting<const Node*> blamed(users_site,
                                    scope.is_cudrs || search != nullptr ? outermost : nullptr);
  scope.function = function.function;
  bind_formals(*function.function, std::move(arguments));
  return run_body(scope, name);
}

Value Translator::evaluate_apart(const Node& body, const Values& data) {
  const Setting<int> depth(call_depth_, call_depth_ + 1);
  Scope& scope = new_scope(body, scope_, Lookup::kFrame);
  const Setting<Scope*> setting(scope_, &scope);
  for (const Value& field : data) {
    if (count_mentions(body, field.tag) != 0 && bound(field.tag) == nullptr)
      bind(field.tag, field, true);
  }
  return run_body(scope, "helper");
}

Value Translator::run_body(Scope& scope, const std::string& name) {
  const Setting<bool> in_thread(whole_vector_, false);
  const auto declarations = placeholder();
  const bool is_wanted = !drops_result_ || call_depth_ > 1;
  Value result;
  const auto body = nested([&] {
    scope.top = place();
    result = translate(*scope.body, is_wanted);
    if (reachable_) scope.returns.push_back(arm(result));
  });
  scope.has_ended = true;
  if (!is_wanted) {
    emit({Statement::Kind::kScope, nullptr, {}, body, {}, scope.label});
    return value_of(Kind::kNull);
  }
  const auto leaves = [&](const Statement& s) {
    return s.kind == Statement::Kind::kLeave && s.number == scope.label;
  };
  const bool falls_out = scope.returns.size() == 1 && !any_statement(*body, leaves);
  if (falls_out) result = scope.returns[0].value;
  const bool is_constant = result.is_scalar() && result.scalar->is_constant();
  reachable_ = !scope.returns.empty();
  if (falls_out && (!result.is_scalar() || is_constant || !result.labels.empty())) {
    emit({Statement::Kind::kSplice, nullptr, {}, body});
    if (result.is_scalar()) result.scalar = let(result.scalar);
    return result;
  }
  result = merge_values(name + "_result", scope.returns, *declarations,
                        [](const Arm& path) { return &path.value; });
  if (result.is(Kind::kUnset) && reachable_) refuse("the helper returns different kinds of value");
  emit({Statement::Kind::kScope, nullptr, {}, body, {}, scope.label, name});
  return result;
}

}  // namespace cudr::compiler
