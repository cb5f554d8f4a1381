// How the grid's threads take the iterations.

#include "compiler/ir/walk.h"
#include "compiler/passes/passes.h"

namespace cudr::compiler {
namespace {

using Grid = Program::Grid;

constexpr std::size_t kMostStatements = 16;
// So many iterations fit along x, and along y or z, whatever the shape of a block.
constexpr double kMostAlongX = 0x1p29;
constexpr double kMostAlongOthers = 65535;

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

bool has_simple_maths(const Kernel& kernel) {
  return kernel.headers.size() == kernel.headers.count("cudr/reduce.cuh");
}

// Whether the kernel is bound by memory, so that a thread should have several loads under way.
bool is_light(const Kernel& kernel) {
  const auto is_simple = [](const Statement& s) {
    return s.body == nullptr || s.body->size() <= 1;
  };
  return kernel.is_streaming && kernel.grid.counters.size() == 1 && has_simple_maths(kernel) &&
         !has_loop(kernel.body) && kernel.body.size() <= kMostStatements &&
         std::all_of(kernel.body.begin(), kernel.body.end(), is_simple);
}

// In a light nest, neighbouring iterations share their addresses' arithmetic and often their loads.
bool suits_tiles(const Kernel& kernel) {
  std::size_t statements = 0;
  const auto is_too_much = [&](const Statement& s) {
    return is_loop(s) || s.kind == Statement::Kind::kLeave || ++statements > kMostStatements;
  };
  return kernel.grid.counters.size() > 1 && kernel.faults.empty() && has_simple_maths(kernel) &&
         !any_statement(kernel.program.body, is_too_much);
}

// A loop over the grid costs registers. But each block pays for a reduction, and each thread for
// scratch.
bool suits_one_each(Builder& builder) {
  const Kernel& kernel = builder.kernel();
  const auto is_scratch = [](const Storage& s) { return s.space == Storage::Space::kScratch; };
  if (!kernel.reductions.empty() ||
      std::any_of(kernel.storages.begin(), kernel.storages.end(), is_scratch))
    return false;
  const std::vector<int>& axes = kernel.program.axes;
  return std::all_of(axes.begin(), axes.end(), [&](int k) {
    const Expr most = index(k == axes[0] ? kMostAlongX : kMostAlongOthers);
    return builder.assume(at_most(kernel.grid.counters[k].count, most));
  });
}

}  // namespace

void choose_grid(Builder& builder) {
  Kernel& kernel = builder.kernel();
  Program& program = kernel.program;
  program.axes = choose_axes(kernel);
  program.grid = kernel.by_blocks                         ? Grid::kBlocks
                 : program.is_sliced || program.lanes > 1 ? Grid::kFlat
                 : is_light(kernel)                       ? Grid::kBatched
                 : suits_tiles(kernel)                    ? Grid::kTiled
                 : suits_one_each(builder)                ? Grid::kOneEach
                                                          : Grid::kStrided;
}

}  // namespace cudr::compiler
