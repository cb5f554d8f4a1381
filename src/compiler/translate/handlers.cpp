// Calls that evaluate their argument in a special way: with(), tryCatch() and their kin.

#include <utility>

#include "compiler/ir/walk.h"
#include "compiler/translate/lists.h"
#include "compiler/translate/text.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;

Builtin special(const char* name, const char* formals) {
  return only_in_loops({name, formals, Syntax::kSpecial});
}

const Rows kRows = {
    special("with", "data, expr"),
    special("subset", "x, subset"),
    special("local", "expr"),
    special("tryCatch", "expr, error?, warning?"),
    special("try", "expr, silent?"),
    special("suppressWarnings", "expr"),
    special("suppressMessages", "expr"),
    special("match.arg", "arg"),
};

Value failure(const char* r_class) {
  Value absent = value_of(Kind::kOptional, r_class);
  absent.fields = {Value(), scalar_value(boolean(true))};
  return absent;
}

}  // namespace

Value Translator::special_call(const Builtin& row, const Node& node, bool wanted) {
  const Matching matching = match_arguments(row.formals, argument_names(node));
  if (!matching.problem.empty()) refuse(matching.problem);
  std::vector<const Node*> code;
  for (std::size_t k = 0; k < matching.formals.size(); ++k) {
    const int position = matching.formals[k];
    if (position < 0 && row.formals[k].value->is(Node::Kind::kEmpty))
      refuse("an argument is missing");
    // tryCatch() knows a handler only by its full name.
    if (position >= 0 && k > 0 && row.name == "tryCatch" &&
        node.arguments[position].name != row.formals[k].name)
      refuse("it takes only the handlers `error` and `warning`");
    code.push_back(position < 0 ? nullptr : &node[position]);
  }
  if (row.name == "local") return evaluate_apart(*code[0]);
  if (row.name == "match.arg") return matched_choice(*code[0]);
  if (row.name == "suppressMessages") return translate(*code[0], wanted);
  if (row.name == "suppressWarnings") return without_warnings(*code[0], wanted);
  if (row.name == "with")
    return evaluate_apart(*code[1], expanded(*this, translate(*code[0])).fields);
  if (row.name == "subset") {
    const Value x = translate(*code[0]);
    if (!x.dims.empty()) refuse("its operand must be a data frame or a plain vector");
    const Value test = x.is(Kind::kList) ? evaluate_apart(*code[1], expanded(*this, x).fields)
                                         : translate(*code[1]);
    if (test.type != Type::kLogical) refuse("its condition must be logical");
    const Value kept =
        lower(*this, "&", {test, lower(*this, "!", {lower(*this, "is.na", {test})})});
    return x.is(Kind::kList) ? subset_list(*this, x, {kept, Value()}, false)
                             : lower(*this, "[", {x, kept});
  }
  if (row.name == "try") {
    if (code[1] == nullptr || !as_flag(*this, translate(*code[1]))->is_constant(1))
      refuse("a loop cannot print the errors; give `silent = TRUE`");
    return catching_errors(node, *code[0], wanted, [] { return failure("try-error"); });
  }
  kernel().stops_at_warnings |= code[2] != nullptr;
  if (code[1] == nullptr) return translate(*code[0], wanted);
  const Value handler = translate(*code[1]);
  return catching_errors(node, *code[0], wanted, [&] { return call(handler, {failure("error")}); });
}

Value Translator::catching_errors(const Node& whole, const Node& code, bool wanted,
                                  FunctionRef<Value()> handle) {
  if (kernel().by_blocks) refuse("the threads of a block cannot catch errors");
  const int failed = ++labels_;
  const int done = ++labels_;
  const auto declarations = placeholder();
  const Bindings before = scope_->bindings;
  std::vector<Arm> arms;
  const auto both_ways = nested([&] {
    const auto attempt = nested([&] {
      const Setting<Catcher> setting(catcher, {failed});
      const Value value = translate(code, wanted);
      if (!reachable_) return;
      arms.push_back(arm(value));
      emit({Statement::Kind::kLeave, nullptr, {}, {}, {}, done});
    });
    emit({Statement::Kind::kScope, nullptr, {}, attempt, {}, failed});
    scope_->bindings = before;
    for (const std::string& name : assigned_in(code).all()) {
      if (bound(name) == nullptr) continue;
      bind(name,
           value_of(Kind::kUnset, concat("after an error, it is not known whether `", name,
                                         "` was assigned; make it the value of the call instead")));
    }
    reachable_ = true;
    const Value value = handle();
    if (reachable_) arms.push_back(arm(value));
  });
  emit({Statement::Kind::kScope, nullptr, {}, both_ways, {}, done});
  return join_paths(whole, arms, before, *declarations, wanted);
}

Value Translator::without_warnings(const Node& code, bool wanted) {
  if (calls_any(code, {"return", "break", "next", "<-", "="}) || kernel().by_blocks)
    refuse("only the warnings of a plain expression can be suppressed; make it a function");
  const Expr before = outcome(Type::kIndex, op::kMuteWarnings, {});
  Value value;
  {
    const Setting<Catcher> setting(
        catcher, {catcher.label, catcher.warnings ? catcher.warnings : before, true});
    value = translate(code, wanted);
    // Elements that are computed later would warn then.
    if (value.is(Kind::kData) && !value.is_scalar() && value.storage == nullptr)
      value = materialize(*this, value, "quiet", value.type);
    value = frozen(*this, value, "quiet");
    if (value.is_scalar()) value.scalar = let(value.scalar);
  }
  restore_warnings(before);
  return value;
}

Value Translator::matched_choice(const Node& argument) {
  const Node* choices = nullptr;
  for (const Branch& formal :
       scope_->function == nullptr ? std::vector<Branch>() : scope_->function->arguments) {
    if (argument.is_name(formal.name)) choices = formal.value.get();
  }
  if (choices == nullptr) refuse("it takes only an argument of the helper that calls it");
  const std::vector<std::string> options = strings_in(*this, translate(*choices));
  const std::vector<std::string> given = strings_in(*this, translate(argument));
  const bool is_known =
      given.size() == 1 && std::count(options.begin(), options.end(), given[0]) != 0;
  if (options.empty() || (given != options && !is_known))
    refuse("the choice must be the same in all iterations, and be written in full");
  return value_of(Kind::kString, given[0]);
}

// By a number, or by a string that varies.
Value Translator::varying_switch(const Node& node, const Value& choice, bool wanted) {
  const bool has_names = is_text(choice);
  if (choice.is_factor) refuse("it cannot choose by a factor; use as.character()");
  const Expr key = snapshot(has_names ? as_scalar(*this, comparable_codes(*this, choice))
                                      : as_index(*this, as_scalar(*this, choice)),
                            "choice");
  const auto declarations = placeholder();
  const Bindings before = scope_->bindings;
  std::vector<Arm> arms;
  const auto path = [&](const Expr& taken, const Node* code) {
    when(taken, [&] {
      scope_->bindings = before;
      reachable_ = true;
      const Value value = code == nullptr ? value_of(Kind::kNull) : translate(*code, wanted);
      if (reachable_) arms.push_back(arm(value));
    });
  };
  Expr is_matched = boolean(false);
  const Node* fallback = nullptr;
  Names seen;
  for (std::size_t k = 1; k < node.arguments.size(); ++k) {
    const std::string& name = node.arguments[k].name;
    if (has_names && name.empty()) fallback = &node[k];
    if (has_names && (name.empty() || !seen.insert(name).second)) continue;
    const Expr taken = equal(
        key, has_names ? written_labels(*this, {name}).scalar : index(static_cast<double>(k)));
    path(taken, has_names ? switch_case(node, name) : &node[k]);
    is_matched = either(is_matched, taken);
  }
  if (fallback != nullptr || !wanted) {
    path(negation(is_matched), fallback);
  } else {
    expect(is_matched, "no case matches, so the result is NULL; give a default");
  }
  return join_paths(node, arms, before, *declarations, wanted);
}

}  // namespace cudr::compiler
