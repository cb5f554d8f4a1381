// Where the device takes each row of the table. tools/function-list writes the help's list from it.

#include <cudr/convert.h>
#include <cudr/guard.h>

#include "compiler/plan/fusion.h"

namespace cudr::compiler {
namespace {

bool works_inside_loops(const Builtin& row) {
  return row.lower != nullptr || row.macro != nullptr || row.role == Role::kSyntax;
}

bool works_outside_loops(const Builtin& row) {
  if (row.serves_only_loops) return row.whole_definition != nullptr;
  return row.role == Role::kSyntax || has_rule_outside_loops(row);
}

SEXP column(bool (*holds)(const Builtin&)) {
  std::vector<bool> flags;
  for (const Builtin& row : all_builtins()) flags.push_back(holds(row));
  return r_logicals(flags);
}

SEXP function_table() {
  std::vector<std::string> names;
  for (const Builtin& row : all_builtins()) names.push_back(row.name);
  return ListBuilder()
      .add("name", r_strings(names))
      .add("inside", column(works_inside_loops))
      .add("outside", column(works_outside_loops))
      .add("complex", column([](const Builtin& row) { return complex_rule_of(row) != nullptr; }))
      .data_frame();
}
CUDR_EXPORT(function_table);

}  // namespace
}  // namespace cudr::compiler
