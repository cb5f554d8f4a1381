// A function's code as R is to run it. R keeps the control flow and the variables. Each call among
// them becomes a site, where cudr looks at the function and its operands, and either does the work
// on the device or has R evaluate the user's own code.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "compiler/syntax/reader.h"

namespace cudr::compiler {

class Script;

struct Visits {
  std::uint64_t all = 0;
  std::uint64_t with_work = 0;
};

struct Site {
  enum class Kind : unsigned char {
    kValue,
    kTest,    // the condition of `if` or `while`
    kResult,  // the operand of return()
    kTurn,    // whether the loop `node` is to take another turn in its present form
  };

  Script& script;
  const Node& node;
  Kind kind;
  // R has no value of this function's in hand when it gets here.
  bool is_statement;
  bool is_last = false;    // its value is the function's
  bool is_unused = false;  // nothing reads its value
  std::string assigned_to{};
  Root pointer{};
  Root call{};

  Visits visits{};
  std::uint64_t idle_visits = 0;  // since the last with work
  // An environment whose `on` says whether compiled loops still come here, or NULL.
  Root guard{};
};

// After so many turns with no work for the device, a loop or a site is left to R.
inline constexpr std::uint64_t kMostIdleTurns = 16;

enum class Form : unsigned char { kSite, kOriginal, kGuarded };
using FormChooser = FunctionRef<Form(Site&)>;

class Script {
 public:
  // Closures made from one piece of code share a script. It lives as long as the tree.
  static Script& of(const Tree& function);

  explicit Script(const Tree& function);
  Script(const Script&) = delete;
  Script& operator=(const Script&) = delete;
  ~Script();

  Tree function() const { return function_.lock(); }

  SEXP rewritten_body();
  // The user's own, as byte code.
  SEXP compiled_body(SEXP frame);
  // A closure with the rewritten body, to be called in the place of a helper.
  SEXP twin(SEXP environment);

  SEXP rewritten(const Node& node);
  // The same for a promise, which may be forced after the call has ended, or in another process.
  SEXP promised(const Node& node);
  // A loop over `sequence`, which is NULL for `while` and `repeat`. With `asks`, it asks its site
  // of the kind kTurn before each turn.
  SEXP rewritten_loop(const Node& loop, SEXP sequence, bool is_statement, bool asks,
                      FormChooser choose);

  // The formals whose defaults are worth a site.
  const std::vector<std::pair<SEXP, const Node*>>& defaults_with_work();

  // It dispatches on its own frame, which then cannot be below cudr's.
  bool dispatches = false;
  // It would notice that it is a twin.
  bool needs_own_closure = false;
  bool reads_argument_code = false;
  // It may read any of its variables, not only those that it names.
  bool is_observed = false;
  // It may go on after an error, and see what an interrupted loop had done.
  bool outlives_errors = false;
  // Whether it calls a function that might look into its frame.
  bool calls_others = false;
  Names read_on_exit;

 private:
  friend class Rewriter;

  Site& site(const Node& node, Site::Kind kind, bool is_statement);

  std::weak_ptr<const Node> function_;
  const Node& node_;
  Root pointer_;
  Root twin_;
  Root body_;
  Root compiled_body_;
  std::optional<std::vector<std::pair<SEXP, const Node*>>> defaults_with_work_;
  std::deque<Site> sites_;
  std::map<std::pair<const Node*, Site::Kind>, Site*> sites_by_node_;
  std::map<const Node*, Root> rewritten_;
  std::map<const Node*, Root> promised_;
};

// A variable, or a field of one: x, d$x, p[["mu"]]. Null for other code.
const Node* root_of_path(const Node& node);
// The name in f() or package::f(), or empty.
std::string called_name(const Node& call);
// Whether each function that the code calls has the name of a row.
bool calls_only_rows(const Node& node);
// Whether R evaluates it as it is, or only chooses among its parts.
bool is_left_in_place(const Node& node);
// Whether `break` or `next` in it would leave a loop around it.
bool has_jump(const Node& node);
// Whether the code of an argument or a default gains from Script::promised().
bool is_worth_a_site(const Node& code);
// Whether each way through it ends in an assignment, a loop or invisible().
bool ends_invisibly(const Node& node);

// What .External2() is to call for a site and for a twin. calls.cpp defines them.
SEXP site_entry();
SEXP twin_entry();

}  // namespace cudr::compiler
