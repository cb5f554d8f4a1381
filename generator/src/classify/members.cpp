// The rules that give each parameter and field its shape. The map overrides any of them.
#include "classify/evidence.h"
#include "classify/forms.h"

namespace cudr::gen {
namespace {

constexpr int kTextCapacity = 256;

bool points_to(const Type& type, Type::Kind kind) {
  return type.bare().kind == Type::kPointer && type.bare().target->bare().kind == kind;
}

// The members of one routine or one record, which explain one another.
class Siblings {
 public:
  // `routine` is null for a record.
  Siblings(Forms& forms, std::vector<Candidate> candidates, const Routine* routine)
      : forms_(forms), candidates_(std::move(candidates)), routine_(routine) {}

  std::vector<Slot> classify() {
    slots_.resize(candidates_.size());
    for (size_t i = 0; i < candidates_.size(); ++i) read_notes(i);
    for (size_t i = 0; i < candidates_.size(); ++i) {
      if (names_a_count(candidates_[i].member)) find_arrays(i);
    }
    for (size_t i = 0; i < candidates_.size(); ++i) {
      if (!is_explained_by_sibling(i)) shape(i);
    }
    for (size_t i = 0; i < candidates_.size(); ++i) link(i);
    return slots_;
  }

 private:
  const Notes& notes(size_t i) const { return candidates_[i].notes; }
  const Member& member(size_t i) const { return candidates_[i].member; }
  const Type& type(size_t i) const { return *member(i).type; }

  [[noreturn]] void give_up(size_t i, const std::string& question) const {
    throw Unexplained{
        fmt::format("nothing says {} `{}`", question, spell(type(i), member(i).name))};
  }

  size_t sibling(size_t i, const std::string& role) const {
    return index_of(slots_, slots_[i].siblings.at(role));
  }

  void read_notes(size_t i) {
    Slot& slot = slots_[i];
    slot.name = member(i).name;
    slot.offset = member(i).offset;
    slot.less = notes(i).number("less");
    slot.length = notes(i).number(notes(i).has("scale") ? "scale" : "length");
    if (notes(i).has("when")) slot.when = forms_.enumerators_matching(notes(i), "when");
    if (notes(i).flag("on_failure")) slot.traits.insert("OnFailure");
    if (notes(i).flag("once")) slot.traits.insert("Once");
    for (const std::string role : {"count", "pitch", "height", "by", "other"}) {
      if (!notes(i).has(role)) continue;
      const auto is_it = [&](const Candidate& c) { return c.member.name == notes(i).text(role); };
      if (std::none_of(candidates_.begin(), candidates_.end(), is_it)) {
        const std::string problem =
            fmt::format("`{}` has no sibling `{}`", slot.name, notes(i).text(role));
        // A pattern may catch a routine of a later release that it does not suit.
        if (routine_ != nullptr && !forms_.is_named_in_map(*routine_)) throw Unexplained{problem};
        notes(i).fail(role, problem);
      }
      slot.siblings[role] = notes(i).text(role);
    }
  }

  // Whether the member points to what R sees, instead of being it.
  bool is_indirect(size_t i) {
    const Type& bare = type(i).bare();
    if (bare.kind != Type::kPointer || forms_.handle(type(i)) != nullptr) return false;
    const Type& target = bare.target->bare();
    if (target.kind == Type::kFunction) return false;
    if (target.kind == Type::kPointer || forms_.handle(*bare.target) != nullptr) return true;
    if (notes(i).has("type"))
      return !has({"Handle", "HostData", "Image", "String", "Path"}, forms_.named(notes(i)).kind);
    if (target.kind == Type::kChar) return !bare.target->is_const();
    return target.kind != Type::kVoid;
  }

  // Arrays lie in an unbroken run just before their count, or else just after it.
  void find_arrays(size_t count) {
    const auto may_be_array = [&](size_t i) {
      return i < slots_.size() && is_indirect(i) && !names_a_count(member(i));
    };
    size_t first = count;
    size_t end = count;
    while (may_be_array(first - 1)) --first;
    if (first == count && !is_indirect(count)) {
      for (first = end = count + 1; may_be_array(end) && !seems_output(member(end));) ++end;
    }
    bool in_run = false;
    for (size_t i = first; i < end; ++i) {
      if (notes(i).flag("single") || notes(i).has("length") || notes(i).has("cases")) continue;
      in_run = in_run || notes(i).has("count") || seems_plural(member(i)) ||
               points_to(type(i), Type::kChar);
      if (in_run) slots_[i].siblings.emplace("count", member(count).name);
      if (!in_run && i + 1 == end) give_up(i, "whether `" + member(count).name + "` counts");
    }
  }

  bool is_explained_by_sibling(size_t i) const {
    for (size_t j = 0; j < slots_.size(); ++j) {
      if (notes(j).has("cases") && notes(j).text("other") == slots_[i].name) return true;
    }
    return false;
  }

  void set_direction(size_t i, const std::string& direction) {
    if (!has({"in", "out", "inout"}, direction))
      notes(i).fail("dir", "'dir' must be in, out or inout");
    if (starts_with(direction, "in")) slots_[i].traits.insert("In");
    if (ends_with(direction, "out")) slots_[i].traits.insert("Out");
  }

  // A pointer that the library may write through is an output only where something says so.
  std::string direction(size_t i, bool is_array) {
    if (notes(i).has("dir")) return notes(i).text("dir");
    if (routine_ == nullptr) return "inout";
    if (!is_indirect(i) || type(i).bare().target->is_const()) return "in";
    if (seems_output(member(i)) || points_to(type(i), Type::kChar)) return "out";
    if (notes(i).has("measure")) return "out";
    if (is_array && slots_[i].length == 0) return is_indirect(sibling(i, "count")) ? "out" : "in";
    const bool is_record = type(i).bare().target->bare().is_record();
    if (!is_record && (i == 0 || contains(routine_->name, "Get"))) return "out";
    give_up(i, "whether the library reads or writes");
  }

  void shape(size_t i) {
    const std::string wanted = notes(i).text("shape");
    if (notes(i).has("cases")) return shape_cases(i);
    if (wanted == "kernel_params" || wanted == "extra") return shape_launch(i, wanted);
    const bool is_block = wanted == "bytes" || wanted == "text";
    if (!wanted.empty() && !is_block) notes(i).fail("shape", "unknown shape '" + wanted + "'");
    if (is_block || (is_indirect(i) && points_to(type(i), Type::kChar))) return shape_block(i);
    if (!is_indirect(i)) return shape_value(i);

    Slot& slot = slots_[i];
    const Type* target = type(i).bare().target;
    const bool has_extent =
        notes(i).has("count") && (notes(i).flag("single") || notes(i).has("height"));
    const bool is_array = !has_extent && (slot.siblings.count("count") != 0 || slot.length > 0 ||
                                          notes(i).has("measure"));
    if (routine_ == nullptr && !is_array && !notes(i).flag("single")) give_up(i, "how many lie at");
    set_direction(i, direction(i, is_array));
    const bool is_borrowed = is_array && slot.is("Out") && routine_ != nullptr &&
                             !notes(i).has("type") && target->bare().kind == Type::kPointer &&
                             forms_.handle(*target) == nullptr;
    if (is_borrowed) target = target->bare().target;
    if (is_borrowed) slot.traits.insert("Borrowed");
    if (is_borrowed || !is_array) slot.traits.insert("Indirect");
    if (is_array) slot.shape = "Array";
    slot.form = &forms_.of(*target, candidates_[i]);
  }

  void shape_value(size_t i) {
    Slot& slot = slots_[i];
    set_direction(i, routine_ == nullptr ? direction(i, false) : "in");
    if (!notes(i).has("type") && points_to(type(i), Type::kVoid)) {
      const auto is_callback = [](auto& c) { return points_to(*c.member.type, Type::kFunction); };
      const bool is_data = std::any_of(candidates_.begin(), candidates_.end(), is_callback);
      if (!is_data && !names_an_image(member(i))) give_up(i, "what lies at");
      if (is_data) slot.shape = "UserData";
      slot.form = &forms_.builtin(is_data ? "uint64" : "image");
      return;
    }
    slot.form = &forms_.of(type(i), candidates_[i]);
    if (slot.form->kind == "String" && names_a_path(member(i))) slot.form = &forms_.builtin("path");
    if (!names_flags(member(i))) return;
    if (const Form* flags = forms_.flags(candidates_[i].owner_names, type(i))) slot.form = flags;
  }

  // Bytes or text that the library writes, or lends.
  void shape_block(size_t i) {
    Slot& slot = slots_[i];
    if (routine_ == nullptr) give_up(i, "what lies at");
    const bool has_count = slot.siblings.count("count") != 0;
    const bool is_text = notes(i).has("shape") ? notes(i).text("shape") == "text" : has_count;
    slot.shape = is_text ? "Text" : "Bytes";
    slot.form = &forms_.builtin("byte");
    slot.traits.insert("Out");
    if (points_to(type(i), Type::kPointer)) slot.traits.insert({"Indirect", "Borrowed"});
    if (!has_count && slot.length == 0 && measurer(i) == nullptr) give_up(i, "the length of");
  }

  void shape_launch(size_t i, const std::string& wanted) {
    Slot& slot = slots_[i];
    slot.shape = wanted == "extra" ? "Extra" : "KernelParams";
    slot.form = &forms_.builtin("uint64");
    set_direction(i, routine_ == nullptr && wanted != "extra" ? "inout" : "in");
    if (wanted != "extra" && !notes(i).has("by"))
      notes(i).fail("shape", "'by' must name the function");
  }

  const Form& enum_of(size_t i, size_t asker) {
    const Form& form = forms_.of(is_indirect(i) ? *type(i).bare().target : type(i));
    if (form.kind != "Enum") notes(asker).fail("cases", "`" + member(i).name + "` is no enum");
    return form;
  }

  // A void* whose type depends on an enumerator, an array of them, or a list of options.
  void shape_cases(size_t i) {
    if (routine_ == nullptr) give_up(i, "what lies at");
    Slot& slot = slots_[i];
    if (!notes(i).has("by")) {
      if (!notes(i).has("other") || !notes(i).has("count")) {
        notes(i).fail("cases", "'cases' needs 'by', or else 'other' and 'count'");
      }
      slot.shape = "Options";
      slot.form = &forms_.options(notes(i), enum_of(i, i));
      slot.traits.insert("In");
    } else {
      set_direction(i, notes(i).has("dir")                              ? notes(i).text("dir")
                       : contains(candidates_[i].owner_names[0], "Get") ? "out"
                                                                        : "in");
      slot.shape = is_indirect(sibling(i, "by")) ? "Variants" : "Variant";
      slot.form =
          &forms_.cases(notes(i), enum_of(sibling(i, "by"), i), slot.is("Out") ? "Out" : "In");
    }
    if (!notes(i).has("other")) return;
    Slot& other = slots_[sibling(i, "other")];
    other.siblings.clear();
    other.shape = "OptionValues";
    other.form = &forms_.builtin("uint64");
    if (slot.shape == "Options") other.traits.insert("In");
  }

  // The routine that says how long an output is: the one that the map names, or <routine>Size.
  const Routine* measurer(size_t i) const {
    const bool is_named = notes(i).has("measure");
    const std::string name = is_named ? notes(i).text("measure") : routine_->name + "Size";
    for (const Routine& routine : forms_.header().routines) {
      if (routine.name == name) return &routine;
    }
    if (is_named) notes(i).fail("measure", "unknown routine '" + name + "'");
    return nullptr;
  }

  void link(size_t i) {
    const bool is_sized = has({"Array", "Bytes", "Text"}, slots_[i].shape);
    const bool has_count = slots_[i].siblings.count("count") != 0;
    if (is_sized && !has_count && slots_[i].length == 0) add_length(i);
    if (has_count) link_count(i, sibling(i, "count"));
    const auto& cases = slots_[i].form->fields;
    const bool is_tagged = slots_[i].shape == "Value" && slots_[i].form->kind == "Union" &&
                           !cases.empty() && !cases[0].when.empty();
    if (is_tagged || candidates_[i].follows_tag) find_tag(i);
    set_default(i);
  }

  void add_length(size_t i) {
    Slot length;
    length.name = slots_[i].siblings["count"] = slots_[i].name + "_length";
    length.shape = "Count";
    length.form = &forms_.builtin("uint64");
    length.measure = measurer(i);
    slots_.push_back(length);
  }

  // A count is an argument in R only where it cannot be worked out or asked for.
  void link_count(size_t i, size_t count_index) {
    const Slot& slot = slots_[i];
    Slot& count = slots_[count_index];
    const bool is_data = has({"HostData", "Image"}, slot.form->kind) && routine_ != nullptr;
    const bool is_given = slot.shape == "Array" && slot.is("In") && !notes(i).has("less");
    if (slot.shape == "Array" && !slot.is("In") && count.is("Indirect") && !slot.is("Borrowed")) {
      count.traits.insert("Query");
      count.traits.erase("Out");
      if (count.is("In")) return;
    } else if (notes(i).has("measure")) {
      count.measure = measurer(i);
    } else if (slot.shape == "Text") {
      count.length = notes(i).has("capacity") ? notes(i).number("capacity") : kTextCapacity;
    } else if (!is_given && !is_data && !slot.is("Borrowed") &&
               !has({"Options", "Variant"}, slot.shape)) {
      return;
    }
    count.shape = "Count";
    count.traits.erase("Out");
    if (routine_ != nullptr) count.traits.erase("In");
  }

  // The tag of a union is the nearest enum before it.
  void find_tag(size_t i) {
    for (size_t j = i; j-- > 0 && slots_[i].siblings.count("by") == 0;) {
      const bool is_tag = slots_[j].form->kind == "Enum" && slots_[j].when.empty();
      if (is_tag && slots_[j].shape == "Value") slots_[i].siblings["by"] = slots_[j].name;
    }
    if (slots_[i].siblings.count("by") == 0) give_up(i, "which tag goes with");
  }

  // Whether an earlier input array has the same count. That one sets it, so this one may be NULL.
  bool follows_array(size_t i) const {
    const auto count = slots_[i].siblings.find("count");
    return count != slots_[i].siblings.end() &&
           std::any_of(slots_.begin(), slots_.begin() + i, [&](const Slot& earlier) {
             return earlier.shape == "Array" && earlier.is("In") &&
                    earlier.siblings.count("count") &&
                    earlier.siblings.at("count") == count->second;
           });
  }

  void set_default(size_t i) {
    Slot& slot = slots_[i];
    if (!slot.is("In")) return;
    const bool is_pointer = type(i).bare().kind == Type::kPointer || slot.form->kind == "Handle";
    const bool by_rule = routine_ == nullptr ? slot.shape != "Array"
                                             : seems_optional(member(i)) || slot.form->is("Stream");
    const bool is_optional = is_pointer && notes(i).flag("optional", by_rule);
    if (is_optional && (slot.shape != "Array" || follows_array(i))) slot.traits.insert("Optional");
    if (is_optional ||
        has({"Options", "OptionValues", "UserData", "KernelParams", "Extra"}, slot.shape)) {
      slot.r_default = "NULL";
    }
    if (names_flags(member(i))) slot.r_default = "0L";
    if (notes(i).has("default")) slot.r_default = notes(i).text("default");
    if (!notes(i).has("default_if_null")) return;
    slot.default_if_null = notes(i).list("default_if_null");
    if (slot.default_if_null.size() != 2 ||
        index_of(slots_, slot.default_if_null[0]) == slots_.size()) {
      notes(i).fail("default_if_null", "'default_if_null' must be a sibling and a default");
    }
  }

  Forms& forms_;
  std::vector<Candidate> candidates_;
  const Routine* routine_;
  std::vector<Slot> slots_;
};

}  // namespace

std::vector<Slot> classify_members(Forms& forms, std::vector<Candidate> members,
                                   const Routine* routine) {
  return Siblings(forms, std::move(members), routine).classify();
}

}  // namespace cudr::gen
