// Names that only the text of a source has. Macros are not expanded, so some may be missed.
#pragma once

#include <set>
#include <string_view>

#include "module/compile/source.h"

namespace cudr {

// The templates of kernels, with their namespaces: "stats::sum".
std::vector<std::string> kernel_templates(const Source& source);

// Tells what the user's own files declare from what libraries' headers do.
class SourceWords {
 public:
  // `source` must outlive this.
  explicit SourceWords(const Source& source);

  // Whether they have every identifier in `name`.
  bool spell(std::string_view name) const;

 private:
  std::set<std::string_view> words_;
};

}  // namespace cudr
