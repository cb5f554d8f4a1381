// The table of R functions that the compiler knows. Any file may add rows:
//
//   const Rows kRows = {maths("log1p", "log1p", "x: 1 / (1 + x)")};
//
// A name stands for the function of that name in base, stats or cudr, whatever a program calls it.
#pragma once

#include <optional>

#include "compiler/translate/value.h"

namespace cudr::compiler {

class Translator;

// What a function is to code outside loops.
enum class Role : unsigned char {
  kElementwise,  // fuses with its operands
  kRearranging,  // moves or makes elements, and fuses; R does it itself on short R vectors
  kCombining,    // reads elements many times, so its operands are put in memory first
  kDrawing,      // fuses, and is given a seed
  kSummary,      // ends a fused chain; its result is a reduction
  kShape,        // needs only the type and shape of its operand
  kMarker,       // returns its operand
  kInThread,     // `lower` serves only inside loops; outside, a WholeArray rule or R does
  kMacro,        // is replaced by an R function of cudr's
  kSyntax,       // is handled by the translator and the plan themselves
};

// Where a result outside loops gets its names and dimnames. With kUnknown, R does the work for
// operands that have any.
enum class Labels : unsigned char {
  kUnknown,
  kNone,
  kOperands,  // as for arithmetic
  kFirst,
  kLongest,  // the first operand that is as long as the result
  kTransposed,
  kDropped,
  kProduct,
  kCrossProduct,
  kTransposedProduct,
  kOuter,
  kRows,
  kColumns,
};

enum class Syntax : unsigned char {
  kNone,
  kBraces,
  kParentheses,
  kAssign,
  kIf,
  kFor,
  kWhile,
  kRepeat,
  kBreak,
  kNext,
  kReturn,
  kAnd,
  kOr,
  kField,
  kStop,
  kWarning,
  kStopIfNot,
  kMissing,
  kList,
  kSwitch,
  kNamespace,
  kSapply,
  kVapply,
  kReplicate,
  kLapply,
  kMapply,
  kMap,
  kModel,    // see models.cpp
  kSpecial,  // see handlers.cpp
};

// Gets one value for each formal but `...`, in order, and then those that `...` matched.
using Lower = std::function<Value(Translator&, Values&)>;

struct Builtin {
  // In `formals`, a default is a number, TRUE, FALSE, NA or NULL, and `x?` may be left out.
  Builtin(const char* name, const char* formals, Role role, Labels labels, Lower lower);
  Builtin(const char* name, const char* formals, Syntax syntax);

  std::string name;
  std::vector<Branch> formals;
  Role role;
  Labels labels = Labels::kUnknown;
  Lower lower;
  Syntax syntax = Syntax::kNone;
  const char* macro = nullptr;
  // Outside loops, the R function of cudr's that defines it in terms of whole vectors.
  const char* whole_definition = nullptr;
  // Within a loop, the R function of cudr's that takes a call with arguments that `formals` lacks.
  const char* fuller_definition = nullptr;
  // Outside loops, the call is treated as if there were no row, unless it has a whole definition
  // and large operands.
  bool serves_only_loops = false;
  // Outside loops, its definition is given any R value that has no class.
  bool takes_groups = false;
  // Its whole definition calls NVIDIA's libraries.
  bool uses_libraries = false;
  // Its definition finds a result by trials, whose derivative is not that of the result.
  bool is_search = false;
};

struct Rows {
  Rows(std::initializer_list<Builtin> rows);
};

// What rows do in the place of `lower` where an operand is complex. A row that has no such rule
// refuses the call, so that none can drop an imaginary part.
struct ComplexRules {
  ComplexRules(std::initializer_list<std::pair<const char*, Lower>> rules);
  // An empty rule says that the row's own lowering or definition serves.
  ComplexRules(std::initializer_list<const char*> names, const Lower& rule);
};
// Null if the row has none. no_complex_rule() gives the reason for that refusal.
const Lower* complex_rule_of(const Builtin& row);
std::string no_complex_rule(const Builtin& row);

const std::deque<Builtin>& all_builtins();
const Builtin& builtin_named(std::string_view name);

// A function that the R function `definition`, in cudr's namespace, defines in simpler terms.
Builtin macro(const char* name, const char* definition);
// The same, where the definition suits only one iteration. Outside loops R does the work.
Builtin loop_macro(const char* name, const char* definition);
// A function that works only within loops, by a search that `definition` makes.
Builtin search_macro(const char* name, const char* definition);
// The row, which outside loops leaves its whole call to R.
Builtin only_in_loops(Builtin row);
// The row, with a definition for whole vectors.
Builtin defined_whole(Builtin row, const char* definition);
// The row, with a definition for its further arguments.
Builtin defined_in_full(Builtin row, const char* definition);

// Calls the row `name` with values for its formals, in order.
Value lower(Translator& translator, std::string_view name, Values arguments);

}  // namespace cudr::compiler
