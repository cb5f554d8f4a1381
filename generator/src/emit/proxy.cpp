// One C++ function for each routine: convert the arguments, call, check the status, wrap the
// outputs.
#include "emit/emit.h"
#include "failure.h"

namespace cudr::gen {
namespace {

constexpr size_t kWidth = 100;

bool holds_handles(const Form& form) {
  return has({"Handle", "HostData", "Image"}, form.kind) ||
         (form.element != nullptr && holds_handles(*form.element)) ||
         std::any_of(form.fields.begin(), form.fields.end(),
                     [](const Slot& field) { return holds_handles(*field.form); });
}

bool is_memory(const Form& form) {
  return form.is("Memory") || has({"HostData", "Image"}, form.kind);
}

std::string entry_of(const Routine& routine, const LibraryNote& library) {
  return library.space + "::" + routine.name;
}

// Breaks a long statement at the shallowest "=", "?" or "," that lets its start fit.
std::string wrap_line(const std::string& line, size_t indent) {
  if (line.size() <= kWidth) return line + "\n";
  if (starts_with(line, "  if (")) {
    const size_t end = line.find(") ") + 1;
    return line.substr(0, end) + " {\n" + wrap_line("   " + line.substr(end), indent + 2) + "  }\n";
  }
  size_t best = 0;
  int best_depth = INT32_MAX;
  int depth = 0;
  for (size_t i = line.find_first_not_of(' ') + 1; i < kWidth; ++i) {
    depth += contains("(<", line.substr(i, 1)) ? 1 : contains(")>", line.substr(i, 1)) ? -1 : 0;
    const bool may_break = line[i + 1] == ' ' && contains("=?:,", line.substr(i, 1));
    const bool is_chained = line[i] == ')' && line[i + 1] == '.';
    if ((may_break || is_chained) &&
        (depth <= best_depth || best + kWidth - indent < line.size())) {
      std::tie(best, best_depth) = std::pair(i + 1, depth);
    }
  }
  if (best == 0) return line + "\n";
  const std::string rest = line.substr(line.find_first_not_of(' ', best));
  return line.substr(0, best) + "\n" + wrap_line(std::string(indent, ' ') + rest, indent);
}

class ProxyWriter {
 public:
  ProxyWriter(const Binding& binding, const LibraryNote& library, Converters& converters)
      : binding_(binding), routine_(*binding.routine), library_(library), converters_(converters) {}

  std::string write() {
    if (!binding_.keeper.empty()) line("call.arguments_will_be_kept();");
    // An argument that refers to others is converted after them.
    for (const bool is_dependent : {false, true}) {
      for (const Slot* slot : binding_.with("In")) {
        if (depends_on_siblings(*slot) == is_dependent) convert(*slot);
      }
    }
    for (const Slot* slot : binding_.with("In")) check_extent(*slot);
    for (const Slot* slot : binding_.with("Releases")) {
      line("if (!call.may_release({}, {})) return R_NilValue;", label(*slot),
           slot->release == nullptr ? "nullptr" : "&" + release_name(*slot->release));
    }
    step(binding_.before);
    prepare_outputs();
    call();
    finish();
    return heading() + body_ + "}\n";
  }

 private:
  // ---- Spelling

  template <class... Args>
  void line(fmt::string_view pattern, const Args&... args) {
    body_ += wrap_line("  " + fmt::vformat(pattern, fmt::make_format_args(args...)), 6);
  }

  const Slot& slot_named(const std::string& name) const {
    return binding_.slots.at(index_of(binding_.slots, name));
  }
  const Slot* sibling(const Slot& slot, const std::string& role) const {
    const auto found = slot.siblings.find(role);
    return found == slot.siblings.end() ? nullptr : &slot_named(found->second);
  }
  const Slot* with_shape(const std::string& shape) const {
    for (const Slot& slot : binding_.slots) {
      if (slot.shape == shape) return &slot;
    }
    return nullptr;
  }

  // Null for a length that C leaves implicit.
  const Type* declared(const Slot& slot) const {
    if (slot.name == kReturned) return routine_.type->target;
    for (const Member& member : routine_.type->members) {
      if (member.name == slot.name) return &without_const(*member.type);
    }
    return nullptr;
  }
  const Type& pointee(const Slot& slot) const { return *declared(slot)->bare().target; }
  // The type of the local variable that holds the slot's content.
  const Type& held(const Slot& slot) const {
    return slot.is("Indirect") ? without_const(pointee(slot)) : *declared(slot);
  }

  std::string local(const Slot& slot) const {
    const bool is_taken = has({"call", "status", "form", "Text", "Bytes", "Elements", "Exact",
                               "Tag", "Variant", library_.space},
                              slot.name);
    return is_taken ? slot.name + "_" : slot.name;
  }
  static std::string given(const Slot& slot) { return "r_" + slot.name; }
  static std::string label(const Slot& slot) { return literal(r_name(slot)); }
  static std::string named(const Slot& slot) {
    return fmt::format("call.named({}, {})", label(slot), given(slot));
  }
  std::string tag(const Slot& slot) {
    const Slot& by = *sibling(slot, "by");
    return fmt::format("Tag({}, {})", label(by), local(by));
  }
  std::string converter(const Slot& slot) {
    const std::string type = converters_.of(*slot.form, held(slot));
    if (starts_with(type, "form::") && !Converters::Converter{slot.form, type}.is_scalar()) {
      throw Failure(
          fmt::format("{} cannot take `{}` as a {}", routine_.name, slot.name, slot.form->name));
    }
    return type;
  }
  // The arguments of Elements<>.
  std::string elements(const Slot& slot) {
    const Type& item = slot.is("Borrowed") ? *pointee(slot).bare().target : pointee(slot);
    const std::string type = spell(without_const(item));
    const std::string form = converters_.of_element(*slot.form, item);
    if (slot.is("Borrowed")) return spell(item) + ", " + form;
    return form == type ? type : type + ", " + form;
  }
  // An optional pointer is held as a pointer.
  static bool is_nullable(const Slot& slot) {
    return slot.is("Indirect") && slot.is("Optional") && !slot.is("Query");
  }

  std::string length(const Slot& slot) const {
    const Slot* count = sibling(slot, "count");
    if (count == nullptr) return std::to_string(slot.length);
    if (slot.less != 0) return fmt::format("length_from({}, {})", local(*count), slot.less);
    const bool is_signed = declared(*count) != nullptr && count->form->kind == "Signed";
    return is_signed ? "length_from(" + local(*count) + ")" : local(*count);
  }

  std::string heading() const {
    Strings c_parameters;
    for (const Member& m : routine_.type->members) c_parameters.push_back(spell(*m.type, m.name));
    std::string comment = fill("// " + spell(*routine_.type->target, routine_.symbol) + "(",
                               c_parameters, ")", 7, kWidth);
    for (size_t at = 0; (at = comment.find('\n', at)) != std::string::npos;) {
      comment.replace(++at, 2, "//");
    }
    Strings parameters = {"Call& call"};
    for (const Slot* slot : binding_.with("In")) parameters.push_back("SEXP " + given(*slot));
    return "\n" + comment + "\n" + fill("SEXP " + routine_.name + "(", parameters, ") {\n", 4);
  }

  // ---- Arguments

  bool depends_on_siblings(const Slot& slot) const {
    return sibling(slot, "by") != nullptr || (slot.shape == "Array" && slot.less != 0) ||
           (slot.shape == "Array" && sibling(slot, "other") != nullptr) ||
           (slot.shape == "Array" && sibling(slot, "count") && sibling(slot, "count")->is("In"));
  }

  void convert(const Slot& slot) {
    if (slot.shape == "Array") return convert_array(slot);
    if (slot.shape == "Options") return convert_options(slot);
    if (slot.shape == "Variant") {
      line("Variant {} = call.variant_from_r({}, {}, {});", local(slot),
           converters_.table(*slot.form), tag(slot), named(slot));
      offer_count(slot, local(slot) + ".size");
    } else if (slot.shape == "KernelParams") {
      const Slot* extra = with_shape("Extra");
      line("void** {} = call.kernel_params({}, {}, {});", local(slot), launched(slot), named(slot),
           extra == nullptr ? "R_NilValue" : given(*extra));
    } else if (slot.shape == "Extra") {
      line("void** {} = call.extra({});", local(slot), named(slot));
    } else if (slot.form->kind == "Callback") {
      convert_callback(slot);
    } else if (slot.shape == "Value" || slot.shape == "Count") {
      convert_value(slot);
    }
  }

  std::string launched(const Slot& slot) const {
    const Slot& by = *sibling(slot, "by");
    const Slot* other = sibling(slot, "other");
    if (other == nullptr) return label(by);
    return fmt::format("{} ? {} : {}", local(by), label(by), label(*other));
  }

  void convert_value(const Slot& slot) {
    const Type& type = held(slot);
    const std::string form = converter(slot);
    std::string value = fmt::format("Rcpp::as<{}>({})", form, named(slot));
    if (const Slot* by = sibling(slot, "by"); by != nullptr && slot.is_handle()) {
      value = fmt::format("call.memory_for({}, type_of<{}>(), {})", label(*by), form, named(slot));
    } else if (by != nullptr) {
      value = fmt::format("call.union_from_r<{}>({}, {})", form, tag(slot), named(slot));
    }
    const std::string is_absent =
        slot.is_handle() ? "call.is_null(" + given(slot) + ")" : given(slot) + " == R_NilValue";
    if (is_nullable(slot)) {
      line("{} = {} ? nullptr : call.copy<{}>({});", spell(type, "*" + local(slot)), is_absent,
           spell(type), value);
    } else if (slot.is("Optional")) {
      line("{}{{}};", spell(type, local(slot)));
      line("if ({}) {} = {};", slot.is_handle() ? "!" + is_absent : given(slot) + " != R_NilValue",
           local(slot), value);
    } else {
      line("{} = {};", spell(type, local(slot)), value);
    }
    const Slot* count = sibling(slot, "count");
    if (is_memory(*slot.form) && !slot.is_handle() && count != nullptr && count->shape == "Count") {
      offer_count(slot, "call.extent_of(" + label(slot) + ")");
    }
  }

  void convert_array(const Slot& slot) {
    line("auto {} = Rcpp::as<Elements<{}>>({});", local(slot), elements(slot), named(slot));
    const std::string size = local(slot) + ".size";
    if (slot.is("Optional") || !offer_count(slot, size)) unchecked_.push_back(&slot);
  }

  void convert_options(const Slot& slot) {
    const Slot& values = *sibling(slot, "other");
    line("OptionList {} = call.options({}, {}, {}, {}, {});", local(slot),
         converters_.table(*slot.form), label(slot), given(slot), label(values), given(values));
    offer_count(slot, local(slot) + ".size");
  }

  void convert_callback(const Slot& slot) {
    Strings traits;
    for (const std::string trait : {"Optional", "Once"}) {
      if (slot.is(trait)) traits.push_back("k" + trait);
    }
    if (library_.is_driver) traits.emplace_back("kKept");
    const Slot* data = with_shape("UserData");
    line("auto {} = call.callback<{}>({}, {}, {}{}{});", local(slot), spell(*declared(slot)),
         converters_.table(*slot.form), named(slot), data == nullptr ? "nullptr" : given(*data),
         traits.empty() ? "" : ", ", join(traits, " | "));
  }

  // The first argument to give a count sets it. False if this one does not.
  bool offer_count(const Slot& slot, const std::string& size) {
    const Slot* count = sibling(slot, "count");
    if (count == nullptr || count->shape != "Count" || !counts_.insert(count).second) return false;
    const std::string type = spell(held(*count));
    line("{0} {1} = call.count<{0}>({2}, {3});", type, local(*count), label(*count), size);
    return true;
  }

  void check_extent(const Slot& slot) {
    if (std::find(unchecked_.begin(), unchecked_.end(), &slot) != unchecked_.end()) {
      const std::string size = local(slot) + ".size";
      line("{}call.require_length({}, {}, {});",
           slot.is("Optional") ? "if (" + size + " > 0) " : "", label(slot), size, length(slot));
    }
    if (const Slot* sizes = sibling(slot, "other"); sizes != nullptr && slot.shape == "Array") {
      line("call.require_bytes({}, {}, {}.data);", label(slot), local(slot), local(*sizes));
    }
    const Slot* count = sibling(slot, "count");
    if (slot.shape != "Value" || count == nullptr || !is_memory(*slot.form)) return;
    if (!slot.is_handle() && count->shape == "Count") return;
    std::string bytes = local(*count);
    if (slot.length > 1) bytes = fmt::format("saturating_product({}, {})", bytes, slot.length);
    if (const Slot* height = sibling(slot, "height")) {
      const Slot* pitch = sibling(slot, "pitch");
      bytes = fmt::format("span_of_rows({}, {}, {})", bytes, local(*height),
                          pitch == nullptr ? bytes : local(*pitch));
    }
    line("call.require_bytes({}, {});", label(slot), bytes);
  }

  // ---- Room for outputs

  static bool is_sized_output(const Slot& slot) {
    return has({"Array", "Bytes", "Text"}, slot.shape) && !slot.is("In") && !slot.is("Borrowed");
  }

  void prepare_outputs() {
    for (const Slot& slot : binding_.slots) {
      if (slot.is("In") || slot.name == kReturned) continue;
      if (slot.shape == "Variant") {
        line("Variant {} = call.variant_room({}, {});", local(slot), converters_.table(*slot.form),
             tag(slot));
        offer_count(slot, local(slot) + ".size");
      } else if (slot.shape == "Variants") {
        const Slot& keys = *sibling(slot, "by");
        line("Variants {} = call.variants_room({}, {}, {});", local(slot),
             converters_.table(*slot.form), label(keys), local(keys));
      } else if (slot.shape == "Count" && (slot.measure != nullptr || slot.length != 0)) {
        prepare_length(slot);
      } else if (slot.is("Indirect") && counts_.count(&slot) == 0) {
        line("{}{{}};", spell(held(slot), local(slot)));
      }
    }
    const std::vector<const Slot*> queries = binding_.with("Query");
    for (const Slot* query : queries) {
      line("{}{}({});", query->is("In") ? "if (" + given(*query) + " == R_NilValue) " : "",
           entry_of(routine_, library_), join(arguments(true)));
    }
    for (const Slot& slot : binding_.slots) {
      if (is_sized_output(slot)) prepare_array(slot);
    }
  }

  // The routine that measures an output takes those of this one's arguments whose types it needs.
  void prepare_length(const Slot& slot) {
    if (slot.measure == nullptr)
      return line("{} = {};", spell(held(slot), local(slot)), slot.length);
    Strings values;
    for (const Member& wanted : slot.measure->type->members) {
      const Type& bare = wanted.type->bare();
      if (bare.kind == Type::kPointer && bare.target->bare().is_integer()) {
        line("{} = 0;", spell(*bare.target, local(slot)));
        values.push_back("&" + local(slot));
        continue;
      }
      for (const Member& member : routine_.type->members) {
        if (!same_type(*member.type, *wanted.type)) continue;
        values.push_back(local(slot_named(member.name)));
        break;
      }
    }
    line("{}({});", entry_of(*slot.measure, library_), join(values));
  }

  void prepare_array(const Slot& slot) {
    const Slot* count = sibling(slot, "count");
    if (slot.shape == "Bytes") {
      line("RawVector {} = call.raw_room({});", local(slot), length(slot));
    } else if (slot.shape == "Text") {
      line("Text {} = call.text_room({});", local(slot), length(slot));
    } else if (count != nullptr && count->is("Query")) {
      // With a count of 0 the array must be null, as it was in the query.
      line("Elements<{}> {};", elements(slot), local(slot));
      line("if ({} > 0) {} = call.room<{}>({});", local(*count), local(slot), elements(slot),
           length(slot));
    } else {
      line("auto {} = call.room<{}>({});", local(slot), elements(slot), length(slot));
    }
  }

  // ---- The call

  const Slot& owner_of(const Slot& part) const {
    for (const Slot& slot : binding_.slots) {
      const bool is_owner = part.shape == "UserData" ? slot.form->kind == "Callback"
                                                     : sibling(slot, "other") == &part;
      if (is_owner) return slot;
    }
    return part;
  }

  std::string argument(const Slot& slot, bool is_query) const {
    const std::string name = local(slot);
    if (is_query && is_sized_output(slot)) return "nullptr";
    if (slot.is("Indirect")) return is_nullable(slot) ? name : "&" + name;
    if (slot.shape == "UserData") return local(owner_of(slot)) + ".data";
    if (slot.shape == "OptionValues") {
      return local(owner_of(slot)) + (owner_of(slot).shape == "Options" ? ".values" : ".sizes");
    }
    if (slot.shape == "Options") return name + ".keys_as<" + spell(pointee(slot)) + ">()";
    if (slot.shape == "Bytes") return name + ".as<" + spell(pointee(slot)) + ">()";
    if (has({"Array", "Text", "Variant", "Variants"}, slot.shape)) return name + ".data";
    return slot.form->kind == "Callback" ? name + ".function" : name;
  }

  Strings arguments(bool is_query = false) const {
    Strings all;
    for (const Member& m : routine_.type->members)
      all.push_back(argument(slot_named(m.name), is_query));
    return all;
  }

  void step(const Step& step, const std::string& condition = "") {
    if (step.name.empty()) return;
    Strings values;
    for (const std::string& name : step.arguments) values.push_back(local(slot_named(name)));
    line("{}call.steps().{}({});", condition, step.name, join(values));
  }

  void call() {
    const std::vector<const Slot*> outputs = binding_.with("Out");
    const auto may_borrow = [](const Slot* slot) {
      return slot->release == nullptr && holds_handles(*slot->form);
    };
    if (!binding_.parent.empty() && std::any_of(outputs.begin(), outputs.end(), may_borrow)) {
      line("call.borrows_from({});", label(slot_named(binding_.parent)));
    }
    if (binding_.traits.count("ReportsOptions") != 0) {
      line("call.report_options_of({});", label(binding_.slots[0]));
    }
    if (binding_.traits.count("Prints") != 0) line("call.expect_printing();");
    const std::string entry = entry_of(routine_, library_);
    if (!binding_.returns_status) {
      const bool has_result = routine_.type->target->bare().kind != Type::kVoid;
      line("{}{}.function()({});",
           has_result ? spell(*routine_.type->target, kReturned) + " = " : "", entry,
           join(arguments()));
      return line("call.check(0);");
    }
    std::string status = fmt::format("{}.unchecked({})", entry, join(arguments()));
    const std::vector<const Slot*> reasons = binding_.with("OnFailure");
    if (!reasons.empty() || !binding_.log.empty() || !binding_.failed.name.empty()) {
      line("const auto status = {};", status);
      status = "status";
    }
    for (const Slot* slot : reasons) {
      line("if (status != 0) call.explain({}, {});", label(*slot), wrapped(*slot));
    }
    if (!binding_.log.empty()) {
      line("if (status != 0) call.explain_with_log({}(call, {}));", binding_.log,
           given(binding_.slots[0]));
    }
    step(binding_.failed, "if (status != 0) ");
    if (binding_.answer.value == 0) return line("call.check({});", status);
    line("const bool answer = call.answer({}, {});", status, binding_.answer.name);
  }

  // ---- The result

  std::string wrapped(const Slot& slot) {
    const std::string name = local(slot);
    if (slot.is("Borrowed")) {
      const std::string type = slot.shape == "Array"   ? "Elements<" + elements(slot) + ">"
                               : slot.shape == "Bytes" ? "Bytes"
                                                       : "Text";
      return fmt::format("Rcpp::wrap({}{{{}, {}}})", type, name, length(slot));
    }
    if (slot.shape == "Bytes") return name + ".vector";
    if (slot.shape != "Value") {
      const Slot* count = sibling(slot, "count");
      const bool may_shrink = is_sized_output(slot) && count != nullptr && count->is("Indirect");
      return fmt::format("Rcpp::wrap({}{})", name,
                         may_shrink ? ".first(" + length(slot) + ")" : "");
    }
    const std::string form = converter(slot);
    std::string value = is_nullable(slot) ? "*" + name : name;
    if (form != spell(held(slot))) value = form + "(" + value + ")";
    if (sibling(slot, "by") != nullptr && !slot.is_handle()) {
      return fmt::format("call.union_to_r({}, {})", tag(slot), value);
    }
    if (const std::string facts = facts_of_handle(slot); !facts.empty()) {
      value = "NewHandle(" + value + ")" + facts;
    }
    return fmt::format("{}Rcpp::wrap({})",
                       is_nullable(slot) ? name + " == nullptr ? R_NilValue : " : "", value);
  }

  std::string facts_of_handle(const Slot& slot) {
    std::string facts;
    if (!slot.is_handle()) return facts;
    if (slot.release != nullptr) {
      const Slot* detail = sibling(slot, "other");
      append(facts, ".released_by({}{})", release_name(*slot.release),
             detail == nullptr ? "" : ", " + local(*detail));
    }
    if (const Slot* count = sibling(slot, "count")) {
      const Slot* height = sibling(slot, "height");
      append(facts, ".spanning({}{})", local(*count), height ? ", " + local(*height) : "");
    }
    if (slot.is("Scoped")) facts += ".dying_with_context()";
    if (slot.memory != nullptr) append(facts, ".using_memory({})", converters_.table(*slot.memory));
    return facts;
  }

  void settle_lifetimes() {
    step(binding_.after);
    const auto first = [&](const char* trait) -> const Slot* {
      for (const Slot& slot : binding_.slots) {
        if (slot.shape == "Value" && slot.form->is(trait)) return &slot;
      }
      return nullptr;
    };
    if (!binding_.keeper.empty()) {
      const Slot* node = first("Peers");
      line("call.keep_arguments({}{});", label(slot_named(binding_.keeper)),
           node == nullptr ? "" : ", " + local(*node));
    }
    if (const Slot* stream = first("Stream"); library_.is_driver && stream && stream->is("In")) {
      line("call.steps().{}({});", stream->is("Releases") ? "forget_stream" : "keep_for_stream",
           local(*stream));
    }
    for (const Slot& slot : binding_.slots) {
      const Slot* count = sibling(slot, "count");
      const std::string bytes = count == nullptr ? "1" : local(*count);
      if (slot.is("Releases")) line("call.mark_released({});", label(slot));
      if (slot.is("Detaches")) line("call.detach({}, {});", label(slot), bytes);
      if (!slot.is("Attaches")) continue;
      line("call.attach({}, {}, {}, /*is_scoped=*/{});", label(slot), release_name(*slot.release),
           bytes, slot.is("Scoped"));
    }
  }

  void finish() {
    const std::string so_far = std::exchange(body_, "");
    settle_lifetimes();
    const std::string settling = std::exchange(body_, so_far);
    std::string result = binding_.answer.value != 0 ? "Rf_ScalarLogical(answer)" : "R_NilValue";
    const std::vector<const Slot*> outputs = binding_.with("Out");
    if (binding_.answer.value == 0 && outputs.size() == 1 && settling.empty()) {
      result = wrapped(*outputs[0]);
    } else if (binding_.answer.value == 0 && !outputs.empty()) {
      for (const Slot* slot : outputs) line("call.output({}, {});", label(*slot), wrapped(*slot));
      result = "call.outputs()";
    }
    body_ += settling;
    line("return {};", result);
  }

  const Binding& binding_;
  const Routine& routine_;
  const LibraryNote& library_;
  Converters& converters_;
  std::string body_;
  // The counts that have been worked out, and the arrays that must agree with theirs.
  std::set<const Slot*> counts_;
  std::vector<const Slot*> unchecked_;
};

}  // namespace

std::string emit_proxy(const Binding& binding, const LibraryNote& library, Converters& converters) {
  return ProxyWriter(binding, library, converters).write();
}

}  // namespace cudr::gen
