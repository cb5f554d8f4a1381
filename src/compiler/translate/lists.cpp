#include "compiler/translate/lists.h"

#include <algorithm>

#include "compiler/translate/text.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;

constexpr const char* kUnalike =
    "it is not over plain numbers, or over vectors, matrices or lists that are alike; put the data "
    "in a matrix, and loop over its rows or columns";

Expr count_at(Translator& t, const Value& counts, const Expr& k) {
  return t.let(convert(known_present(counts.at(k)), Type::kIndex));
}

// Of an input whose vectors the host has joined.
Value vector_at(Translator& t, const Value& list, const Expr& k) {
  const Value model = t.derived(list, "first_element");
  const Value all = t.derived(list, "joined_elements");
  const Value values = is_text(all) ? codes_of(t, all) : all;
  // Each of these has one number if it is the same for all elements.
  const Value lengths = t.derived(list, "element_extents", "0");
  const Expr length = count_at(t, lengths, k);
  const Expr first = lengths.is_scalar() ? t.let(times(k, length))
                                         : count_at(t, t.derived(list, "element_starts"), k);
  Value part = vector_value(t, values.type, length,
                            [values, first](const Expr& j) { return values.at(plus(first, j)); });
  part.capacity = count_at(t, t.derived(list, "longest_element"), k);
  t.kernel().serial_lengths.push_back(part.capacity);
  if (t.assume(equal(length, index(1)))) part = scalar_value(t.let(part.at(index(0))));
  if (is_text(all)) return text_value(part);
  for (std::size_t axis = 0; axis < model.dims.size(); ++axis)
    part.dims.push_back(count_at(t, t.derived(list, "element_extents", concat(axis + 1)), k));
  part.is_factor = all.is_factor;
  part.factor_lookup = all.factor_lookup;
  for (std::size_t axis = 0; axis < std::max<std::size_t>(model.dims.size(), 1); ++axis) {
    const Value names = t.derived(list, "agreement_of_names", concat(axis + 1));
    const Expr& extent = part.dims.empty() ? part.length : part.dims[axis];
    part.labels.push_back(names.text == "differ" ? unknown_labels(t, extent)
                                                 : labels_along(model, axis));
  }
  return with_labels(part, part.labels);
}

Value input_item(Translator& t, const Value& list, const Expr& k);

// A field that cannot be used is refused only when it is read.
Value record_at(Translator& t, const Value& list, const Expr& k) {
  const Value model = t.derived(list, "first_element");
  Value record = value_of(Kind::kList, is_frame(t, model) ? kFrame : "");
  const std::vector<std::string> names = split_strings(t.derived(model, "field_names").text);
  for (std::size_t place = 0; place < names.size(); ++place) {
    const Value column = t.derived(list, "field_of_each", concat(place + 1));
    const std::string form = t.derived(column, "form_of_elements").text;
    Value field = form.empty()        ? value_of(Kind::kUnset,
                                                 concat("the field `", names[place],
                                                        "` is not plain, or not alike in all elements"))
                  : form == "strings" ? value_of(Kind::kText)
                                      : input_item(t, column, k);
    if (form == "strings")
      field.item = [&t, column, k](const Expr&) { return vector_at(t, column, k); };
    field.tag = names[place];
    record.fields.push_back(field);
  }
  if (record.text == kFrame)
    record.length = count_at(t, t.derived(list, "element_extents", "1"), k);
  record.recipe =
      recipe_for("element_of_input", {scalar_value(convert(k, Type::kDouble))}, list.lookup);
  return record;
}

Value input_item(Translator& t, const Value& list, const Expr& k) {
  const std::string form = t.derived(list, "form_of_elements").text;
  if (form == "lists") return record_at(t, list, k);
  if (!form.empty()) return vector_at(t, list, k);
  // The columns of a data frame may be of any kinds, so long as those that are read are numbers.
  const Value numbers = t.derived(list, "numeric_elements");
  if (!numbers.is_given()) t.refuse(kUnalike);
  const Value types = t.derived(list, "types_of_elements");
  t.expect(equal(types.at(k), constant(Type::kInteger, 1)),
           "the elements that it reads differ in type; make them all doubles");
  return vector_at(t, numbers, k);
}

bool is_partial(const Value& list) { return !list.text.empty() && list.text != kFrame; }

Expr count_items(Translator& t, const Value& list) {
  if (list.lookup >= 0) {
    if (!t.derived(list, "class_of_list").is_given()) t.refuse(kUnalike);
    return count_at(t, t.field(list, "length", Lookup::Mode::kQuery), index(0));
  }
  if (is_partial(list))
    t.refuse(concat("the device has only some fields of the result of ", list.text, "()"));
  return list.item != nullptr ? list.length : index(static_cast<double>(list.fields.size()));
}

Value names_of_items(Translator& t, const Value& list) {
  if (list.item != nullptr) return labels_along(list, 0);
  if (list.lookup >= 0) return labels_along(t.derived(list, "named_places"), 0);
  const std::vector<std::string> tags = tags_of(list.fields);
  return join(tags, "").empty() ? Value() : written_labels(t, tags);
}

Value rows_of_column(Translator& t, const Value& column, const Value& positions) {
  Value part = value_of(Kind::kUnset, column.text);
  if (is_text(column)) {
    // Most loops never read such a column, and need not be specialised on its strings.
    part = value_of(Kind::kText);
    part.item = [&t, column, positions](const Expr&) { return lower(t, "[", {column, positions}); };
  } else if (column.is(Kind::kData) && column.dims.empty()) {
    part = lower(t, "[", {column, positions});
  } else if (!column.is(Kind::kUnset)) {
    part.text = concat("the column `", column.tag, "` is not a plain vector");
  }
  part.tag = column.tag;
  return part;
}

Value rows_of_frame(Translator& t, Value frame, const Value& subscript) {
  if (!subscript.dims.empty()) t.refuse("rows must be picked by a plain vector");
  const Value all = lower(t, "seq_len", {count_value(t, frame.length)});
  Value positions = frozen(t, reusable(t, lower(t, "[", {all, subscript})), "rows");
  positions = with_dims(t, positions, {});
  const Value whole = frame;
  for (Value& column : frame.fields) column = rows_of_column(t, column, positions);
  frame.length = positions.length;
  frame.recipe =
      whole.recipe == nullptr ? nullptr : recipe_for("rows_of_frame", {whole, positions});
  return frame;
}

// The positions from 0 that a subscript picks, if they are known now.
std::optional<std::vector<std::size_t>> known_places(Translator& t, const Value& list,
                                                     const Value& subscript) {
  std::vector<std::size_t> places;
  const auto count = static_cast<double>(list.fields.size());
  const Value given = is_text(subscript) ? positions_named(t, names_of_items(t, list), subscript)
                                         : as_data(t, subscript);
  const Expr length = t.specialized(given.length, static_cast<int>(count));
  if (!length->is_constant() || given.type == Type::kLogical) return std::nullopt;
  std::vector<double> numbers;
  for (int k = 0; k < length->value; ++k) {
    const std::optional<double> number = t.known(given.at(index(k)));
    if (!number || !(std::fabs(*number) >= 1 && std::fabs(*number) <= count)) return std::nullopt;
    numbers.push_back(std::trunc(*number));
  }
  const auto is_negative = [](double number) { return number < 0; };
  if (std::none_of(numbers.begin(), numbers.end(), is_negative)) {
    for (const double number : numbers) places.push_back(static_cast<std::size_t>(number) - 1);
    return places;
  }
  if (!std::all_of(numbers.begin(), numbers.end(), is_negative)) return std::nullopt;
  for (std::size_t place = 0; place < list.fields.size(); ++place) {
    if (std::count(numbers.begin(), numbers.end(), -static_cast<double>(place + 1)) == 0)
      places.push_back(place);
  }
  return places;
}

Value some_fields(Translator& t, const Value& list, const Value& subscript) {
  const auto places = known_places(t, list, subscript);
  if (!places) t.refuse("which fields it picks must be known at the launch, and they must exist");
  Value part = list;
  part.fields.clear();
  Values numbers;
  for (const std::size_t place : *places) {
    if (std::count(places->begin(), places->end(), place) > 1) t.refuse("it picks a field twice");
    part.fields.push_back(list.fields[place]);
    numbers.push_back(scalar_value(constant(Type::kInteger, static_cast<double>(place + 1))));
  }
  if (list.recipe != nullptr)
    part.recipe = recipe_for("some_fields", {list, concatenate(t, numbers)});
  return part;
}

Value::Item shelve_data(Translator& t, const Value& given, const Expr& k, const Expr& room) {
  const Value x = with_room(t, given);
  for (const Expr& extent : x.dims) {
    if (!extent->uniform) t.refuse("the results may differ in shape; use as.vector()");
  }
  Storage& values = t.new_local("results", x.type, times(x.capacity, room));
  t.repeat(x.length,
           [&](const Expr& j) { t.store(values, plus(times(x.capacity, k), j), x.at(j)); });
  Storage* lengths = x.length->uniform ? nullptr : &t.new_local("lengths", Type::kIndex, room);
  if (lengths != nullptr) t.store(*lengths, k, x.length);
  return [&t, &values, lengths, x](const Expr& place) {
    const Expr first = t.snapshot(times(x.capacity, place), "first");
    Value item = vector_value(
        t, x.type, lengths == nullptr ? x.length : t.load(*lengths, place),
        [&t, &values, first](const Expr& j) { return t.load(values, plus(first, j)); });
    item.capacity = x.capacity;
    if (x.is_scalar()) item = scalar_value(t.let(item.at(index(0))));
    item.dims = x.dims;
    copy_traits(x, item);
    item.names = x.names;
    item.labels = x.labels;
    return have_fixed_labels(x, x) ? item : with_unknown_labels(t, item);
  };
}

}  // namespace

bool is_frame(Translator& t, const Value& x) {
  return x.is(Kind::kList) && (x.lookup < 0 ? x : t.derived(x, "class_of_list")).text == kFrame;
}

std::shared_ptr<const Value> recipe_for(const char* maker, Values parts, int lookup) {
  auto recipe = std::make_shared<Value>(value_of(Kind::kList, maker));
  recipe->fields = std::move(parts);
  recipe->factor_lookup = lookup;
  return recipe;
}

Value expanded(Translator& t, const Value& list) {
  if (!list.is(Kind::kList)) t.refuse("a list or a data frame is needed");
  if (list.lookup < 0 && list.item == nullptr) {
    count_items(t, list);
    return list;
  }
  const Value names = list.lookup < 0 ? Value() : t.derived(list, "field_names");
  if (!names.is(Kind::kString))
    t.refuse("it must be a plain list or data frame, whose few fields are known at the launch");
  Value whole = value_of(Kind::kList, is_frame(t, list) ? kFrame : "");
  for (const std::string& name : split_strings(names.text)) {
    whole.fields.push_back(
        t.field_if_usable(list, name, static_cast<int>(whole.fields.size()) + 1));
    whole.fields.back().tag = name;
  }
  if (whole.text == kFrame)
    whole.length = count_at(t, t.field(list, "nrow", Lookup::Mode::kQuery), index(0));
  if (!t.is_changed_later(list)) whole.recipe = recipe_for("input_itself", {}, list.lookup);
  return whole;
}

Value frozen(Translator& t, Value x, const std::string& name) {
  const std::string tag = x.tag;
  if (x.is_scalar() && !x.scalar->uniform) x.scalar = t.snapshot(x.scalar, name);
  if (!x.sources.empty()) x = materialize(t, x, name, x.type);
  for (Value& field : x.fields) field = frozen(t, field, field.tag.empty() ? name : field.tag);
  if (x.recipe != nullptr) x.recipe = std::make_shared<Value>(frozen(t, *x.recipe, name));
  x.tag = tag;
  x.owned = false;
  return x;
}

Value places_in(Translator& t, const Value& x) {
  if (!x.is(Kind::kList)) {
    const Value places = lower(t, "seq_along", {x});
    return with_labels(places, {is_text(x) ? Value() : names_of(t, x)});
  }
  Value places = lower(t, "seq_len", {count_value(t, count_items(t, x))});
  if (places.capacity == nullptr) places.capacity = x.capacity;
  return with_labels(places, {names_of_items(t, x)});
}

Value item_at(Translator& t, const Value& x, const Expr& k) {
  if (is_text(x)) return text_value(scalar_value(t.let(comparable_codes(t, x).at(k))));
  if (!x.is(Kind::kList)) {
    Value element = scalar_value((x.is_factor ? x : as_data(t, x)).at(k));
    element.is_factor = x.is_factor;
    element.factor_lookup = x.factor_lookup;
    return element;
  }
  count_items(t, x);
  if (x.item != nullptr) return x.item(k);
  const auto field = [&](std::size_t place) {
    Value found = x.lookup < 0 ? x.fields[place] : t.derived(x, "element_at", concat(place + 1));
    if (found.is(Kind::kUnset)) t.refuse(found.text);
    found.tag.clear();
    found.owned = false;
    return found;
  };
  if (k->is_constant()) return field(static_cast<std::size_t>(k->value));
  if (x.lookup >= 0) return input_item(t, x, t.snapshot(k, "place"));
  return t.choose_value(k, x.fields.size(), field);
}

Value element_of_list(Translator& t, const Value& list, const Value& subscript) {
  const Expr count = count_items(t, list);
  const Value place =
      is_text(subscript) ? positions_named(t, names_of_items(t, list), subscript) : subscript;
  const Expr k = t.let(minus(as_index(t, as_scalar(t, place)), index(1)), "place");
  if (k->is_constant() && !t.assume(below(k, count))) t.refuse("the list has no such element");
  t.expect(below(k, count), "the list has no such element");
  return item_at(t, list, k);
}

Value subset_list(Translator& t, const Value& list, Values subscripts, bool drops) {
  if (subscripts.size() == 1) return some_fields(t, expanded(t, list), subscripts[0]);
  if (subscripts.size() != 2 || !is_frame(t, list) || is_text(subscripts[0]))
    t.refuse("only a plain data frame has rows and columns, and its rows are picked by position");
  const Value& rows = subscripts[0];
  const Value& columns = subscripts[1];
  const bool is_one =
      drops &&
      (columns.is(Kind::kString) || (columns.is(Kind::kText) && codes_of(t, columns).is_scalar()) ||
       (columns.is_scalar() && columns.negated == nullptr && columns.type != Type::kLogical));
  if (is_one) {
    const Value column = element_of_list(t, list, columns);
    if (!column.dims.empty()) t.refuse("the column is not a plain vector");
    return rows.is(Kind::kAbsent) ? column : lower(t, "[", {column, rows});
  }
  Value frame = expanded(t, list);
  if (!columns.is(Kind::kAbsent)) frame = some_fields(t, frame, columns);
  if (!rows.is(Kind::kAbsent)) frame = rows_of_frame(t, frame, rows);
  return drops && frame.fields.size() == 1 ? item_at(t, frame, index(0)) : frame;
}

Value with_field(Translator& t, const Value& list, const std::string& name, Value value) {
  Value changed = list.is(Kind::kNull) ? value_of(Kind::kList) : expanded(t, list);
  value.tag = name;
  if (changed.recipe != nullptr) changed.recipe = recipe_for("with_field", {changed, value});
  if (changed.text == kFrame && value.is_given()) {
    if (!value.dims.empty() || value.is(Kind::kList)) t.refuse("a column must be a plain vector");
    const Expr length = places_in(t, value).length;
    t.expect(either(equal(length, changed.length),
                    both(equal(length, index(1)), less(index(0), changed.length))),
             "the column's length is not that of the data frame");
    const bool fits = same(length, changed.length) || value.is_factor;
    if (value.is_factor) t.expect(equal(length, changed.length), "a factor is too short");
    if (!fits) value = lower(t, "rep_len", {value, count_value(t, changed.length)});
    value.names.clear();
    value.labels.clear();
    value.tag = name;
  }
  Values& fields = changed.fields;
  const auto old =
      std::find_if(fields.begin(), fields.end(), [&](const Value& x) { return x.tag == name; });
  if (value.is(Kind::kOptional)) t.refuse("the value may be NULL, which would remove the field");
  if (old == fields.end()) {
    if (value.is_given()) fields.push_back(value);
  } else if (value.is_given()) {
    *old = value;
  } else {
    fields.erase(old);
  }
  return changed;
}

Value::Item shelve(Translator& t, const Value& x, const Expr& k, const Expr& room) {
  if (x.is(Kind::kData)) return shelve_data(t, x, k, room);
  if (x.is(Kind::kFunction) || x.item != nullptr || x.text == kFrame)
    t.refuse("within an iteration, the results of lapply() must be vectors or lists of them");
  std::vector<Value::Item> parts;
  for (const Value& field : x.fields) parts.push_back(shelve(t, field, k, room));
  return [x, parts](const Expr& place) {
    Value item = x;
    item.recipe = nullptr;
    for (std::size_t j = 0; j < parts.size(); ++j) {
      item.fields[j] = parts[j](place);
      item.fields[j].tag = x.fields[j].tag;
    }
    return item;
  };
}

}  // namespace cudr::compiler
