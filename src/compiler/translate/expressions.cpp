// Expressions and calls.

#include "../inst/cuda/cudr/report.h"
#include "compiler/translate/translator.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;

constexpr int kDeepestCall = 40;

const Rows kRows = {
    {"{", "", Syntax::kBraces},
    {"(", "", Syntax::kParentheses},
    {"<-", "", Syntax::kAssign},
    {"=", "", Syntax::kAssign},
    {"if", "", Syntax::kIf},
    {"for", "", Syntax::kFor},
    {"while", "", Syntax::kWhile},
    {"repeat", "", Syntax::kRepeat},
    {"break", "", Syntax::kBreak},
    {"next", "", Syntax::kNext},
    {"return", "", Syntax::kReturn},
    {"&&", "", Syntax::kAnd},
    {"||", "", Syntax::kOr},
    {"$", "", Syntax::kField},
    {"::", "", Syntax::kNamespace},
    {"stop", "", Syntax::kStop},
    {"warning", "", Syntax::kWarning},
    {"stopifnot", "", Syntax::kStopIfNot},
    {"missing", "", Syntax::kMissing},
    {"list", "", Syntax::kList},
    {"switch", "", Syntax::kSwitch},
    {"sapply", "X, FUN, ..., simplify?, USE.NAMES?", Syntax::kSapply},
    {"vapply", "X, FUN, FUN.VALUE, ..., USE.NAMES?", Syntax::kVapply},
    {"replicate", "n, expr", Syntax::kReplicate},
};

Value literal(const Node& node) {
  if (node.is(Node::Kind::kNumber)) return scalar_value(constant(node.type, node.number));
  if (node.is(Node::Kind::kString)) return value_of(Kind::kString, node.text);
  return value_of(node.is(Node::Kind::kNull) ? Kind::kNull : Kind::kAbsent);
}

std::vector<std::string> tags_of(const Values& values) {
  std::vector<std::string> tags;
  for (const Value& value : values) tags.push_back(value.tag);
  return tags;
}

}  // namespace

Value Translator::translate(const Node& node, bool wanted) {
  switch (node.kind) {
    case Node::Kind::kName:
      return read_name(node.text);
    case Node::Kind::kCall:
      return translate_call(node, wanted);
    case Node::Kind::kFunction: {
      Value function = value_of(Kind::kFunction);
      function.function = &node;
      function.scope = scope_;
      return function;
    }
    case Node::Kind::kOther:
      refuse_at(&node, "only numbers and logicals can be computed with");
    default:
      return literal(node);
  }
}

Values Translator::translate_arguments(const Node& call, std::size_t first) {
  Values values;
  for (std::size_t k = first; k < call.arguments.size(); ++k) {
    values.push_back(translate(call[k]));
    values.back().tag = call.arguments[k].name;
    if (!call[k].is_name("...")) continue;
    const Values dots = std::move(values.back().fields);
    values.pop_back();
    values.insert(values.end(), dots.begin(), dots.end());
  }
  return values;
}

Value Translator::translate_call(const Node& node, bool wanted) {
  const bool groups = node.calls("{") || node.calls("(");
  const Setting<const Node*> setting(site, groups && site != nullptr ? site : &node);
  const Value function = callee(node);
  if (function.builtin == nullptr) {
    return call_helper(function, translate_arguments(node),
                       node.text.empty() ? "helper" : node.text);
  }
  if (function.builtin->role == Role::kSyntax) {
    if (node.text != function.builtin->name && !node.text.empty()) {
      refuse(concat("`", function.builtin->name, "` must be called by its own name"));
    }
    return translate_syntax(*function.builtin, node, wanted);
  }
  if (function.builtin->name == "ifelse" && node.arguments.size() == 3 &&
      join(argument_names(node), "").empty()) {
    return if_else(node);
  }
  return call(function, translate_arguments(node));
}

Value Translator::translate_syntax(const Builtin& row, const Node& node, bool wanted) {
  const std::size_t count = node.arguments.size();
  const auto has = [&](std::size_t least, std::size_t most) {
    if (count < least || count > most) refuse("it has the wrong number of arguments");
  };
  Value result = value_of(Kind::kNull);
  switch (row.syntax) {
    case Syntax::kBraces:
    case Syntax::kParentheses:
      for (std::size_t k = 0; k < count && reachable_; ++k) {
        result = translate(node[k], wanted && k + 1 == count);
      }
      break;
    case Syntax::kAssign:
      has(2, 2);
      return assignment(node, wanted);
    case Syntax::kIf:
      has(2, 3);
      return branch(node, wanted);
    case Syntax::kFor:
    case Syntax::kWhile:
    case Syntax::kRepeat:
      has(1, 3);
      serial_loop(node);
      break;
    case Syntax::kBreak:
    case Syntax::kNext:
      jump(row.syntax == Syntax::kBreak);
      break;
    case Syntax::kReturn:
      if (at_root())
        refuse("return() would end the loop early; collect the results and test them after it");
      if (count != 0) result = translate(node[0]);
      if (!reachable_) break;
      scope_->returns.push_back(arm(result));
      emit({Statement::Kind::kLeave, nullptr, {}, {}, {}, scope_->label});
      reachable_ = false;
      break;
    case Syntax::kAnd:
    case Syntax::kOr:
      has(2, 2);
      return short_circuit(node, row.syntax == Syntax::kAnd);
    case Syntax::kField:
      has(2, 2);
      return field(translate(node[0]), node[1].text, Lookup::Mode::kField);
    case Syntax::kNamespace:
      has(2, 2);
      return look_outside(Lookup::Mode::kExported, concat(node[0].text, "::", node[1].text),
                          Lookup::kFrame);
    case Syntax::kStop:
      stop(node);
      break;
    case Syntax::kWarning:
      warning(node);
      break;
    case Syntax::kStopIfNot:
      stop_if_not(node);
      break;
    case Syntax::kMissing:
      has(1, 1);
      if (at_root()) refuse("test missing() before the loop");
      return scalar_value(boolean(scope_->left_out.count(node[0].text) != 0));
    case Syntax::kList:
      result = value_of(Kind::kList);
      result.fields = translate_arguments(node);
      for (Value& part : result.fields) {
        const std::string tag = part.tag;
        if (part.is_scalar()) part.scalar = snapshot(part.scalar, tag);
        if (!part.sources.empty()) part = materialize(*this, part, tag, part.type);
        part.tag = tag;
      }
      break;
    case Syntax::kSwitch: {
      has(2, count);
      const Value choice = translate(node[0]);
      if (!choice.is(Kind::kString)) refuse("it can choose only by a string; use if and else");
      const Node* picked = switch_case(node, choice.text);
      return picked == nullptr ? result : translate(*picked, wanted);
    }
    default:
      return serial_apply(row, node);
  }
  return result;
}

Value Translator::short_circuit(const Node& node, bool is_and) {
  if (!assigned_in(node[1]).whole.empty()) refuse("assign before the test, not within it");
  const auto operand = [&](const Node& side) {
    const Value value = translate(side);
    if (std::exchange(reachable_, true)) return convert(as_scalar(*this, value), Type::kLogical);
    return constant(Type::kLogical, 0);
  };
  const Expr left = let(operand(node[0]));
  const Expr decisive = constant(Type::kLogical, is_and ? 0 : 1);
  const Expr decides =
      left->never_na ? is_and ? negation(is_true(left)) : is_true(left) : equal(left, decisive);
  bool present = left->never_na;
  const Expr result = choose(
      decides, [&] { return decisive; },
      [&] {
        const Expr right = operand(node[1]);
        present &= right->never_na;
        return left->never_na ? right : is_and ? logical_and(left, right) : logical_or(left, right);
      });
  return scalar_value(present ? known_present(result) : result);
}

void Translator::stop(const Node& node) {
  std::string message;
  int details = 0;
  for (const Branch& part : node.arguments) {
    if (part.name == "call.") continue;
    const bool is_pasted =
        part.value->calls("paste") || part.value->calls("paste0") || part.value->calls("sprintf");
    const Value value = is_pasted ? Value() : translate(*part.value);
    if (value.is(Kind::kString)) {
      message += value.text;
    } else if (value.is_scalar() && details < kMostDetails) {
      run(concat("thread.detail(", details++, ", $0)"), {convert(value.scalar, Type::kDouble)});
      message += value.type == Type::kLogical ? '\1' : value.type == Type::kInteger ? '\2' : '\3';
    } else {
      message += quote(*part.value);
    }
  }
  fail(true, message);
  reachable_ = false;
}

void Translator::warning(const Node& node) {
  std::string message;
  for (const Value& part : translate_arguments(node)) {
    if (!part.tag.empty()) continue;
    if (!part.is(Kind::kString)) refuse("a loop warns only once, so give a fixed message");
    message += part.text;
  }
  kernel().warnings.emplace_back(new_flag(), message);
  raise_flag(kernel().warnings.back().first);
}

void Translator::stop_if_not(const Node& node) {
  for (const Branch& part : node.arguments) {
    const Value claim = as_data(*this, translate(*part.value));
    const char* verdict = claim.is_scalar() ? " is not TRUE" : " are not all TRUE";
    const std::string message = part.name.empty() ? quote(*part.value) + verdict : part.name;
    if (claim.type != Type::kLogical) refuse("each condition must be logical");
    repeat(claim.length, [&](const Expr& k) { require(is_true(claim.at(k)), message); });
  }
}

Value lower(Translator& translator, std::string_view name, Values arguments) {
  for (Value& argument : arguments) argument.tag.clear();
  return translator.bind_arguments_and_lower(builtin_named(name), std::move(arguments));
}

Value Translator::bind_arguments_and_lower(const Builtin& row, Values arguments) {
  if (row.lower == nullptr) refuse(concat("`", row.name, "` works only outside loops"));
  const Matching matching = match_arguments(row.formals, tags_of(arguments));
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
  Value result = row.lower(*this, ordered);
  result.tag.clear();
  return result;
}

Value Translator::call(const Value& function, Values arguments) {
  if (function.is(Kind::kString)) {
    return call(find(function.text, Lookup::Mode::kFunction), std::move(arguments));
  }
  if (!function.is(Kind::kFunction)) {
    refuse(function.is(Kind::kUnset) ? function.text : "a function is needed");
  }
  if (function.builtin == nullptr) return call_helper(function, std::move(arguments), "helper");
  return bind_arguments_and_lower(*function.builtin, std::move(arguments));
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
      if (scope_->assigned.whole.count(input) + scope_->assigned.part.count(input) == 0) continue;
      refuse(concat("the default of `", name, "` uses `", input,
                    "`, which the helper assigns; pass the argument"));
    }
    if (needed.count(name) != 0) find(name, Lookup::Mode::kVariable);
  }
  scope_->defaults.clear();
}

Value Translator::call_helper(const Value& function, Values arguments, const std::string& name) {
  const Setting<int> depth(call_depth_, call_depth_ + 1);
  if (call_depth_ > kDeepestCall) refuse("the helper is recursive; write it as a loop");
  Scope& scope = new_scope(*function.function->head, function.scope, function.lookup);
  const Setting<Scope*> setting(scope_, &scope);
  bind_formals(*function.function, std::move(arguments));
  return run_body(scope, name);
}

Value Translator::evaluate_apart(const Node& body) {
  Scope& scope = new_scope(body, scope_, Lookup::kFrame);
  const Setting<Scope*> setting(scope_, &scope);
  return run_body(scope, "helper");
}

Value Translator::run_body(Scope& scope, const std::string& name) {
  const Setting<bool> in_thread(whole_vector_, false);
  const auto declarations = placeholder();
  Value result;
  const auto body = nested([&] {
    result = translate(*scope.body);
    if (reachable_) scope.returns.push_back(arm(result));
  });
  const bool falls_out = reachable_ && scope.returns.size() == 1;
  const bool is_constant = result.is_scalar() && result.scalar->is_constant();
  reachable_ = !scope.returns.empty();
  if (falls_out && (!result.is_scalar() || is_constant)) {
    emit({Statement::Kind::kSplice, nullptr, {}, body});
    return result;
  }
  result = merge_values(name + "_result", scope.returns, *declarations,
                        [](const Arm& path) { return &path.value; });
  if (result.is(Kind::kUnset) && reachable_) refuse("the helper returns different kinds of value");
  if (!result.is_scalar() || result.scalar->is_constant()) {
    emit({Statement::Kind::kScope, nullptr, {}, body, {}, scope.label});
    return result;
  }
  declarations->clear();
  emit({Statement::Kind::kHelper, result.scalar->variable, {}, body, {}, scope.label, name});
  return result;
}

Value Translator::conform(const Value& result, const Value& model) {
  const Value data = as_data(*this, result);
  if (!model.is_given()) return data;
  if (!as_data(*this, model).dims.empty()) refuse("FUN.VALUE must be a plain vector");
  require(equal(data.length, model.length), "values must be the length of FUN.VALUE");
  require(boolean(data.type <= model.type), "values must be the type of FUN.VALUE");
  if (data.type == Type::kFloat) return data;
  const Value converted = map_elements(*this, {data}, model.type, Recycling::kQuiet,
                                       [](const std::vector<Expr>& e) { return e[0]; });
  if (converted.is_scalar()) return converted;
  Value sized = vector_value(*this, model.type, model.length, converted.element, {converted});
  sized.names = data.names;
  return sized;
}

Value Translator::serial_apply(const Builtin& row, const Node& node) {
  const Matching matching = match_arguments(row.formals, argument_names(node));
  const std::size_t needed = row.syntax == Syntax::kVapply ? 3 : 2;
  for (std::size_t k = 0; k < matching.formals.size(); ++k) {
    if ((matching.formals[k] >= 0) != (k < needed) || !matching.problem.empty()) {
      refuse("only its main arguments are supported");
    }
  }
  const auto argument = [&](int k) -> const Node& { return node[matching.formals[k]]; };
  const bool replicates = row.syntax == Syntax::kReplicate;
  const Value first = translate(argument(0));
  const Value over = replicates ? lower(*this, "seq_len", {first}) : as_data(*this, first);
  const Value function = replicates ? Value() : translate(argument(1));
  const Value model = needed == 3 ? translate(argument(2)) : Value();
  Values arguments(1);
  for (const int position : matching.dots) {
    arguments.push_back(translate(node[position]));
    arguments.back().tag = node.arguments[position].name;
  }
  if (needed == 2) expect(less(index(0), over.length), "the result is an empty list; use vapply()");
  Storage* storage = nullptr;
  Expr height;
  const Variable& counter = new_counter(over.length);
  emit({Statement::Kind::kFor, &counter, {over.length}, nested([&] {
          arguments[0] = scalar_value(over.at(read(counter)));
          const Value one =
              conform(replicates ? evaluate_apart(argument(1)) : call(function, arguments), model);
          if (!one.length->uniform) refuse("the results differ in length");
          height = one.length;
          storage = &new_local("results", one.type,
                               over.capacity == nullptr ? nullptr : times(height, over.capacity));
          repeat(height, [&](const Expr& k) {
            store(*storage, plus(k, times(height, read(counter))), one.at(k));
          });
        })});
  kernel().has_serial_loops = true;
  const Value all = stored_value(*this, *storage, times(height, over.length));
  return assume(equal(height, index(1))) ? all : with_dims(*this, all, {height, over.length});
}

}  // namespace cudr::compiler
