#include "compiler/ir/print_statements.h"

#include <cudr/text.h>

#include <algorithm>
#include <utility>

#include "compiler/ir/dependence.h"
#include "compiler/ir/walk.h"

namespace cudr::compiler {
namespace {

using Kind = Statement::Kind;
using Space = Storage::Space;

bool is_same(const Parameter& a, const Parameter& b) {
  return a.kind == b.kind && a.storage == b.storage && same(a.value, b.value);
}

// Whether an element may get a new start after increments.
bool is_reused(const Kernel& kernel, const Storage& storage) {
  return storage.space != Space::kInput ||
         std::any_of(kernel.accesses.begin(), kernel.accesses.end(), [&](const Access& access) {
           return access.storage == &storage && access.kind == Access::Kind::kWrite;
         });
}

}  // namespace

std::string type_of(const Parameter& parameter) {
  if (parameter.kind == Parameter::Kind::kValue) return cuda_name(parameter.value->type);
  if (parameter.kind == Parameter::Kind::kBudget) return "int";
  if (parameter.kind != Parameter::Kind::kStorage) return "cudr::Word*";
  const Storage& storage = *parameter.storage;
  const char* element = cuda_name(storage.type);
  if (storage.space == Space::kLog) return concat("cudr::Log<", element, ">");
  if (storage.space == Space::kInput && !storage.written)
    return concat("const ", element, "* __restrict__");
  // Threads may pass values through a written input, which `restrict` could hide from a barrier.
  return concat(element, storage.space == Space::kOutput ? "* __restrict__" : "*");
}

void Printer::open(const std::string& head) {
  line(head.empty() ? "{" : head + " {");
  ++depth;
}

void Printer::close() {
  --depth;
  line("}");
}

std::string Printer::use(const Parameter& what, const std::string& hint) {
  for (const Free& old : free) {
    if (is_same(old.what, what)) return old.name;
  }
  free.push_back({what, names.fresh(hint)});
  return free.back().name;
}

std::string Printer::expression(const Expr& x) {
  const Parameter as_value{Parameter::Kind::kValue, x};
  switch (x->kind) {
    case Term::Kind::kConstant:
      return spell_number(x->type, x->value);
    case Term::Kind::kInput:
    case Term::Kind::kExtent:
      return use(as_value, name_of(*x, kernel_));
    case Term::Kind::kVariable:
      return names.knows(x->variable) ? define(*x->variable) : use(as_value, x->variable->name);
    case Term::Kind::kStorage:
      return use({Parameter::Kind::kStorage, nullptr, x->storage}, x->storage->name);
    case Term::Kind::kOperation:
      break;
  }
  if (is_batched(*x)) return from_batch(*x->operands[0]->storage);
  return spell(*x);
}

std::string Printer::spell(const Term& x) {
  using Form = Operation::Form;
  const Operation& op = *x.op;
  const Exprs& e = x.operands;
  may_warn |= op.warns;
  std::vector<std::string> parts;
  const bool is_call = op.form == Form::kCall || op.form == Form::kMethod ||
                       op.form == Form::kOfThread || op.form == Form::kCast;
  for (const Expr& operand : e) parts.push_back(is_call ? value(operand) : expression(operand));
  switch (op.form) {
    case Form::kCall:
      if (op.warns) parts.insert(parts.begin(), "thread");
      return concat(op.name, "(", join(parts, ", "), ")");
    case Form::kMethod: {
      const std::string object = std::exchange(parts[0], "thread");
      if (!op.warns) parts.erase(parts.begin());
      return concat(object, ".", op.name, "(", join(parts, ", "), ")");
    }
    case Form::kOfThread:
      return concat("thread.", op.name, "(", join(parts, ", "), ")");
    case Form::kSymbol:
      return std::string(op.name);
    case Form::kPrefix:
      return concat("(", op.name, parts[0], ")");
    case Form::kInfix:
      if (x.is(op::kAdd) && e[1]->is_constant() && e[1]->value < 0)
        return concat("(", parts[0], " - ", spell_number(e[1]->type, -e[1]->value), ")");
      return concat("(", parts[0], " ", op.name, " ", parts[1], ")");
    case Form::kCast:
      return concat(cuda_name(x.type), "(", parts[0], ")");
    case Form::kChoice:
      return concat("(", parts[0], " ? ", parts[1], " : ", parts[2], ")");
    case Form::kIndexing:
      return concat(parts[0], "[", unwrap(parts[1]), "]");
    case Form::kOffset:
      break;
  }
  return concat("(", parts[0], " + ", parts[1], " * ", parts[2], ")");
}

bool Printer::is_batched(const Term& x) const {
  if (batched == nullptr || !x.is(op::kLoad) || x.operands[1]->variable != batched) return false;
  const Storage* storage = x.operands[0]->storage;
  return storage != nullptr && storage->space == Space::kInput && !storage->written &&
         !storage->is_constant;
}

std::string Printer::from_batch(Storage& storage) {
  auto batch = std::find_if(batches.begin(), batches.end(),
                            [&](const auto& old) { return old.first == &storage; });
  if (batch == batches.end())
    batch = batches.emplace(batch, &storage, names.fresh(storage.name + "_batch"));
  return concat(batch->second, ".values[", part, "]");
}

void Printer::block(const Block& statements) {
  for (const Statement& each : statements) statement(each);
}

void Printer::body(const std::string& head, const Block& statements) {
  open(head);
  block(statements);
  close();
}

void Printer::statement(const Statement& s) {
  switch (s.kind) {
    case Kind::kDefine:
    case Kind::kDeclare:
      return declaration(s);
    case Kind::kAssign:
      return line(concat(define(*s.variable), " = ", value(s.values[0]), ";"));
    case Kind::kStore: {
      const std::string cell = value(s.values[0]);
      return line(concat(cell, " = ", value(s.values[1]), ";"));
    }
    case Kind::kIncrease: {
      const std::string cell = value(s.values[0]);
      const Expr& amount = s.values[1];
      if (s.is_atomic)
        return line(concat("cudr::add_atomically(&", cell, ", ", value(amount), ");"));
      if (!amount->is(op::kMultiply)) return line(concat(cell, " += ", value(amount), ";"));
      return line(concat(cell, " = fma(", value(amount->operands[0]), ", ",
                         value(amount->operands[1]), ", ", cell, ");"));
    }
    case Kind::kFail:
      return line(failure(s.number));
    case Kind::kBarrier:
      return line("__syncthreads();");
    case Kind::kBreak:
      return line("break;");
    case Kind::kContinue:
      return line("continue;");
    case Kind::kRun:
      return line(value(s.values[0]) + ";");
    case Kind::kAccess:
      return race_check(s);
    case Kind::kUpdate:
      return update(s);
    case Kind::kIf:
      return branch(s);
    case Kind::kFor:
    case Kind::kShare:
      return counted_loop(s);
    case Kind::kGoOn:
      return body(concat("for (; ", value(s.values[0]), "; ++", define(*s.variable), ")"), *s.body);
    case Kind::kRemark:
      return remark(s);
    case Kind::kForever:
      return body("for (;;)", *s.body);
    case Kind::kSplice:
      return block(*s.body);
    case Kind::kScope:
      return scope(s);
    case Kind::kLeave:
      return line(concat("goto ", label(s.number), ";"));
  }
}

void Printer::declaration(const Statement& s) {
  const std::string initial = s.values.empty() ? "" : " = " + value(s.values[0]);
  line(concat(s.kind == Kind::kDefine ? "const " : "",
              s.name.empty() ? cuda_name(s.variable->type) : s.name, " ", define(*s.variable),
              initial, ";"));
}

void Printer::branch(const Statement& s) {
  const std::string head = concat("if (", value(s.values[0]), ")");
  const bool has_else = s.otherwise != nullptr && !s.otherwise->empty();
  if (!has_else && s.body->size() == 1 && s.body->front().kind == Kind::kFail)
    return line(concat(head, " ", failure(s.body->front().number)));
  open(head);
  block(*s.body);
  if (has_else) {
    --depth;
    open("} else");
    block(*s.otherwise);
  }
  close();
}

void Printer::counted_loop(const Statement& s) {
  const std::string count = expression(s.values[0]);
  const std::string& k = define(*s.variable);
  const std::string head = concat("for (", cuda_name(s.variable->type), " ", k, " = ");
  if (s.kind == Kind::kShare) return shared_loop(s, head, concat("; ", k, " < ", count, "; ", k));
  // Unrolling is what keeps a short vector in registers. Of an outer loop, it only slows
  // compiling.
  if (s.number != 0 && !has_loop(*s.body)) {
    line("#pragma unroll");
    open(concat(head, "0; ", k, " < ", s.number, "; ++", k, ")"));
    line(concat("if (", k, " >= ", count, ") break;"));
    block(*s.body);
    return close();
  }
  if (!s.values[0]->is_constant() && has_loop(*s.body)) line("#pragma unroll 1");
  body(concat(head, "0; ", k, " < ", count, "; ++", k, ")"), *s.body);
}

// A team fails as one, so a thread that meets a fault first tells the others.
void Printer::shared_loop(const Statement& s, const std::string& head, const std::string& test) {
  if (kernel_.by_blocks) return body(concat(head, "threadIdx.x", test, " += blockDim.x)"), *s.body);
  const std::string whole = concat(head, "team.rank()", test, " += team.size())");
  if (!compiler::may_fail(*s.body)) return body(whole, *s.body);
  const std::string gather = names.fresh("gather");
  const std::string turn = names.fresh("turn");
  line(concat("Index ", turn, " = 0;"));
  on_failure_ = concat(turn, " = ", define(*s.variable), "; goto ", gather, ";");
  body(whole, *s.body);
  on_failure_ = kFail;
  line(concat(gather, ": if (team.has_failed(", turn, ", fault)) ", kFail));
}

std::string Printer::label(int number) {
  if (number == Program::kPaused) return "paused";
  std::string& name = labels_[number];
  if (name.empty()) name = names.fresh("done");
  return name;
}

void Printer::scope(const Statement& s) {
  if (!s.name.empty()) remark(s);
  body("", *s.body);
  line(label(s.number) + ":;");
}

void Printer::remark(const Statement& s) { line(concat("// ", Namer().fresh(s.name), "()")); }

// All faults leave by one exit, which keeps each check short.
std::string Printer::failure(int fault) {
  may_fail = true;
  return concat("{ fault = ", fault, "; ", on_failure_, " }");
}

void Printer::race_check(const Statement& s) {
  const Access& access = kernel_.accesses[s.number];
  constexpr const char* kUses[] = {"cudr::kRead", "cudr::kWrite", "cudr::kIncrement",
                                   "cudr::kWrite", "cudr::kWrite"};
  for (const Care level : {kCheckBlocks, kCheckThreads}) {
    if ((care_[s.number] & level) == 0) continue;
    const auto kind =
        level == kCheckBlocks ? Parameter::Kind::kBlockShadow : Parameter::Kind::kThreadShadow;
    std::string place =
        concat(use({kind, nullptr, access.storage}, access.storage->name + "_shadow"), " + ",
               expression(s.values[0]));
    if (access.storage->space == Space::kShared) {
      place += concat(" + blockIdx.x * ", expression(access.storage->capacity));
    }
    const char* who =
        level == kCheckBlocks ? "1, thread.order() >> 32" : "thread.round(), thread.order()";
    line(concat("if (!cudr::claim(", place, ", ", who, ", ", kUses[static_cast<int>(access.kind)],
                ")) ", failure(static_cast<int>(s.values[1]->value))));
  }
}

std::string Printer::marks(const Storage& storage) {
  if (!storage.may_gain_na) return "nullptr";
  return use({Parameter::Kind::kMarks, nullptr, &storage}, storage.name + "_marks");
}

// Adding up a warp's increments first pays where many meet in few cells. It takes much code, so an
// iteration with many increments to a long vector does without.
bool Printer::gathers(const Statement& update) const {
  constexpr int kMostGathered = 2;
  int updates = 0;
  return (care_[update.number] & kTallied) != 0 || update.values[1]->type == Type::kComplex ||
         !any_statement(kernel_.program.body, [&](const Statement& s) {
           return s.kind == Kind::kUpdate && ++updates > kMostGathered;
         });
}

void Printer::update(const Statement& s) {
  const Access& access = kernel_.accesses[s.number];
  const std::string cell = value(s.values[0]);
  const std::string amount = value(s.values[1]);
  const bool is_atomic = (care_[s.number] & kAtomic) != 0;
  if ((care_[s.number] & kTallied) != 0)
    tallied[access.storage] = s.values.size() > 2 ? static_cast<int>(s.values[2]->value) : 0;
  if (access.kind != Access::Kind::kIncrement) {
    const char* which = access.kind == Access::Kind::kRaise ? "max" : "min";
    line(is_atomic ? concat("cudr::update(&", cell, ", ", amount, ", cudr::pair_", which, "<",
                            cuda_name(access.storage->type), ">);")
                   : concat(cell, " = cudr::pair_", which, "(", cell, ", ", amount, ");"));
  } else if (!is_whole(access.storage->type)) {
    line(is_atomic ? concat(gathers(s) ? "cudr::increment_real(&" : "cudr::add_atomically(&", cell,
                            ", ", amount, ");")
                   : concat(cell, " += ", amount, ";"));
  } else if (is_atomic) {
    const bool swaps = access.storage->may_gain_na && is_reused(kernel_, *access.storage);
    line(concat("if (!cudr::increment(", value(address(*access.storage)), ", ",
                value(s.values[0]->operands[1]), ", ", amount,
                swaps ? "" : ", " + marks(*access.storage), ")) ",
                failure(static_cast<int>(s.values[2]->value))));
  } else {
    may_warn = true;
    line(concat(cell, " = cudr::add(thread, ", cell, ", ", amount, ");"));
  }
}

}  // namespace cudr::compiler
