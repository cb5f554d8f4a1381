// Finds the shared variables that each kernel can reach, and places them in its blocks' memory.
#include <algorithm>
#include <utility>

#include "cpu/engine/decode/context.h"
#include "cpu/ptx/bits.h"
#include "cpu/ptx/lexer.h"

namespace cudr::cpu::decode {
namespace {

using ptx::quoted;

constexpr uint64_t kMostStaticShared = 48 * 1024;

class SharedLayout {
 public:
  explicit SharedLayout(ModuleContext& context)
      : context_(context), seen_(context.references.size() + 1), placed_(context.shared.size()) {
    // One more node stands for whatever an indirect call may reach.
    std::vector<References>& nodes = context.references;
    const auto anywhere = static_cast<uint32_t>(nodes.size());
    nodes.emplace_back();
    for (uint32_t i = 0; i < anywhere; ++i) {
      const Function& function = context.code.functions[i];
      if (nodes[i].calls_indirectly) nodes[i].callees.push_back(anywhere);
      if (function.address_taken && !function.entry) nodes.back().callees.push_back(i);
    }
    drop_fruitless_calls(nodes);
  }

  void lay_out(uint32_t index, Kernel& kernel) {
    std::vector<SharedVariable>& variables = context_.code.functions[index].shared;
    uint64_t bytes = 0, end = 0;
    for (uint32_t id : reachable_variables(index)) {
      SharedVariable variable = context_.shared[id];
      if (variable.page != kReservedSharedPage)
        bytes = round_up(bytes, variable.alignment) + variable.size;
      variable.offset = static_cast<uint32_t>(round_up(end, 16));
      end = variable.offset + variable.size;
      variables.push_back(std::move(variable));
    }
    if (bytes > kMostStaticShared) {
      refuse(context_.definitions[index]->line,
             quoted(kernel.name) + " has " + std::to_string(bytes) +
                 " bytes of static shared memory, and the limit is 49152");
    }
    kernel.shared_bytes = static_cast<uint32_t>(bytes);
  }

 private:
  // Keeps the search short where many kernels call many functions.
  static void drop_fruitless_calls(std::vector<References>& nodes) {
    std::vector<std::vector<uint32_t>> callers(nodes.size());
    std::vector<uint32_t> fruitful;
    for (uint32_t i = 0; i < nodes.size(); ++i) {
      for (uint32_t callee : nodes[i].callees) callers[callee].push_back(i);
      nodes[i].callees.clear();
      if (!nodes[i].shared.empty()) fruitful.push_back(i);
    }
    for (size_t i = 0; i < fruitful.size(); ++i) {
      for (uint32_t caller : callers[fruitful[i]]) {
        if (nodes[caller].shared.empty() && nodes[caller].callees.empty())
          fruitful.push_back(caller);
        nodes[caller].callees.push_back(fruitful[i]);
      }
    }
  }

  std::vector<uint32_t> reachable_variables(uint32_t kernel) {
    const uint32_t stamp = kernel + 1;
    std::vector<uint32_t> variables, functions{kernel};
    const auto add_new = [&](const auto& items, auto& stamps, auto& into) {
      for (uint32_t item : items) {
        if (std::exchange(stamps[item], stamp) != stamp) into.push_back(item);
      }
    };
    for (size_t i = 0; i < functions.size(); ++i) {
      const References& references = context_.references[functions[i]];
      add_new(references.shared, placed_, variables);
      add_new(references.callees, seen_, functions);
    }
    std::sort(variables.begin(), variables.end());
    return variables;
  }

  ModuleContext& context_;
  std::vector<uint32_t> seen_, placed_;
};

}  // namespace

void lay_out_shared_memory(ModuleContext& context) {
  SharedLayout layout(context);
  for (Kernel& kernel : context.program.kernels) {
    layout.lay_out(static_cast<uint32_t>(kernel.function - context.code.functions.data()), kernel);
  }
}

}  // namespace cudr::cpu::decode
