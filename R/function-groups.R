# Matching and grouping in simpler terms. A macro serves within a loop and outside one, and a whole
# definition only outside. A result of NULL leaves the call to R.

# NA matches only NA, and NaN only NaN.
is_same_value <- function(table, value) {
  if (is.na(value)) return(is.na(table) & is.nan(table) == is.nan(value))
  !is.na(table) & table == value
}

are_strings <- function(x) is.character(x) || is.factor(x)

macro_in <- function(x, table) {
  if (are_strings(x) || are_strings(table)) return(codes_of_text(x) %in% codes_of_text(table))
  vapply(as.vector(x), function(v) any(is_same_value(table, v)), NA)
}

macro_match <- function(x, table, nomatch = NA_integer_) {
  if (are_strings(x) || are_strings(table)) {
    return(match(codes_of_text(x), codes_of_text(table), nomatch))
  }
  vapply(as.vector(x), function(v) {
    for (k in seq_along(table)) if (is_same_value(table[[k]], v)) return(k)
    as.integer(nomatch)
  }, 0L)
}

is_numbers <- function(x) is.numeric(x) || is.logical(x)

# Sorting is stable, so the first of equal values in the sorted table is the first in the table.
match_by_sorting <- function(x, table, nomatch = NA_integer_) {
  if (!is_numbers(x) || !is_numbers(table)) return(beyond_subset())
  wanted <- as.double(x)
  values <- as.double(table)
  can_search <- length(values) > 0L || length(wanted) == 0L
  if (!settled(can_search && length(nomatch) == 1L)) return(beyond_subset())
  places <- order(values)
  sorted <- sort(values, na.last = TRUE)
  before <- count_before(ifelse(is.na(wanted), 0, wanted), ifelse(is.na(sorted), Inf, sorted), TRUE)
  k <- pmin(before + 1L, length(values))
  first_where <- function(holds) if (any(holds)) which.max(holds) else NA_integer_
  missing_at <- ifelse(
    is.nan(wanted), first_where(is.nan(values)), first_where(is.na(values) & !is.nan(values))
  )
  found <- ifelse(is.na(wanted), missing_at, ifelse(sorted[k] == wanted, places[k], NA_integer_))
  as.integer(ifelse(is.na(found), as.integer(nomatch), found))
}

whole_in <- function(x, table) {
  found <- match_by_sorting(x, table)
  if (!is.null(found)) !is.na(found)
}

macro_duplicated <- function(x) {
  if (!is_numbers(x) || !is.null(dim(x))) return(beyond_subset())
  match_by_sorting(x, x) != seq_along(x)
}

macro_unique <- function(x) {
  known <- before_loop(x, "unique")
  if (!is.null(known)) return(known)
  if (!is_numbers(x) || !is.null(dim(x))) return(beyond_subset())
  as.vector(x)[!duplicated(x)]
}

bins_of <- function(values, edges, include.lowest, right) {
  bin <- count_before(values, edges, right)
  # A sum of integers might overflow, so a handler of warnings would have R wait for it.
  if (include.lowest) {
    if (right) bin[values == edges[1L]] <- 1L else bin[values == max(edges)] <- length(edges) - 1L
  }
  bin[bin < 1L | bin >= length(edges)] <- NA
  bin
}

# The outer two only have to lie beyond the data.
even_edges <- function(ends, count) {
  edges <- seq.int(ends[1L], ends[2L], length.out = as.integer(count + 1))
  c(-Inf, edges[-c(1L, length(edges))], Inf)
}

whole_cut <- function(x, breaks, labels = NULL, include.lowest = FALSE, right = TRUE, dig.lab = 3L,
                      ordered_result = FALSE) {
  if (!is.numeric(x) || !is.numeric(breaks) || length(breaks) == 0L) return(NULL)
  is_count <- length(breaks) == 1L
  if (is_count && !all(is.finite(x))) return(NULL)
  ends <- if (is_count) range(x) else 0:1
  if (ends[1L] == ends[2L]) return(NULL)
  # R checks the options and words the levels.
  model <- by_r(cut(ends, breaks, labels, include.lowest, right, dig.lab, ordered_result))
  edges <- by_r(if (is_count) even_edges(ends, breaks) else sort(as.double(breaks)))
  if (is.factor(model) && nlevels(model) != length(edges) - 1L) return(NULL)
  bin <- bins_of(as.double(x), edges, include.lowest, right)
  by_r(`attributes<-`(bin, attributes(model)))
}

# as.factor() of a vector, as its codes and its levels.
coded <- function(x) {
  if (!by_r(is.object(x) || is.character(x)) && is_numbers(x) && !any(is.nan(x))) {
    sorted <- sort(as.vector(x))
    if (length(sorted) > 1L) {
      values <- sorted[c(TRUE, sorted[-1L] != sorted[-length(sorted)])]
      levels <- by_r(as.character(values))
      if (by_r(anyDuplicated(levels)) == 0L) {
        return(list(codes = count_before(as.double(x), as.double(values)), levels = levels))
      }
    }
  }
  x <- by_r(as.factor(x))
  list(codes = by_r(as.integer(x)), levels = by_r(levels(x)))
}

whole_factor <- function(x, levels, labels) {
  if (!is_plain_numbers(x)) return(NULL)
  if (missing(levels)) {
    found <- if (missing(labels) && !any(is.nan(x))) coded(x)
    if (is.null(found)) return(NULL)
    return(by_r(structure(found$codes, levels = found$levels, class = "factor")))
  }
  # R compares the values as strings, which for other numbers may be equal where they are not.
  if (!is_numbers(levels) || is.logical(x) != is.logical(levels) || anyNA(levels)) return(NULL)
  if (!all(c(x == round(x) & abs(x) < 1e5, levels == round(levels)), na.rm = TRUE)) return(NULL)
  model <- by_r(if (missing(labels)) factor(levels, levels) else factor(levels, levels, labels))
  codes <- as.integer(model)[match(x, levels)]
  by_r(`attributes<-`(codes, attributes(model)))
}

whole_as_factor <- function(x) whole_factor(x)

# The cell of each element in the table of the groups, and the table's labels.
cells_of <- function(groups, n) {
  is_usual <- by_r(length(groups) > 0L && all(lengths(groups) == n, vapply(groups, is.atomic, NA)))
  if (!is_usual) return(NULL)
  table <- crossed(groups, length(groups))
  if (!is.null(table)) by_r(names(table$labels) <- names(groups))
  table
}

# The same for the first `k` groups.
crossed <- function(groups, k) {
  if (k == 0L) return(list(cells = 1L, count = 1, labels = list()))
  earlier <- crossed(groups, k - 1L)
  group <- if (!is.null(earlier)) coded(by_r(groups[[k]]))
  count <- earlier$count * length(group$levels)
  if (!isTRUE(count > 0 & count <= 2^24)) return(NULL)
  list(
    cells = earlier$cells + as.integer(earlier$count) * (group$codes - 1L), count = count,
    labels = by_r(c(earlier$labels, list(group$levels)))
  )
}

# `size` elements after the first `first`. No piece of the loop is longer than `longest`.
piece <- function(x, first, size, longest) x[first + seq_len(size)]

whole_piece <- function(x, first, size, longest) {
  if (size > 0) x[(first + 1):(first + size)] else x[0L]
}

# A list of what `f` gives for the values in each of the cells that are `wanted`.
by_cell <- function(x, cells, sizes, wanted, f, ...) {
  values <- as.vector(x)[order(cells)]
  first <- by_r(cumsum(as.double(sizes))[wanted] - sizes[wanted])
  size <- by_r(sizes[wanted])
  longest <- by_r(max(size))
  lapply(seq_along(size), function(k, ...) f(piece(values, first[k], size[k], longest), ...), ...)
}

whole_tapply <- function(X, INDEX, FUN = NULL, ..., default = NA, simplify = TRUE) {
  if (!is.function(FUN) || !(is_plain_numbers(X) || (is_numbers(X) && ignores_names(FUN)))) {
    return(NULL)
  }
  table <- cells_of(by_r(if (is.list(INDEX)) INDEX else list(INDEX)), length(X))
  if (is.null(table)) return(NULL)
  sizes <- tabulate(table$cells, table$count)
  filled <- by_r(which(sizes > 0L))
  if (length(filled) == 0L) return(NULL)
  results <- by_cell(X, table$cells, sizes, filled, FUN, ...)
  by_r(as_table_of(results, filled, table$labels, default, simplify))
}

ignores_names <- function(f) {
  known <- list(
    sum, mean, min, max, range, length, stats::median, stats::quantile, stats::sd, stats::var
  )
  by_r(any(vapply(known, identical, NA, f)))
}

is_plain_numbers <- function(x) is_numbers(x) && by_r(is.null(attributes(x)))

as_table_of <- function(results, cells, labels, default, simplify) {
  extents <- unname(lengths(labels))
  is_simple <- simplify && all(lengths(results) == 1L)
  if (is_simple) results <- unlist(results, recursive = FALSE, use.names = FALSE)
  empty <- if (!is_simple) list(NULL) else default
  if (is_simple && is.logical(default) && is.na(default) && is.atomic(results)) {
    empty <- vector(typeof(results))
  }
  table <- array(empty, extents, labels)
  table[cells] <- results
  table
}

whole_ave <- function(x, ..., FUN = mean) {
  if (is_named_vector(x) && ignores_names(FUN)) {
    values <- whole_ave(as.vector(x), ..., FUN = FUN)
    return(if (!is.null(values)) stats::setNames(values, names(x)))
  }
  if (!is.function(FUN) || !is_plain_numbers(x)) return(NULL)
  table <- cells_of(list(...), length(x))
  if (is.null(table) || anyNA(table$cells)) return(NULL)
  # R merges groups whose labels are the same once they are joined by dots.
  if (by_r(length(table$labels) > 1L && any(grepl(".", unlist(table$labels), fixed = TRUE)))) {
    return(NULL)
  }
  sizes <- tabulate(table$cells, table$count)
  wanted <- by_r(which(sizes > 0L | ave_visits_empty_groups()))
  results <- by_cell(x, table$cells, sizes, wanted, FUN)
  if (by_r(all(lengths(results) == 1L, vapply(results, is_plain_result, NA)))) {
    # With `x` among them, the values take the type that assigning them would give.
    values <- by_r(unlist(c(results, vector(typeof(x), 1L)), use.names = FALSE))
    of_cell <- by_r(values[pmax(match(seq_along(sizes), wanted), 1L, na.rm = TRUE)])
    return(of_cell[table$cells])
  }
  by_r(`split<-`(x, factor(table$cells, wanted), value = results))
}

# ave() calls its function on empty groups in R 4.2, and no longer in R 4.5.
ave_visits_empty_groups <- function() {
  visits <- 0L
  stats::ave(0L, factor(1L, 1:2), FUN = function(x) visits <<- visits + 1L)
  visits == 2L
}

is_plain_result <- function(x) !is.object(x) && is_numbers(x)

whole_rowsum <- function(x, group) {
  if (!is.double(x) || !length(dim(x)) %in% c(0L, 2L) || by_r(is.list(group))) return(NULL)
  if (is.integer(group) && !by_r(is.object(group)) && length(group) == NROW(x)) {
    lowest <- min(group)
    span <- as.double(max(group)) - lowest + 1
    if (isTRUE(span <= NROW(x))) return(rowsum_in_range(x, group, lowest, span))
  }
  table <- cells_of(list(group), NROW(x))
  if (is.null(table) || anyNA(table$cells)) return(NULL)
  # rowsum() keeps apart doubles that print alike.
  if (is.double(group) && table$count != length(unique(as.vector(group)))) return(NULL)
  cells <- table$cells
  values <- matrix(x, NROW(x), NCOL(x))
  sums <- matrix(0, table$count, NCOL(x))
  for (i in seq_along(cells)) sums[cells[i], ] <- sums[cells[i], ] + values[i, ]
  sizes <- tabulate(cells, table$count)
  by_r(`dimnames<-`(sums, list(table$labels[[1L]], colnames(x)))[sizes > 0L, , drop = FALSE])
}

# Integers that lie close together need no sorting. A last column counts the rows of each.
rowsum_in_range <- function(x, group, lowest, span) {
  cells <- as.double(group) - lowest + 1
  width <- NCOL(x)
  values <- matrix(x, NROW(x), width)
  sums <- matrix(0, span, width + 1L)
  for (i in seq_along(cells)) sums[cells[i], ] <- sums[cells[i], ] + c(values[i, ], 1)
  by_r(filled_rows(sums, lowest, colnames(x)))
}

filled_rows <- function(sums, lowest, columns) {
  filled <- which(sums[, ncol(sums)] > 0)
  labels <- list(as.character(filled - 1L + lowest), columns)
  `dimnames<-`(sums[filled, -ncol(sums), drop = FALSE], labels)
}

has_nan <- function(groups, k) {
  if (k == 0L) return(FALSE)
  group <- by_r(groups[[k]])
  (is.double(group) && any(is.nan(group))) || has_nan(groups, k - 1L)
}

whole_table <- function(..., .call) {
  groups <- list(...)
  if (by_r(any(names(groups) %in% names(formals(table))))) return(NULL)
  # table() leaves out NaN and the strings that look missing.
  looks_missing <- function(group) is.character(group) && any(c("NA", "NaN") %in% group)
  if (by_r(any(vapply(groups, looks_missing, NA)))) return(NULL)
  if (has_nan(groups, length(groups))) return(NULL)
  table <- cells_of(groups, by_r(length(groups[[1L]])))
  if (is.null(table)) return(NULL)
  counts <- tabulate(table$cells, table$count)
  by_r(structure(
    array(counts, unname(lengths(table$labels)), stats::setNames(table$labels, titles_in(.call))),
    class = "table"
  ))
}

titles_in <- function(call) {
  arguments <- as.list(call)[-1L]
  variables <- vapply(arguments, function(code) if (is.name(code)) as.character(code) else "", "")
  tags <- if (is.null(names(arguments))) "" else names(arguments)
  unname(ifelse(rep_len(nzchar(tags), length(variables)), tags, variables))
}
