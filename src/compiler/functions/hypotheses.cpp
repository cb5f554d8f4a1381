// Tests of hypotheses, which R/function-hypotheses.R defines.

#include "compiler/translate/builtin.h"

namespace cudr::compiler {
namespace {

Value some_fields_of(Translator& /*t*/, Values& x) {
  x[1].text = x[0].text;
  return x[1];
}

const Rows kRows = {
    {"some_fields_of", "name, fields", Role::kMarker, Labels::kNone, some_fields_of},
    macro("p.adjust", "macro_p_adjust"),
    only_in_loops(defined_whole(loop_macro("t.test", "macro_t_test"), "whole_t_test")),
    only_in_loops(defined_whole(loop_macro("cor.test", "macro_cor_test"), "whole_cor_test")),
    only_in_loops(loop_macro("var.test", "macro_var_test")),
    only_in_loops(loop_macro("wilcox.test", "macro_wilcox_test")),
    only_in_loops(loop_macro("kruskal.test", "macro_kruskal_test")),
    only_in_loops(defined_whole(loop_macro("Box.test", "macro_box_test"), "whole_box_test")),
    only_in_loops(loop_macro("chisq.test", "macro_chisq_test")),
    only_in_loops(loop_macro("prop.test", "macro_prop_test")),
    only_in_loops(loop_macro("binom.test", "macro_binom_test")),
    only_in_loops(loop_macro("fisher.test", "macro_fisher_test")),
};

}  // namespace
}  // namespace cudr::compiler
