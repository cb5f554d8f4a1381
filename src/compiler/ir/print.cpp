#include "compiler/ir/print.h"

#include <cudr/text.h>

#include <algorithm>

#include "compiler/ir/dependence.h"
#include "compiler/ir/spelling.h"

namespace cudr::compiler {
namespace {

using Kind = Statement::Kind;
using Space = Storage::Space;

// What the functions of one kernel have in common.
struct Unit {
  const Kernel& kernel;
  const std::string& care;
  Namer functions{};
  std::map<std::string, std::string> helper_names{};  // by the helper's text
  std::string helpers{};
};

bool is_empty(const Block& block) {
  return std::all_of(block.begin(), block.end(), [](const Statement& statement) {
    return statement.kind == Kind::kSplice && is_empty(*statement.body);
  });
}

std::string type_of(const Parameter& parameter) {
  if (parameter.kind == Parameter::Kind::kValue) return cuda_name(parameter.value->type);
  if (parameter.kind != Parameter::Kind::kStorage) return "cudr::Word*";
  const Storage& storage = *parameter.storage;
  const char* element = cuda_name(storage.type);
  if (storage.space == Space::kScratch) return concat("cudr::Scratch<", element, ">");
  if (storage.space == Space::kLog) return concat("cudr::Log<", element, ">");
  if (storage.space == Space::kInput && !storage.written)
    return concat("const ", element, "* __restrict__");
  return concat(element, storage.space == Space::kInput || storage.space == Space::kOutput
                             ? "* __restrict__"
                             : "*");
}

bool same(const Parameter& a, const Parameter& b) {
  return a.kind == b.kind && a.storage == b.storage && same(a.value, b.value);
}

// Prints the body of one function, and collects what it uses without defining.
class Printer {
 public:
  struct Free {
    Parameter what;
    std::string name;
  };

  explicit Printer(Unit& unit, const Statement* helper = nullptr) : unit_(unit), helper_(helper) {}

  std::string text;
  std::vector<Free> free;
  Namer names;
  int depth = 1;

  void line(const std::string& code) { text += std::string(2 * depth, ' ') + code + "\n"; }
  void open(const std::string& head) {
    line(head.empty() ? "{" : head + " {");
    ++depth;
  }
  void close() {
    --depth;
    line("}");
  }
  const std::string& define(const Variable& variable) {
    return names.name(&variable, variable.name);
  }
  std::string value(const Expr& x) { return unwrap(expression(x)); }

  std::string use(const Parameter& what, const std::string& hint) {
    for (const Free& old : free) {
      if (same(old.what, what)) return old.name;
    }
    free.push_back({what, names.fresh(hint)});
    return free.back().name;
  }

  std::string expression(const Expr& x) {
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
    if (x->code == "($0 + $1)" && x->operands[1]->is_constant() && x->operands[1]->value < 0) {
      return substitute("($0 - $1)", {x->operands[0], constant(x->type, -x->operands[1]->value)});
    }
    return substitute(x->code, x->operands);
  }

  void block(const Block& statements) {
    for (const Statement& each : statements) statement(each);
  }

 private:
  std::string substitute(const std::string& code, const std::vector<Expr>& operands) {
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

  void body(const std::string& head, const Block& statements) {
    open(head);
    block(statements);
    close();
  }

  void statement(const Statement& s) {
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
      case Kind::kIncrement:
        return increment(s);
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

  void declaration(const Statement& s) {
    const std::string initial = s.values.empty() ? "" : " = " + value(s.values[0]);
    line(concat(s.kind == Kind::kDefine ? "const " : "",
                s.name.empty() ? cuda_name(s.variable->type) : s.name, " ", define(*s.variable),
                initial, ";"));
  }

  void branch(const Statement& s) {
    open(concat("if (", value(s.values[0]), ")"));
    block(*s.body);
    if (s.otherwise != nullptr && !is_empty(*s.otherwise)) {
      --depth;
      open("} else");
      block(*s.otherwise);
    }
    close();
  }

  void counted_loop(const Statement& s) {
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

  static bool has_loop(const Block& statements) {
    return std::any_of(statements.begin(), statements.end(), [](const Statement& s) {
      return s.kind == Kind::kFor || s.kind == Kind::kForever ||
             (s.body != nullptr && has_loop(*s.body));
    });
  }

  static bool leaves(const Block& statements, int number) {
    return std::any_of(statements.begin(), statements.end(), [&](const Statement& s) {
      return (s.kind == Kind::kLeave && s.number == number) ||
             (s.body != nullptr && leaves(*s.body, number)) ||
             (s.otherwise != nullptr && leaves(*s.otherwise, number));
    });
  }

  std::string label(int number) {
    std::string& name = labels_[number];
    if (name.empty()) name = names.fresh("done");
    return name;
  }

  void scope(const Statement& s) {
    if (!leaves(*s.body, s.number)) return block(*s.body);
    body("", *s.body);
    line(label(s.number) + ":;");
  }

  void race_check(const Statement& s) {
    const Access& access = unit_.kernel.accesses[s.number];
    constexpr const char* kUses[] = {"cudr::kRead", "cudr::kWrite", "cudr::kIncrement"};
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

  void increment(const Statement& s) {
    const Access& access = unit_.kernel.accesses[s.number];
    const std::string cell = substitute("$0[$1]", {address(*access.storage), access.position});
    const std::string amount = value(s.values[0]);
    const bool is_atomic = (unit_.care[s.number] & kAtomic) != 0;
    if (is_real(access.storage->type)) {
      line(is_atomic ? concat("atomicAdd(&", cell, ", ", amount, ");")
                     : concat(cell, " += ", amount, ";"));
    } else if (is_atomic) {
      line(concat("if (!cudr::increment(&", cell, ", ", amount, ")) thread.fail(",
                  s.values[1]->value, ");"));
    } else {
      line(concat(cell, " = cudr::add(thread, ", cell, ", ", amount, ");"));
    }
  }

  void call_helper(const Statement& s) {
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

  Unit& unit_;
  const Statement* helper_;
  std::map<int, std::string> labels_;
};

// Neighbouring threads should write neighbouring elements, so x goes to the row subscript.
std::vector<int> choose_axes(const Kernel& kernel) {
  std::vector<int> axes;
  for (int k = static_cast<int>(kernel.grid.counters.size()); k-- > 0;) axes.push_back(k);
  for (const Access& access : kernel.accesses) {
    if (access.kind == Access::Kind::kRead || access.position->meaning != Term::Meaning::kOffset)
      continue;
    std::stable_partition(axes.begin(), axes.end(), [&](int k) {
      return mentions(access.position->operands[0], kernel.grid.counters[k].variable);
    });
    break;
  }
  return axes;
}

// Whether the kernel is bound by memory, so that a thread should have several loads under way.
bool is_light(const Kernel& kernel) {
  constexpr std::size_t kMostStatements = 16;
  const auto is_simple = [](const Statement& s) {
    return s.body == nullptr || s.body->size() <= 1;
  };
  return kernel.is_streaming && kernel.headers.size() == kernel.headers.count("cudr/reduce.cuh") &&
         kernel.serial_lengths.empty() && kernel.body.size() <= kMostStatements &&
         std::all_of(kernel.body.begin(), kernel.body.end(), is_simple);
}

void print_thread_grid(Printer& out, const Kernel& kernel, const std::vector<int>& axes) {
  Expr order = index(0);
  for (std::size_t k = 0; k < axes.size(); ++k) {
    const Counter& counter = kernel.grid.counters[k];
    const char axis =
        "xyz"[std::find(axes.begin(), axes.end(), static_cast<int>(k)) - axes.begin()];
    const std::string name = out.define(*counter.variable);
    out.line(is_light(kernel) ? "#pragma unroll 4" : "#pragma unroll 1");
    out.open(concat("for (Index ", name, " = cudr::first_", axis, "(); ", name, " < ",
                    out.expression(counter.count), "; ", name, " += cudr::step_", axis, "())"));
    order = plus(times(order, counter.count), read(*counter.variable));
  }
  out.line(concat("thread.begin(", out.value(order), ");"));
}

void print_block_grid(Printer& out, const Kernel& kernel) {
  Expr total = index(1);
  for (const Counter& counter : kernel.grid.counters) total = times(total, counter.count);
  const std::string block = out.names.fresh("block");
  out.open(concat("for (Index ", block, " = blockIdx.x; ", block, " < ", out.expression(total),
                  "; ", block, " += gridDim.x)"));
  out.line(concat("thread.begin_block(", block, ");"));
  std::string rest = block;
  for (std::size_t k = kernel.grid.counters.size(); k-- > 0;) {
    const Counter& counter = kernel.grid.counters[k];
    const std::string count = k == 0 ? "" : out.expression(counter.count);
    out.line(concat("const Index ", out.define(*counter.variable), " = ", rest, k == 0 ? "" : " % ",
                    count, ";"));
    rest += " / " + count;
  }
}

void print_reductions(Printer& out, const Kernel& kernel, bool start) {
  std::string conclusions;
  for (std::size_t k = 0; k < kernel.reductions.size(); ++k) {
    const Reduction& reduction = kernel.reductions[k];
    if (reduction.reducer.empty()) continue;
    const std::string& name = out.define(*reduction.variable);
    if (start) {
      out.line(concat("cudr::", reduction.reducer, " ", name, ";"));
      if (reduction.initial == nullptr) continue;
      out.line(concat("if (cudr::block_rank() + cudr::thread_rank() == 0) ", name, ".add(",
                      out.value(reduction.initial), ");"));
    } else {
      out.line(concat("cudr::publish(", name, ", partials, ", k, ");"));
      conclusions +=
          concat("    cudr::conclude<cudr::", reduction.reducer, ">(thread, partials, ", k, ");\n");
    }
  }
  if (!conclusions.empty())
    out.text += concat("  if (cudr::is_last_block(report)) {\n", conclusions, "  }\n");
}

// Makes the kernel's parameters, and gives the lines that turn them into what the body uses.
std::string print_parameters(Printer& out, Source& source, std::vector<std::string>& formals) {
  std::string prologue;
  for (std::size_t k = 0; k < out.free.size(); ++k) {
    const auto [what, name] = Printer::Free(out.free[k]);
    const Space space =
        what.kind == Parameter::Kind::kStorage ? what.storage->space : Space::kInput;
    const char* element = what.storage == nullptr ? "" : cuda_name(what.storage->type);
    if (space == Space::kRegisters) {
      prologue += concat("  ", element, " ", name, "[", what.storage->registers, "];\n");
      continue;
    }
    source.parameters.push_back(what);
    if (space == Space::kScratch) {
      const std::string all = out.names.fresh(name + "_all");
      formals.push_back(concat(element, "* ", all));
      prologue += concat("  const ", type_of(what), " ", name, "(", all, ", ",
                         out.value(what.storage->capacity), ");\n");
    } else if (what.storage != nullptr && what.storage->is_constant) {
      const std::string all = out.names.fresh(name + "_constant");
      formals.push_back(concat("const __grid_constant__ cudr::Constant<", element, "> ", all));
      prologue += concat("  const ", element, "* const ", name, " = ", all, ".values;\n");
    } else if (space == Space::kShared) {
      const std::string place = out.names.fresh(name + "_offset");
      formals.push_back("Index " + place);
      prologue +=
          concat("  ", element, "* const ", name, " = cudr::shared<", element, ">(", place, ");\n");
    } else {
      formals.push_back(concat(type_of(what), " ", name));
    }
  }
  return prologue;
}

}  // namespace

Source print_kernel(const Kernel& kernel, const std::string& care) {
  Unit unit{kernel, care};
  Printer out(unit);
  Source source;
  source.name = Namer().fresh(kernel.name);
  source.axes = choose_axes(kernel);
  print_reductions(out, kernel, true);
  kernel.by_blocks ? print_block_grid(out, kernel) : print_thread_grid(out, kernel, source.axes);
  out.block(kernel.body);
  while (out.depth > 1) out.close();
  print_reductions(out, kernel, false);

  std::vector<std::string> formals = {"cudr::Report* report"};
  source.parameters = {{Parameter::Kind::kReport}};
  std::string seed;
  if (kernel.draws) {
    seed = out.names.fresh("seed");
    formals.push_back("Index " + seed);
    source.parameters.push_back({Parameter::Kind::kSeed});
  }
  if (!kernel.reductions.empty()) {
    formals.emplace_back("cudr::Word* partials");
    source.parameters.push_back({Parameter::Kind::kPartials});
  }
  const std::string prologue = print_parameters(out, source, formals);

  source.text = "#include <cudr/arithmetic.cuh>\n";
  for (const std::string& header : kernel.headers)
    source.text += concat("#include <", header, ">\n");
  source.text += "#pragma nv_diag_suppress 177, 550, 940\n\n";
  if (!unit.helpers.empty())
    source.text += concat("namespace helpers {\n\n", unit.helpers, "}  // namespace helpers\n\n");
  source.text +=
      concat("extern \"C\" __global__ void ", source.name, "(\n    ", join(formals, ",\n    "),
             ") {\n  cudr::Thread thread(report", seed.empty() ? "" : ", ", seed, ");\n", prologue,
             out.text, "  thread.finish();\n}\n");
  const std::string code = unit.helpers + out.text;
  source.may_fail = code.find("thread.fail(") != std::string::npos;
  source.may_warn =
      code.find("(thread") != std::string::npos || code.find("thread.warn") != std::string::npos;
  return source;
}

}  // namespace cudr::compiler
