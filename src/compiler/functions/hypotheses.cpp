// Tests of hypotheses, which R/function-hypotheses.R defines.

#include "compiler/translate/translator.h"

namespace cudr::compiler {
namespace {

Value some_fields_of(Translator& /*t*/, Values& x) {
  x[1].text = x[0].text;
  return x[1];
}

// R names the means after their groups.
Value renamed_estimate(Translator& t, Values& x) {
  for (Value& field : x[0].fields) {
    if (field.tag == "estimate" && x[0].text == "t.test")
      (field = with_unknown_labels(t, field)).tag = "estimate";
  }
  return x[0];
}

const Rows kRows = {
    {"renamed_estimate", "test", Role::kMarker, Labels::kNone, renamed_estimate},
    {"some_fields_of", "name, fields", Role::kMarker, Labels::kNone, some_fields_of},
    macro("p.adjust", "macro_p_adjust"),
    only_in_loops(defined_whole(loop_macro("t.test", "macro_t_test"), "whole_t_test")),
    only_in_loops(defined_whole(loop_macro("cor.test", "macro_cor_test"), "whole_cor_test")),
    only_in_loops(loop_macro("var.test", "macro_var_test")),
    only_in_loops(
        defined_whole(loop_macro("wilcox.test", "macro_wilcox_test"), "whole_wilcox_test")),
    only_in_loops(loop_macro("kruskal.test", "macro_kruskal_test")),
    only_in_loops(defined_whole(loop_macro("Box.test", "macro_box_test"), "whole_box_test")),
    only_in_loops(defined_whole(loop_macro("ks.test", "macro_ks_test"), "whole_ks_test")),
    only_in_loops(loop_macro("shapiro.test", "macro_shapiro_test")),
    only_in_loops(loop_macro("chisq.test", "macro_chisq_test")),
    only_in_loops(loop_macro("prop.test", "macro_prop_test")),
    only_in_loops(loop_macro("binom.test", "macro_binom_test")),
    only_in_loops(loop_macro("fisher.test", "macro_fisher_test")),
};

}  // namespace
}  // namespace cudr::compiler
