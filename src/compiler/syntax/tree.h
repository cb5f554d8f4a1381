// R's syntax tree, and the questions that the compiler asks of it.
#pragma once

#include <any>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/type.h"

namespace cudr::compiler {

struct Node;
using Tree = std::shared_ptr<const Node>;

struct Branch {
  std::string name;
  Tree value;
};

struct Node {
  enum class Kind : unsigned char {
    kNumber,
    kComplex,
    kString,
    kNull,
    kName,
    kCall,
    kFunction,
    kEmpty,  // the gap in x[, j], or a formal without a default
    kOther,
  };

  Kind kind = Kind::kOther;
  Type type = Type::kDouble;
  double number = 0;
  double imaginary = 0;
  std::string text;               // a name, a string, or the name that a call calls
  Tree head;                      // what a call calls, or a function's body
  std::vector<Branch> arguments;  // a call's arguments, or a function's formals
  void* origin = nullptr;         // what it was read from
  mutable std::any notes;         // what the plan has worked out about it

  bool is(Kind other) const { return kind == other; }
  bool is_name(std::string_view name) const { return is(Kind::kName) && text == name; }
  bool calls(std::string_view name) const { return is(Kind::kCall) && text == name; }
  bool calls(std::string_view name, std::size_t count) const {
    return calls(name) && arguments.size() == count;
  }
  bool is_assignment() const { return calls("<-", 2) || calls("=", 2); }
  const Node& operator[](std::size_t index) const { return *arguments[index].value; }
};

using Names = std::set<std::string>;

template <typename Notes>
Notes& notes_on(const Node& node) {
  Notes* notes = std::any_cast<Notes>(&node.notes);
  return notes != nullptr ? *notes : node.notes.emplace<Notes>();
}

// The node as R would print it, on one line. The reader defines it, since it asks R.
std::string quote(const Node& node);

// The tree of one expression of cudr's own, kept for the session. The reader defines this too.
const Node& parsed(std::string_view code);

// Whether as.complex() makes both parts of this type's NA missing, on which R's versions differ.
// The reader defines this too.
bool has_missing_imaginary_part(Type type);

inline constexpr const char* kTranslateError = "cudr_translate_error";

// Raises cudr_translate_error, quoting `node` if there is one.
[[noreturn]] void refuse_at(const Node* node, std::string_view why);

// The reason and the remedy in such an error's message.
std::string reason_in(const std::string& refusal);

// `node` without the parentheses or one-statement braces around it.
const Node& bare(const Node& node);
std::vector<const Node*> statements_of(const Node& body);
bool same(const Node& a, const Node& b);

// The variable that an assignment to `target` changes: x for x[i] and for names(x).
const Node& assigned_variable(const Node& target);

const Node* find_assignment(const Node& node, std::string_view name);
int count_mentions(const Node& node, std::string_view name);
bool calls_any(const Node& node, const Names& functions);

// The argument of switch() that a string picks, or null.
const Node* switch_case(const Node& call, std::string_view choice);

// The message of stopifnot() for one of its arguments.
std::string failed_claim(const Branch& claim, bool is_single);

// What the code assigns as a whole, and in part. Nested functions are left out.
struct Assigned {
  Names whole;
  Names part;

  bool has(const std::string& name) const { return whole.count(name) + part.count(name) != 0; }
  Names all() const;
};
Assigned assigned_in(const Node& node);
// The same for `<<-`.
Assigned assigned_outside(const Node& node);
// Whether the call is a statement of `body` whose value nothing reads.
bool is_discarded(const Node& body, const Node& call);

// The names that the code may read before it has assigned them.
Names read_first(const Node& node);
// Whether every path through the code reads the name. A loop's body, and a function in the code,
// count as if they ran. A reading within suppressWarnings() does not count, since an argument has
// to be evaluated there for its warnings to be dropped.
bool surely_reads(const Node& node, std::string_view name);
// The names that one iteration of `loop` assigns as a whole and the next may read.
Names carried_by(const Node& loop);

// The names that a body may read, before assigning them, once some call within it has ended.
struct LaterReads {
  explicit LaterReads(const Node& body);
  Names after(const Node& call) const;

  std::map<const Node*, Names> after_calls;
  // What each function in the body reads, with the `for` loops around it.
  std::vector<std::pair<Names, std::vector<const Node*>>> by_functions;
};

// For each formal, the argument that R matches with it or -1; then the arguments left for `...`.
// `problem` says why R would refuse the call.
struct Matching {
  std::vector<int> formals;
  std::vector<int> dots;
  std::string problem;
};
Matching match_arguments(const std::vector<Branch>& formals, const std::vector<std::string>& names);
std::vector<std::string> argument_names(const Node& call);
bool has_named_arguments(const Node& call);

}  // namespace cudr::compiler
