#include "emit/emit.h"

namespace cudr::gen {
namespace {

const Type& innermost(const Type& type) {
  const bool derived = type.kind == Type::kArray || type.kind == Type::kConst;
  return derived ? innermost(*type.target) : type;
}

std::string define_record(const Type& record, const std::string& indent) {
  size_t natural = 0;
  for (const Member& field : record.members) natural = std::max(natural, field.type->alignment);
  std::string out = record.kind == Type::kStruct ? "struct " : "union ";
  if (record.alignment > natural && natural > 0) append(out, "alignas({}) ", record.alignment);
  out += record.name.empty() ? "{\n" : record.name + " {\n";
  for (const Member& field : record.members) {
    std::string text = spell(*field.type, field.name);
    const Type& element = innermost(*field.type);
    if (element.is_record() && element.name.empty()) {
      const std::string keyword = spell(element);
      text.replace(text.find(keyword), keyword.size(), define_record(element, indent + "  "));
    }
    if (field.bit_width != 0) append(text, " : {}", field.bit_width);
    append(out, "{}  {};\n", indent, text);
  }
  return out + indent + "}";
}

std::string define(const Type& type) {
  if (type.kind == Type::kAlias) return "typedef " + spell(*type.target, type.name) + ";\n";
  if (type.is_record()) {
    return type.size == 0 ? spell(type) + ";\n" : "\n" + define_record(type, "") + ";\n";
  }
  std::string out = "\nenum " + type.name + " {\n";
  for (const Enumerator& e : type.enumerators) append(out, "  {} = {},\n", e.name, e.value);
  return out + "};\n";
}

}  // namespace

std::string emit_abi(const Header& header, const LibraryNote& library) {
  std::string out = banner("//", library);
  out += "#pragma once\n\n#include <stddef.h>\n#include <stdint.h>\n\n";
  for (const Constant& c : header.constants) append(out, "#define {} {}\n", c.name, c.definition);
  out += "\n";
  for (const Type* type : header.declarations) out += define(*type);
  out += "\nextern \"C\" {\n";
  for (const Routine& routine : header.routines) {
    Strings parameters;
    for (const Member& m : routine.type->members) parameters.push_back(spell(*m.type, m.name));
    if (routine.type->is_variadic) parameters.emplace_back("...");
    out += fill(spell(*routine.type->target, routine.symbol) + "(", parameters, ");\n", 4);
  }
  return out + "}\n";
}

std::string emit_routine_list(const Header& header, const LibraryNote& library) {
  std::string out = banner("//", library);
  out += "// Define CUDR_ROUTINE(routine, symbol, first_version), then include this file.\n";
  for (const Routine& routine : header.routines) {
    append(out, "CUDR_ROUTINE({}, {}, {})\n", routine.name, routine.symbol, routine.version);
  }
  return out;
}

std::string emit_status_list(const Header& header, const LibraryNote& library) {
  std::string out = banner("//", library);
  out += "// Define CUDR_STATUS(enumerator), then include this file.\n";
  for (const Enumerator& status : header.named.at(library.status)->bare().enumerators) {
    append(out, "CUDR_STATUS({})\n", status.name);
  }
  return out;
}

}  // namespace cudr::gen
