// Expressions, and R's special forms.

#include <utility>

#include "compiler/translate/lists.h"
#include "compiler/translate/translator.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;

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
    only_in_loops(
        {"force", "x", Role::kMarker, Labels::kNone, [](Translator&, Values& x) { return x[0]; }}),
    {"sapply", "X, FUN, ..., simplify?, USE.NAMES?", Syntax::kSapply},
    {"vapply", "X, FUN, FUN.VALUE, ..., USE.NAMES?", Syntax::kVapply},
    {"replicate", "n, expr, simplify?", Syntax::kReplicate},
    {"lapply", "X, FUN, ...", Syntax::kLapply},
    {"mapply", "FUN, ..., MoreArgs?, SIMPLIFY?, USE.NAMES?", Syntax::kMapply},
    {"Map", "f, ...", Syntax::kMap},
};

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

void Translator::keep_from_changes(Values& earlier, const Node& next) {
  if (assigned_in(next).part.empty()) return;
  for (Value& value : earlier) value = frozen(*this, value, "operand");
}

Values Translator::translate_arguments(const Node& call, std::size_t first) {
  Values values;
  for (std::size_t k = first; k < call.arguments.size(); ++k) {
    if (!values.empty()) keep_from_changes(values, call[k]);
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
  const Node* quoted = groups && site != nullptr ? site : &node;
  // Messages quote the user's call, and never the definition that stands for it.
  if (users_site != nullptr && scope_->is_cudrs) quoted = users_site;
  const Setting<const Node*> setting(site, quoted);
  if (node.calls("<<-", 2)) return outer_assignment(node, wanted);
  const Value function = callee(node);
  if (function.builtin == nullptr) {
    if (const std::optional<Value> test = test_by_formula(function, node)) return *test;
    return call_helper(function, helper_arguments(node, *function.function),
                       node.text.empty() ? "helper" : node.text);
  }
  if (function.builtin->role == Role::kSyntax) {
    if (node.text != function.builtin->name && !node.text.empty()) {
      refuse(concat("`", function.builtin->name, "` must be called by its own name"));
    }
    return translate_syntax(*function.builtin, node, wanted);
  }
  if (function.builtin->name == "ifelse" && node.arguments.size() == 3 &&
      !has_named_arguments(node)) {
    return if_else(node);
  }
  Values arguments = translate_arguments(node);
  const Setting<const Node*> direct(row_call_, &node);
  return call(function, std::move(arguments));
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
      return early_return(node);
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
      return scalar_value(boolean(is_left_out(node[0].text)));
    case Syntax::kList:
      return list(node);
    case Syntax::kSwitch: {
      has(2, count);
      const Value choice = translate(node[0]);
      if (!choice.is(Kind::kString)) return varying_switch(node, choice, wanted);
      const Node* picked = switch_case(node, choice.text);
      return picked == nullptr ? result : translate(*picked, wanted);
    }
    case Syntax::kModel:
      return model_call(row, node);
    case Syntax::kSpecial:
      return special_call(row, node, wanted);
    case Syntax::kMap:
    case Syntax::kMapply:
      return serial_mapply(row, node);
    default:
      return serial_apply(row, node);
  }
  return result;
}

Value Translator::early_return(const Node& node) {
  if (at_root()) {
    refuse("return() would end the loop early; collect the results and test them after it");
  }
  Value result = node.arguments.empty() ? value_of(Kind::kNull) : translate(node[0]);
  if (std::exchange(reachable_, false)) {
    scope_->returns.push_back(arm(result));
    // Nothing follows a return that every path comes to.
    if (place() != scope_->top) emit({Statement::Kind::kLeave, nullptr, {}, {}, {}, scope_->label});
  }
  return result;
}

bool Translator::is_left_out(const std::string& formal) const {
  if (scope_->left_out.count(formal) == 0) return false;
  // In R, an argument is no longer missing once it has been assigned.
  const auto first = scope_->at_entry.find(formal);
  if (first != scope_->at_entry.end() && first->second.get() != bound(formal))
    refuse("the argument may have been assigned by now; test it before that");
  return true;
}

Value Translator::list(const Node& node) {
  Value result = value_of(Kind::kList);
  result.fields = translate_arguments(node);
  return frozen(*this, result, "part");
}

Value Translator::short_circuit(const Node& node, bool is_and) {
  if (!assigned_in(node[1]).all().empty()) refuse("assign before the test, not within it");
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
      detail(details++, value.scalar);
      message += value.type == Type::kLogical ? '\1' : value.type == Type::kInteger ? '\2' : '\3';
    } else {
      message += quote(*part.value);
    }
  }
  fail(true, message);
  reachable_ = false;
}

void Translator::warning(const Node& node) {
  static const Names kOptions = {"call.", "immediate.", "noBreaks.", "domain"};
  std::string message;
  for (const Value& part : translate_arguments(node)) {
    if (kOptions.count(part.tag) != 0) continue;
    if (!part.is(Kind::kString)) refuse("a loop warns only once, so give a fixed message");
    message += part.text;
  }
  if (catcher.is_muted) return;
  kernel().warnings.emplace_back(new_flag(), message);
  raise_flag(kernel().warnings.back().first);
}

void Translator::stop_if_not(const Node& node) {
  for (const Branch& part : node.arguments) {
    const Value claim = as_data(*this, translate(*part.value));
    const std::string message = failed_claim(part, claim.is_scalar());
    if (claim.type != Type::kLogical) refuse("each condition must be logical");
    repeat(claim.length, [&](const Expr& k) { require(is_true(claim.at(k)), message); });
  }
}

}  // namespace cudr::compiler
