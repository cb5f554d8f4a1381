// A struct's fields as R sees them: those of base classes and anonymous unions are its own.
#pragma once

#include <cudr/convert.h>

#include <set>

#include "module/signature/interface.h"

namespace cudr {

struct RecordField {
  const Member* member;
  std::uint64_t base;  // what the member's offset counts from
  const CType* in_union;
};

// For filling one struct or union.
class RecordFields {
 public:
  explicit RecordFields(const CType& record) { collect(record, 0); }

  const std::vector<RecordField>& all() const { return fields_; }
  // "`x`, `y`"
  std::string names() const;

  // Null for an unknown name.
  const RecordField* find(const std::string& name) const;

  // Refuses an unknown name, and a field that overlaps one already taken. `where` is the struct.
  const RecordField& take(const std::string& name, const Argument& where);

 private:
  void collect(const CType& record, std::uint64_t base);

  std::vector<RecordField> fields_;
  std::set<const void*> taken_;
};

}  // namespace cudr
