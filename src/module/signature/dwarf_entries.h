// Decodes DWARF's tree of entries, keeping the attributes that describe types.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

namespace cudr::dwarf {

enum Tag : std::uint64_t {
  kArrayType = 0x01,
  kClassType = 0x02,
  kEnumerationType = 0x04,
  kFormalParameter = 0x05,
  kMember = 0x0d,
  kPointerType = 0x0f,
  kReferenceType = 0x10,
  kStructureType = 0x13,
  kTypedef = 0x16,
  kUnionType = 0x17,
  kInheritance = 0x1c,
  kBaseType = 0x24,
  kConstType = 0x26,
  kSubprogram = 0x2e,
  kVariable = 0x34,
  kVolatileType = 0x35,
  kRestrictType = 0x37,
};

struct Entry {
  std::uint64_t tag = 0;
  std::string_view name;
  std::string_view symbol;
  std::uint64_t type = 0;    // the offset of another entry, or 0
  std::uint64_t origin = 0;  // likewise: the entry that holds this one's name and type
  std::uint64_t byte_size = 0;
  std::uint64_t encoding = 0;
  std::uint64_t count = 0;
  std::uint64_t bit_size = 0;
  std::uint64_t bit_offset = 0;
  std::int64_t value = 0;
  std::optional<std::uint64_t> location;
  std::vector<const Entry*> children;
};

// Every entry by its offset. The strings point into `info`.
std::map<std::uint64_t, Entry> read_entries(std::string_view abbrev, std::string_view info);

}  // namespace cudr::dwarf
