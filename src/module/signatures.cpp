#include "module/signatures.h"

#include <cudr/text.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "module/declarations.h"
#include "module/dwarf.h"
#include "module/mangling.h"
#include "module/ptx_outline.h"

namespace cudr {
namespace {

using Kind = CType::Kind;

bool is_untyped(const CType& type) { return type.kind == Kind::kOpaque; }

bool contradicts(const CType& known, const CType& claimed) {
  if (known.size != claimed.size) return true;
  if (is_untyped(known) || is_untyped(claimed) || claimed.is_record()) return false;
  return (known.kind == Kind::kFloat) != (claimed.kind == Kind::kFloat);
}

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

void read_mangled_parameters(KernelInfo& kernel, const std::string& text) {
  try {
    refine(kernel, parse_parameters(text, UnknownTypes::kOpaque));
  } catch (const std::runtime_error&) {
    // Such as a function pointer. The image's own declarations still stand.
  }
}

}  // namespace

CType unknown_bytes(std::uint64_t size) {
  return simple_type(Kind::kOpaque, size, size == 8 ? "b64" : concat("b8[", size, "]"));
}

std::string full_name(const std::string& symbol) {
  const Demangled plain = demangle(symbol);
  return plain.parameters ? concat(plain.name, "(", *plain.parameters, ")") : plain.name;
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

// Matches by demangled name, as a symbol with internal linkage differs from compile to compile.
std::optional<std::string> refine(Interface& interface, const Interface& described) {
  std::map<std::string, const KernelInfo*> kernels;
  std::map<std::string, const GlobalInfo*> globals;
  for (const KernelInfo& kernel : described.kernels) kernels[full_name(kernel.symbol)] = &kernel;
  for (const GlobalInfo& global : described.globals) globals[full_name(global.symbol)] = &global;

  std::optional<std::string> first_problem;
  for (KernelInfo& kernel : interface.kernels) {
    const auto found = kernels.find(full_name(kernel.symbol));
    if (found == kernels.end()) continue;
    const auto problem = refine(kernel, found->second->parameters);
    if (!first_problem) first_problem = problem;
  }
  for (GlobalInfo& global : interface.globals) {
    const auto found = globals.find(full_name(global.symbol));
    if (found != globals.end() && found->second->type.size == global.type.size) {
      global.type = found->second->type;
    }
  }
  return first_problem;
}

void read_symbol_names(Interface& interface) {
  for (KernelInfo& kernel : interface.kernels) {
    const Demangled plain = demangle(kernel.symbol);
    kernel.name = plain.name;
    make_names_distinct(kernel.parameters);
    if (plain.parameters) read_mangled_parameters(kernel, *plain.parameters);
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
