#include "module/signature/signatures.h"

#include <cudr/text.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "module/signature/declarations.h"
#include "module/signature/dwarf.h"
#include "module/signature/mangling.h"
#include "module/signature/ptx_outline.h"

namespace cudr {
namespace {

using Kind = CType::Kind;

bool is_untyped(const CType& type) { return type.kind == Kind::kOpaque; }

// R needs a different name for each: arg2 for one without, rest1 and rest2 for a pack.
void make_names_distinct(std::vector<Member>& parameters) {
  std::map<std::string, int> uses, numbered;
  for (const Member& parameter : parameters) ++uses[parameter.name];
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    std::string& name = parameters[i].name;
    if (!name.empty() && uses[name] == 1) continue;
    std::string distinct = name.empty() ? concat("arg", i + 1) : concat(name, ++numbered[name]);
    while (!uses.emplace(distinct, 1).second) distinct += '_';
    name = distinct;
  }
}

// Finds what another compile made of a kernel or variable. A symbol with internal linkage differs
// from compile to compile, so this goes by the demangled name.
template <typename Info>
class Counterparts {
 public:
  explicit Counterparts(const std::vector<Info>& all) {
    for (const Info& info : all) by_name_[full_name(info.symbol)] = &info;
    for (const Info& info : all) by_name_.emplace(with_longs_alike(full_name(info.symbol)), &info);
  }

  const Info* find(const Info& info) const {
    const std::string name = full_name(info.symbol);
    auto found = by_name_.find(name);
    if (found == by_name_.end()) found = by_name_.find(with_longs_alike(name));
    return found == by_name_.end() ? nullptr : found->second;
  }

 private:
  // int64_t is long to nvcc, and long long to NVRTC.
  static std::string with_longs_alike(std::string name) {
    for (std::size_t at = 0; (at = name.find("long long", at)) != std::string::npos;) {
      name.erase(at, std::string_view("long ").size());
    }
    return name;
  }

  std::map<std::string, const Info*> by_name_;
};

// False if the parameters in `text` cannot be read, or contradict what the image declares.
bool read_mangled_parameters(KernelInfo& kernel, const std::string& text, std::uint64_t long_size) {
  try {
    return !refine(kernel, parse_parameters(text, UnknownTypes::kOpaque, long_size));
  } catch (const std::runtime_error&) {
    // Such as a function pointer. The image's own declarations still stand.
    return false;
  }
}

// The size of `long` where the image was compiled, which a `long` passed by value shows. Without
// one, Windows gives 0 for unknown: an image from Linux has int64_t and size_t as 8-byte `long`.
std::uint64_t long_size_in(const Interface& interface) {
  for (const KernelInfo& kernel : interface.kernels) {
    const std::optional<std::string> text = demangle(kernel.symbol).parameters;
    if (!text || !contains(*text, "long")) continue;
    const auto fits = [&](std::uint64_t size) {
      KernelInfo copy = kernel;
      return read_mangled_parameters(copy, *text, size);
    };
    if (const bool is_wide = fits(8); is_wide != fits(4)) return is_wide ? 8 : 4;
  }
  return sizeof(long) == 8 ? 8 : 0;
}

}  // namespace

bool contradicts(const CType& known, const CType& claimed) {
  if (known.size != claimed.size) return true;
  if (is_untyped(known) || is_untyped(claimed) || claimed.is_record()) return false;
  return (known.kind == Kind::kFloat) != (claimed.kind == Kind::kFloat);
}

std::optional<std::string> refine(KernelInfo& kernel, std::vector<Member> parameters) {
  if (kernel.has_parameters && parameters.size() != kernel.parameters.size()) {
    return concat("`", kernel.name, "` has ", kernel.parameters.size(), " parameters, not ",
                  parameters.size());
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    CType& type = parameters[i].type;
    if (!kernel.has_parameters) {
      if (type.size == 0) return concat("the size of `", type.spelling, "` is not known");
      continue;
    }
    const Member& known = kernel.parameters[i];
    if (type.size == 0 && !type.is_void()) {
      const std::string spelling = type.spelling;
      type = known.type;
      type.spelling = spelling;
    }
    if (contradicts(known.type, type)) {
      return concat("parameter ", i + 1, " of `", kernel.name, "` is ", known.type.spelling, " (",
                    known.type.size, " bytes), not ", type.spelling, " (", type.size, " bytes)");
    }
  }
  make_names_distinct(parameters);
  kernel.parameters = std::move(parameters);
  kernel.has_parameters = true;
  return std::nullopt;
}

bool share_a_kernel(const Interface& a, const Interface& b) {
  const Counterparts kernels(b.kernels);
  return std::any_of(a.kernels.begin(), a.kernels.end(),
                     [&](const KernelInfo& kernel) { return kernels.find(kernel) != nullptr; });
}

std::optional<std::string> refine(Interface& interface, const Interface& described) {
  const Counterparts kernels(described.kernels);
  const Counterparts globals(described.globals);
  std::optional<std::string> first_problem;
  for (KernelInfo& kernel : interface.kernels) {
    const KernelInfo* better = kernels.find(kernel);
    if (better == nullptr) continue;
    const auto problem = refine(kernel, better->parameters);
    if (!first_problem) first_problem = problem;
  }
  for (GlobalInfo& global : interface.globals) {
    const GlobalInfo* better = globals.find(global);
    if (better != nullptr && better->type.size == global.type.size) global.type = better->type;
  }
  return first_problem;
}

void follow_calls_across_files(Interface& interface, std::string_view all_ptx) {
  for (KernelInfo& linked : read_ptx_outline(all_ptx).interface.kernels) {
    for (KernelInfo& kernel : interface.kernels) {
      if (kernel.symbol != linked.symbol) continue;
      kernel.globals = linked.globals;
      kernel.threads_interact = linked.threads_interact;
      kernel.syncs_grid = linked.syncs_grid;
    }
  }
}

void read_symbol_names(Interface& interface) {
  const std::uint64_t long_size = long_size_in(interface);
  for (KernelInfo& kernel : interface.kernels) {
    const Demangled plain = demangle(kernel.symbol);
    kernel.name = plain.name;
    make_names_distinct(kernel.parameters);
    if (plain.parameters) read_mangled_parameters(kernel, *plain.parameters, long_size);
  }
  for (GlobalInfo& global : interface.globals) global.name = full_name(global.symbol);
}

Interface describe_ptx(std::string_view ptx) {
  PtxOutline outline = read_ptx_outline(ptx);
  read_symbol_names(outline.interface);
  try {
    refine(outline.interface,
           read_dwarf(outline.debug_abbrev, outline.debug_info, outline.interface));
  } catch (const std::runtime_error&) {
    // The code can still run. A launch that needs the types will ask for `signature`.
  }
  return std::move(outline.interface);
}

}  // namespace cudr
