// Which members of a record or a callback R sees.
#include "classify/evidence.h"
#include "classify/forms.h"

namespace cudr::gen {
namespace {

bool is_plain_number(const Candidate& candidate) {
  const Type& bare = candidate.member.type->bare();
  return bare.kind >= Type::kChar && bare.kind <= Type::kEnum;
}

// The members of an anonymous struct or union count as the enclosing record's own.
std::vector<Candidate> visible_members(const Type& record, const Candidate& holder) {
  std::vector<Candidate> found;
  bool is_tagged = false;
  for (const Member& member : record.members) {
    Candidate candidate = holder;
    candidate.member = member;
    candidate.member.offset += holder.member.offset;
    candidate.path += member.name;
    candidate.notes = holder.owner.member(candidate.path);
    if (member.name.empty()) {
      for (Candidate& inner : visible_members(member.type->bare(), candidate)) {
        inner.follows_tag = inner.notes.has("when");
        found.push_back(inner);
      }
    } else if (!candidate.notes.flag("hidden", names_padding(member))) {
      if (member.bit_width != 0) throw Unexplained{"`" + member.name + "` is a bit field"};
      is_tagged = is_tagged || candidate.notes.has("when");
      found.push_back(candidate);
    }
  }
  if (record.kind != Type::kUnion) return found;
  if (!is_tagged && found.size() > 1 && !std::all_of(found.begin(), found.end(), is_plain_number)) {
    throw Unexplained{"nothing says when each member of a union is in use"};
  }
  // A member that the map does not know is never the one in use.
  const auto is_unknown = [&](const Candidate& c) {
    return is_tagged && !c.notes.has("when") && !c.notes.flag("tag");
  };
  found.erase(std::remove_if(found.begin(), found.end(), is_unknown), found.end());
  const bool holds_tag = !found.empty() && found[0].notes.flag("tag");
  for (Candidate& c : found) c.follows_tag = holds_tag && c.notes.has("when");
  return found;
}

}  // namespace

std::vector<Slot> classify_fields(Forms& forms, const Type& record, const Strings& names,
                                  const Notes& notes, const std::string& path) {
  return classify_members(forms, visible_members(record, {{}, {}, notes, names, path}), nullptr);
}

// The first void* is the caller's data. Any other is reserved, and R does not see it.
std::vector<Slot> classify_callback(Forms& forms, const Type& function) {
  std::vector<Slot> slots;
  bool has_data = false;
  for (const Member& member : function.members) {
    Slot slot;
    slot.name = member.name;
    slot.traits = {"In"};
    const Type& bare = member.type->bare();
    if (bare.kind != Type::kPointer || forms.handle(*member.type) != nullptr) {
      slot.form = &forms.of(*member.type);
      const bool follows_text = !slots.empty() && slots.back().form->kind == "String";
      if (follows_text && member.name == "length") slots.back().siblings["count"] = member.name;
    } else if (bare.target->bare().kind == Type::kVoid) {
      if (std::exchange(has_data, true)) continue;
      slot.shape = "UserData";
      slot.form = &forms.builtin("uint64");
    } else if (bare.target->bare().kind == Type::kChar) {
      slot.form = &forms.builtin("string");
    } else {
      slot.form = &forms.of(*bare.target);
      slot.traits.insert("Indirect");
    }
    slots.push_back(slot);
  }
  const Type& result = function.target->bare();
  if (result.kind == Type::kVoid ? !has_data : !result.is_integer()) {
    throw Unexplained{"a callback must return an integer, or else take a void* for its data"};
  }
  if (result.kind != Type::kVoid) {
    Slot& slot = slots.emplace_back();
    slot.name = kReturned;
    slot.form = &forms.of(result);
    slot.traits = {"Out"};
  }
  return slots;
}

}  // namespace cudr::gen
