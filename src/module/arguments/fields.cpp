#include "module/arguments/fields.h"

#include <algorithm>

#include "module/signature/names.h"

namespace cudr {

void RecordFields::collect(const CType& record, std::uint64_t base) {
  for (const Member& member : record.members) {
    if (member.name.empty()) {
      if (member.type.is_record()) collect(member.type, base + member.offset);
    } else {
      fields_.push_back({&member, base, record.kind == CType::Kind::kUnion ? &record : nullptr});
    }
  }
}

std::string RecordFields::names() const {
  std::vector<std::string> names;
  for (const RecordField& field : fields_) names.push_back(field.member->name);
  return names.empty() ? "none" : list_names(names);
}

const RecordField* RecordFields::find(const std::string& name) const {
  // The last match, as a struct's own field hides its base's.
  const auto found = std::find_if(fields_.rbegin(), fields_.rend(), [&](const RecordField& field) {
    return field.member->name == name;
  });
  return found == fields_.rend() ? nullptr : &*found;
}

const RecordField& RecordFields::take(const std::string& name, const Argument& where) {
  const RecordField* found = find(name);
  if (found == nullptr) {
    fail(kArgumentError, "`", where.text(), "` has no field `", name, "`. Its fields are ", names(),
         ".");
  }
  const Argument place = where.field(name.c_str());
  if (!taken_.insert(found->member).second) {
    fail(kArgumentError, "`", place.text(), "` is given twice.");
  }
  if (found->in_union != nullptr && !taken_.insert(&found->in_union->members).second) {
    fail(kArgumentError, "`", place.text(), "` is in a union, of which only one field can be set.");
  }
  return *found;
}

}  // namespace cudr
