// Functions that make lists and data frames, or take them apart, within one iteration.

#include "compiler/translate/lists.h"

#include <algorithm>

#include "compiler/translate/text.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;

Builtin of_lists(const char* name, const char* formals, Lower lower) {
  return only_in_loops({name, formals, Role::kInThread, Labels::kNone, std::move(lower)});
}

Values usable_fields(Translator& t, const Value& list) {
  Values fields = expanded(t, list).fields;
  for (Value& field : fields) {
    if (field.is(Kind::kUnset)) t.refuse(field.text);
    field.owned = false;
  }
  return fields;
}

bool has_items(Translator& t, const Value& list) {
  return list.item != nullptr ||
         (list.lookup >= 0 && !t.derived(list, "field_names").is(Kind::kString));
}

// The items of a list of any length, side by side.
Value stacked(Translator& t, const Value& list, bool* has_dims = nullptr) {
  const Value places = places_in(t, list);
  return t.stack_results(places, {}, false, [&](const Expr& k) {
    const Value item = item_at(t, list, k);
    if (has_dims != nullptr) *has_dims = !item.dims.empty();
    return item;
  });
}

// x[1] is `use.names`.
Value unlist(Translator& t, Values& x) {
  if (!x[0].is(Kind::kList)) return x[0];
  const Expr use_names = as_flag(t, x[1]);
  if (!use_names->is_constant()) t.refuse("`use.names` varies between iterations");
  const bool keeps_names = use_names->value != 0;
  Value all;
  if (has_items(t, x[0])) {
    all = stacked(t, x[0]);
    if (!all.dims.empty() && is_labelled(all)) all = with_unknown_labels(t, with_dims(t, all, {}));
    if (!all.dims.empty()) all = with_dims(t, all, {});
  } else {
    Values parts = usable_fields(t, x[0]);
    for (Value& part : parts) {
      if (part.is(Kind::kList)) t.refuse("the list has lists in it; unlist each");
      if (!keeps_names) part.tag.clear();
    }
    all = t.bind_arguments_and_lower(builtin_named("c"), parts);
  }
  return keeps_names || !all.is(Kind::kData) ? all : with_dims(t, all, {});
}

Value as_list(Translator& t, Values& x) {
  if (x[0].is(Kind::kList)) {
    Value list = value_of(Kind::kList);
    list.fields = expanded(t, x[0]).fields;
    return list;
  }
  const Value data = frozen(t, as_data(t, x[0]), "parts");
  const Expr count = t.specialized(data.length, 256);
  const Value labels = names_of(t, data);
  const std::vector<std::string> names = strings_in(t, text_value(labels));
  if (!count->is_constant() || (labels.is_given() && names.empty()))
    t.refuse("the vector's length and names must be known at the launch");
  Value list = value_of(Kind::kList);
  for (int k = 0; k < count->value; ++k) {
    list.fields.push_back(scalar_value(t.let(data.at(index(k)))));
    if (!names.empty()) list.fields.back().tag = names[k];
  }
  return list;
}

Value do_call(Translator& t, Values& x) {
  if (!x[1].is(Kind::kList)) t.refuse("its arguments must be in a list");
  if (!has_items(t, x[1])) return t.call(x[0], usable_fields(t, x[1]));
  const std::string name = x[0].builtin != nullptr ? x[0].builtin->name : "";
  if (name == "c") return lower(t, "unlist", {x[1]});
  if (name != "rbind" && name != "cbind")
    t.refuse("only c(), rbind() and cbind() can take a list of any length");
  bool has_dims = false;
  Value all = stacked(t, x[1], &has_dims);
  if (has_dims) t.refuse("the list must hold plain vectors");
  if (all.dims.empty()) {
    const bool had_names = is_labelled(all);
    all = with_dims(t, all, {index(1), all.length});
    if (had_names) all = with_unknown_labels(t, all);
  }
  return name == "cbind" ? all : lower(t, "t", {all});
}

bool is_option(const Value& x) {
  return x.tag == "stringsAsFactors" || x.tag == "check.names" || x.tag == "row.names";
}

// R itself makes the frame if that leaves the loop, so the parts go into the recipe as they are.
Value bind_frame(Translator& t, Values& x, const char* maker) {
  Value frame = value_of(Kind::kList, kFrame);
  frame.length = index(0);
  Values columns;
  bool is_readable = true;
  for (std::size_t k = 0; k < x.size(); ++k) {
    if (const std::string tag = x[k].tag; is_frame(t, x[k])) (x[k] = expanded(t, x[k])).tag = tag;
    if (x[k].tag.empty() && x[k].recipe != nullptr && x[k].recipe->text == "called_later")
      t.refuse("each column needs a name");
    if (x[k].tag.empty() && !x[k].is(Kind::kList) && x[k].dims.empty()) {
      const Node* code = t.code_of_argument(k, x.size());
      if (code == nullptr || quote(*code).size() > 50) t.refuse("each column needs a name");
      x[k].tag = quote(*code);
    }
    x[k] = frozen(t, x[k], "column");
    if (is_option(x[k])) {
      is_readable &= x[k].tag != "stringsAsFactors" || as_flag(t, x[k])->is_constant(0);
    } else if (x[k].text == kFrame && x[k].is(Kind::kList) && x[k].tag.empty()) {
      columns.insert(columns.end(), x[k].fields.begin(), x[k].fields.end());
      frame.length = larger(frame.length, x[k].length);
    } else if (x[k].is(Kind::kList) || !x[k].dims.empty() || !x[k].is_given()) {
      is_readable = false;
    } else {
      columns.push_back(x[k]);
      frame.length = larger(frame.length, places_in(t, x[k]).length);
    }
  }
  frame.length = t.let(frame.length);
  Names seen;
  for (const Value& column : columns)
    is_readable &= seen.insert(column.tag).second && is_plain_name(column.tag);
  for (const Value& column : is_readable ? columns : Values()) {
    const bool is_ready = column.is(Kind::kUnset) || column.item != nullptr;
    if (is_ready && frame.length->is_constant(1)) frame.fields.push_back(column);
    if (is_ready && !frame.length->is_constant(1))
      frame.fields.emplace_back(value_of(Kind::kUnset, "the column cannot be read here")).tag =
          column.tag;
    if (!is_ready) frame = with_field(t, frame, column.tag, column);
  }
  if (!is_readable) frame.text = "cbind() or data.frame";
  frame.recipe = recipe_for(maker, x);
  return frame;
}

Value as_matrix(Translator& t, Values& x) {
  if (x[0].attributes_of == "dist") return t.call_definition("square_in_loop", {x[0]});
  if (!x[0].attributes_of.empty() && x[0].dims.empty())
    t.refuse("its operand may have a class; use as.vector() first");
  if (!x[0].is(Kind::kList))
    return x[0].dims.size() == 2 ? x[0] : lower(t, "t", {lower(t, "t", {x[0]})});
  if (!is_frame(t, x[0])) t.refuse("its operand must be a vector or a data frame");
  if (x[0].lookup >= 0) return as_data(t, t.derived(x[0], "matrix_of_frame"));
  const Value matrix = t.bind_arguments_and_lower(builtin_named("cbind"), usable_fields(t, x[0]));
  return with_labels(matrix, {unknown_labels(t, x[0].length), labels_along(matrix, 1)});
}

// x[0] is what it is as long as, and x[1] a function that has no effects.
Value listed(Translator& t, Values& x) {
  const Value places = places_in(t, x[0]);
  Value list = value_of(Kind::kList);
  list.length = places.length;
  list.capacity = places.capacity;
  list.labels = places.labels;
  list.item = [&t, function = x[1]](const Expr& k) {
    return t.call(function, {scalar_value(convert(plus(k, index(1)), Type::kInteger))});
  };
  return list;
}

Value inherits(Translator& t, Values& x) {
  if (!x[1].is(Kind::kString) || (x[1].text != "try-error" && x[1].text != "error") ||
      x[0].lookup >= 0) {
    t.refuse("it can only ask whether a result of try() is an error");
  }
  const bool may_be_error = x[0].is(Kind::kOptional) && x[0].text == x[1].text;
  return may_be_error ? x[0].fields[1] : scalar_value(boolean(false));
}

const Rows kRows = {
    of_lists("unlist", "x, use.names = TRUE", unlist),
    of_lists("as.list", "x", as_list),
    of_lists("do.call", "what, args", do_call),
    of_lists("data.frame", "...",
             [](Translator& t, Values& x) { return bind_frame(t, x, "frame_of"); }),
    of_lists("frames_side_by_side", "...",
             [](Translator& t, Values& x) { return bind_frame(t, x, "frames_side_by_side"); }),
    of_lists("as.matrix", "x", as_matrix),
    of_lists("listed", "along, f", listed),
    of_lists("inherits", "x, what", inherits),
    of_lists("is.data.frame", "x",
             [](Translator& t, Values& x) {
               return scalar_value(
                   boolean(is_frame(t, x[0]) || ends_with(x[0].text, "() or data.frame")));
             }),
    of_lists("made_by", "x, name",
             [](Translator&, Values& x) {
               return scalar_value(boolean(x[0].is(Kind::kList) && x[0].text == x[1].text));
             }),
    only_in_loops(loop_macro("lengths", "macro_lengths")),
};

}  // namespace
}  // namespace cudr::compiler
