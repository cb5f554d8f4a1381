// Branches, and the merging of variables where paths meet.

#include <algorithm>
#include <utility>

#include "compiler/translate/text.h"
#include "compiler/translate/translator.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;

class Merger {
 public:
  Merger(Translator& builder, std::string name, const std::vector<Arm>& arms, Block& declarations,
         bool is_opaque)
      : builder_(builder),
        name_(std::move(name)),
        arms_(arms),
        declarations_(declarations),
        is_opaque_(is_opaque) {}

  Value merge(const Values& values) {
    const Value& first = values[0];
    const auto all = [&](auto rule) { return std::all_of(values.begin(), values.end(), rule); };
    if (const auto lost = std::find_if(values.begin(), values.end(),
                                       [](const Value& x) { return x.is(Kind::kUnset); });
        lost != values.end())
      return *lost;
    const auto is_first = [&](const Value& x) {
      return x.kind == first.kind && x.text == first.text && x.builtin == first.builtin &&
             x.function == first.function && x.scope == first.scope && x.lookup == first.lookup &&
             x.fields.empty() && x.item == nullptr && x.recipe == nullptr;
    };
    // The variables of a helper that has ended may be out of sight here.
    if (!first.is(Kind::kData) && all(is_first) &&
        (first.scope == nullptr || !first.scope->has_ended))
      return first;
    if (!all([](const Value& x) { return !x.is(Kind::kNull) && !x.is(Kind::kOptional); }))
      return merge_optionals(values);
    if (all(is_text)) return merge_texts(values);
    if (!all([&](const Value& x) {
          return x.kind == first.kind && x.is_factor == first.is_factor;
        })) {
      return unset("is a different kind of value on each path");
    }
    if (first.is(Kind::kList)) return merge_lists(values);
    if (!first.is(Kind::kData)) return unset("depends on a branch");
    Value result = all([](const Value& x) { return x.is_scalar(); }) ? merge_scalars(values)
                                                                     : merge_vectors(values);
    if (result.is(Kind::kUnset)) return result;
    result.is_factor = first.is_factor;
    if (all([&](const Value& x) { return x.factor_lookup == first.factor_lookup; }))
      result.factor_lookup = first.factor_lookup;
    for (const Value& x : values) {
      hold_as(builder_, x, result.type);
      result.attributes_of = std::max(result.attributes_of, x.attributes_of);
    }
    if (all([&](const Value& x) {
          return x.names == first.names && have_fixed_labels(first, x);
        })) {
      result.names = first.names;
      if (first.dims.size() == result.dims.size()) result.labels = first.labels;
    } else if (result.dims.empty() && result.length->is_constant()) {
      result.labels = {merge_names(values)};
    } else {
      result = with_unknown_labels(builder_, result);
    }
    result.may_be_logical =
        result.type != Type::kLogical && std::any_of(values.begin(), values.end(), may_be_logical);
    result.may_be_plain_na = std::any_of(values.begin(), values.end(), may_be_plain_na);
    result.may_be_integer =
        is_real(result.type) && std::any_of(values.begin(), values.end(), may_be_integer);
    return result;
  }

 private:
  Value unset(const char* why) const {
    return value_of(Kind::kUnset, concat("`", name_, "` ", why, "; give it one form"));
  }

  Expr merge_exprs(Type type, const std::vector<Expr>& exprs) {
    const auto all = [&](auto rule) { return std::all_of(exprs.begin(), exprs.end(), rule); };
    if (all([&](const Expr& x) { return x->uniform && same(x, exprs[0]); }) &&
        (type == Type::kIndex || exprs[0]->is_constant())) {
      return exprs[0];
    }
    Variable& variable = builder_.new_variable(name_, type);
    if (exprs.size() == 1 && !is_opaque_) variable.definition = exprs[0];
    declarations_.push_back({Statement::Kind::kDeclare, &variable});
    for (std::size_t k = 0; k < exprs.size(); ++k) {
      builder_.within(*arms_[k].tail, [&] { builder_.assign(variable, exprs[k]); });
    }
    Expr result = read(variable);
    if (all([](const Expr& x) { return x->never_na; })) result = known_present(result);
    return all([](const Expr& x) { return x->weak; }) ? weakened(result) : result;
  }

  template <typename Part>
  Expr merge_parts(Type type, const Values& values, Part part) {
    std::vector<Expr> exprs;
    for (const Value& x : values) exprs.push_back(part(x));
    return merge_exprs(type, exprs);
  }

  Value merge_scalars(const Values& values) {
    Value result = scalar_value(
        merge_parts(common_type(values), values, [](const Value& x) { return x.scalar; }));
    const auto has_its_rank = [&](const Value& x) {
      return x.dims.size() == values[0].dims.size();
    };
    if (std::all_of(values.begin(), values.end(), has_its_rank))
      result.dims.assign(values[0].dims.size(), index(1));
    return result;
  }

  // What `rule` makes of each value, at the end of its path.
  template <typename Rule>
  Values on_each_path(const Values& values, Rule rule) {
    Values results;
    for (std::size_t k = 0; k < values.size(); ++k)
      builder_.within(*arms_[k].tail, [&] { results.push_back(rule(values[k])); });
    return results;
  }

  Value merge_names(const Values& values) {
    return merge(on_each_path(values, [&](const Value& x) {
      const Value names = names_of(builder_, x);
      if (names.is_given())
        return with_dims(builder_, x.is_scalar() ? scalar_value(names.at(index(0))) : names, {});
      const Value blank = scalar_value(constant(Type::kDouble, 0));
      return x.is_scalar() ? blank : lower(builder_, "numeric", {count_value(builder_, x.length)});
    }));
  }

  Value merge_texts(const Values& values) {
    const Value codes = merge(on_each_path(values, [&](const Value& x) {
      return with_dims(builder_, comparable_codes(builder_, x), {});
    }));
    return codes.is(Kind::kUnset) ? codes : text_value(codes);
  }

  Value merge_optionals(const Values& values) {
    Values absences;
    Values present;
    std::vector<Arm> paths;
    Names failures;
    for (const Value& x : values) {
      const bool is_optional = x.is(Kind::kOptional);
      absences.push_back(is_optional ? x.fields[1] : scalar_value(boolean(x.is(Kind::kNull))));
      present.push_back(is_optional ? x.fields[0] : x);
      if (is_optional || x.is(Kind::kNull)) failures.insert(x.text == kNullOrEmpty ? "" : x.text);
    }
    if (failures.size() > 1) return unset("is a different kind of value on each path");
    Value result = value_of(Kind::kOptional, *failures.begin());
    const auto can_be_empty = [](const Value& x) {
      if (x.is(Kind::kOptional)) return x.text == kNullOrEmpty;
      return x.is(Kind::kNull) ||
             (x.is(Kind::kData) && x.dims.empty() && !is_labelled(x) && !x.is_factor);
    };
    if (std::all_of(values.begin(), values.end(), can_be_empty)) result.text = kNullOrEmpty;
    Values kept;
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (!present[k].is_given() && result.text != kNullOrEmpty) continue;
      kept.push_back(present[k].is_given() ? present[k] : as_data(builder_, present[k]));
      paths.push_back(arms_[k]);
    }
    // A variable that only some paths assign has no one definition.
    const Value there =
        kept.empty() ? Value() : Merger(builder_, name_, paths, declarations_, true).merge(kept);
    result.fields = {there, merge_scalars(absences)};
    return there.is(Kind::kUnset) ? there : result;
  }

  Value merge_vectors(const Values& given) {
    const Values values =
        on_each_path(given, [&](const Value& x) { return with_room(builder_, x); });
    Expr capacity = values[0].capacity;
    for (const Value& x : values) {
      if (x.dims.size() != values[0].dims.size()) return unset("is a matrix only on some paths");
      capacity = larger(capacity, x.capacity);
    }
    Storage& storage = builder_.new_local(name_, common_type(values), capacity);
    for (std::size_t k = 0; k < values.size(); ++k) {
      builder_.within(*arms_[k].tail, [&] { copy_elements(builder_, values[k], storage); });
    }
    const Expr length = merge_parts(Type::kIndex, values, [](const Value& x) { return x.length; });
    Value result = stored_value(builder_, storage, length);
    for (std::size_t axis = 0; axis < values[0].dims.size(); ++axis) {
      result.dims.push_back(
          merge_parts(Type::kIndex, values, [axis](const Value& x) { return x.dims[axis]; }));
    }
    return result;
  }

  Value merge_lists(const Values& values) {
    Value result = value_of(Kind::kList);
    for (const Value& x : values) {
      if (x.lookup >= 0 || x.item != nullptr ||
          (x.length == nullptr) != (values[0].length == nullptr) ||
          x.fields.size() != values[0].fields.size())
        return unset("has different fields on each path");
      result.text = std::max(result.text, x.text);
    }
    result.factor_lookup = values[0].factor_lookup;
    if (values[0].length != nullptr)
      result.length = merge_parts(Type::kIndex, values, [](const Value& x) { return x.length; });
    Values recipes;
    for (const Value& x : values) {
      const bool agrees = x.recipe != nullptr && values[0].recipe != nullptr &&
                          x.recipe->text == values[0].recipe->text &&
                          x.recipe->factor_lookup == values[0].recipe->factor_lookup;
      if (agrees) recipes.push_back(*x.recipe);
    }
    if (recipes.size() == values.size())
      result.recipe = std::make_shared<Value>(merge_lists(recipes));
    if (result.recipe != nullptr && result.recipe->is(Kind::kUnset)) result.recipe = nullptr;
    for (std::size_t k = 0; k < values[0].fields.size(); ++k) {
      Values parts;
      for (const Value& x : values) {
        if (x.fields[k].tag != values[0].fields[k].tag)
          return unset("has different fields on each path");
        parts.push_back(x.fields[k]);
      }
      result.fields.push_back(merge(parts));
      result.fields.back().tag = parts[0].tag;
    }
    return result;
  }

  Translator& builder_;
  std::string name_;
  const std::vector<Arm>& arms_;
  Block& declarations_;
  // Whether even the value of a single path may not serve as the variable's definition. After a
  // loop, it may come from a variable that has changed since.
  bool is_opaque_;
};

}  // namespace

Arm Translator::arm(Value value) { return {placeholder(), scope_->bindings, std::move(value)}; }

Value Translator::merge_values(const std::string& name, const std::vector<Arm>& arms,
                               Block& declarations, FunctionRef<const Value*(const Arm&)> pick) {
  Values values;
  for (const Arm& path : arms) {
    if (const Value* value = pick(path)) values.push_back(*value);
  }
  const auto unset =
      std::find_if(values.begin(), values.end(), [](const Value& x) { return x.is(Kind::kUnset); });
  Value result;
  if (unset != values.end()) {
    result = *unset;
  } else if (arms.empty() || values.size() < arms.size()) {
    result =
        value_of(Kind::kUnset, concat("`", name,
                                      "` is assigned only on some paths, so it may hold what an "
                                      "earlier iteration left; assign it on every path first"));
  } else {
    result = Merger(*this, name, arms, declarations, arms[0].leaves_loop).merge(values);
  }
  for (const Value& x : values)
    result.may_be_function |= x.is(Kind::kFunction) || x.may_be_function;
  return result;
}

void Translator::merge_bindings(const std::vector<Arm>& arms, const Bindings& before,
                                Block& declarations, const Names& wanted) {
  Names changed;
  for (const Arm& path : arms) {
    for (const auto& [name, binding] : path.bindings) {
      const auto old = before.find(name);
      if (old == before.end() || old->second != binding) changed.insert(name);
    }
  }
  scope_->bindings = before;
  for (const std::string& name : changed) {
    scope_->bindings[name] = std::make_shared<Value>(
        merge_values(name, arms, declarations, [&](const Arm& path) -> const Value* {
          const auto binding = path.bindings.find(name);
          const bool is_wanted = wanted.count(name) != 0;
          return binding != path.bindings.end() && is_wanted ? binding->second.get() : nullptr;
        }));
  }
}

Expr Translator::condition(const Node& node) {
  const Value test = as_data(*this, translate(node));
  require(less(index(0), test.length), "argument is of length zero");
  require(at_most(test.length, index(1)), "the condition has length > 1");
  Expr value = test.at(index(0));
  if (!value->never_na) value = let(value, "test");
  require(negation(is_na(value)), test.type == Type::kLogical
                                      ? "missing value where TRUE/FALSE needed"
                                      : "argument is not interpretable as logical");
  return convert(value, Type::kBool);
}

// With one test, R evaluates only the operand that it picks.
Value Translator::if_else(const Node& node) {
  const Value test = as_data(*this, translate(node[0]));
  if (!test.is_scalar())
    return lower(*this, "ifelse", {test, translate(node[1]), translate(node[2])});
  if (!assigned_in(node).all().empty()) refuse("assign before it, not within it");
  const Expr picks = let(test.scalar, "test");
  const auto declarations = placeholder();
  std::vector<Arm> arms;
  bool has_strings = false;
  bool has_numbers = false;
  const auto path = [&](const Expr& taken, const Node* operand) {
    when(taken, [&] {
      const Value value =
          operand == nullptr ? scalar_value(missing(Type::kLogical)) : translate(*operand);
      if (!std::exchange(reachable_, true)) return;
      has_strings |= is_text(value);
      has_numbers |= operand != nullptr && !is_text(value);
      const Value data = is_text(value) ? comparable_codes(*this, value) : as_data(*this, value);
      expect(less(index(0), data.length), "`yes` or `no` is empty");
      arms.push_back(arm(scalar_value(data.at(index(0)))));
    });
  };
  path(is_true(picks), &node[1]);
  path(equal(picks, constant(picks->type, 0)), &node[2]);
  path(is_na(picks), nullptr);
  const Value result =
      merge_values("value", arms, *declarations, [](const Arm& a) { return &a.value; });
  if (!has_strings && !test.dims.empty())
    return with_labels(with_dims(*this, result, test.dims), test.labels);
  if (!has_strings) return with_labels(result, {names_of(*this, test)});
  if (has_numbers || is_labelled(test) || !test.dims.empty())
    refuse("strings cannot be mixed with numbers, or have names");
  expect(negation(is_na(picks)), "the test is NA");
  return text_value(result);
}

Value Translator::branch(const Node& node, bool wanted) {
  if (at_root() && !wanted && try_best(node)) return value_of(Kind::kNull);
  const Expr test = condition(node[0]);
  const auto side = [&](std::size_t k) {
    return k < node.arguments.size() ? translate(node[k], wanted) : value_of(Kind::kNull);
  };
  if (test->is_constant()) return side(test->value != 0 ? 1 : 2);
  const auto declarations = placeholder();
  const Bindings before = scope_->bindings;
  std::vector<Arm> arms;
  const auto path = [&](std::size_t k) {
    return nested([&] {
      scope_->bindings = before;
      reachable_ = true;
      const Value value = side(k);
      if (reachable_) arms.push_back(arm(value));
    });
  };
  const auto yes = path(1);
  emit({Statement::Kind::kIf, nullptr, {test}, yes, path(2)});
  return join_paths(node, arms, before, *declarations, wanted);
}

Value Translator::choose_value(const Expr& k, std::size_t count,
                               FunctionRef<Value(std::size_t)> value_at) {
  const Expr position = let(k);
  const auto declarations = placeholder();
  std::vector<Arm> arms;
  for (std::size_t place = 0; place < count; ++place)
    when(equal(position, index(static_cast<double>(place))),
         [&] { arms.push_back(arm(value_at(place))); });
  Value result =
      merge_values("element", arms, *declarations, [](const Arm& a) { return &a.value; });
  if (result.is(Kind::kUnset)) refuse("the elements of the list are not alike");
  return result;
}

Value Translator::join_paths(const Node& node, const std::vector<Arm>& arms, const Bindings& before,
                             Block& declarations, bool wanted) {
  reachable_ = !arms.empty();
  Value result = value_of(Kind::kNull);
  if (wanted)
    result = merge_values("value", arms, declarations, [](const Arm& a) { return &a.value; });
  merge_bindings(arms, before, declarations, read_after(node));
  return result;
}

}  // namespace cudr::compiler
