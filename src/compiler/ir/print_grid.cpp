#include "compiler/ir/print_grid.h"

#include <cudr/text.h>

#include <numeric>
#include <utility>

namespace cudr::compiler {
namespace {

using Grid = Program::Grid;

Expr wide(const Expr& x) { return convert(x, Type::kIndex); }

// "int k" or "Index k"
std::string declared(Printer& out, const Counter& counter) {
  return concat(cuda_name(counter.variable->type), " ", out.define(*counter.variable));
}

void print_iteration(Printer& out, const Kernel& kernel) {
  Expr order = index(0);
  for (const Counter& counter : kernel.program.counters)
    order = plus(times(order, wide(counter.count)), wide(read(*counter.variable)));
  out.line(concat("thread.begin(", out.value(order), ");"));
  out.block(kernel.program.body);
}

// A whole tile has no test between its iterations, so that all their loads can start together.
void print_tiles(Printer& out, const Kernel& kernel, const Counter& counter, char axis) {
  const std::string count = out.expression(counter.count);
  const std::string k = out.define(*counter.variable);
  const std::string tile = out.names.fresh("tile");
  const std::string part = out.names.fresh("part");
  out.open(concat("for (", cuda_name(counter.variable->type), " ", tile,
                  " = cudr::kBatch * cudr::first_", axis, "(); ", tile, " < ", count, "; ", tile,
                  " += cudr::kBatch * cudr::step_", axis, "())"));
  out.open(concat("if (", tile, " + cudr::kBatch <= ", count, ")"));
  out.line("#pragma unroll");
  out.open(concat("for (int ", part, " = 0; ", part, " < cudr::kBatch; ++", part, ")"));
  out.line(concat("const ", declared(out, counter), " = ", tile, " + ", part, ";"));
  print_iteration(out, kernel);
  out.close();
  --out.depth;
  out.open("} else");
  out.line("#pragma unroll 1");
  out.open(
      concat("for (", declared(out, counter), " = ", tile, "; ", k, " < ", count, "; ++", k, ")"));
  print_iteration(out, kernel);
}

// The loop along x seldom repeats, so it goes outermost, where the others can step their addresses.
// A thread that may fail has to keep R's order, to meet its earliest fault first.
void print_thread_grid(Printer& out, const Kernel& kernel, const Source& source) {
  const std::vector<int>& axes = kernel.program.axes;
  const std::vector<Counter>& counters = kernel.program.counters;
  std::vector<int> nest = axes;
  if (!kernel.faults.empty()) std::sort(nest.begin(), nest.end());
  for (const int k : nest) {
    const char axis = "xyz"[std::find(axes.begin(), axes.end(), k) - axes.begin()];
    const std::string name = out.define(*counters[k].variable);
    if (source.grid == Grid::kOneEach) {
      out.line(concat("const ", declared(out, counters[k]), " = cudr::first_", axis, "();"));
      out.open(concat("if (", name, " < ", out.expression(counters[k].count), ")"));
      continue;
    }
    out.line("#pragma unroll 1");
    if (source.grid == Grid::kTiled && k == axes.back())
      return print_tiles(out, kernel, counters[k], axis);
    out.open(concat("for (", declared(out, counters[k]), " = cudr::first_", axis, "(); ", name,
                    " < ", out.expression(counters[k].count), "; ", name, " += cudr::step_", axis,
                    "())"));
  }
  print_iteration(out, kernel);
}

void print_batched_loop(Printer& out, const Kernel& kernel) {
  const Counter& counter = kernel.program.counters[0];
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
  out.line(concat("const ", declared(out, counter), " = ", first, " + 32 * ", out.part, ";"));
  out.line(concat("if (", k, " >= ", count, ") break;"));
  out.line(concat("thread.begin(", k, ");"));
  out.batched = counter.variable;
  out.block(kernel.program.body);
  out.close();
  const std::string body = std::exchange(out.text, head);
  for (const auto& [storage, name] : out.batches) {
    out.line(concat("const cudr::Batch<", cuda_name(storage->type), "> ", name, "(",
                    out.value(address(*storage)), ", ", out.value(storage->capacity), ", ", first,
                    ");"));
  }
  out.text += body;
}

Expr total_of(const Program& program) {
  Expr total = index(1);
  for (const Counter& counter : program.counters) total = times(total, wide(counter.count));
  return total;
}

std::vector<int> innermost_first(const Program& program) {
  std::vector<int> order(program.counters.size());
  std::iota(order.rbegin(), order.rend(), 0);
  return order;
}

// Takes the number of an iteration apart. The first counter of `order` changes fastest.
void print_counters(Printer& out, const Program& program, std::string rest,
                    const std::vector<int>& order) {
  for (const int k : order) {
    const Counter& counter = program.counters[k];
    const std::string count = k == order.back() ? "" : out.expression(counter.count);
    out.line(concat("const ", declared(out, counter), " = ", rest, count.empty() ? "" : " % ",
                    count, ";"));
    rest += " / " + count;
  }
}

void print_block_grid(Printer& out, const Program& program) {
  const std::string block = out.names.fresh("block");
  out.open(concat("for (Index ", block, " = blockIdx.x; ", block, " < ",
                  out.expression(total_of(program)), "; ", block, " += gridDim.x)"));
  out.line(concat("thread.begin_block(", block, ");"));
  print_counters(out, program, block, innermost_first(program));
  out.block(program.body);
}

void print_flat_grid(Printer& out, const Kernel& kernel, Source& source) {
  const Program& program = kernel.program;
  const std::string item = out.names.fresh("item");
  const std::string total = out.value(total_of(program));
  const std::string each = program.lanes == 1 ? "" : " / team.size()";
  std::string reducers;
  int outer_words = 1;
  for (const Reduction& reduction : kernel.reductions) {
    if (reduction.reducer.empty()) continue;
    reducers += ", " + out.define(*reduction.variable);
    outer_words += kPartialBytes / 8;
  }
  if (program.is_one_team()) {
    out.line(concat("cudr::GridTeam team(", out.use({Parameter::Kind::kMailboxes}, "mailboxes"),
                    ", ", program.team_words, ");"));
  } else if (program.lanes > 1) {
    out.line(concat("cudr::Team<", program.lanes, "> team;"));
  }
  out.line(concat("Index ", item, " = cudr::first_x()", each, ";"));
  if (program.is_sliced) {
    source.kept_words = 1 + outer_words + program.kept_words;
    const std::string memory = out.use({Parameter::Kind::kKept}, "kept");
    out.line(concat("cudr::Slice slice(", memory, ", ", source.kept_words, ", ", outer_words, ", ",
                    out.use({Parameter::Kind::kBudget}, "budget"), ");"));
    out.line(concat("slice.begin(", item, ", ", total, reducers, ");"));
  }
  out.line("#pragma unroll 1");
  out.open(concat("for (; ", item, " < ", total, "; ", item, " += cudr::step_x()", each, ")"));
  print_counters(out, program, item,
                 kernel.faults.empty() ? program.axes : innermost_first(program));
  print_iteration(out, kernel);
  out.close();
  if (!program.is_sliced) return;
  out.line(concat("paused: slice.end(thread, ", item, ", ", total, ", cudr::step_x()", each,
                  reducers, ");"));
}

}  // namespace

void print_grid(Printer& out, const Kernel& kernel, Source& source) {
  if (source.grid == Grid::kBatched) {
    print_batched_loop(out, kernel);
  } else if (source.grid == Grid::kBlocks) {
    print_block_grid(out, kernel.program);
  } else if (source.grid == Grid::kFlat) {
    print_flat_grid(out, kernel, source);
  } else {
    print_thread_grid(out, kernel, source);
  }
  while (out.depth > 1) out.close();
}

}  // namespace cudr::compiler
