#include "compiler/translate/text.h"

#include <algorithm>
#include <cctype>

#include "compiler/translate/hoisting.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;

// Forgets which strings the codes are known to be, since an operation may move them.
Value bare_codes(Translator& t, const Value& codes) { return with_dims(t, codes, {}); }

Value codes_of_input(Translator& t, const Value& x) {
  const Value distinct = t.derived(x, "distinct_strings");
  if (!distinct.is(Kind::kString))
    t.refuse("it has too many different strings; number them with match() before the loop");
  std::vector<std::string>& tags = t.kernel().tags;
  const Names known(tags.begin(), tags.end());
  for (const std::string& text : split_strings(distinct.text)) {
    if (known.count(text) == 0) tags.push_back(text);
  }
  return t.derived(x, "codes_of_strings", join(tags, std::string(1, kEnd)) + kEnd);
}

Value codes_of_factor(Translator& t, Value x) {
  if (x.factor_lookup < 0)
    t.refuse("its factor's levels are not known here; make the factor before the loop");
  const Value levels = codes_of(t, t.derived(t.given(x.factor_lookup), "levels_of"));
  x.is_factor = false;
  return lower(t, "[", {bare_codes(t, levels), with_dims(t, x, {})});
}

// The names along one axis of an input, as an input of their own.
Value names_of_source(Translator& t, int source) {
  return t.derived(t.given(input_of_source(source)), "names_along", concat(axis_of_source(source)));
}

bool has_strings(const Value& x) { return is_text(x) || x.is_factor; }

Value compare(Translator& t, const Builtin& row, Values& x) {
  const bool share_levels =
      x[0].is_factor && x[1].is_factor && x[0].factor_lookup == x[1].factor_lookup;
  if (x[0].is_factor && x[1].is_factor && (!share_levels || x[0].factor_lookup < 0))
    t.refuse("the factors may differ in their levels; compare as.character() of each");
  for (Value& side : x) {
    side = bare_codes(t, share_levels ? side : comparable_codes(t, side));
    side.is_factor = false;
  }
  return row.lower(t, x);
}

Value combine(Translator& t, const Values& x) {
  Values parts;
  std::vector<std::string> written;
  for (const Value& part : x) {
    if (part.is(Kind::kNull)) continue;
    if (part.type == Type::kLogical && part.is_scalar() && part.scalar->is_constant() &&
        !part.scalar->never_na && part.tag.empty()) {
      parts.push_back(scalar_value(missing(Type::kDouble)));
      continue;
    }
    if (!is_text(part) || !part.tag.empty())
      t.refuse("strings can be joined only with other strings, and without names");
    const std::vector<std::string> known = strings_in(t, part);
    parts.push_back(known.empty() ? comparable_codes(t, part) : written_labels(t, known));
    written.insert(written.end(), parts.back().names.begin(), parts.back().names.end());
  }
  Value codes = concatenate(t, parts);
  if (codes.length->is_constant(static_cast<double>(written.size()))) codes.names = written;
  return text_value(codes);
}

// A function that only picks elements of its first argument.
Value pick(Translator& t, const Builtin& row, Values& x) {
  if (row.name[0] == '[' && x.back().is_scalar() && x.back().scalar->is_constant() &&
      x.back().type != Type::kLogical) {
    const std::vector<std::string> written = strings_in(t, x[0]);
    const double position = x.back().scalar->value;
    if (position >= 1 && position <= static_cast<double>(written.size()))
      return value_of(Kind::kString, written[static_cast<std::size_t>(position) - 1]);
  }
  // If R repeats the strings before the launch, they can serve as the levels of a factor.
  if (row.name == "rep" && !x[2].is_given()) {
    Values arguments = {x[0], x[1], x[3]};
    arguments[1].tag = "times";
    arguments[2].tag = "each";
    if (const std::optional<Value> repeated = hoisted(t, "rep", arguments)) return *repeated;
  }
  // Codes that an earlier subscript has picked stay as they are: only a comparison needs tags.
  const bool is_picked = !x[0].fields.empty() && x[0].fields[0].lookup <= 0;
  x[0] = bare_codes(t, is_picked ? codes_of(t, x[0]) : comparable_codes(t, x[0]));
  // sample() would take one number for a count.
  x[0].is_factor = row.name == "sample";
  Value codes = row.lower(t, x);
  codes.is_factor = false;
  return text_value(codes);
}

Value choose(Translator& t, const Builtin& row, Values& x) {
  if (is_labelled(x[0]) || !x[0].dims.empty())
    t.refuse("strings cannot have names or dimensions here; use as.vector() on the test");
  for (Value* branch : {&x[1], &x[2]}) *branch = bare_codes(t, codes_of(t, *branch));
  return text_value(row.lower(t, x));
}

Value position_of(Translator& t, const Value& labels, const std::string& name) {
  const auto place = std::find(labels.names.begin(), labels.names.end(), name);
  if (!labels.names.empty()) {
    const auto position = place == labels.names.end() ? 0 : place - labels.names.begin() + 1;
    return scalar_value(constant(Type::kInteger, name.empty() ? 0 : static_cast<double>(position)));
  }
  if (labels.lookup <= 0) return {};
  const int axis = axis_of_source(labels.lookup);
  return t.derived(t.given(input_of_source(labels.lookup)), "position_of_name",
                   concat(axis, kEnd, name, kEnd));
}

}  // namespace

std::vector<std::string> split_strings(const std::string& joined) {
  std::vector<std::string> strings;
  for (std::size_t first = 0; first < joined.size();) {
    const std::size_t end = joined.find(kEnd, first);
    strings.push_back(joined.substr(first, end - first));
    first = end + 1;
  }
  return strings;
}

bool is_plain_name(const std::string& name) {
  static const Names kReserved = {"if",    "else", "repeat", "while", "function",
                                  "for",   "next", "break",  "in",    "TRUE",
                                  "FALSE", "NULL", "Inf",    "NaN",   "NA"};
  const auto is_allowed = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '_';
  };
  return !name.empty() && std::isalpha(static_cast<unsigned char>(name[0])) != 0 &&
         kReserved.count(name) == 0 && std::all_of(name.begin(), name.end(), is_allowed);
}

Value text_value(Value codes) {
  if (!codes.is_given()) return value_of(Kind::kNull);
  Value text = value_of(Kind::kText);
  codes.labels.clear();
  text.fields = {std::move(codes)};
  return text;
}

Value codes_of(Translator& t, const Value& x) {
  if (x.is(Kind::kString)) return written_labels(t, {x.text});
  if (x.is_factor) return codes_of_factor(t, x);
  if (!x.is(Kind::kText)) t.refuse("strings and numbers cannot be mixed");
  if (x.item != nullptr) return codes_of(t, x.item(index(0)));
  return x.fields.empty() ? codes_of_input(t, x) : x.fields[0];
}

Value comparable_codes(Translator& t, const Value& x) {
  const Value codes = codes_of(t, x);
  if (x.is_factor || x.fields.empty() || !codes.names.empty()) return codes;
  if (codes.lookup > 0) return codes_of(t, names_of_source(t, codes.lookup));
  return map_elements(t, {codes}, Type::kDouble, Recycling::kQuiet, [&t](const Exprs& e) {
    const Expr code = t.let(e[0]);
    const Expr whole = t.let(convert(code, Type::kIndex));
    const Expr is_tag =
        both(at_most(index(0), whole), equal(remainder(whole, index(kTagUnit)), index(0)));
    t.expect(either(is_na(code), is_tag),
             "a name comes from a part of a vector; pick it from names() of the whole");
    return code;
  });
}

std::vector<std::string> strings_in(Translator& t, const Value& x) {
  if (x.is(Kind::kString)) return {x.text};
  if (!x.is(Kind::kText) || x.item != nullptr) return {};
  if (x.fields.empty()) return split_strings(t.derived(x, "few_strings").text);
  const int source = x.fields[0].lookup;
  return source > 0 ? strings_in(t, names_of_source(t, source)) : x.fields[0].names;
}

std::optional<Value> lower_on_text(Translator& t, const Builtin& row, Values& x) {
  static const Names kPicking = {"[", "[[", "rep", "rep_len", "rev", "sample", "as.vector"};
  static const Names kAsking = {"length", "seq_along", "is.na", "dim",
                                "nrow",   "ncol",      "NROW",  "NCOL"};
  if (x.empty() || !std::any_of(x.begin(), x.end(), has_strings)) return std::nullopt;
  if ((row.name == "==" || row.name == "!=") && has_strings(x[0]) && has_strings(x[1]) &&
      (!x[1].is(Kind::kString) || x[0].is(Kind::kText))) {
    return compare(t, row, x);
  }
  if (row.name == "c" && std::any_of(x.begin(), x.end(), is_text)) return combine(t, x);
  if (row.name == "ifelse" && is_text(x[1]) && is_text(x[2])) return choose(t, row, x);
  if (!is_text(x[0])) return std::nullopt;
  if (kPicking.count(row.name) != 0) return pick(t, row, x);
  if (kAsking.count(row.name) == 0) return std::nullopt;
  x[0] = bare_codes(t, codes_of(t, x[0]));
  return row.lower(t, x);
}

Value positions_named(Translator& t, const Value& labels, const Value& names) {
  if (!labels.is_given()) t.refuse("what it picks from has no names here; use positions");
  Values positions;
  for (const std::string& name : strings_in(t, names))
    positions.push_back(position_of(t, labels, name));
  if (!positions.empty() && positions[0].is_given()) return concatenate(t, positions);
  const Value wanted = bare_codes(t, comparable_codes(t, names));
  // An empty name matches nothing.
  t.repeat(wanted.length, [&](const Expr& k) {
    t.expect(less(constant(Type::kDouble, 0), wanted.at(k)), "a name is empty or NA");
  });
  const Value found = t.call_definition(
      "macro_match", {wanted, bare_codes(t, comparable_codes(t, text_value(labels)))});
  return wanted.is_scalar() ? scalar_value(t.let(found.at(index(0)))) : found;
}

void resolve_names(Translator& t, const Value& x, Values& subscripts) {
  for (std::size_t axis = 0; axis < subscripts.size(); ++axis) {
    if (!is_text(subscripts[axis])) continue;
    const bool is_flat = subscripts.size() == 1;
    const Value positions =
        positions_named(t, is_flat ? names_of(t, x) : labels_along(x, axis), subscripts[axis]);
    t.repeat(positions.length, [&](const Expr& k) {
      const Expr is_there = is_true(t.let(positions.at(k)));
      if (is_flat) return t.expect(is_there, "no element has the name");
      t.require(is_there, "subscript out of bounds");
    });
    subscripts[axis] = positions;
  }
}

}  // namespace cudr::compiler
