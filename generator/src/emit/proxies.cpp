// The file of a library's proxies, with the releases that they name and their registration.
#include "emit/emit.h"

namespace cudr::gen {
namespace {

std::string define_release(const ReleasePlan& plan, const LibraryNote& library) {
  std::string handle;
  Strings arguments;
  for (const Member& member : plan.routine->type->members) {
    if (member.name != plan.handle.name) {
      arguments.push_back(fmt::format("from_bits<{}>(detail)", spell(*member.type)));
      continue;
    }
    const bool is_indirect = plan.handle.is("Indirect");
    handle = spell(is_indirect ? *member.type->bare().target : *member.type);
    arguments.emplace_back(is_indirect ? "&handle" : "handle");
  }
  const std::string wait =
      plan.wait.empty()
          ? ""
          : fmt::format(",\n    []() noexcept {{ {}::{}.quietly(); }}", library.space, plan.wait);
  return fmt::format(
      "\nconstexpr Release {}{{\n    \"{}\", [](uint64_t value, uint64_t{}) noexcept {{\n"
      "      auto handle = from_bits<{}>(value);\n      {}::{}.quietly({});\n    }}{}}};\n",
      release_name(plan), plan.routine->name, arguments.size() > 1 ? " detail" : "", handle,
      library.space, plan.routine->name, join(arguments), wait);
}

}  // namespace

std::string release_name(const ReleasePlan& plan) { return "release_" + plan.routine->name; }

std::string emit_proxies(const Plan& plan, const LibraryNote& library, bool is_own_package,
                         Converters& converters) {
  std::string releases, proxies, rows;
  std::set<const void*> written;
  const auto write = [&](const Binding& binding) {
    if (binding.is_bound() && written.insert(&binding).second) {
      proxies += emit_proxy(binding, library, converters);
    }
  };
  for (const Binding& binding : plan.bindings) {
    if (!binding.is_bound()) continue;
    for (const Slot& slot : binding.slots) {
      if (slot.release == nullptr || !written.insert(slot.release).second) continue;
      releases += define_release(*slot.release, library);
    }
    // A proxy calls the proxy that fetches its log, which must therefore be written first.
    for (const Binding& other : plan.bindings) {
      if (other.routine->name == binding.log) write(other);
    }
    write(binding);
    append(rows, "    CUDR_PROXY({}),\n", binding.routine->name);
  }
  std::string out = banner("//", library);
  append(out, "#include \"{0}_converters.h\"\n\n{1}", library.name,
         is_own_package ? "" : "#include <cudr/guard.h>\n\n");
  append(out, "#include \"{}_entries.h\"\n\nnamespace cudr::{} {{\n\nusing namespace binding;\n\n",
         library.name, library.space);
  append(out, "namespace {{\nnamespace proxy {{\n{}{}\n}}  // namespace proxy\n}}  // namespace\n",
         releases, proxies);
  append(out,
         "\nextern const R_CallMethodDef proxies[];\nconst R_CallMethodDef proxies[] = {{\n{}"
         "    {{nullptr, nullptr, 0}}}};\n",
         rows);
  if (!is_own_package) out += "static const Registration registration(proxies);\n";
  return out + fmt::format("\n}}  // namespace cudr::{}\n", library.space);
}

}  // namespace cudr::gen
