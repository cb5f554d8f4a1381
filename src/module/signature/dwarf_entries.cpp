#include "module/signature/dwarf_entries.h"

#include <stdexcept>
#include <string>
#include <utility>

#include "module/text/bytes.h"

namespace cudr::dwarf {
namespace {

class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : bytes_(bytes) {}

  bool done() const { return at_ == bytes_.size(); }
  std::uint64_t position() const { return at_; }

  std::string_view take(std::uint64_t size) {
    if (size > bytes_.size() - at_) throw std::runtime_error("the debug information is cut short");
    at_ += size;
    return bytes_.substr(at_ - size, size);
  }

  std::uint64_t fixed(std::uint64_t size) { return little_endian(take(size)); }

  std::uint64_t leb128(bool is_signed = false) {
    std::uint64_t value = 0, byte = 0, shift = 0;
    do {
      byte = fixed(1);
      if (shift < 64) value |= (byte & 0x7f) << shift;
      shift += 7;
    } while (byte & 0x80);
    if (is_signed && shift < 64 && (byte & 0x40)) value |= ~std::uint64_t{0} << shift;
    return value;
  }

  std::string_view string() {
    const std::string_view text = take(bytes_.find('\0', at_) - at_);
    take(1);
    return text;
  }

 private:
  std::string_view bytes_;
  std::size_t at_ = 0;
};

struct Abbreviation {
  std::uint64_t tag = 0;
  bool has_children = false;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> attributes;  // name and form
};

std::map<std::uint64_t, Abbreviation> read_abbreviations(std::string_view bytes) {
  std::map<std::uint64_t, Abbreviation> table;
  for (Cursor cursor(bytes); !cursor.done();) {
    const std::uint64_t code = cursor.leb128();
    if (code == 0) break;
    Abbreviation& abbreviation = table[code];
    abbreviation.tag = cursor.leb128();
    abbreviation.has_children = cursor.fixed(1) != 0;
    for (;;) {
      const std::uint64_t name = cursor.leb128();
      const std::uint64_t form = cursor.leb128();
      if (name == 0) break;
      abbreviation.attributes.emplace_back(name, form);
    }
  }
  return table;
}

struct Value {
  std::uint64_t number = 0;
  std::string_view bytes{};
};

// The forms of DWARF 2 to 4. References become offsets in the section.
Value read_value(Cursor& cursor, std::uint64_t form, std::uint64_t unit, std::uint64_t version) {
  // clang-format off
  switch (form) {
    case 0x0b: case 0x0c: return {cursor.fixed(1)};             // data1, flag
    case 0x05: return {cursor.fixed(2)};                        // data2
    case 0x06: case 0x0e: case 0x17: return {cursor.fixed(4)};  // data4, strp, sec_offset
    case 0x01: case 0x07: return {cursor.fixed(8)};             // addr, data8
    case 0x0d: return {cursor.leb128(true)};                    // sdata
    case 0x0f: return {cursor.leb128()};                        // udata
    case 0x19: return {1};                                      // flag_present
    case 0x10: return {cursor.fixed(version > 2 ? 4 : 8)};      // ref_addr
    case 0x11: case 0x12: case 0x13: case 0x14:                 // ref1 to ref8
      return {unit + cursor.fixed(std::uint64_t{1} << (form - 0x11))};
    case 0x15: return {unit + cursor.leb128()};                 // ref_udata
    case 0x08: return {0, cursor.string()};                     // string
    case 0x0a: return {0, cursor.take(cursor.fixed(1))};        // block1
    case 0x03: return {0, cursor.take(cursor.fixed(2))};        // block2
    case 0x04: return {0, cursor.take(cursor.fixed(4))};        // block4
    case 0x09: case 0x18: return {0, cursor.take(cursor.leb128())};  // block, exprloc
    default: throw std::runtime_error("unknown DWARF form " + std::to_string(form));
  }
  // clang-format on
}

// A field's place is a number, or the expression DW_OP_plus_uconst with a number.
std::uint64_t field_offset(const Value& value) {
  return value.bytes.empty() ? value.number : Cursor(value.bytes.substr(1)).leb128();
}

void set_attribute(Entry& entry, std::uint64_t name, const Value& value) {
  // clang-format off
  switch (name) {
    case 0x03: entry.name = value.bytes; break;
    case 0x6e: case 0x2007: entry.symbol = value.bytes; break;  // linkage_name, and MIPS's
    case 0x49: entry.type = value.number; break;
    case 0x31: case 0x47: entry.origin = value.number; break;   // abstract_origin, specification
    case 0x0b: entry.byte_size = value.number; break;
    case 0x3e: entry.encoding = value.number; break;
    case 0x37: entry.count = value.number; break;
    case 0x2f: entry.count = value.number + 1; break;           // upper_bound
    case 0x0d: entry.bit_size = value.number; break;
    case 0x0c: entry.bit_offset = value.number; break;
    case 0x1c: entry.value = static_cast<std::int64_t>(value.number); break;
    case 0x38: entry.location = field_offset(value); break;
    default: break;
  }
  // clang-format on
}

}  // namespace

std::map<std::uint64_t, Entry> read_entries(std::string_view abbrev, std::string_view info) {
  const auto abbreviations = read_abbreviations(abbrev);
  std::map<std::uint64_t, Entry> entries;
  for (Cursor cursor(info); !cursor.done();) {
    const std::uint64_t unit = cursor.position();
    const std::uint64_t end = unit + 4 + cursor.fixed(4);
    const std::uint64_t version = cursor.fixed(2);
    cursor.take(5);  // the offset of the one abbreviation table, and the size of an address
    for (std::vector<Entry*> parents; cursor.position() < end;) {
      const std::uint64_t offset = cursor.position();
      const std::uint64_t code = cursor.leb128();
      if (code == 0) {
        if (!parents.empty()) parents.pop_back();
        continue;
      }
      const auto abbreviation = abbreviations.find(code);
      if (abbreviation == abbreviations.end()) throw std::runtime_error("unknown DWARF entry");
      Entry& entry = entries.emplace_hint(entries.end(), offset, Entry())->second;
      entry.tag = abbreviation->second.tag;
      for (const auto& [name, form] : abbreviation->second.attributes) {
        set_attribute(entry, name, read_value(cursor, form, unit, version));
      }
      if (!parents.empty()) parents.back()->children.push_back(&entry);
      if (abbreviation->second.has_children) parents.push_back(&entry);
    }
  }
  return entries;
}

}  // namespace cudr::dwarf
