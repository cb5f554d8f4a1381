// What a parallel loop does to the variables of the function around it: each is private to an
// iteration, written in parts, reduced or appended to. Anything else is carried, and refused.

#include <algorithm>

#include "compiler/ir/complex.h"
#include "compiler/ir/walk.h"
#include "compiler/translate/translator.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;

struct Accumulation {
  const char* how;
  const char* reducer;
  const char* integer_reducer;
  Type at_least;
};

constexpr Accumulation kAccumulations[] = {
    {"sum", "Total", "IntegerTotal", Type::kInteger},
    {"product", "Product", "IntegerProduct", Type::kInteger},
    {"max", "Max", "Max", Type::kInteger},
    {"min", "Min", "Min", Type::kInteger},
    {"any", "Any", "Any", Type::kLogical},
    {"all", "All", "All", Type::kLogical},
};

// The accumulation that s <- function(s, ...) is, or null.
const char* accumulation_by(std::string_view function) {
  constexpr const char* kFunctions[][2] = {
      {"max", "max"}, {"pmax", "max"}, {"min", "min"}, {"pmin", "min"}, {"||", "any"},
      {"|", "any"},   {"any", "any"},  {"&&", "all"},  {"&", "all"},    {"all", "all"}};
  for (const auto& row : kFunctions) {
    if (function == row[0]) return row[1];
  }
  return nullptr;
}

bool is_plain_vector(const Value& x) {
  return x.is(Kind::kNull) || (x.is(Kind::kData) && !x.is_factor);
}

// Whether `place` is v[length(v) + 1].
bool is_one_past_end(const Node& place) {
  if (!place.calls("[", 2) || !place[0].is(Node::Kind::kName) || !bare(place[1]).calls("+", 2))
    return false;
  const Node& sum = bare(place[1]);
  return sum[0].calls("length", 1) && same(sum[0][0], place[0]) && sum[1].is(Node::Kind::kNumber) &&
         sum[1].number == 1;
}

// `name && a && b` as `a && b`. Null if `chain` does not start with the name.
Tree without_first(const Node& chain, const std::string& name) {
  const Node& left = bare(chain[0]);
  if (left.is_name(name)) return chain.arguments[1].value;
  const Tree rest = left.calls(chain.text, 2) ? without_first(left, name) : nullptr;
  if (rest == nullptr) return nullptr;
  auto copy = std::make_shared<Node>(chain);
  copy->arguments[0].value = rest;
  return copy;
}

// Whether the last iteration's value can outlast the loop.
bool can_be_kept(const Value& x) { return x.is_scalar() && x.type != Type::kComplex; }

Expr order() { return operation(Type::kIndex, op::kOrder, {}); }

Expr negative(const Expr& x) { return operation(Type::kDouble, op::kNegate, {x}); }

void add_complex(Builder& builder, const Reduction& total, const Expr& z, bool subtracts) {
  const auto add = [&](const Reduction& reduction, const Expr& part) {
    builder.run(op::kAccumulate, {read(*reduction.variable), subtracts ? negative(part) : part});
  };
  add(total, real_part(z));
  add(builder.kernel().reductions[total.imaginary], imaginary_part(z));
}

}  // namespace

void Translator::refuse_carried(const std::string& name) {
  const Node* writer = find_assignment(*root_->body, name);
  const std::string where = writer == nullptr ? "" : concat(" in `", quote(*writer), "`");
  refuse(concat("it uses `", name, "`, which an earlier iteration assigns", where,
                ". Iterations run at once, so give `", name,
                "` a fresh value in each, or only "
                "accumulate it, as in `",
                name, " <- ", name, " + ...`, without reading it; cumsum() gives a running total"));
}

Translator::Treatment& Translator::treat(const std::string& name, Effect::Kind kind,
                                         const std::string& how) {
  Treatment& treatment =
      treatments_.try_emplace(name, Treatment{{kind, name, -1, nullptr, how}, site, {}})
          .first->second;
  if (treatment.effect.kind != kind || treatment.effect.how != how) {
    refuse(concat("the loop also changes `", name, "` in another way, in `", quote(*treatment.node),
                  "`, so the order of the iterations matters; use two variables"));
  }
  return treatment;
}

Reduction& Translator::new_reduction(const std::string& name, const std::string& reducer,
                                     Type type) {
  auto& reductions = kernel().reductions;
  if (reductions.size() == kMostResults)
    refuse("the loop has too many results; split it into several");
  include("cudr/reduce.cuh");
  reductions.push_back({name, reducer, type, -1, &new_variable(name, Type::kDouble)});
  return reductions.back();
}

Reduction& Translator::reduction_for(Treatment& treatment, const std::string& reducer) {
  int& number = treatment.effect.reduction;
  if (number < 0) {
    number = static_cast<int>(kernel().reductions.size());
    new_reduction(treatment.effect.name, reducer, Type::kLogical).flag = new_flag();
  }
  return kernel().reductions[number];
}

Value Translator::initial_value(const std::string& name) {
  return look_outside(Lookup::Mode::kVariable, name, Lookup::kFrame);
}

Value Translator::names_given_to(const std::string& name, const Value& x) {
  const Value names = names_of(*this, x);
  const std::string key = "names of " + name;
  if (widenings_.count(key) == 0 && names.is_given()) widen(key, {});
  if (widenings_.count(key) == 0 || names.is_given()) return names;
  return vector_value(*this, Type::kDouble, x.length,
                      [](const Expr&) { return constant(Type::kDouble, 0); });
}

// The key sorts just after the variable's own, so the host sets the value before its names.
Translator::Treatment& Translator::treat_names(const std::string& name, int axis,
                                               Effect::Kind kind) {
  Treatment& treatment = treat(concat(name, '\1', axis), kind, "");
  treatment.effect.name = name;
  treatment.effect.axis = axis;
  return treatment;
}

// The labels with the largest key become the variable's. The code of the first stands for them all.
void Translator::offer_name(const std::string& name, int axis, const std::string& reducer,
                            const Expr& key, const Value& labels) {
  if (!labels.is_given()) return;
  const Reduction& best = reduction_for(treat_names(name, axis, Effect::Kind::kReduced), reducer);
  once([&] {
    raise_flag(best.flag);
    run(op::kAccumulate,
        {read(*best.variable), convert(key, Type::kDouble), order(), labels.at(index(0))});
  });
}

// A total has the name of its leftmost term.
void Translator::name_total(const std::string& name, const Value& term, bool leads) {
  const Expr place = plus(known_present(order()), index(1));
  offer_name(name, 0, "FirstBest", index(0), names_of(*this, initial_value(name)));
  offer_name(name, 0, "FirstBest", leads ? place : minus(index(0), place), names_of(*this, term));
}

void Translator::note_private(const std::string& name, const Value& x) {
  if (!at_root()) return;
  Treatment& treatment = treat(name, Effect::Kind::kPrivate, "");
  treatment.seen.push_back(x);
  if (live_after_.count(name) == 0 || !can_be_kept(x)) return;
  const Reduction& last = reduction_for(treatment, "LastBest");
  once([&] {
    raise_flag(last.flag);
    run(op::kAccumulate, {read(*last.variable), constant(Type::kDouble, 0), order(),
                          convert(x.scalar, Type::kDouble)});
  });
  offer_name(name, 0, "LastBest", index(0), names_given_to(name, x));
}

void Translator::accumulate(const Node& node, const std::string& how, const Values& values,
                            Taking taking) {
  Treatment& treatment = treat(node[0].text, Effect::Kind::kReduced, how);
  Reduction& reduction = reduction_for(treatment, "");
  if (treatment.seen.empty()) {
    const Value initial = initial_value(node[0].text);
    treatment.seen = {initial};
    if (how == "sum" && common_type({initial, values[0]}) == Type::kComplex) {
      reduction.imaginary = static_cast<int>(kernel().reductions.size());
      new_reduction(node[0].text, "Total", Type::kDouble).initial = imaginary_part(initial.scalar);
    }
    reduction.initial = reduction.imaginary < 0 ? convert(initial.scalar, Type::kDouble)
                                                : real_part(initial.scalar);
  }
  for (const Value& x : values) {
    if (reduction.imaginary >= 0 && common_type({treatment.seen[0], x}) != Type::kComplex)
      refuse("only some of its terms are complex; start the total as 0i");
    treatment.seen.push_back(x);
    reduction.is_matrix |= x.dims.size() == 2 && (how == "sum" || how == "product");
    once([&] {
      raise_flag(reduction.flag);
      repeat(x.length, [&](const Expr& k) {
        if (reduction.imaginary >= 0)
          return add_complex(*this, reduction, let(x.at(k)), taking == Taking::kNegated);
        const Expr element = let(convert(x.at(k), Type::kDouble));
        when(taking == Taking::kUnlessNa ? negation(is_na(element)) : boolean(true), [&] {
          run(op::kAccumulate, {read(*reduction.variable),
                                taking == Taking::kNegated ? negative(element) : element});
        });
      });
    });
  }
}

void Translator::write_to_log(Treatment& treatment, const Value& x) {
  const int flag = reduction_for(treatment, "").flag;
  Storage*& log = treatment.effect.storage;
  if (log == nullptr)
    log = &new_storage(treatment.effect.name, Type::kDouble, Storage::Space::kLog, nullptr);
  once([&] {
    raise_flag(flag);
    repeat(x.length, [&](const Expr& k) {
      run(op::kAppend,
          {address(*log), index(treatment.effect.reduction), convert(x.at(k), Type::kDouble)});
    });
  });
}

void Translator::append(const Node& node, const Values& values) {
  const std::string& name = assigned_variable(node[0]).text;
  Treatment& treatment = treat(name, Effect::Kind::kAppended, "");
  for (const Value& value : values.empty() ? Values{value_of(Kind::kNull)} : values) {
    const Value x = as_data(*this, value);
    treatment.seen.push_back(x);
    write_to_log(treatment, x);
    if (const Value names = names_given_to(name, x); names.is_given())
      write_to_log(treat_names(name, 0, Effect::Kind::kAppended), names);
  }
}

bool Translator::try_chain(const Node& node, const Value& initial) {
  if (!initial.is_scalar()) {
    std::vector<Addend> terms;
    if (!split_chain(node[1], node[0], false, terms) || terms.empty()) return false;
    const Value target = look_outside(Lookup::Mode::kArray, node[0].text, Lookup::kFrame);
    // Nothing would be stored, and so nothing would change its type.
    if (assume(equal(target.length, index(0)))) refuse("the total is an empty vector");
    treat(node[0].text, Effect::Kind::kWritten, "").effect.storage = target.storage;
    return try_increment(node, target, {Value()});
  }
  for (const bool product : {false, true}) {
    std::vector<Addend> terms;
    if (!split_chain(node[1], node[0], product, terms) || terms.empty()) continue;
    for (const Addend& term : terms) {
      const Value x = as_data(*this, translate(*term.node));
      const std::string problem = concat("a vector is added to the number `", node[0].text,
                                         "`; start it as a vector of zeros, or add a sum()");
      if (assume(negation(equal(x.length, index(1))))) refuse(problem);
      expect(equal(x.length, index(1)), problem);
      Value one = scalar_value(x.at(index(0)));
      one.dims = x.dims;
      one.attributes_of = x.attributes_of;
      accumulate(node, product ? "product" : "sum", {one},
                 term.negative ? Taking::kNegated : Taking::kAsItIs);
      name_total(node[0].text, x, term.leads);
    }
    return true;
  }
  return false;
}

bool Translator::try_reduction(const Node& node) {
  const Node& value = bare(node[1]);
  if (is_one_past_end(node[0]) && row_called(bare(node[0][1])) != nullptr &&
      row_called(bare(node[0][1])[0]) != nullptr &&
      is_plain_vector(initial_value(node[0][0].text))) {
    append(node, {scalar_value(as_scalar(*this, translate(value)))});
    return true;
  }
  const std::string& name = node[0].text;
  if (node[0].is(Node::Kind::kCall) || count_mentions(value, name) != 1) return false;
  const Builtin* row = row_called(value);
  const Value initial = initial_value(name);
  if (row == nullptr || !is_plain_vector(initial)) return false;
  bool skips_na = false;
  for (const Branch& argument : value.arguments) {
    const bool is_set = argument.value->is(Node::Kind::kNumber) && argument.value->number == 1;
    skips_na |= argument.name == "na.rm" && is_set && row->role == Role::kSummary;
    if (!argument.name.empty() && !skips_na) return false;
  }
  if ((row->name == "c" || (row->name == "append" && value.arguments.size() == 2)) &&
      value[0].is_name(name)) {
    append(node, translate_arguments(value, 1));
    return true;
  }
  const char* how = accumulation_by(row->name);
  if (how == nullptr) return initial.is(Kind::kData) && try_chain(node, initial);
  if (!initial.is_scalar()) return false;
  if (const Tree rest = row->role == Role::kSyntax ? without_first(value, name) : nullptr) {
    kernel().rewritten.push_back(rest);
    const auto body = nested([&] {
      accumulate(node, how, {scalar_value(as_scalar(*this, translate(*rest)))}, Taking::kAsItIs);
    });
    emit({Statement::Kind::kSplice, nullptr, {}, body});
    if (may_warn(*body)) reduction_for(treatments_.at(name), "").short_circuit = &node;
    return true;
  }
  Values operands;
  for (const Branch& argument : value.arguments) {
    if (bare(*argument.value).is_name(name) || argument.name == "na.rm") continue;
    const Value x = as_data(*this, translate(*argument.value));
    operands.push_back(row->role == Role::kSummary ? x : scalar_value(as_scalar(*this, x)));
    if (row->role == Role::kSummary) operands.back().attributes_of.clear();
    if (row->labels == Labels::kOperands) name_total(name, x, !bare(value[0]).is_name(name));
  }
  if (skips_na)
    expect(negation(is_na(initial.scalar)),
           "the reduction starts from NA; start it from -Inf or Inf");
  accumulate(node, how, operands, skips_na ? Taking::kUnlessNa : Taking::kAsItIs);
  return true;
}

// if (x > best) { best <- x; at <- i }, perhaps with `condition &&` in front of the comparison
bool Translator::try_best(const Node& node) {
  const Node& whole = bare(node[0]);
  const bool is_guarded = whole.calls("&&", 2) && row_called(whole) != nullptr;
  const Node& test = is_guarded ? bare(whole[1]) : whole;
  const bool compares =
      test.calls(">", 2) || test.calls("<", 2) || test.calls(">=", 2) || test.calls("<=", 2);
  if (node.arguments.size() != 2 || !compares || row_called(test) == nullptr) return false;
  const std::vector<const Node*> updates = statements_of(node[1]);
  int side = -1;
  for (const Node* update : updates) {
    if (!update->is_assignment() || !(*update)[0].is(Node::Kind::kName) ||
        bound((*update)[0].text) != nullptr) {
      return false;
    }
    for (const int k : {0, 1}) {
      if (same(test[k], (*update)[0]) && same(test[1 - k], (*update)[1])) side = k;
    }
  }
  if (side < 0 || !initial_value(bare(test[side]).text).is_scalar()) return false;
  const Expr guard =
      is_guarded ? let(as_scalar(*this, translate(whole[0])), "test") : boolean(true);
  expect(negation(is_na(guard)), "the first condition is NA");
  when(is_true(guard), [&] { keep_best(test, side, updates); });
  return true;
}

// `side` is the operand of `test` that holds the best value so far.
void Translator::keep_best(const Node& test, int side, const std::vector<const Node*>& updates) {
  const int draws = draw_count_;
  Values operands(2, initial_value(bare(test[side]).text));
  const Expr candidate = let(as_scalar(*this, translate(test[1 - side])), "candidate");
  if (draws != draw_count_) refuse("it draws twice; keep the draw in a variable");
  operands[1 - side] = scalar_value(candidate);
  const Expr improves = let(lower(*this, test.text, operands).scalar, "test");
  require(negation(is_na(improves)), "missing value where TRUE/FALSE needed");
  const bool seeks_largest = (test.text[0] == '>') == (side == 1);
  const std::string how = concat("best by ", quote(test));
  when(is_true(improves), [&] {
    for (const Node* update : updates) {
      const Setting<const Node*> setting(site, update);
      const Value payload = as_data(*this, translate((*update)[1]));
      if (!payload.is_scalar())
        refuse("only numbers can be kept with the best value; keep its index");
      Treatment& treatment = treat((*update)[0].text, Effect::Kind::kReduced, how);
      if (!treatment.seen.empty()) refuse_carried((*update)[0].text);
      treatment.seen = {payload};
      const char* reducer = test.text.size() == 1 ? "FirstBest" : "LastBest";
      const Reduction& best = reduction_for(treatment, reducer);
      const Expr wide = convert(candidate, Type::kDouble);
      const Expr key = seeks_largest ? wide : negative(wide);
      once([&] {
        raise_flag(best.flag);
        run(op::kAccumulate,
            {read(*best.variable), key, order(), convert(payload.scalar, Type::kDouble)});
      });
      offer_name((*update)[0].text, 0, reducer, key, names_of(*this, payload));
    }
  });
}

void Translator::refuse_attributes_of(const Value& x) {
  refuse(concat("an attribute that came with `", x.attributes_of,
                "` may reach what leaves the loop; remove it with as.vector()"));
}

void Translator::finish_effects() {
  for (auto& [name, treatment] : treatments_) {
    Effect effect = treatment.effect;
    effect.may_be_function = root_->held_function.count(name) != 0;
    for (const Value& x : treatment.seen) {
      const bool is_kept = can_be_kept(x) && !x.is_factor && live_after_.count(name) != 0;
      if (effect.kind == Effect::Kind::kPrivate && !is_kept) effect.kind = Effect::Kind::kLost;
    }
    for (const Value& x : treatment.seen) {
      const bool leaves =
          effect.kind == Effect::Kind::kReduced || effect.kind == Effect::Kind::kPrivate;
      if (leaves && !x.attributes_of.empty()) refuse_attributes_of(x);
    }
    if (effect.reduction >= 0) {
      Reduction& reduction = kernel().reductions[effect.reduction];
      reduction.type = common_type(treatment.seen);
      for (const Accumulation& row : kAccumulations) {
        if (effect.how != row.how) continue;
        reduction.type =
            row.at_least == Type::kLogical ? row.at_least : std::max(reduction.type, row.at_least);
        reduction.reducer = reduction.type == Type::kInteger ? row.integer_reducer : row.reducer;
      }
    }
    kernel().effects.push_back(std::move(effect));
  }
}

}  // namespace cudr::compiler
