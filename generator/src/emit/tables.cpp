// The C++ side of the bindings: rows for <cudr/binding/tables.h>, and a thin proxy for each
// routine.
#include "emit/emit.h"

namespace cudr::gen {
namespace {

std::string traits_of(const std::set<std::string>& traits) {
  Strings names;
  for (const std::string& trait : traits) names.push_back("k" + trait);
  return names.empty() ? "0" : join(names, " | ");
}

// A by-value parameter's own const would make the struct unassignable.
std::string declare(const Type& type, const std::string& name) {
  return spell(type.kind == Type::kConst ? *type.target : type, name);
}

Strings declare_parameters(const Type& function) {
  Strings declarations;
  for (const Member& m : function.members) declarations.push_back(declare(*m.type, m.name));
  return declarations;
}

Strings parameter_names(const Type& function, const std::string& prefix) {
  Strings names;
  for (const Member& member : function.members) names.push_back(prefix + member.name);
  return names;
}

std::string define_struct(const std::string& name, const Strings& members) {
  std::string out = "struct " + name + " {\n";
  for (const std::string& member : members) append(out, "  {};\n", member);
  return out + "};\n";
}

class TableWriter {
 public:
  TableWriter(const Plan& plan, const LibraryNote& library) : plan_(plan), library_(library) {}

  std::string write() {
    for (const Binding& binding : plan_.bindings) write_binding(binding);
    Strings enums;
    Strings handles;
    std::set<std::string> classes;
    for (const auto& [id, form] : plan_.forms) {
      if (form.kind == "Enum") enums.push_back(type(form));
      if (form.kind == "Handle" && form.natives.size() == 1 && classes.insert(form.name).second) {
        handles.push_back(type(form));
      }
    }
    Strings constants;
    for (const ConstantPlan& c : plan_.constants) {
      constants.push_back(fmt::format("{{\"{}\", {}, {}}}", c.value.name, c.value.value,
                                      c.handle == nullptr ? "nullptr" : type(*c.handle)));
    }
    const Strings spans = {array("const Type*", "all_enums", enums),
                           array("const Type*", "all_handles", handles),
                           array("Constant", "all_constants", constants)};
    append(out_,
           "\n}}  // namespace\n\nextern const Catalog catalog;\nconst Catalog catalog{{{}}};\n",
           join(spans));
    return out_;
  }

 private:
  // Defines an array, and returns what makes a Span of it.
  std::string array(const std::string& element, const std::string& name, const Strings& items) {
    if (items.empty()) return "{}";
    append(out_, "constexpr {} {}[] = {{\n    {}}};\n", element, name, join(items, ",\n    "));
    return name;
  }

  std::string enumerators(const std::string& name, const std::vector<Enumerator>& all) {
    Strings items;
    for (const Enumerator& e : all) items.push_back(fmt::format("{{\"{}\", {}}}", e.name, e.value));
    return array("Enumerator", name, items);
  }

  // `holder` names the struct that has the slots as its members; without one they have offsets.
  Strings rows(const std::vector<Slot>& slots, const std::string& id, const std::string& holder) {
    Strings rows;
    for (const Slot& slot : slots) {
      const std::string offset = holder.empty()
                                     ? std::to_string(slot.offset)
                                     : fmt::format("offsetof({}, {})", holder, slot.name);
      std::string row = fmt::format("Field{{\"{}\", {}, Shape::k{}, {}, {}}}",
                                    holder == "Arguments" ? r_name(slot) : slot.name, offset,
                                    slot.shape, type(*slot.form), traits_of(slot.traits));
      for (const auto& [role, name] : slot.siblings)
        append(row, ".with_{}({})", role, index_of(slots, name));
      if (slot.length != 0) append(row, ".with_length({})", slot.length);
      if (slot.less != 0) append(row, ".with_less({})", slot.less);
      if (!slot.when.empty())
        append(row, ".with_when({})", enumerators(id + "_when_" + slot.name, slot.when));
      if (slot.release != nullptr) append(row, ".with_release({})", release(*slot.release));
      if (slot.measure != nullptr) append(row, ".with_measure(measure)");
      if (slot.memory != nullptr) append(row, ".with_memory({})", type(*slot.memory));
      rows.push_back(row);
    }
    return rows;
  }

  // Defines the type's row on first use, and returns its address.
  std::string type(const Form& form) {
    const std::string name = "type_" + form.id;
    if (!written_.insert(name).second) return "&" + name;
    const std::string holder = form.function == nullptr ? "" : form.id;
    const Strings fields = rows(form.fields, name, holder);
    const std::string element = form.element == nullptr ? "" : type(*form.element);
    out_ += "\n";
    if (form.function != nullptr) out_ += define_struct(holder, frame_of(*form.function));
    std::string row =
        fmt::format("Type{{Kind::k{}, {}, {}, {}}}", form.kind, literal(form.name),
                    holder.empty() ? std::to_string(form.size) : "sizeof(" + holder + ")",
                    traits_of(form.traits));
    Strings natives;
    for (const std::string& native : form.natives) natives.push_back(literal(native));
    if (!form.enumerators.empty())
      append(row, ".with_enumerators({})", enumerators(name + "_names", form.enumerators));
    if (!fields.empty()) append(row, ".with_fields({})", array("Field", name + "_fields", fields));
    if (!natives.empty())
      append(row, ".with_natives({})", array("const char*", name + "_natives", natives));
    if (!element.empty()) append(row, ".with_element({})", element);
    if (!form.check.empty()) append(row, ".with_check({})", literal(form.check));
    if (form.padding != 0) append(row, ".with_padding({})", form.padding);
    if (form.kind == "Callback") append(row, ".with_trampoline({})", trampoline(*form.element));
    append(out_, "constexpr Type {} =\n    {};\n", name, row);
    return "&" + name;
  }

  static Strings frame_of(const Type& function) {
    Strings members = declare_parameters(function);
    if (function.target->bare().kind != Type::kVoid)
      members.push_back(declare(*function.target, kReturned));
    return members;
  }

  std::string trampoline(const Form& signature) {
    const Type& function = *signature.function;
    const bool has_result = function.target->bare().kind != Type::kVoid;
    Strings values = parameter_names(function, "");
    if (has_result) values.emplace_back("{}");
    append(out_, "{} {{\n  {} frame{{{}}};\n  deliver(type_{}, &frame);\n{}}}\n",
           spell(function, "call_" + signature.id), signature.id, join(values), signature.id,
           has_result ? "  return frame.returned;\n" : "");
    append(out_, "constexpr auto pointer_{0} = call_{0};\n", signature.id);
    return "&pointer_" + signature.id;
  }

  std::string release(const ReleasePlan& plan) {
    const std::string name = "release_" + plan.routine->name;
    if (!written_.insert(name).second) return "&" + name;
    std::string handle;
    Strings arguments;
    for (const Member& member : plan.routine->type->members) {
      if (member.name != plan.handle.name) {
        arguments.push_back(fmt::format("from_bits<{}>(detail)", spell(*member.type)));
        continue;
      }
      const bool is_indirect = plan.handle.is("Indirect");
      handle = spell(is_indirect ? *member.type->bare().target : *member.type);
      arguments.emplace_back(is_indirect ? "&handle" : "handle");
    }
    const std::string wait = plan.wait.empty()
                                 ? ""
                                 : fmt::format(",\n    []() noexcept {{ {}::{}.quietly(); }}",
                                               library_.space, plan.wait);
    append(out_,
           "\nconstexpr Release {}{{\n    \"{}\", [](uint64_t value, uint64_t{}) noexcept {{\n"
           "      auto handle = from_bits<{}>(value);\n      {}.quietly({});\n    }}{}}};\n",
           name, plan.routine->name, arguments.size() > 1 ? " detail" : "", handle,
           entry(*plan.routine), join(arguments), wait);
    return "&" + name;
  }

  std::string entry(const Routine& routine) const { return library_.space + "::" + routine.name; }

  // The sibling takes those of the routine's arguments that have the types it needs.
  std::string measure(const Routine& routine, const Routine& sibling) const {
    Strings arguments;
    std::string length;
    for (const Member& wanted : sibling.type->members) {
      const Type& bare = wanted.type->bare();
      if (bare.kind == Type::kPointer && bare.target->bare().is_integer()) {
        length = spell(*bare.target);
        arguments.emplace_back("&length");
        continue;
      }
      for (const Member& given : routine.type->members) {
        if (!same_type(*given.type, *wanted.type)) continue;
        arguments.push_back("static_cast<Arguments*>(frame)->" + given.name);
        break;
      }
    }
    return fmt::format(
        "size_t measure(void*{}) {{\n  {} length = 0;\n  {}({});\n  return length;\n}}\n",
        arguments.size() > 1 ? " frame" : "", length, entry(sibling), join(arguments));
  }

  std::string call(const Binding& binding) const {
    const Type& function = *binding.routine->type;
    const bool has_result = !binding.returns_status && function.target->bare().kind != Type::kVoid;
    Strings members = declare_parameters(function);
    if (has_result) members.push_back(declare(*function.target, kReturned));
    std::string measurer;
    for (const Slot& slot : binding.slots) {
      if (slot.measure == nullptr) continue;
      measurer = measure(*binding.routine, *slot.measure);
      if (index_of(binding.slots, slot.name) >= function.members.size())
        members.push_back("uint64_t " + slot.name);
    }
    std::string out = define_struct("Arguments", members) + measurer;
    out += members.empty()
               ? "int call(void*) {\n"
               : "int call(void* frame) {\n  auto& a = *static_cast<Arguments*>(frame);\n";
    const std::string start = binding.returns_status ? "  return {}.unchecked("
                              : has_result           ? "  a.returned = {}.function()("
                                                     : "  {}.function()(";
    out += fill(fmt::format(start, entry(*binding.routine)), parameter_names(function, "a."),
                ");\n", 6);
    return out + (binding.returns_status ? "}\n" : "  return 0;\n}\n");
  }

  void write_binding(const Binding& binding) {
    const std::string& name = binding.routine->name;
    if (!binding.is_bound() || !written_.insert(name).second) return;
    std::string extras;
    for (const Binding& other : plan_.bindings) {
      if (other.routine->name != binding.log || !other.is_bound()) continue;
      write_binding(other);
      append(extras, ".with_log(&bind_{}::routine)", binding.log);
    }
    if (!binding.parent.empty())
      append(extras, ".with_parent({})", index_of(binding.slots, binding.parent));
    if (!binding.keeper.empty())
      append(extras, ".with_keeper({})", index_of(binding.slots, binding.keeper));
    if (binding.answer.value != 0) append(extras, ".with_answer({})", binding.answer.name);
    if (!binding.hook.empty()) append(extras, ".with_hook({})", literal(binding.hook));
    const Strings fields = rows(binding.slots, name, "Arguments");
    append(out_, "\nnamespace bind_{} {{\n{}", name, call(binding));
    const std::string span = array("Field", "fields", fields);
    append(out_,
           "constexpr Routine routine =\n    Routine{{&{}, call, sizeof(Arguments), {}, {}}}{};\n",
           entry(*binding.routine), span, traits_of(binding.traits), extras);
    append(out_, "}}  // namespace bind_{}\n", name);
  }

  const Plan& plan_;
  const LibraryNote& library_;
  std::string out_;
  std::set<std::string> written_;
};

}  // namespace

std::string emit_tables(const Plan& plan, const LibraryNote& library, bool is_own_package) {
  std::string out = banner("//", library);
  append(out, "#include <cudr/binding/proxy.h>\n{}\n#include \"{}_entries.h\"\n\n",
         is_own_package ? "" : "#include <cudr/guard.h>\n", library.name);
  append(out, "namespace cudr::{} {{\n\nusing namespace binding;\n\nnamespace {{\n", library.space);
  out += TableWriter(plan, library).write();
  out += "\nextern const R_CallMethodDef proxies[];\nconst R_CallMethodDef proxies[] = {\n";
  for (const Binding& binding : plan.bindings) {
    if (!binding.is_bound()) continue;
    append(out, "    CUDR_PROXY({}, {}),\n", binding.routine->name, binding.with("In").size());
  }
  out += "    {nullptr, nullptr, 0}};\n";
  if (!is_own_package) out += "static const Registration registration(proxies);\n";
  return out + fmt::format("\n}}  // namespace cudr::{}\n", library.space);
}

}  // namespace cudr::gen
