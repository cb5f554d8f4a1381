#include "compiler/ir/print.h"

#include <cudr/text.h>

#include <algorithm>
#include <utility>

#include "compiler/ir/printer.h"

namespace cudr::compiler {
namespace {

using Space = Storage::Space;

// Neighbouring threads should write neighbouring elements, so x goes to the row subscript.
std::vector<int> choose_axes(const Kernel& kernel) {
  std::vector<int> axes;
  for (int k = static_cast<int>(kernel.grid.counters.size()); k-- > 0;) axes.push_back(k);
  for (const Access& access : kernel.accesses) {
    if (access.kind == Access::Kind::kRead || access.position->meaning != Meaning::kOffset)
      continue;
    std::stable_partition(axes.begin(), axes.end(), [&](int k) {
      return mentions(access.position->operands[0], kernel.grid.counters[k].variable);
    });
    break;
  }
  return axes;
}

constexpr std::size_t kMostStatements = 16;

bool has_simple_maths(const Kernel& kernel) {
  return kernel.headers.size() == kernel.headers.count("cudr/reduce.cuh");
}

// Whether the kernel is bound by memory, so that a thread should have several loads under way.
bool is_light(const Kernel& kernel) {
  const auto is_simple = [](const Statement& s) {
    return s.body == nullptr || s.body->size() <= 1;
  };
  return kernel.is_streaming && kernel.grid.counters.size() == 1 && has_simple_maths(kernel) &&
         kernel.serial_lengths.empty() && kernel.body.size() <= kMostStatements &&
         std::all_of(kernel.body.begin(), kernel.body.end(), is_simple);
}

bool is_short_and_straight(const Block& block) {
  using Kind = Statement::Kind;
  return block.size() <= kMostStatements &&
         std::all_of(block.begin(), block.end(), [](const Statement& s) {
           if (s.kind == Kind::kSplice || s.kind == Kind::kScope || s.kind == Kind::kIf) {
             return is_short_and_straight(*s.body) &&
                    (s.otherwise == nullptr || is_short_and_straight(*s.otherwise));
           }
           return s.body == nullptr && s.kind != Kind::kLeave;
         });
}

// In a light nest, neighbouring iterations share their addresses' arithmetic and often their loads.
bool suits_tiles(const Kernel& kernel) {
  return !kernel.by_blocks && kernel.grid.counters.size() > 1 && kernel.faults.empty() &&
         has_simple_maths(kernel) && is_short_and_straight(kernel.body);
}

// Unless it hears that one block at a time will do, the assembler saves registers by making a
// step's draws one after another. Chains are often too few for other warps to fill the waits.
const char* bounds_of(const Kernel& kernel) {
  const bool is_chain = kernel.draws && kernel.has_carried_loops && !kernel.by_blocks;
  return is_chain ? "__launch_bounds__(256, 1) " : "";
}

void print_iteration(Printer& out, const Kernel& kernel) {
  Expr order = index(0);
  for (const Counter& counter : kernel.grid.counters)
    order = plus(times(order, counter.count), read(*counter.variable));
  out.line(concat("thread.begin(", out.value(order), ");"));
  out.block(kernel.body);
}

// A whole tile has no test between its iterations, so that all their loads can start together.
void print_tiles(Printer& out, const Kernel& kernel, const Counter& counter, char axis) {
  const std::string count = out.expression(counter.count);
  const std::string k = out.define(*counter.variable);
  const std::string tile = out.names.fresh("tile");
  const std::string part = out.names.fresh("part");
  out.open(concat("for (Index ", tile, " = cudr::kBatch * cudr::first_", axis, "(); ", tile, " < ",
                  count, "; ", tile, " += cudr::kBatch * cudr::step_", axis, "())"));
  out.open(concat("if (", tile, " + cudr::kBatch <= ", count, ")"));
  out.line("#pragma unroll");
  out.open(concat("for (int ", part, " = 0; ", part, " < cudr::kBatch; ++", part, ")"));
  out.line(concat("const Index ", k, " = ", tile, " + ", part, ";"));
  print_iteration(out, kernel);
  out.close();
  --out.depth;
  out.open("} else");
  out.line("#pragma unroll 1");
  out.open(concat("for (Index ", k, " = ", tile, "; ", k, " < ", count, "; ++", k, ")"));
  print_iteration(out, kernel);
}

// The loop along x seldom repeats, so it goes outermost, where the others can step their addresses.
// A thread that may fail has to keep R's order, to meet its earliest fault first.
void print_thread_grid(Printer& out, const Kernel& kernel, const Source& source) {
  const std::vector<int>& axes = source.axes;
  const std::vector<Counter>& counters = kernel.grid.counters;
  std::vector<int> nest = axes;
  if (!kernel.faults.empty()) std::sort(nest.begin(), nest.end());
  for (const int k : nest) {
    const char axis = "xyz"[std::find(axes.begin(), axes.end(), k) - axes.begin()];
    const std::string name = out.define(*counters[k].variable);
    out.line("#pragma unroll 1");
    if (source.is_tiled && k == axes.back()) return print_tiles(out, kernel, counters[k], axis);
    out.open(concat("for (Index ", name, " = cudr::first_", axis, "(); ", name, " < ",
                    out.expression(counters[k].count), "; ", name, " += cudr::step_", axis, "())"));
  }
  print_iteration(out, kernel);
}

void print_batched_loop(Printer& out, const Kernel& kernel) {
  const Counter& counter = kernel.grid.counters[0];
  const std::string count = out.expression(counter.count);
  const std::string k = out.define(*counter.variable);
  const std::string first = out.names.fresh("first");
  out.part = out.names.fresh("part");
  out.line("#pragma unroll 1");
  out.open(concat("for (Index ", first, " = cudr::first_batch(); ", first, " < ", count, "; ",
                  first, " += cudr::kBatch * cudr::step_x())"));
  // Only the body shows which batches have to be loaded before it.
  const std::string head = std::exchange(out.text, "");
  out.line("#pragma unroll");
  out.open(concat("for (int ", out.part, " = 0; ", out.part, " < cudr::kBatch; ++", out.part, ")"));
  out.line(concat("const Index ", k, " = ", first, " + 32 * ", out.part, ";"));
  out.line(concat("if (", k, " >= ", count, ") break;"));
  out.line(concat("thread.begin(", k, ");"));
  out.batched = counter.variable;
  out.block(kernel.body);
  out.close();
  const std::string body = std::exchange(out.text, head);
  for (const auto& [storage, name] : out.batches) {
    out.line(concat("const cudr::Batch<", cuda_name(storage->type), "> ", name, "(",
                    out.value(address(*storage)), ", ", out.value(storage->capacity), ", ", first,
                    ");"));
  }
  out.text += body;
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
      out.may_warn = true;
      out.line(concat("cudr::publish(", name, ", partials, ", k, ");"));
      conclusions +=
          concat("    cudr::conclude<cudr::", reduction.reducer, ">(thread, partials, ", k, ");\n");
    }
  }
  if (conclusions.empty()) return;
  out.open("if (cudr::is_last_block(report))");
  out.text += conclusions;
  if (!kernel.conclusion.empty()) {
    out.open("if (cudr::thread_rank() == 0)");
    out.block(kernel.conclusion);
    out.close();
  }
  out.close();
}

// Gives the lines that make `name` the block's tally of `all`, and adds the tally at the end.
std::string print_tally(Printer& out, const Storage& storage, const std::string& name,
                        const std::string& all, int overflow) {
  const std::string tally = out.names.fresh(name + "_tally");
  const std::string length = out.value(storage.capacity);
  const char* element = cuda_name(storage.type);
  out.line(concat(tally, ".add_to(", all, ", ", length, ", ", out.marks(storage), ", thread, ",
                  overflow, ");"));
  return concat("  __shared__ cudr::Tally<", element, "> ", tally, ";\n  ", element, "* const ",
                name, " = ", tally, ".start(", length, ");\n");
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
    if (what.value != nullptr && !what.value->uniform)
      refuse_at(nullptr, concat("`", name, "` is used outside the helper that made it"));
    source.parameters.push_back(what);
    if (space == Space::kScratch) {
      const std::string all = out.names.fresh(name + "_all");
      formals.push_back(concat(element, "* ", all));
      prologue += concat("  const ", type_of(what), " ", name, "(", all, ", ",
                         out.value(what.storage->capacity), ");\n");
    } else if (what.storage != nullptr && what.storage->is_constant) {
      const std::string all = out.names.fresh(name + "_constant");
      formals.push_back(concat("const CUDR_GRID_CONSTANT cudr::Constant<", element, "> ", all));
      prologue += concat("  const ", element, "* const ", name, " = ", all, ".values;\n");
    } else if (what.kind == Parameter::Kind::kStorage && out.tallied.count(what.storage) != 0) {
      const std::string all = out.names.fresh(name + "_all");
      formals.push_back(concat(element, "* ", all));
      prologue += print_tally(out, *what.storage, name, all, out.tallied.at(what.storage));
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
  Printer out(kernel, care);
  Source source;
  source.name = Namer().fresh(kernel.name);
  source.axes = choose_axes(kernel);
  print_reductions(out, kernel, true);
  source.is_batched = is_light(kernel);
  source.is_tiled = suits_tiles(kernel) &&
                    std::none_of(care.begin(), care.end(), [](char each) { return each != 0; });
  if (source.is_batched) {
    print_batched_loop(out, kernel);
  } else if (kernel.by_blocks) {
    print_block_grid(out, kernel);
    out.block(kernel.body);
  } else {
    print_thread_grid(out, kernel, source);
  }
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
  source.text +=
      concat("extern \"C\" __global__ void ", bounds_of(kernel), source.name, "(\n    ",
             join(formals, ",\n    "), ") {\n  cudr::Thread thread(report",
             seed.empty() ? "" : ", ", seed, ");\n", prologue, out.text, "  thread.finish();\n}\n");
  source.may_fail = out.may_fail;
  source.may_warn = out.may_warn;
  return source;
}

}  // namespace cudr::compiler
