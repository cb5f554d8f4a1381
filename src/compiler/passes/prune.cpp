// Dead code. A statement that may warn, fail or act stays, whether or not its value is read.

#include <unordered_set>

#include "compiler/ir/walk.h"
#include "compiler/passes/passes.h"

namespace cudr::compiler {
namespace {

using Kind = Statement::Kind;
using Variables = std::unordered_set<const Variable*>;

bool has_effects(const Statement& s) {
  return std::any_of(s.values.begin(), s.values.end(), [](const Expr& value) {
    return any_term(value,
                    [](const Term& x) { return x.op != nullptr && (x.op->warns || x.op->acts); });
  });
}

// `read` has all that the program read before this pass, and `used` what later statements use.
bool is_needed(const Statement& s, const Variables& read, const Variables& used) {
  if (has_effects(s)) return true;
  switch (s.kind) {
    case Kind::kDefine:
    case Kind::kDeclare:
      return used.count(s.variable) != 0;
    case Kind::kAssign:
      return read.count(s.variable) != 0;
    case Kind::kIf:
      return !s.body->empty() || !s.otherwise->empty();
    case Kind::kFor:
      return !s.body->empty();
    default:
      return true;
  }
}

void prune(Block& block, const Variables& read, Variables& used) {
  Block kept;
  for (auto s = block.rbegin(); s != block.rend(); ++s) {
    if (s->otherwise != nullptr) prune(*s->otherwise, read, used);
    if (s->body != nullptr) prune(*s->body, read, used);
    if (!is_needed(*s, read, used)) continue;
    if (s->kind == Kind::kAssign) used.insert(s->variable);
    for (const Expr& value : s->values)
      any_term(value, [&](const Term& x) { return used.insert(x.variable), false; });
    kept.push_back(std::move(*s));
  }
  block.assign(std::make_move_iterator(kept.rbegin()), std::make_move_iterator(kept.rend()));
}

}  // namespace

void prune(Kernel& kernel) {
  Variables read;
  any_term(kernel.program.body, [&](const Term& x) { return read.insert(x.variable), false; });
  Variables used;
  prune(kernel.program.body, read, used);
}

}  // namespace cudr::compiler
