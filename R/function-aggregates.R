# Histograms and tables of summaries. A result of NULL leaves the call to R.

# hist() shifts the edges a little, so R itself must count the values that lie just off one.
is_just_off <- function(values, edges, ends) {
  bin <- pmin(pmax(count_before(values, edges), 1L), length(edges) - 1L)
  gap <- pmin(abs(values - edges[bin]), abs(values - edges[bin + 1L]))
  gap > 0 & gap < 2e-7 * max(diff(edges), ends[2L] - ends[1L])
}

macro_hist <- function(x, breaks, freq, right = TRUE, plot = TRUE) {
  if (!missing(freq)) return(beyond_subset())
  if (missing(breaks) || !is.numeric(x) || !is.numeric(breaks)) return(beyond_subset())
  if (settled(plot) || !settled(length(breaks) > 1L)) return(beyond_subset())
  edges <- as.double(breaks)
  values <- as.double(x)[is.finite(as.double(x))]
  widths <- diff(edges)
  last <- length(edges)
  is_usual <- length(values) > 0L && all(is.finite(edges)) && all(widths > 0)
  if (!settled(is_usual)) return(beyond_subset())
  # These are R's shifted edges, which take in the ends of the range too.
  shift <- 1e-7 * (if (last > 5L) {
    stats::median(widths)
  } else if (last > 3L) {
    min(widths)
  } else {
    max(values) - min(values)
  })
  is_lowered <- if (settled(right)) seq_len(last) == 1L else seq_len(last) < last
  shifted <- edges + shift * (1 - 2 * is_lowered)
  if (!settled(min(values) >= shifted[1L] && max(values) <= shifted[last])) return(beyond_subset())
  counts <- tabulate(pmin(pmax(count_before(values, shifted, right), 1L), last - 1L), last - 1L)
  some_fields_of("hist", list(
    counts = counts, density = counts / (length(values) * widths),
    mids = 0.5 * (edges[-1L] + edges[seq_along(widths)])
  ))
}

whole_hist <- function(x, breaks = "Sturges", freq, right = TRUE, plot = TRUE, .call) {
  if (!missing(freq) || !isFALSE(plot) || !is.numeric(x) || !is_flag(right)) return(NULL)
  values <- as.double(x)[is.finite(as.double(x))]
  if (length(values) < 2L) return(NULL)
  ends <- if (is.integer(x)) as.integer(range(values)) else range(values)
  if (by_r(identical(breaks, "Sturges"))) breaks <- ceiling(log2(length(values)) + 1)
  if (!is.numeric(breaks) || !all(is.finite(breaks))) return(NULL)
  # The range alone decides the edges.
  with_ends <- function(others) graphics::hist(c(ends, others), breaks, right = right, plot = FALSE)
  result <- by_r(tryCatch(with_ends(NULL), condition = function(problem) NULL))
  edges <- by_r(as.double(result$breaks))
  if (length(edges) < 2L || min(diff(edges)) < 1e-6 * (max(edges) - edges[1L])) return(NULL)
  is_doubtful <- is_just_off(values, edges, ends)
  clear <- tabulate(bins_of(values[!is_doubtful], edges, TRUE, right), length(edges) - 1L)
  doubtful <- values[is_doubtful]
  counts <- by_r(clear + with_ends(doubtful)$counts - result$counts)
  by_r(replace(result, c("counts", "density", "xname"), list(
    counts, counts / (length(values) * diff(edges)), deparse1(match.call(graphics::hist, .call)$x)
  )))
}

# The columns to summarise and to group by, for `y ~ a + b`, `cbind(y, z) ~ a` or `. ~ a`.
sides_of_formula <- function(formula, data) {
  if (length(formula) != 3L || !is.data.frame(data) || anyDuplicated(names(data))) return(NULL)
  groups <- all.vars(formula[[3L]])
  left <- formula[[2L]]
  is_joined <- is.call(left) && identical(left[[1L]], quote(cbind)) && is.null(names(left))
  parts <- if (is_joined) as.list(left)[-1L] else list(left)
  if (!all(vapply(parts, is.name, NA), all.names(formula[[3L]]) %in% c("+", groups))) return(NULL)
  measured <- vapply(parts, as.character, "")
  if (identical(left, quote(.))) measured <- setdiff(names(data), groups)
  used <- c(measured, groups)
  if (!all(used %in% names(data)) || anyDuplicated(used)) return(NULL)
  # cbind() would give them one type.
  if (length(unique(lapply(data[measured], typeof))) != 1L) return(NULL)
  if (anyNA(data[used])) data <- data[stats::complete.cases(data[used]), used]
  list(x = data[measured], by = data[groups])
}

summaries_by_column <- function(columns, j, cells, sizes, filled, f, ...) {
  if (j == 0L) return(list())
  earlier <- summaries_by_column(columns, j - 1L, cells, sizes, filled, f, ...)
  own <- by_cell(by_r(columns[[j]]), cells, sizes, filled, f, ...)
  by_r(c(earlier, own))
}

whole_aggregate <- function(x, by, FUN, ..., data) {
  if (missing(x) || (missing(by) && missing(data))) return(NULL)
  # These options, even abbreviated, may be aggregate()'s own and not FUN's.
  own <- by_r(c("simplify", "drop", "subset", "na.action"))
  if (by_r(any(!is.na(pmatch(...names(), own))))) return(NULL)
  is_formula <- by_r(inherits(x, "formula"))
  if (!missing(data) && (!is_formula || missing(by) == missing(FUN))) return(NULL)
  f <- if (!missing(FUN)) FUN else if (!missing(data)) by
  sides <- by_r(if (is_formula) {
    sides_of_formula(x, if (missing(data)) by else data)
  } else if (is.list(by) && (is.data.frame(x) || is_numbers(x))) {
    list(x = if (is.data.frame(x)) x else as.data.frame(x), by = by)
  })
  is_usual <- by_r(all(is.function(f), length(sides$x) > 0L, vapply(sides$x, is_plain_numbers, NA)))
  table <- if (is_usual) cells_of(by_r(as.list(sides$by)), by_r(nrow(sides$x)))
  if (is.null(table)) return(NULL)
  sizes <- tabulate(table$cells, table$count)
  filled <- by_r(which(sizes > 0L))
  if (length(filled) == 0L) return(NULL)
  results <- summaries_by_column(sides$x, by_r(length(sides$x)), table$cells, sizes, filled, f, ...)
  firsts <- match(filled, table$cells)
  by_r(replayed_aggregate(sides, firsts, results))
}

# R lays out the table, from one row of each group whose values are places among the results.
replayed_aggregate <- function(sides, firsts, results) {
  places <- as.data.frame(matrix(seq_along(results), length(firsts)))
  names(places) <- names(sides$x)
  stats::aggregate(places, lapply(sides$by, `[`, firsts), function(k) results[[k]])
}
