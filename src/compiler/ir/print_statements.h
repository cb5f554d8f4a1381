// Prints the statements of one kernel.
#pragma once

#include "compiler/ir/print.h"
#include "compiler/ir/spelling.h"

namespace cudr::compiler {

// Its C++ type within a function.
std::string type_of(const Parameter& parameter);

// Prints the body of a kernel, and collects what it uses without defining.
class Printer {
 public:
  struct Free {
    Parameter what;
    std::string name;
  };

  // Accesses beyond the end of `care` need none.
  Printer(const Kernel& kernel, Cares care) : kernel_(kernel), care_(std::move(care)) {
    care_.resize(kernel.accesses.size());
  }

  std::string text;
  std::vector<Free> free;
  Namer names;
  int depth = 1;
  bool may_fail = false;
  bool may_warn = false;
  std::map<const Storage*, int> tallied;  // each with the fault for an overflow
  // If set, an input's element at this counter is taken from a cudr::Batch, as its `part`.
  const Variable* batched = nullptr;
  std::string part;
  std::vector<std::pair<Storage*, std::string>> batches;

  void line(const std::string& code) { text += std::string(2 * depth, ' ') + code + "\n"; }
  void open(const std::string& head);
  void close();
  const std::string& define(const Variable& variable) {
    return names.name(&variable, variable.name);
  }
  std::string value(const Expr& x) { return unwrap(expression(x)); }

  std::string use(const Parameter& what, const std::string& hint);
  std::string expression(const Expr& x);
  std::string marks(const Storage& storage);
  void block(const Block& statements);

 private:
  static constexpr const char* kFail = "goto failed;";

  std::string spell(const Term& x);
  std::string failure(int fault);
  bool is_batched(const Term& x) const;
  std::string from_batch(Storage& storage);
  void body(const std::string& head, const Block& statements);
  void statement(const Statement& s);
  void declaration(const Statement& s);
  void branch(const Statement& s);
  void counted_loop(const Statement& s);
  void shared_loop(const Statement& s, const std::string& head, const std::string& test);
  void remark(const Statement& s);
  std::string label(int number);
  void scope(const Statement& s);
  void race_check(const Statement& s);
  bool gathers(const Statement& update) const;
  void update(const Statement& s);

  const Kernel& kernel_;
  Cares care_;
  std::map<int, std::string> labels_;
  std::string on_failure_ = kFail;
};

}  // namespace cudr::compiler
