#include "compiler/plan/sparse_layouts.h"

#include <cudr/guard.h>

#include <algorithm>

#include "compiler/plan/uploads.h"

namespace cudr::compiler {
namespace {

using algorithm::SparseLines;

constexpr std::size_t kMostKept = 8;

// Matrices that differ only in their values share one.
struct Pattern {
  bool is_well_formed = false;
  std::optional<algorithm::Crossing> rows{};
};

struct Layout {
  SparseLines columns;
  std::shared_ptr<Pattern> pattern{};
  ArrayPtr values_by_rows{};
};

// The one that was used last is last. A shortage of memory may empty this at any allocation.
std::vector<std::shared_ptr<Layout>>& layouts() {
  static auto& kept = *new std::vector<std::shared_ptr<Layout>>();
  return kept;
}

void register_layouts(DllInfo* /*dll*/) {
  when_uploads_are_forgotten([] { layouts().clear(); });
}
CUDR_ON_LOAD(register_layouts);

std::shared_ptr<Layout> layout_of(const SparseLines& columns) {
  auto layout = std::make_shared<Layout>(Layout{columns});
  auto& kept = layouts();
  for (auto old = kept.begin(); old != kept.end(); ++old) {
    const SparseLines& known = (*old)->columns;
    if (known.starts != columns.starts || known.places != columns.places ||
        known.line_length != columns.line_length) {
      continue;
    }
    layout->pattern = (*old)->pattern;
    if (known.values != columns.values) continue;
    std::rotate(old, old + 1, kept.end());
    return kept.back();
  }
  if (layout->pattern == nullptr)
    layout->pattern = std::make_shared<Pattern>(Pattern{is_well_formed(current_stream(), columns)});
  const auto is_dead = [](const auto& old) { return old->columns.values.use_count() == 1; };
  kept.erase(std::remove_if(kept.begin(), kept.end(), is_dead), kept.end());
  if (kept.size() == kMostKept) kept.erase(kept.begin());
  return kept.emplace_back(layout);
}

}  // namespace

std::optional<SparseLines> lines_of(const MatrixParts& matrix, bool by_rows) {
  Stream& stream = current_stream();
  stream.forbid_in_capture("Checking a sparse matrix");
  const SparseLines columns{matrix.rows, to_array(matrix.column_starts),
                            to_array(matrix.row_numbers), to_array(matrix.values)};
  const std::shared_ptr<Layout> layout = layout_of(columns);
  if (!layout->pattern->is_well_formed) return std::nullopt;
  if (!by_rows) return columns;
  std::optional<algorithm::Crossing>& rows = layout->pattern->rows;
  if (!rows) rows = cross_lines(stream, columns);
  if (layout->values_by_rows == nullptr)
    layout->values_by_rows = algorithm::reorder_entries(stream, *columns.values, *rows->order);
  return SparseLines{matrix.columns, rows->starts, rows->places, layout->values_by_rows};
}

}  // namespace cudr::compiler
