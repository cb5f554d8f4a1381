// Functions that R code in cudr defines in simpler terms, and the rows that only such code calls.

#include "compiler/translate/translator.h"

namespace cudr::compiler {
namespace {

Value beyond_subset(Translator& t, Values& /*x*/) {
  t.refuse(
      "a loop cannot take it with these arguments; if one has names, try unname(), or see "
      "?\"gpu-statistics\" for the forms that work");
}

// A kernel is specialised on the condition if it can be, and otherwise needs it to hold.
Value settled(Translator& t, Values& x) {
  const Expr holds = is_true(t.let(as_scalar(t, x[0])));
  if (holds->uniform) return scalar_value(boolean(t.assume(holds)));
  t.expect(holds, "an iteration has met a case that only R can take");
  return scalar_value(boolean(true));
}

// True only if the launch shows the condition to hold.
Value surely(Translator& t, Values& x) {
  return scalar_value(boolean(t.assume(is_true(t.let(as_scalar(t, x[0]))))));
}

Value without_names(Translator& t, Values& x) {
  if (is_labelled(x[0]))
    t.refuse("a value has names that the device does not follow; remove them with unname()");
  return x[0];
}

Value with_attribute(Translator& /*t*/, Values& x) {
  x[0].attributes_of = x[3].text;
  return x[0];
}

// x[1] is where it starts, from 0, x[2] its length and x[3] a bound on that.
Value piece(Translator& t, Values& x) {
  const auto count = [&](const Value& given) { return t.let(as_index(t, as_scalar(t, given))); };
  const Value all = as_data(t, x[0]);
  const Expr first = count(x[1]);
  Value part = vector_value(t, all.type, count(x[2]),
                            [all, first](const Expr& k) { return all.at(plus(first, k)); }, {all});
  part.capacity = count(x[3]);
  t.kernel().serial_lengths.push_back(part.capacity);
  return part;
}

Builtin whole(const char* name, const char* definition) {
  return defined_whole({name, "...", Role::kInThread, Labels::kUnknown, nullptr}, definition);
}

// Its groups and labels may be factors, strings or a list of those.
Builtin grouping(const char* name, const char* definition, const char* in_loops = nullptr) {
  Builtin row = in_loops == nullptr ? whole(name, definition)
                                    : defined_whole(loop_macro(name, in_loops), definition);
  row.takes_groups = true;
  return row;
}

Value factor_input(Translator& t, const Value& x) {
  if (!x.is_factor || x.factor_lookup < 0)
    t.refuse("its factor's levels are not known here; make the factor before the loop");
  return t.given(x.factor_lookup);
}

Value set_seed(Translator& t, Values& x) {
  const Expr number = t.let(convert(as_scalar(t, x[0]), Type::kInteger));
  t.expect(negation(is_na(number)), "the seed is NA");
  if (t.kernel().by_blocks) t.refuse("the threads of a block cannot set a seed");
  t.run(op::kReseed, {convert(number, Type::kIndex)});
  return value_of(Value::Kind::kNull);
}

Builtin in_loops(const char* name, const char* definition) {
  return only_in_loops(loop_macro(name, definition));
}

// R's own result holds its call, so outside loops the definition gets only large and plain
// operands.
Builtin recording(const char* name, const char* in_loops, const char* definition) {
  return only_in_loops(in_loops == nullptr ? whole(name, definition)
                                           : defined_whole(loop_macro(name, in_loops), definition));
}

Value count_levels(Translator& t, Values& x) {
  if (x[0].is(Value::Kind::kList) && x[0].text == "factor")
    return t.field(x[0], "count", Lookup::Mode::kElement);
  return t.field(factor_input(t, x[0]), "nlevels", Lookup::Mode::kQuery);
}

Value named_by_levels(Translator& t, Values& x) {
  return with_labels(x[0], {input_labels(t, factor_input(t, x[1]).lookup, kLevels, x[0].length)});
}

const Rows kRows = {
    {"nlevels", "x", Role::kShape, Labels::kNone, count_levels},
    {"named_by_levels", "x, factor", Role::kInThread, Labels::kNone, named_by_levels},
    {"beyond_subset", "", Role::kInThread, Labels::kNone, beyond_subset},
    {"settled", "x", Role::kMarker, Labels::kNone, settled},
    {"surely", "x", Role::kMarker, Labels::kNone, surely},
    {"without_names", "x", Role::kMarker, Labels::kNone, without_names},
    {"with_attribute", "x, name, value, by", Role::kMarker, Labels::kNone, with_attribute},
    defined_whole({"piece", "x, first, size, longest", Role::kInThread, Labels::kNone, piece},
                  "whole_piece"),

    macro("row", "macro_row"),
    macro("col", "macro_col"),
    macro("upper.tri", "macro_upper_tri"),
    macro("lower.tri", "macro_lower_tri"),
    macro("%o%", "macro_outer_product"),
    macro("kronecker", "macro_kronecker"),
    macro("%x%", "macro_kronecker"),
    macro("sweep", "macro_sweep"),
    macro("scale", "macro_scale"),
    macro("max.col", "macro_max_col"),
    macro("approx", "macro_approx"),
    macro("duplicated", "macro_duplicated"),
    macro("union", "macro_union"),
    macro("setdiff", "macro_setdiff"),
    macro("intersect", "macro_intersect"),
    macro("is.element", "macro_is_element"),
    macro("is.unsorted", "macro_is_unsorted"),
    defined_whole(loop_macro("rle", "macro_rle"), "whole_rle"),
    macro("embed", "macro_embed"),
    macro("toeplitz", "macro_toeplitz"),
    macro("fivenum", "macro_fivenum"),
    macro("cov.wt", "macro_cov_wt"),
    macro("cov2cor", "macro_cov2cor"),
    macro("norm", "macro_norm"),
    macro("bw.nrd0", "macro_bw_nrd0"),
    macro("proportions", "macro_proportions"),
    macro("anyDuplicated", "macro_any_duplicated"),
    macro(".approxfun", "interpolated"),
    grouping("factor", "whole_factor", "macro_factor"),
    grouping("as.factor", "whole_as_factor", "macro_as_factor"),
    in_loops("replace", "macro_replace"),
    in_loops("vector", "macro_vector"),
    in_loops("rep.int", "macro_rep_int"),
    in_loops("pmax.int", "macro_pmax_int"),
    in_loops("pmin.int", "macro_pmin_int"),
    in_loops("identical", "macro_identical"),
    recording("na.omit", "macro_na_omit", "whole_na_omit"),
    recording("complete.cases", "macro_complete_cases", "macro_complete_cases"),
    in_loops("Position", "macro_position"),
    in_loops("approxfun", "macro_approxfun"),
    in_loops("split", "macro_split"),
    in_loops("arima.sim", "macro_arima_sim"),
    in_loops("dhyper", "macro_dhyper"),
    in_loops("phyper", "macro_phyper"),
    in_loops("rhyper", "macro_rhyper"),
    in_loops("rmultinom", "macro_rmultinom"),
    in_loops("dmultinom", "macro_dmultinom"),
    in_loops("lm.wfit", "macro_lm_wfit"),
    in_loops("qr.coef", "macro_qr_coef"),
    in_loops("qr.resid", "macro_qr_resid"),
    in_loops("qr.fitted", "macro_qr_fitted"),
    in_loops("binomial", "macro_binomial"),
    in_loops("poisson", "macro_poisson"),
    search_macro("glm.fit", "macro_glm_fit"),
    search_macro("optim", "macro_optim"),
    in_loops("integrate", "macro_integrate"),
    in_loops("Filter", "macro_filter_by"),
    recording("ecdf", "macro_ecdf", "whole_ecdf"),
    recording("acf", "macro_acf", "whole_acf"),
    recording("pacf", "macro_pacf", "whole_pacf"),
    defined_whole(loop_macro("as.dist", "macro_as_dist"), "whole_as_dist"),
    whole("cmdscale", "whole_cmdscale"),
    recording("hist", "macro_hist", "whole_hist"),
    whole("runmed", "whole_runmed"),
    grouping("aggregate", "whole_aggregate"),
    in_loops("ppoints", "macro_ppoints"),
    in_loops("arrayInd", "macro_array_ind"),
    recording("density", nullptr, "whole_density"),
    recording("summary", "macro_summary", "whole_summary"),
    only_in_loops({"set.seed", "seed", Role::kInThread, Labels::kNone, set_seed}),
    macro("unique", "macro_unique"),
    defined_whole(loop_macro("match", "macro_match"), "match_by_sorting"),
    defined_whole(loop_macro("%in%", "macro_in"), "whole_in"),
    only_in_loops(loop_macro("Reduce", "macro_reduce")),
    only_in_loops(loop_macro("unname", "macro_unname")),
    defined_whole(loop_macro("dist", "macro_dist"), "whole_dist"),
    grouping("square_of_distances", "whole_square_of_distances"),
    defined_whole(loop_macro("filter", "macro_filter"), "whole_filter"),
    grouping("cut", "whole_cut", "macro_cut"),
    grouping("tapply", "whole_tapply", "macro_tapply"),
    grouping("ave", "whole_ave", "macro_ave"),
    grouping("rowsum", "whole_rowsum", "macro_rowsum"),
    grouping("table", "whole_table", "macro_table"),
};

}  // namespace
}  // namespace cudr::compiler
