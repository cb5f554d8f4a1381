#include "compiler/ir/walk.h"

namespace cudr::compiler {

using Kind = Statement::Kind;

bool any_term(const Expr& x, FunctionRef<bool(const Term&)> test) {
  return test(*x) || std::any_of(x->operands.begin(), x->operands.end(),
                                 [&](const Expr& operand) { return any_term(operand, test); });
}

bool any_statement(const Block& block, FunctionRef<bool(const Statement&)> test) {
  return std::any_of(block.begin(), block.end(), [&](const Statement& s) {
    return test(s) || (s.body != nullptr && any_statement(*s.body, test)) ||
           (s.otherwise != nullptr && any_statement(*s.otherwise, test));
  });
}

bool any_term(const Block& block, FunctionRef<bool(const Term&)> test) {
  return any_statement(block, [&](const Statement& s) {
    return std::any_of(s.values.begin(), s.values.end(),
                       [&](const Expr& x) { return any_term(x, test); });
  });
}

bool may_overflow(const Statement& s) { return s.kind == Kind::kUpdate && s.values.size() > 2; }

bool may_warn(const Block& block) {
  return any_statement(block, [](const Statement& s) { return may_overflow(s); }) ||
         any_term(block, [](const Term& x) { return x.op != nullptr && x.op->warns; });
}

bool may_fail(const Block& block) {
  return any_statement(block, [](const Statement& s) { return s.kind == Kind::kFail; });
}

bool has_loop(const Block& block) {
  return any_statement(block, [](const Statement& s) { return is_loop(s); });
}

bool is_loop(const Statement& s) {
  return s.kind == Kind::kFor || s.kind == Kind::kShare || s.kind == Kind::kGoOn ||
         s.kind == Kind::kForever;
}

bool is_jump(const Statement& s) {
  return s.kind == Kind::kLeave || s.kind == Kind::kBreak || s.kind == Kind::kContinue;
}

bool has_jump(const Block& body, Kind kind) {
  return std::any_of(body.begin(), body.end(), [&](const Statement& s) {
    return s.kind == kind || (!is_loop(s) && s.body != nullptr && has_jump(*s.body, kind)) ||
           (s.otherwise != nullptr && has_jump(*s.otherwise, kind));
  });
}

bool leaves(const Block& block) {
  std::set<int> inner;
  return any_statement(block, [&](const Statement& s) {
    if (s.kind == Kind::kScope) inner.insert(s.number);
    return s.kind == Kind::kLeave && inner.count(s.number) == 0;
  });
}

bool jumps_out(const Statement& s) {
  const Block block = {s};
  return leaves(block) || has_jump(block, Kind::kBreak) || has_jump(block, Kind::kContinue);
}

bool is_left(const Statement& scope) {
  return any_statement(*scope.body, [&](const Statement& s) {
    return s.kind == Kind::kLeave && s.number == scope.number;
  });
}

}  // namespace cudr::compiler
