# Functions of R's that the compiler reads in these simpler terms.

# The compiler has its own rule for each of the markers below. Their bodies are what R runs.

# Gives up on a call: it is refused within a loop, and left to R outside one.
beyond_subset <- function() marked("beyond_subset", NULL)

# Within a loop, the kernel takes only the branch that this condition picks.
settled <- function(x) marked("settled", x)

# The same, but FALSE unless the condition is known to hold at the launch.
surely <- function(x) marked("surely", x)

# A loop drops the attribute, and lets nothing that might have it leave. `by` is the caller.
with_attribute <- function(x, name, value, by) `attr<-`(x, name, value)

# Within a loop, this is refused if `x` has names.
without_names <- function(x) marked("without_names", x)

# Has R evaluate its argument. The class keeps the compiler from following the call.
by_r <- structure(function(value) value, class = "cudr_by_r")

# For arithmetic that R does late, on numbers that came from the device.
value_and_warnings <- function(f, arguments) {
  messages <- character()
  value <- withCallingHandlers(do.call(f, arguments), warning = function(w) {
    messages <<- c(messages, conditionMessage(w))
    invokeRestart("muffleWarning")
  })
  list(value, messages)
}

# Unlike findInterval(), this trusts that `sorted` is.
count_before <- function(x, sorted, strictly = FALSE) findInterval(x, sorted, left.open = strictly)

# A loop asks about this once, before the launch, if it does not change `x`.
is_sorted <- function(x) !anyNA(x) && (length(x) < 2L || !any(x[-1L] < x[-length(x)]))

macro_range <- function(..., na.rm = FALSE, finite = FALSE) {
  x <- c(...)
  if (finite) x <- x[is.finite(x)]
  c(min(x, na.rm = na.rm), max(x, na.rm = na.rm))
}

macro_any_na <- function(x, recursive = FALSE) any(is.na(x))

# R ignores any other argument, so a third one by position is not `na.rm`.
macro_weighted_mean <- function(x, w, ..., na.rm = FALSE) {
  if (missing(w)) return(mean(x, na.rm = na.rm))
  if (length(w) != length(x)) stop("'x' and 'w' must have the same length")
  x <- as.double(x)
  w <- as.double(w)
  if (na.rm) w <- ifelse(is.na(x), 0, w)
  sum(ifelse(w != 0, x * w, 0)) / sum(w)
}

macro_iqr <- function(x, na.rm = FALSE) {
  quartiles <- stats::quantile(as.double(x), c(0.25, 0.75), na.rm = na.rm, names = FALSE)
  quartiles[2L] - quartiles[1L]
}

macro_mad <- function(x, center, constant = 1.4826, na.rm = FALSE) {
  values <- present(x, na.rm)
  constant * stats::median(abs(values - (if (missing(center)) stats::median(values) else center)))
}

# nolint start: object_name_linter.
macro_find_interval <- function(x, vec, rightmost.closed = FALSE, all.inside = FALSE,
                                left.open = FALSE) {
  n <- length(vec)
  if (!is_sorted(vec)) stop("'vec' must be sorted non-decreasingly and not contain NAs")
  x <- as.double(x)
  k <- count_before(x, vec, left.open)
  if (all.inside) return(k + (k == 0L) - (k == n))
  if (!rightmost.closed || n == 0L) return(k)
  if (left.open) k + (x == vec[[1L]]) else k - (x == vec[[n]])
}

macro_rank <- function(x, na.last = TRUE, ties.method = "average") {
  if (!is.character(ties.method)) return(beyond_subset())
  keeps <- is.character(na.last)
  if (!(if (keeps) settled(na.last == "keep") else isTRUE(na.last))) return(beyond_subset())
  absent <- is.na(c(x))
  x <- as.double(x)
  sorted <- sort(x)
  ranks <- switch(ties.method,
    average = (count_before(x, sorted, TRUE) + 1 + count_before(x, sorted)) / 2,
    min = count_before(x, sorted, TRUE) + 1L,
    max = count_before(x, sorted),
    first = order(order(x)),
    last = rev(order(order(rev(x)))),
    random = order(order_by_keys(x, stats::runif(length(x)))),
    return(beyond_subset())
  )
  last <- length(sorted) + cumsum(absent) + (if (keeps) NA_integer_ else 0L)
  # The type must not depend on which of the two are picked.
  ifelse(absent, if (ties.method == "average") as.double(last) else last, ranks)
}
# nolint end

macro_unname <- function(obj) {
  if (is.null(dim(obj))) as.vector(obj) else array(obj, dim(obj))
}

# A third argument by position is `init`, and a fourth would be `right`.
macro_reduce <- function(f, x, init, right = FALSE, accumulate = FALSE) {
  if (!settled(length(x) > 0L) || settled(right)) return(beyond_subset())
  skipped <- if (missing(init)) 1L else 0L
  value <- if (missing(init)) x[[1L]] else init
  if (!settled(accumulate)) {
    for (k in seq_len(length(x) - skipped)) value <- f(value, x[[k + skipped]])
    return(value)
  }
  if (!settled(length(value) == 1L)) return(beyond_subset())
  values <- rep_len(without_names(value), length(x) + 1L - skipped)
  for (k in seq_len(length(x) - skipped)) {
    values[[k + 1L]] <- without_names(f(values[[k]], x[[k + skipped]]))
  }
  values
}

macro_head <- function(x, n = 6L) {
  kept <- seq_len(if (n < 0L) max(NROW(x) + n, 0L) else min(n, NROW(x)))
  if (length(dim(x)) > 1L) x[kept, , drop = FALSE] else x[kept]
}

tail_places <- function(size, n) {
  count <- as.integer(ceiling(if (n < 0L) max(size + n, 0L) else min(n, size)))
  size - count + seq_len(count)
}

macro_tail <- function(x, n = 6L) {
  kept <- tail_places(NROW(x), n)
  if (length(dim(x)) <= 1L) return(x[kept])
  rows <- x[kept, , drop = FALSE]
  if (is.matrix(x) && is.null(rownames(x))) with_unknown_names(rows) else rows
}

is_count_for <- function(n, x) is.null(dim(x)) && is.numeric(n) && isTRUE(n == round(n))

whole_head <- function(x, n = 6L) {
  if (length(dim(x)) %in% c(0L, 2L) && is_count_for(n, NULL)) macro_head(x, n)
}

# R numbers the rows of a matrix that has no names for them.
whole_tail <- function(x, n = 6L) {
  if (!length(dim(x)) %in% c(0L, 2L) || !is_count_for(n, NULL)) return(NULL)
  if (!is.matrix(x) || !is.null(rownames(x))) return(macro_tail(x, n))
  kept <- tail_places(nrow(x), n)
  if (length(kept) == 0L || !is.null(names(dimnames(x)))) return(NULL)
  rows <- x[kept, , drop = FALSE]
  by_r(`rownames<-`(rows, format(sprintf("[%d,]", kept), justify = "right")))
}
