#include "classify/forms.h"

namespace cudr::gen {
namespace {

struct Builtin {
  const char* id;
  const char* kind;
  const char* name;
  size_t size;
};

// The types that a map can name besides the header's own.
constexpr Builtin kBuiltins[] = {
    {"int", "Signed", "int", 4},           {"unsigned", "Unsigned", "unsigned int", 4},
    {"uint64", "Unsigned", "uint64_t", 8}, {"float", "Float", "float", 4},
    {"bool", "Bool", "bool", 4},           {"bool8", "Bool", "bool", 1},
    {"string", "String", "string", 8},     {"path", "Path", "path", 8},
    {"byte", "Unsigned", "byte", 1},       {"code", "Image", "code", 8},
    {"data", "HostData", "data", 8},       {"image", "Image", "image", 8}};

const Builtin* find_builtin(const std::string& id) {
  for (const Builtin& builtin : kBuiltins) {
    if (id == builtin.id) return &builtin;
  }
  return nullptr;
}

std::string identifier(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](char c) { return !is_name_character(c); }, '_');
  return text;
}

bool has_revision(const std::string& name) { return matches("*_v[0-9]", name); }

bool is_byte(const Type& type) { return type.bare().size == 1 && !type.bare().is_record(); }

}  // namespace

std::map<const Type*, Strings> names_of_types(const Header& header) {
  std::map<const Type*, Strings> names;
  for (const Type* type : header.declarations) {
    if (type->kind == Type::kAlias) names[&type->bare()].push_back(type->name);
  }
  for (auto& [type, aliases] : names) {
    std::stable_partition(aliases.begin(), aliases.end(), [](auto& n) { return !has_revision(n); });
  }
  for (const Type* type : header.declarations) {
    if (type->kind != Type::kAlias && !type->name.empty()) names[type].push_back(type->name);
  }
  return names;
}

Forms::Forms(const Header& header, const TypeMap& map, Plan& plan)
    : header_(header), map_(map), plan_(plan), names_(names_of_types(header)) {
  for (const Constant& constant : header.constants) {
    const auto cast = header.named.find(constant.cast);
    const Form* form = cast == header.named.end() ? nullptr : handle(*cast->second);
    plan.constants.push_back({{constant.name, constant.value}, form});
    if (form != nullptr)
      plan.forms[form->id].enumerators.push_back({constant.name, constant.value});
  }
  for (const Type* type : header.declarations) {
    if (type->kind == Type::kEnum && !type->name.empty()) add_enum(*type);
    if (type->kind == Type::kAlias && !has_revision(type->name)) handle(*type);
  }
}

bool Forms::is_named_in_map(const Routine& routine) const {
  return std::any_of(map_.routines.begin(), map_.routines.end(),
                     [&](const Note& note) { return has(note.patterns, routine.name); });
}

const Form* Forms::find(const std::string& id) const {
  const auto found = plan_.forms.find(identifier(id));
  return found == plan_.forms.end() ? nullptr : &found->second;
}

Form& Forms::add(Form form) {
  form.id = identifier(form.id);
  return plan_.forms.emplace(form.id, form).first->second;
}

Form& Forms::add(const std::string& id, const std::string& kind, const std::string& name,
                 size_t size) {
  Form form;
  std::tie(form.id, form.kind, form.name, form.size) = std::tie(id, kind, name, size);
  return add(form);
}

const Form& Forms::add_bytes(size_t size) {
  return add(fmt::format("bytes{}", size), "Bytes", "raw", size);
}

const Form& Forms::add_chars(size_t size) {
  return add(fmt::format("chars{}", size), "Chars", "string", size);
}

const Form& Forms::add_handle(const std::string& name, size_t size) {
  if (const Form* known = find(name)) return *known;
  const Notes notes(map_.handles, {name}, header_.release);
  Form form;
  form.id = name;
  form.kind = "Handle";
  form.name = notes.has("class") ? notes.text("class") : name;
  form.size = size;
  form.natives = notes.has("natives") ? notes.list("natives") : Strings{name};
  for (const std::string trait : {"Memory", "Stream", "Peers", "Independent"}) {
    if (notes.flag(lower(trait))) form.traits.insert(trait);
  }
  if (name == "host") {
    form.name = "cu_buffer";
    form.natives = {"void*"};
    form.traits = {"Memory"};
  } else if (name == "address") {
    form.name = "cu_address";
  }
  return add(form);
}

// A pointer to an undefined struct is a handle. An integer is one only if the map says so.
const Form* Forms::handle(const Type& type) {
  if (type.kind == Type::kConst) return handle(*type.target);
  if (type.kind != Type::kAlias) return nullptr;
  const Type& bare = type.bare();
  const bool is_opaque = bare.kind == Type::kPointer && bare.target->bare().is_record() &&
                         bare.target->bare().size == 0;
  if (is_opaque || !Notes(map_.handles, {type.name}, header_.release).empty()) {
    return &add_handle(type.name, type.size);
  }
  return handle(*type.target);
}

const Form& Forms::add_enum(const Type& type) {
  const Strings& names = names_.at(&type);
  if (const Form* known = find(names[0])) return *known;
  Form& form = add(names[0], "Enum", names[0], type.size);
  form.enumerators = type.enumerators;
  for (const Constant& constant : header_.constants) {
    const auto is_meant = [&](const Enumerator& e) { return e.name == constant.definition; };
    if (std::any_of(type.enumerators.begin(), type.enumerators.end(), is_meant)) {
      form.enumerators.push_back({constant.name, constant.value});
    }
  }
  if (Notes(map_.enums, names, header_.release).flag("bit_set")) form.traits.insert("BitSet");
  return form;
}

const Form& Forms::add_array(const Form& element, size_t length, const Notes& notes) {
  Form form;
  form.id = fmt::format("{}_x{}{}", element.id, length, notes.has("padding") ? "_padded" : "");
  form.kind = "Array";
  form.name = fmt::format("{}[{}]", element.name, length);
  form.size = element.size * length;
  form.element = &element;
  form.padding = notes.number("padding");
  if (notes.has("padding")) form.traits.insert("Padded");
  return add(form);
}

const Form& Forms::add_record(const Type& type, const Strings& names, const Notes& notes,
                              const std::string& path) {
  const std::string name =
      path.empty() ? names[0] : names[0] + "$" + path.substr(0, path.size() - 1);
  if (const Form* known = find(name)) return *known;
  if (type.size == 0) throw Unexplained{name + " is not defined"};
  if (!open_records_.insert(&type).second) throw Unexplained{name + " refers to itself"};
  Form form;
  try {
    form.fields = classify_fields(*this, type, names, notes, path);
  } catch (const Unexplained& inner) {
    open_records_.erase(&type);
    throw Unexplained{"in " + name + ", " + inner.reason};
  }
  open_records_.erase(&type);
  const bool holds_its_tag = std::any_of(form.fields.begin(), form.fields.end(),
                                         [](const Slot& f) { return f.siblings.count("by"); });
  form.id = form.name = name;
  std::replace(form.name.begin(), form.name.end(), '.', '$');
  form.kind = type.kind == Type::kUnion && !holds_its_tag ? "Union" : "Record";
  form.size = type.size;
  if (path.empty()) form.check = notes.text("check");
  return add(form);
}

const Form& Forms::add_callback(const Type& function, const std::string& name) {
  Form signature;
  signature.id = signature.name = name + "_signature";
  signature.kind = "Record";
  signature.fields = classify_callback(*this, function);
  signature.function = &function;
  const Form& element = add(signature);
  Form& form = add(name, "Callback", name, kPointerSize);
  form.element = &element;
  return form;
}

const Form& Forms::of(const Type& type) {
  if (const Form* form = handle(type)) return *form;
  const Type& bare = type.bare();
  switch (bare.kind) {
    case Type::kChar:
    case Type::kSigned:
      return add(bare.name, "Signed", bare.name, bare.size);
    case Type::kUnsigned:
      if (bare.name == "bool") return builtin("bool8");
      return add(bare.name, "Unsigned", bare.name, bare.size);
    case Type::kFloat:
      return add(bare.name, "Float", bare.name, bare.size);
    case Type::kEnum:
      if (bare.name.empty()) break;
      return add_enum(bare);
    case Type::kArray:
      if (bare.length == 0) break;
      if (!is_byte(*bare.target)) return add_array(of(*bare.target), bare.length);
      return add_bytes(bare.size);
    case Type::kStruct:
    case Type::kUnion:
      if (bare.name.empty()) break;
      return add_record(bare, names_.at(&bare),
                        Notes(map_.records, names_.at(&bare), header_.release), "");
    case Type::kPointer:
      if (bare.target->bare().kind == Type::kFunction) {
        return add_callback(bare.target->bare(),
                            type.kind == Type::kAlias ? type.name : spell(bare));
      }
      if (bare.target->bare().kind != Type::kChar || !bare.target->is_const()) break;
      return builtin("string");
    default:
      break;
  }
  throw Unexplained{"nothing says what " + spell(type) + " stands for"};
}

const Form& Forms::of(const Type& type, const Candidate& candidate) {
  const Type& bare = type.bare();
  const std::string wanted = candidate.notes.text("type");
  if (wanted == "bytes") return add_bytes(bare.size);
  if (!wanted.empty()) {
    const Form& form = named(candidate.notes);
    if (form.size == bare.size) return form;
    candidate.notes.fail(
        "type", fmt::format("'{}' is not the size of `{}`", wanted, candidate.member.name));
  }
  if (bare.is_record() && bare.name.empty()) {
    return add_record(bare, candidate.owner_names, candidate.owner, candidate.path + ".");
  }
  if (type.kind == Type::kPointer && type.target->bare().kind == Type::kFunction) {
    return add_callback(type.target->bare(),
                        candidate.owner_names[0] + "_" + candidate.member.name);
  }
  if (bare.kind == Type::kArray && is_byte(*bare.target) && candidate.member.name == "name") {
    return add_chars(bare.size);
  }
  return of(type);
}

const Form& Forms::builtin(const std::string& id) {
  const Builtin& found = *find_builtin(id);
  Form& form = add(found.id, found.kind, found.name, found.size);
  if (id == "image") form.traits.insert("Unsized");
  return form;
}

const Form& Forms::named(const Notes& notes, const std::string& key) {
  const std::string name = notes.text(key);
  const auto length = static_cast<size_t>(notes.number("length"));
  if (name == "chars" && length > 0) return add_chars(length);
  const Form* form = find_builtin(name) != nullptr ? &builtin(name) : nullptr;
  if (const auto type = header_.named.find(name); type != header_.named.end()) {
    form = &of(*type->second);
  } else if (name == "host" || name == "address" ||
             !Notes(map_.handles, {name}, header_.release).empty()) {
    form = &add_handle(name, kPointerSize);
  }
  if (form == nullptr) notes.fail(key, "unknown type '" + name + "'");
  return notes.has("padding") ? add_array(*form, length, notes) : *form;
}

}  // namespace cudr::gen
