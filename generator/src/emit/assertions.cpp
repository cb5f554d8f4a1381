#include "emit/emit.h"

namespace cudr::gen {
namespace {

// Nested structs are reached through their fields, as C and C++ scope their names differently.
void assert_fields(std::string& out, const std::string& name, const Type& record,
                   const std::string& path, size_t base) {
  for (const Member& field : record.members) {
    if (field.bit_width != 0) continue;
    const size_t offset = base + field.offset;
    if (!field.name.empty()) {
      append(out, "FIELD({}, {}{}, {}, {});\n", name, path, field.name, offset, field.type->size);
    }
    if (!field.type->is_record()) continue;
    assert_fields(out, name, *field.type, field.name.empty() ? path : path + field.name + ".",
                  offset);
  }
}

std::set<const Type*> nested_records(const Header& header) {
  std::set<const Type*> nested;
  for (const Type& type : header.storage) {
    if (!type.is_record()) continue;
    for (const Member& field : type.members) {
      if (field.type->is_record()) nested.insert(field.type);
    }
  }
  return nested;
}

}  // namespace

std::string emit_assertions(const Header& header, const LibraryNote& library) {
  std::string out = banner("//", library);
  out +=
      R"(// Compiles only if ABI_HEADER, be it the vendor's or the generated one, has this very ABI.
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include ABI_HEADER

#define TYPE(type, size, alignment) static_assert(sizeof(type) == size && alignof(type) == alignment)
#define FIELD(type, field, offset, size) \
  static_assert(offsetof(type, field) == offset && sizeof(std::declval<type>().field) == size)
#define ROUTINE(symbol, ...) static_assert(std::is_same_v<decltype(symbol), __VA_ARGS__>)

)";
  const std::set<const Type*> nested = nested_records(header);
  for (const Type* type : header.declarations) {
    if (type->size != 0 && !type->name.empty() && nested.count(type) == 0) {
      append(out, "TYPE({}, {}, {});\n", type->name, type->size, type->alignment);
      if (type->is_record()) assert_fields(out, type->name, *type, "", 0);
    }
    for (const Enumerator& e : type->enumerators)
      append(out, "static_assert({} == {});\n", e.name, e.value);
  }
  for (const Constant& constant : header.constants) {
    if (constant.cast.empty())
      append(out, "static_assert({} == {});\n", constant.name, constant.value);
  }
  for (const Routine& routine : header.routines) {
    append(out, "ROUTINE({}, {});\n", routine.symbol, spell(*routine.type));
  }
  return out;
}

}  // namespace cudr::gen
