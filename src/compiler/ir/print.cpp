#include "compiler/ir/print.h"

#include <cudr/text.h>

#include "compiler/ir/dependence.h"
#include "compiler/ir/print_grid.h"

namespace cudr::compiler {
namespace {

using Grid = Program::Grid;
using Space = Storage::Space;

// For a serial loop that draws, such as a Markov chain, the bound lets the assembler use registers
// freely. Otherwise it makes each step's draws one after another, and there are often too few
// chains for other warps to fill the waits.
const char* bounds_of(const Kernel& kernel) {
  const bool is_chain = kernel.draws && kernel.has_carried_loops && !kernel.by_blocks;
  return is_chain ? "__launch_bounds__(256, 1) " : "";
}

// Each block has tallies of its own, and tiles suit only plain accesses.
Grid grid_for(const Kernel& kernel, const Cares& care) {
  const Grid grid = kernel.program.grid;
  const int rules_out = grid == Grid::kTiled ? ~0 : grid == Grid::kOneEach ? kTallied : 0;
  const auto is_against = [&](unsigned char bits) { return (bits & rules_out) != 0; };
  return std::any_of(care.begin(), care.end(), is_against) ? Grid::kStrided : grid;
}

std::string table_line(const Storage& table, const std::string& name) {
  std::vector<std::string> values;
  for (const double value : table.table) values.push_back(spell_number(table.type, value));
  return concat("  static const ", cuda_name(table.type), " ", name, "[] = {", join(values, ", "),
                "};\n");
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
  out.open("if (cudr::is_last_block(report)" +
           std::string(kernel.program.is_sliced ? " && cudr::has_finished(report))" : ")"));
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
std::string print_parameters(Printer& out, const Program& program, Source& source,
                             std::vector<std::string>& formals) {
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
    if (space == Space::kTable) {
      prologue += table_line(*what.storage, name);
      continue;
    }
    if (what.value != nullptr && !what.value->uniform)
      refuse_at(nullptr, concat("`", name, "` is used outside the helper that made it"));
    source.parameters.push_back(what);
    if (space == Space::kScratch) {
      const std::string all = out.names.fresh(name + "_all");
      formals.push_back(concat(element, "* ", all));
      const std::string capacity = out.expression(what.storage->capacity);
      if (program.has_one_copy(*what.storage)) {
        prologue += concat("  ", element, "* const ", name, " = ", all, ";\n");
      } else if (program.lanes == 1 || what.storage->is_per_thread) {
        prologue +=
            concat("  const cudr::Scratch<", element, "> ", name, "(", all, ", ", capacity, ");\n");
      } else {
        prologue += concat("  ", element, "* const ", name, " = ", all, " + cudr::first_x() / ",
                           program.lanes, " * ", capacity, ";\n");
      }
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

Source print_kernel(const Kernel& kernel, const Cares& care) {
  Printer out(kernel, care);
  Source source;
  source.name = Namer().fresh(kernel.name);
  source.grid = grid_for(kernel, care);
  print_reductions(out, kernel, true);
  print_grid(out, kernel, source);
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
  const std::string prologue = print_parameters(out, kernel.program, source, formals);

  source.text = "#include <cudr/arithmetic.cuh>\n";
  for (const std::string& header : kernel.headers)
    source.text += concat("#include <", header, ">\n");
  source.text += "#pragma nv_diag_suppress 177, 550, 940\n\n";
  source.text += concat("extern \"C\" __global__ void ", bounds_of(kernel), source.name, "(\n    ",
                        join(formals, ",\n    "), ") {\n  cudr::Thread thread(report",
                        seed.empty() ? "" : ", ", seed, ");\n", prologue,
                        out.may_fail ? "  int fault = -1;\n" : "", out.text, "  thread.finish();\n",
                        out.may_fail ? "  return;\nfailed:\n  thread.fail(fault);\n" : "", "}\n");
  source.may_fail = out.may_fail;
  source.may_warn = out.may_warn;
  return source;
}

}  // namespace cudr::compiler
