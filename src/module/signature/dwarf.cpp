#include "module/signature/dwarf.h"

#include <cudr/rounding.h>

#include <stdexcept>
#include <string>
#include <unordered_map>

#include "module/signature/dwarf_entries.h"
#include "module/signature/mangling.h"

namespace cudr {
namespace {

using dwarf::Entry;
using Kind = CType::Kind;

// Damaged DWARF can hold a cycle, or a tree that unfolds without bound.
constexpr int kMaxDepth = 200;
constexpr std::size_t kMaxTypes = 4'000'000;

std::string source_name(std::string_view name) {
  return unqualified(demangle(std::string(name)).name);
}

Kind number_kind(const Entry& entry) {
  if (entry.byte_size == 0 || entry.byte_size > 8) return Kind::kOpaque;
  switch (entry.encoding) {
    case 0x02:  // boolean
      return Kind::kBool;
    case 0x04:  // float
      return Kind::kFloat;
    case 0x05:  // signed
    case 0x06:  // signed char
      return Kind::kSigned;
    case 0x07:  // unsigned
    case 0x08:  // unsigned char
    case 0x10:  // UTF
      return Kind::kUnsigned;
    default:
      return Kind::kOpaque;
  }
}

class Types {
 public:
  Types(std::string_view abbrev, std::string_view info)
      : entries_(dwarf::read_entries(abbrev, info)) {}

  const std::map<std::uint64_t, Entry>& entries() const { return entries_; }

  const Entry& described(const Entry& entry) const {
    return entry.origin == 0 ? entry : at(entry.origin);
  }

  // A record behind a second pointer keeps only its name and size, which ends every cycle.
  CType type(std::uint64_t offset, int pointers = 0) {
    if (offset == 0) return simple_type(Kind::kOpaque, 0, "void");
    if (++depth_ > kMaxDepth || ++built_ > kMaxTypes) {
      throw std::runtime_error("a type is too complex");
    }
    CType result = build(at(offset), pointers);
    --depth_;
    return result;
  }

 private:
  const Entry& at(std::uint64_t offset) const {
    const auto found = entries_.find(offset);
    if (found == entries_.end()) throw std::runtime_error("a DWARF reference leads nowhere");
    return found->second;
  }

  CType build(const Entry& entry, int pointers) {
    const std::string name = source_name(entry.name);
    switch (entry.tag) {
      case dwarf::kBaseType:
        // The front end has no proper name for __int128.
        return simple_type(number_kind(entry), entry.byte_size,
                           entry.byte_size == 16 && name[0] == '*' ? "__int128" : name);
      case dwarf::kPointerType:
      case dwarf::kReferenceType:
        return pointer_type(type(entry.type, pointers + 1));
      case dwarf::kConstType:
        return const_type(type(entry.type, pointers));
      case dwarf::kVolatileType:
      case dwarf::kRestrictType:
        return type(entry.type, pointers);
      case dwarf::kTypedef:
        return alias(type(entry.type, pointers), name);
      case dwarf::kArrayType:
        return array(entry, pointers);
      case dwarf::kEnumerationType:
        return enumeration(entry, name);
      case dwarf::kClassType:
      case dwarf::kStructureType:
      case dwarf::kUnionType:
        return as_library_number(record(entry, name, pointers), name);
      default:
        return simple_type(Kind::kOpaque, entry.byte_size, name.empty() ? "?" : name);
    }
  }

  static CType alias(CType type, const std::string& name) {
    if (!type.is_void()) type.spelling = name;
    return as_library_number(std::move(type), name);
  }

  CType array(const Entry& entry, int pointers) {
    CType result = type(entry.type, pointers);
    for (auto extent = entry.children.rbegin(); extent != entry.children.rend(); ++extent) {
      result = array_type(std::move(result), (*extent)->count);
    }
    return result;
  }

  static CType enumeration(const Entry& entry, const std::string& name) {
    const bool fits = entry.byte_size >= 1 && entry.byte_size <= 8;
    CType result = simple_type(fits ? Kind::kInteger : Kind::kOpaque, entry.byte_size, name);
    for (const Entry* child : entry.children) {
      result.enumerators.push_back({source_name(child->name), child->value});
    }
    return result;
  }

  CType record(const Entry& entry, const std::string& name, int pointers) {
    CType result = simple_type(entry.tag == dwarf::kUnionType ? Kind::kUnion : Kind::kStruct,
                               entry.byte_size, name.empty() || name[0] == '{' ? "struct" : name);
    if (pointers > 1) return result;
    for (const Entry* child : entry.children) {
      const bool is_field = child->tag == dwarf::kMember || child->tag == dwarf::kInheritance;
      if (!is_field || (!child->location && result.kind != Kind::kUnion)) continue;
      // The compiler's front end turns a base class into a field with this prefix.
      const bool is_base = child->name.substr(0, 4) == "__b_";
      Member field{std::string(is_base ? "" : child->name), type(child->type, pointers),
                   child->location.value_or(0)};
      if (child->bit_size != 0) place_bits(*child, field);
      if (lies_within(field, result.size)) result.members.push_back(std::move(field));
    }
    return result;
  }

  // Arguments are written where their fields say, so damaged DWARF must not point outside them.
  static bool lies_within(const Member& field, std::uint64_t size) {
    const std::uint64_t bytes =
        field.bit_size == 0 ? field.type.size : divide_up(field.bit_shift + field.bit_size, 8);
    return field.bit_size <= 64 && field.offset <= size && bytes <= size - field.offset;
  }

  // DWARF counts from the top of the storage unit. Members count from the bottom of a byte.
  static void place_bits(const Entry& entry, Member& field) {
    const std::uint64_t shift = entry.byte_size * 8 - entry.bit_offset - entry.bit_size;
    field.offset += shift / 8;
    field.bit_shift = static_cast<std::uint8_t>(shift % 8);
    field.bit_size = static_cast<std::uint8_t>(entry.bit_size);
  }

  std::map<std::uint64_t, Entry> entries_;
  int depth_ = 0;
  std::size_t built_ = 0;
};

}  // namespace

Interface read_dwarf(std::string_view abbrev, std::string_view info, const Interface& wanted) {
  Types types(abbrev, info);
  std::unordered_map<std::string_view, const Entry*> by_symbol;
  for (const auto& [offset, entry] : types.entries()) {
    if (entry.tag != dwarf::kSubprogram && entry.tag != dwarf::kVariable) continue;
    const std::string_view symbol = types.described(entry).symbol;
    if (!symbol.empty()) by_symbol[symbol] = &entry;
  }

  Interface result;
  for (const KernelInfo& kernel : wanted.kernels) {
    const auto found = by_symbol.find(kernel.symbol);
    if (found == by_symbol.end()) continue;
    KernelInfo& described = result.kernels.emplace_back();
    described.symbol = kernel.symbol;
    for (const Entry* child : found->second->children) {
      if (child->tag != dwarf::kFormalParameter) continue;
      const Entry& parameter = types.described(*child);
      described.parameters.push_back({std::string(parameter.name), types.type(parameter.type)});
    }
  }
  for (const GlobalInfo& global : wanted.globals) {
    const auto found = by_symbol.find(global.symbol);
    if (found == by_symbol.end()) continue;
    result.globals.push_back({global.symbol, "", types.type(types.described(*found->second).type)});
  }
  return result;
}

}  // namespace cudr
