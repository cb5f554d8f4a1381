#include "compiler/ir/printer.h"

#include <cudr/text.h>

#include <algorithm>

#include "compiler/ir/dependence.h"

namespace cudr::compiler {
namespace {

using Kind = Statement::Kind;
using Space = Storage::Space;

bool is_empty(const Block& block) {
  return std::all_of(block.begin(), block.end(), [](const Statement& statement) {
    return statement.kind == Kind::kSplice && is_empty(*statement.body);
  });
}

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
  if (parameter.kind != Parameter::Kind::kStorage) return "cudr::Word*";
  const Storage& storage = *parameter.storage;
  const char* element = cuda_name(storage.type);
  if (storage.space == Space::kScratch) return concat("cudr::Scratch<", element, ">");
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
      return use(as_value, unit_.kernel.input_names[x->input]);
    case Term::Kind::kExtent:
      return use(as_value, concat(unit_.kernel.input_names[x->input],
                                  x->axis < 0 ? "_length" : concat("_dim", x->axis + 1)));
    case Term::Kind::kVariable:
      return names.knows(x->variable) ? define(*x->variable) : use(as_value, x->variable->name);
    case Term::Kind::kStorage:
      return use({Parameter::Kind::kStorage, nullptr, x->storage}, x->storage->name);
    case Term::Kind::kOperation:
      break;
  }
  if (is_batched(*x)) return from_batch(*x->operands[0]->storage);
  if (x->code == "($0 + $1)" && x->operands[1]->is_constant() && x->operands[1]->value < 0) {
    return substitute("($0 - $1)", {x->operands[0], constant(x->type, -x->operands[1]->value)});
  }
  return substitute(x->code, x->operands);
}

bool Printer::is_batched(const Term& x) const {
  if (batched == nullptr || x.code != "$0[$1]" || x.operands[1]->variable != batched) return false;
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

std::string Printer::substitute(const std::string& code, const std::vector<Expr>& operands) {
  std::string result;
  for (std::size_t k = 0; k < code.size(); ++k) {
    if (code[k] != '$') {
      result += code[k];
      continue;
    }
    const auto is_one_of = [&](std::size_t at, std::string_view marks) {
      return at < code.size() && marks.find(code[at]) != std::string_view::npos;
    };
    const bool starts = is_one_of(k - 1, "([") || is_one_of(k - 2, ",") ||
                        (k > 2 && code.compare(k - 3, 3, " = ") == 0);
    const bool stands_alone = starts && (is_one_of(k + 2, "),]") || k + 2 == code.size());
    const Expr& operand = operands[code[++k] - '0'];
    result += stands_alone ? value(operand) : expression(operand);
  }
  return result;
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
      if (helper_ != nullptr && s.variable == helper_->variable) {
        return line(concat("return ", value(s.values[0]), ";"));
      }
      return line(concat(define(*s.variable), " = ", value(s.values[0]), ";"));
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
    case Kind::kForever:
      return body("for (;;)", *s.body);
    case Kind::kSplice:
      return block(*s.body);
    case Kind::kScope:
      return scope(s);
    case Kind::kLeave:
      if (helper_ != nullptr && s.number == helper_->number) return;
      return line(concat("goto ", label(s.number), ";"));
    case Kind::kHelper:
      return call_helper(s);
  }
}

void Printer::declaration(const Statement& s) {
  const std::string initial = s.values.empty() ? "" : " = " + value(s.values[0]);
  line(concat(s.kind == Kind::kDefine ? "const " : "",
              s.name.empty() ? cuda_name(s.variable->type) : s.name, " ", define(*s.variable),
              initial, ";"));
}

void Printer::branch(const Statement& s) {
  open(concat("if (", value(s.values[0]), ")"));
  block(*s.body);
  if (s.otherwise != nullptr && !is_empty(*s.otherwise)) {
    --depth;
    open("} else");
    block(*s.otherwise);
  }
  close();
}

void Printer::counted_loop(const Statement& s) {
  const std::string count = expression(s.values[0]);
  const std::string& k = define(*s.variable);
  const bool shares = s.kind == Kind::kShare;
  // Unrolling is what keeps a short vector in registers. Of an outer loop, it only slows
  // compiling.
  if (s.number != 0 && !has_loop(*s.body)) {
    line("#pragma unroll");
    open(concat("for (Index ", k, " = 0; ", k, " < ", s.number, "; ++", k, ")"));
    line(concat("if (", k, " >= ", count, ") break;"));
    block(*s.body);
    return close();
  }
  if (!s.values[0]->is_constant() && has_loop(*s.body)) line("#pragma unroll 1");
  body(concat("for (Index ", k, " = ", shares ? "threadIdx.x" : "0", "; ", k, " < ", count, "; ",
              shares ? k + " += blockDim.x)" : "++" + k + ")"),
       *s.body);
}

bool Printer::has_loop(const Block& statements) {
  return std::any_of(statements.begin(), statements.end(), [](const Statement& s) {
    return s.kind == Kind::kFor || s.kind == Kind::kForever ||
           (s.body != nullptr && has_loop(*s.body));
  });
}

bool Printer::leaves(const Block& statements, int number) {
  return std::any_of(statements.begin(), statements.end(), [&](const Statement& s) {
    return (s.kind == Kind::kLeave && s.number == number) ||
           (s.body != nullptr && leaves(*s.body, number)) ||
           (s.otherwise != nullptr && leaves(*s.otherwise, number));
  });
}

std::string Printer::label(int number) {
  std::string& name = labels_[number];
  if (name.empty()) name = names.fresh("done");
  return name;
}

void Printer::scope(const Statement& s) {
  if (!leaves(*s.body, s.number)) return block(*s.body);
  body("", *s.body);
  line(label(s.number) + ":;");
}

void Printer::race_check(const Statement& s) {
  const Access& access = unit_.kernel.accesses[s.number];
  constexpr const char* kUses[] = {"cudr::kRead", "cudr::kWrite", "cudr::kIncrement",
                                   "cudr::kWrite", "cudr::kWrite"};
  for (const Care level : {kCheckBlocks, kCheckThreads}) {
    if ((unit_.care[s.number] & level) == 0) continue;
    const auto kind =
        level == kCheckBlocks ? Parameter::Kind::kBlockShadow : Parameter::Kind::kThreadShadow;
    std::string place =
        concat(use({kind, nullptr, access.storage}, access.storage->name + "_shadow"), " + ",
               expression(access.position));
    if (access.storage->space == Space::kShared) {
      place += concat(" + blockIdx.x * ", expression(access.storage->capacity));
    }
    const char* who =
        level == kCheckBlocks ? "1, thread.order() >> 32" : "thread.round(), thread.order()";
    line(concat("if (!cudr::claim(", place, ", ", who, ", ", kUses[static_cast<int>(access.kind)],
                ")) thread.fail(", s.values[0]->value, ");"));
  }
}

std::string Printer::marks(const Storage& storage) {
  if (!storage.may_gain_na) return "nullptr";
  return use({Parameter::Kind::kMarks, nullptr, &storage}, storage.name + "_marks");
}

void Printer::update(const Statement& s) {
  const Access& access = unit_.kernel.accesses[s.number];
  const std::string cell = substitute("$0[$1]", {address(*access.storage), access.position});
  const std::string amount = value(s.values[0]);
  const bool is_atomic = (unit_.care[s.number] & kAtomic) != 0;
  if ((unit_.care[s.number] & kTallied) != 0)
    unit_.tallied[access.storage] = s.values.size() > 1 ? static_cast<int>(s.values[1]->value) : 0;
  if (access.kind != Access::Kind::kIncrement) {
    const char* which = access.kind == Access::Kind::kRaise ? "max" : "min";
    line(is_atomic ? concat("cudr::update(&", cell, ", ", amount, ", cudr::pair_", which, "<",
                            cuda_name(access.storage->type), ">);")
                   : concat(cell, " = cudr::pair_", which, "(", cell, ", ", amount, ");"));
  } else if (is_real(access.storage->type)) {
    line(is_atomic ? concat("cudr::increment_real(&", cell, ", ", amount, ");")
                   : concat(cell, " += ", amount, ";"));
  } else if (is_atomic) {
    const bool swaps = access.storage->may_gain_na && is_reused(unit_.kernel, *access.storage);
    line(concat("if (!cudr::increment(", value(address(*access.storage)), ", ",
                value(access.position), ", ", amount, swaps ? "" : ", " + marks(*access.storage),
                ")) thread.fail(", s.values[1]->value, ");"));
  } else {
    line(concat(cell, " = cudr::add(thread, ", cell, ", ", amount, ");"));
  }
}

void Printer::call_helper(const Statement& s) {
  Printer inner(unit_, &s);
  inner.block(*s.body);
  std::vector<std::string> formals = {"cudr::Thread& thread"};
  std::vector<std::string> arguments = {"thread"};
  for (const Free& each : inner.free) {
    formals.push_back(concat(type_of(each.what), " ", each.name));
    arguments.push_back(each.what.value != nullptr ? expression(each.what.value)
                                                   : use(each.what, each.name));
  }
  const char* type = cuda_name(s.variable->type);
  const std::string rest = concat("(", join(formals, ", "), ") {\n", inner.text, "}\n\n");
  std::string& name = unit_.helper_names[concat(type, s.name, rest)];
  if (name.empty()) {
    name = unit_.functions.fresh(s.name);
    unit_.helpers += concat("__device__ __forceinline__ ", type, " ", name, rest);
  }
  line(concat("const ", type, " ", define(*s.variable), " = helpers::", name, "(",
              join(arguments, ", "), ");"));
}

}  // namespace cudr::compiler
