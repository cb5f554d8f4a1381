// The forms that the map builds from enumerators: flags, attributes and options.
#include "classify/forms.h"

namespace cudr::gen {

std::vector<Enumerator> Forms::enumerators_matching(const Notes& notes,
                                                    const std::string& key) const {
  std::vector<Enumerator> found;
  const Strings patterns = notes.list(key);
  for (const Type* type : header_.declarations) {
    std::copy_if(type->enumerators.begin(), type->enumerators.end(), std::back_inserter(found),
                 [&](const Enumerator& e) { return matches_any(patterns, e.name); });
  }
  if (found.empty()) notes.fail(key, "no enumerator matches '" + notes.text(key) + "'");
  return found;
}

const Form* Forms::flags(const Strings& owners, const Type& type) {
  for (const Note& note : map_.flags) {
    const auto takes = [&](const std::string& name) {
      return matches_any(note.values.at("of"), name);
    };
    if (!note.holds_in(header_.release) || std::none_of(owners.begin(), owners.end(), takes))
      continue;
    Form form;
    form.name = join(note.patterns);
    form.id = fmt::format("flags{}_{}", type.size, form.name);
    form.kind = "Flags";
    form.size = type.size;
    for (const auto& [id, source] : plan_.forms) {
      if (source.kind == "Enum" && note.matches(source.name)) form.enumerators = source.enumerators;
    }
    for (const Constant& constant : header_.constants) {
      if (note.matches(constant.name)) form.enumerators.push_back({constant.name, constant.value});
    }
    return &add(form);
  }
  return nullptr;
}

Notes Forms::cases_table(const Notes& notes) const {
  Notes table(map_.cases, {notes.text("cases")}, header_.release);
  if (table.empty()) notes.fail("cases", "there is no [cases." + notes.text("cases") + "]");
  return table;
}

const Form& Forms::cases(const Notes& notes, const Form& selector, const std::string& direction) {
  const Notes table = cases_table(notes);
  Form form;
  form.id = "cases_" + notes.text("cases") + "_" + direction;
  form.kind = "Union";
  form.name = selector.name + " values";
  for (const Enumerator& tag : selector.enumerators) {
    const Notes entry = table.member(tag.name);
    if (!entry.has("type")) continue;
    Slot& slot = form.fields.emplace_back();
    slot.name = tag.name;
    slot.form = &named(entry);
    slot.when = {tag};
    if (!entry.flag("direct") || direction == "Out") slot.traits.insert("Indirect");
  }
  return add(form);
}

const Form& Forms::options(const Notes& notes, const Form& keys) {
  const Notes table = cases_table(notes);
  Form form;
  form.id = "options_" + notes.text("cases");
  form.kind = "Record";
  form.name = keys.name + " values";
  for (const Enumerator& key : keys.enumerators) {
    const Notes entry = table.member(key.name);
    if (!entry.has("type")) continue;
    Slot& slot = form.fields.emplace_back();
    slot.name = key.name;
    slot.offset = std::exchange(form.size, form.size + kPointerSize);
    slot.form = &named(entry);
    slot.shape = entry.text("shape") == "text" ? "Text" : entry.has("count") ? "Array" : "Value";
    if (entry.text("dir") != "out") slot.traits.insert("In");
    if (ends_with(entry.text("dir"), "out")) slot.traits.insert("Out");
    if (entry.flag("on_failure")) slot.traits.insert("OnFailure");
    if (slot.form->kind == "Record") slot.traits.insert("Indirect");
    if (entry.has("count")) slot.siblings["count"] = entry.text("count");
    form.enumerators.push_back(key);
  }
  for (const Slot& slot : form.fields) {
    if (slot.siblings.empty()) continue;
    const size_t count = index_of(form.fields, slot.siblings.at("count"));
    if (count == form.fields.size())
      table.member(slot.name).fail("count", "its count is not an option");
    form.fields[count].shape = "Count";
  }
  return add(form);
}

}  // namespace cudr::gen
