#include "compiler/handover/script.h"

#include <algorithm>

#include "compiler/plan/r_functions.h"

namespace cudr::compiler {
namespace {

using Kind = Node::Kind;

template <typename Rule>
bool any_argument(const Node& node, Rule rule) {
  return std::any_of(node.arguments.begin(), node.arguments.end(),
                     [&](const Branch& argument) { return rule(*argument.value); });
}

// The functions that the code calls, by name or as package::name.
void collect_called(const Node& node, Names& called) {
  if (node.is(Kind::kCall)) {
    called.insert(called_name(node));
    // {{ x }} takes the code of an argument, in the tidyverse.
    if (node.calls("{", 1) && node[0].calls("{", 1)) called.insert("{{");
  }
  if (node.head != nullptr) collect_called(*node.head, called);
  for (const Branch& argument : node.arguments) collect_called(*argument.value, called);
}

bool dispatches_on_own_frame(const Node& node) {
  static const Names kDispatchers = {"UseMethod", "standardGeneric", "Tailcall", "Exec"};
  return node.is(Kind::kCall) && (kDispatchers.count(called_name(node)) != 0 ||
                                  any_argument(node, dispatches_on_own_frame));
}

void collect_read_on_exit(const Node& node, Names& read) {
  if (node.calls("on.exit")) read.merge(read_first(node));
  for (const Branch& argument : node.arguments) collect_read_on_exit(*argument.value, read);
}

bool is_loop(const Node& node) {
  return node.calls("for", 3) || node.calls("while", 2) || node.calls("repeat", 1);
}

bool is_plain_assignment(const Node& node) {
  return node.is_assignment() && node[0].is(Kind::kName);
}

bool asks_if_missing(const Node& node, const std::string& name) {
  if (node.calls("missing", 1) && node[0].text == name) return true;
  return std::any_of(node.arguments.begin(), node.arguments.end(), [&](const Branch& argument) {
    return asks_if_missing(*argument.value, name);
  });
}

SEXP primitive(const char* name) { return evaluate(Rf_install(name), R_BaseEnv); }

SEXP external_call(SEXP entry, SEXP pointer) {
  static SEXP external = primitive(".External2");
  return Rf_lang3(external, entry, pointer);
}

// Where a piece of code stands.
struct Position {
  bool is_statement = false;
  bool is_last = false;
  const Node* target = nullptr;  // the variable that it is assigned to
  bool is_unused = false;
};

}  // namespace

class Rewriter {
 public:
  Rewriter(Script& script, FormChooser choose) : script_(script), choose_(choose) {}

  SEXP rewrite(const Node& node, Position position) {
    if (!node.is(Kind::kCall)) return origin_of(node);
    // The result site knows that the value is to stay invisible, whatever is done to it.
    if (position.is_last && (node.is_assignment() || node.calls("invisible"))) {
      return as_site(node, Site::Kind::kResult, {});
    }
    if (!is_left_in_place(node)) return as_site(node, Site::Kind::kValue, position);
    const Position part{position.is_statement, position.is_last, nullptr, position.is_unused};
    if (node.calls("return", 1)) {
      // At the end of the function there is nothing to leave.
      if (position.is_last) return rewrite(node[0], part);
      return with_parts(node,
                        [&](std::size_t) { return as_site(node[0], Site::Kind::kResult, {}); });
    }
    return with_parts(node, [&](std::size_t k) {
      if (node.calls("{")) {
        const bool is_final = k + 1 == node.arguments.size();
        return rewrite(node[k], {part.is_statement, part.is_last && is_final, nullptr,
                                 part.is_unused || !is_final});
      }
      if (node.calls("if"))
        return k == 0 ? test(node[0], part.is_statement) : rewrite(node[k], part);
      if (node.calls("switch")) return rewrite(node[k], k == 0 ? Position() : part);
      if (is_plain_assignment(node) && k == 1)
        return rewrite(node[1], {part.is_statement, false, &node[0]});
      return origin_of(node[k]);
    });
  }

  SEXP loop(const Node& node, SEXP sequence, bool is_statement, bool asks) {
    const Protected body(
        rewrite(node[node.arguments.size() - 1], {is_statement, false, nullptr, true}));
    SEXP turn = asks ? script_.site(node, Site::Kind::kTurn, false).call.get() : nullptr;
    const auto if_asked = [&](SEXP yes, SEXP no) {
      const Protected kept(yes);
      const Protected kept_too(no);
      return asks ? Rf_lang4(Rf_install("if"), turn, yes, no) : yes;
    };
    SEXP head = origin_of(*node.head);
    if (node.calls("while")) {
      const Protected condition(test(node[0], is_statement));
      return Rf_lang3(head, Protected(if_asked(condition, Rf_ScalarLogical(FALSE))), body);
    }
    const Protected turns(if_asked(body, Rf_lang1(Rf_install("break"))));
    return node.calls("for") ? Rf_lang4(head, origin_of(node[0]), sequence, turns)
                             : Rf_lang2(head, turns);
  }

 private:
  static SEXP with_parts(const Node& node, FunctionRef<SEXP(std::size_t)> part) {
    const Protected copy(Rf_lang1(origin_of(*node.head)));
    SEXP last = copy;
    SEXP old = CDR(origin_of(node));
    bool has_changed = false;
    for (std::size_t k = 0; k < node.arguments.size(); ++k, old = CDR(old)) {
      last = SETCDR(last, Rf_cons(part(k), R_NilValue));
      SET_TAG(last, TAG(old));
      has_changed |= CAR(last) != CAR(old);
    }
    return has_changed ? copy : origin_of(node);
  }

  SEXP test(const Node& node, bool is_statement) {
    if (!node.is(Kind::kCall) || root_of_path(node) != nullptr) return origin_of(node);
    return as_site(node, Site::Kind::kTest, {is_statement});
  }

  SEXP as_site(const Node& node, Site::Kind kind, Position position) {
    Site& site = script_.site(node, kind, position.is_statement);
    site.is_last = position.is_last;
    site.is_unused = position.is_unused;
    if (position.target != nullptr) site.assigned_to = position.target->text;
    const Form form = choose_(site);
    if (form == Form::kSite) return site.call;
    if (form == Form::kOriginal) return original(node);
    if (site.guard.get() == R_NilValue) site.guard = Root(R_NewEnv(R_EmptyEnv, FALSE, 0));
    const Protected is_on(Rf_lang3(R_DollarSymbol, site.guard, Rf_install("on")));
    return Rf_lang4(Rf_install("if"), is_on, site.call, Protected(original(node)));
  }

  // A return() from within a loop still has to hand over its result.
  SEXP original(const Node& node) {
    if (!is_loop(node) || !calls_any(node, {"return"})) return origin_of(node);
    const auto results_only = [](Site& site) {
      return site.kind == Site::Kind::kResult && !has_jump(site.node) ? Form::kSite
                                                                      : Form::kOriginal;
    };
    return Rewriter(script_, results_only)
        .loop(node, node.calls("for") ? origin_of(node[1]) : R_NilValue, false, false);
  }

  Script& script_;
  FormChooser choose_;
};

namespace {

SEXP rewritten_whole(Script& script, const Node& node, Position position) {
  const auto choose = [](Site&) { return Form::kSite; };
  return Rewriter(script, choose).rewrite(node, position);
}

}  // namespace

const Node* root_of_path(const Node& node) {
  if (node.is(Kind::kName)) return &node;
  const bool is_field = node.calls("$", 2) || node.calls("@", 2) ||
                        (node.calls("[[", 2) && node[1].is(Kind::kString));
  return is_field ? root_of_path(node[0]) : nullptr;
}

std::string called_name(const Node& call) {
  return call.head->calls("::", 2) ? (*call.head)[1].text : call.text;
}

bool calls_only_rows(const Node& node) {
  Names called;
  collect_called(node, called);
  for (const Builtin& row : all_builtins()) {
    if (!row.serves_only_loops) called.erase(row.name);
  }
  return called.empty();
}

bool is_left_in_place(const Node& node) {
  static const Names kInPlace = {"{",     "if", "switch", "return", "break",   "next",
                                 "quote", "~",  "::",     ":::",    "missing", "substitute"};
  return kInPlace.count(node.text) != 0 || is_plain_assignment(node) ||
         root_of_path(node) != nullptr;
}

bool has_jump(const Node& node) {
  if (node.calls("break") || node.calls("next")) return true;
  if (is_loop(node)) return node.calls("for") && has_jump(node[1]);
  return node.is(Kind::kCall) && any_argument(node, has_jump);
}

bool is_worth_a_site(const Node& code) {
  return code.is(Kind::kCall) && !is_left_in_place(code) && !has_jump(code) &&
         !calls_any(code, {"return"});
}

bool ends_invisibly(const Node& node) {
  const std::size_t count = node.arguments.size();
  if (node.calls("{") || node.calls("return")) return count > 0 && ends_invisibly(node[count - 1]);
  if (node.calls("if"))
    return count > 1 && ends_invisibly(node[1]) && (count == 2 || ends_invisibly(node[2]));
  return node.is_assignment() || node.calls("<<-") || node.calls("invisible") || is_loop(node);
}

Script& Script::of(const Tree& function) {
  auto& script = notes_on<std::shared_ptr<Script>>(*function);
  if (script == nullptr) script = std::make_shared<Script>(function);
  return *script;
}

Script::Script(const Tree& function) : function_(function), node_(*function) {
  Names called;
  collect_called(node_, called);
  const auto calls = [&](std::initializer_list<const char*> names) {
    return std::any_of(names.begin(), names.end(),
                       [&](const char* name) { return called.count(name) != 0; });
  };
  dispatches = dispatches_on_own_frame(*node_.head);
  needs_own_closure =
      dispatches || calls({"Recall", "sys.function", "NextMethod", "callNextMethod"});
  reads_argument_code = calls({"substitute", "{{", "enquo", "enquos", "enexpr", "enexprs", "ensym",
                               "ensyms", "eval", "eval.parent", "evalq"});
  is_observed = calls({"ls",
                       "objects",
                       "ls.str",
                       "get",
                       "get0",
                       "mget",
                       "exists",
                       "environment",
                       "as.environment",
                       "pos.to.env",
                       "eval",
                       "evalq",
                       "eval.parent",
                       "parent.frame",
                       "sys.frame",
                       "sys.frames",
                       "dynGet",
                       "browser",
                       "save",
                       "dump",
                       "source",
                       "as.formula",
                       "formula",
                       "reformulate",
                       "glue",
                       "rm",
                       "remove",
                       "delayedAssign",
                       "makeActiveBinding",
                       "lockBinding"});
  outlives_errors = calls({"tryCatch", "try", "withCallingHandlers", "withRestarts", "on.exit"});
  calls_others = !calls_only_rows(node_);
  collect_read_on_exit(*node_.head, read_on_exit);
}

Script::~Script() {
  for (const Site& site : sites_) R_ClearExternalPtr(site.pointer);
  if (pointer_.get() != R_NilValue) R_ClearExternalPtr(pointer_);
}

// A pointer that has lost its address still protects the user's code, which R then evaluates.
Site& Script::site(const Node& node, Site::Kind kind, bool is_statement) {
  Site*& known = sites_by_node_[{&node, kind}];
  if (known != nullptr) return *known;
  known = &sites_.emplace_back(Site{*this, node, kind, is_statement});
  known->pointer = Root(R_MakeExternalPtr(known, R_NilValue, origin_of(node)));
  known->call = Root(external_call(site_entry(), known->pointer));
  return *known;
}

SEXP Script::rewritten_body() {
  if (body_.get() == R_NilValue) body_ = Root(rewritten_whole(*this, *node_.head, {true, true}));
  return body_;
}

SEXP Script::compiled_body(SEXP frame) {
  if (compiled_body_.get() == R_NilValue)
    compiled_body_ = Root(call_r("cudr", "compile_loop", {origin_of(*node_.head), frame}));
  return compiled_body_;
}

SEXP Script::twin(SEXP environment) {
  if (twin_.get() == R_NilValue) {
    pointer_ = Root(R_MakeExternalPtr(this, R_NilValue, origin_of(*node_.head)));
    const Protected body(external_call(twin_entry(), pointer_));
    twin_ = Root(Rf_lang3(primitive("function"), CADR(origin_of(node_)), body));
  }
  return evaluate(twin_, environment);
}

SEXP Script::rewritten(const Node& node) {
  if (!node.is(Kind::kCall)) return origin_of(node);
  Root& code = rewritten_[&node];
  if (code.get() == R_NilValue) code = Root(rewritten_whole(*this, node, {}));
  return code;
}

SEXP Script::promised(const Node& node) {
  Root& code = promised_[&node];
  if (code.get() == R_NilValue) {
    const Protected entry(
        call_r("cudr", "code_for_entry", {Protected(r_string("C_entry_for_sites"))}));
    code = Root(external_call(entry, site(node, Site::Kind::kValue, false).pointer));
  }
  return code;
}

const std::vector<std::pair<SEXP, const Node*>>& Script::defaults_with_work() {
  if (defaults_with_work_) return *defaults_with_work_;
  auto& defaults = defaults_with_work_.emplace();
  SEXP formal = CADR(origin_of(node_));
  for (const Branch& one : node_.arguments) {
    const Node& code = *one.value;
    if (!reads_argument_code && is_worth_a_site(code) && !read_first(code).empty() &&
        !asks_if_missing(*node_.head, one.name)) {
      defaults.emplace_back(TAG(formal), &code);
    }
    formal = CDR(formal);
  }
  return defaults;
}

SEXP Script::rewritten_loop(const Node& loop, SEXP sequence, bool is_statement, bool asks,
                            FormChooser choose) {
  return Rewriter(*this, choose).loop(loop, sequence, is_statement, asks);
}

}  // namespace cudr::compiler
