# Functions of matrices and series in simpler terms. A macro serves within a loop and outside one,
# and a whole definition only outside. A result of NULL leaves the call to R.

# A loop asks this before its launch, to name the diagonal of a matrix.
has_matching_names <- function(x) {
  kept <- seq_len(min(dim(x)))
  identical(rownames(x)[kept], colnames(x)[kept])
}

macro_row <- function(x) {
  if (!is.matrix(x)) return(beyond_subset())
  matrix(seq_len(nrow(x)), nrow(x), ncol(x))
}

macro_col <- function(x) {
  if (!is.matrix(x)) return(beyond_subset())
  matrix(rep(seq_len(ncol(x)), each = nrow(x)), nrow(x), ncol(x))
}

macro_upper_tri <- function(x, diag = FALSE) {
  if (!is.matrix(x)) return(beyond_subset())
  if (settled(diag)) row(x) <= col(x) else row(x) < col(x)
}

macro_lower_tri <- function(x, diag = FALSE) {
  if (!is.matrix(x)) return(beyond_subset())
  if (settled(diag)) row(x) >= col(x) else row(x) > col(x)
}

macro_outer_product <- function(X, Y) {
  if (is.null(dim(X)) && is.null(dim(Y))) outer(X, Y) else beyond_subset()
}

macro_kronecker <- function(X, Y) {
  if (!is.matrix(X) || !is.matrix(Y)) return(beyond_subset())
  blocks <- matrix(as.double(X), nrow(X), ncol(X))[
    rep(seq_len(nrow(X)), each = nrow(Y)), rep(seq_len(ncol(X)), each = ncol(Y)),
    drop = FALSE
  ]
  blocks * matrix(Y, nrow(Y), ncol(Y))[
    rep(seq_len(nrow(Y)), nrow(X)), rep(seq_len(ncol(Y)), ncol(X)),
    drop = FALSE
  ]
}

# A matrix like `x` that has one of the values in each column.
by_column <- function(values, x) matrix(rep(as.vector(values), each = nrow(x)), nrow(x), ncol(x))

macro_sweep <- function(x, MARGIN, STATS, FUN = `-`, check.margin = TRUE, ...) {
  if (!is.matrix(x) || !is.numeric(MARGIN) || !is.null(dim(STATS))) return(beyond_subset())
  if (!settled(length(MARGIN) == 1L)) return(beyond_subset())
  if (settled(MARGIN == 1)) {
    if (!settled(length(STATS) == nrow(x))) return(beyond_subset())
    return(FUN(x, matrix(STATS, nrow(x), ncol(x)), ...))
  }
  if (!settled(MARGIN == 2 && length(STATS) == ncol(x))) return(beyond_subset())
  FUN(x, by_column(STATS, x), ...)
}

macro_scale <- function(x, center = TRUE, scale = TRUE) {
  if (is.data.frame(x)) x <- as.matrix(x)
  if (!is.numeric(x) || !settled(length(dim(x)) %in% c(0L, 2L))) return(beyond_subset())
  columns <- if (is.matrix(x)) x else t(t(x))
  if (!is_scale_option(center, columns) || !is_scale_option(scale, columns)) return(beyond_subset())
  centres <- if (!is.logical(center)) center else if (settled(center)) column_means(columns)
  centred <- if (is.null(centres)) columns else columns - by_column(centres, columns)
  spreads <- if (!is.logical(scale)) {
    scale
  } else if (settled(scale)) {
    sqrt(colSums(centred^2, TRUE) / pmax(1, colSums(!is.na(centred)) - 1))
  }
  scaled <- if (is.null(spreads)) centred else centred / by_column(spreads, columns)
  if (!is.null(centres)) scaled <- with_attribute(scaled, "scaled:center", centres, "scale")
  if (!is.null(spreads)) scaled <- with_attribute(scaled, "scaled:scale", spreads, "scale")
  scaled
}

# The second pass removes what rounding left, so that a constant column centres to zeros.
column_means <- function(x) {
  rough <- colMeans(x, TRUE)
  ifelse(is.finite(rough), rough + colMeans(x - by_column(rough, x), TRUE), rough)
}

is_scale_option <- function(option, x) {
  if (is.logical(option)) return(settled(length(option) == 1L && !anyNA(option)))
  is.numeric(option) && settled(length(option) == ncol(x))
}

macro_max_col <- function(m, ties.method = "random") {
  if (!is.matrix(m) || !is.character(ties.method)) return(beyond_subset())
  pick <- switch(ties.method,
    first = function(x) which.max(x),
    last = function(x) length(x) + 1L - which.max(rev(x)),
    # R draws among the entries that are this close to the largest.
    random = function(x) {
      near <- x >= max(x) - 1e-5 * max(abs(x[is.finite(x)]), 0)
      which(near)[sample.int(sum(near), 1L)]
    },
    return(beyond_subset())
  )
  vapply(seq_len(nrow(m)), function(i) {
    if (anyNA(m[i, ])) NA_integer_ else pick(as.vector(m[i, ]))
  }, 0L)
}

macro_mahalanobis <- function(x, center, cov, inverted = FALSE) {
  if (!is.numeric(center) || !is.null(dim(center)) || !is.matrix(cov)) return(beyond_subset())
  if (!is.matrix(x) && !is.null(dim(x))) return(beyond_subset())
  rows <- if (is.matrix(x)) x else t(as.vector(x))
  if (!settled(length(center) == ncol(rows))) return(beyond_subset())
  away <- rows - by_column(center, rows)
  rowSums(away %*% unname(if (settled(inverted)) cov else solve(cov)) * away)
}

distances_between <- function(x, method) {
  if (!is.character(method)) return(beyond_subset())
  points <- matrix(as.double(x), NROW(x), NCOL(x))
  n <- nrow(points)
  if (!settled(n > 1L && all(is.finite(points)))) return(beyond_subset())
  measure <- switch(method,
    euclidean = function(gaps) sqrt(sum(gaps * gaps)),
    manhattan = function(gaps) sum(abs(gaps)),
    maximum = function(gaps) max(abs(gaps)),
    return(beyond_subset())
  )
  count <- n * (n - 1) / 2
  # Counted from the end, the columns of the lower triangle have 1, 2, 3, ... cells.
  vapply(seq_len(count), function(k) {
    back <- count - k
    size <- floor((1 + sqrt(1 + 8 * back)) / 2)
    measure(points[n - (back - size * (size - 1) / 2), ] - points[n - size, ])
  }, 0)
}

macro_dist <- function(x, method = "euclidean") {
  points <- as.matrix(x)
  # as.matrix() of the result would have those names.
  kind <- if (is.null(rownames(points))) "dist" else "dist() of named rows, or dist"
  with_attribute(distances_between(points, method), "class", NULL, kind)
}

square_in_loop <- function(d) {
  values <- as.vector(d)
  n <- (1 + sqrt(1 + 8 * length(values))) / 2
  square <- filled_square(values, n)
  names <- names(numbered(numeric(n), seq_len(n)))
  dimnames(square) <- list(names, names)
  square
}

whole_dist <- function(x, method = "euclidean", diag = FALSE, upper = FALSE, .call) {
  distances <- distances_between(x, method)
  if (is.null(distances)) return(NULL)
  by_r(structure(
    distances,
    Size = NROW(x), Labels = if (is.matrix(x)) rownames(x) else names(x), Diag = diag,
    Upper = upper, method = method, call = match.call(stats::dist, .call), class = "dist"
  ))
}

# as.matrix() of the result of dist(), whose values are still on the device.
dist_parts <- function(d) list(`attributes<-`(d, NULL), attr(d, "Size"), attr(d, "Labels"))

square_of_distances <- function(values, n, labels) marked("square_of_distances", NULL)

filled_square <- function(values, n) {
  square <- matrix(0, n, n)
  for (j in seq_len(n)) {
    for (i in seq_len(n)) {
      low <- min(i, j) - 1
      square[i, j] <- if (i == j) 0 else values[low * n - low * (low + 1) / 2 + abs(i - j)]
    }
  }
  square
}

whole_square_of_distances <- function(values, n, labels) {
  square <- filled_square(values, n)
  names <- by_r(if (is.null(labels)) as.character(seq_len(n)) else labels)
  labelled(square, names, names)
}

below_diagonal <- function(m) as.vector(m)[as.vector(lower.tri(m))]

macro_as_dist <- function(m) {
  if (!is_numbers(m) || !is.matrix(m) || !settled(nrow(m) == ncol(m))) return(beyond_subset())
  with_attribute(below_diagonal(m), "class", NULL, "as.dist")
}

whole_as_dist <- function(m, diag = FALSE, upper = FALSE, .call) {
  if (!is_square(m) || nrow(m) < 2L) return(NULL)
  values <- below_diagonal(m)
  by_r(with_as_dist_call(call = .call, structure(
    values,
    Labels = if (is.null(rownames(m))) colnames(m) else rownames(m), Size = nrow(m),
    call = attr(stats::as.dist(0), "call"), class = "dist", Diag = diag, Upper = upper
  )))
}

# The call that as.dist() keeps has its method's name, and the user's arguments.
with_as_dist_call <- function(result, call) {
  method <- attr(result, "call")[[1L]]
  if (!identical(method, attr(stats::as.dist(0), "call")[[1L]])) return(result)
  result <- with_call(result, stats::as.dist, call)
  attr(result, "call")[[1L]] <- method
  result
}

# Torgerson's scaling. A result of dist() comes without its class.
whole_cmdscale <- function(d, k = 2, eig = FALSE) {
  size <- attr(d, "Size")
  if (!is.numeric(d) || !is_flag(eig) || !is_count_for(k, NULL) || !all(is.finite(d))) return(NULL)
  n <- if (is.null(size)) NROW(d) else size
  is_usual <- if (is.null(size)) is_square(d) else length(d) == n * (n - 1) / 2
  if (!is_usual || k < 1 || k >= n) return(NULL)
  squares <- if (is.null(size)) matrix(as.double(d), n, n)^2 else filled_square(as.double(d), n)^2
  across <- squares - rowMeans(squares)
  parts <- eigen((by_column(colMeans(across), across) - across) / 2, symmetric = TRUE)
  leading <- parts$values[seq_len(k)]
  # Rounding decides whether R warns of an axis with no spread.
  if (leading[k] <= 1e-10 * abs(leading[1L])) return(NULL)
  axes <- parts$vectors[, seq_len(k), drop = FALSE]
  scaled <- axes * by_column(sqrt(leading), axes)
  labels <- if (is.null(size)) rownames(d) else attr(d, "Labels")
  points <- by_r(`dimnames<-`(scaled, list(labels, NULL)))
  if (!eig) return(points)
  totals <- c(sum(abs(parts$values)), sum(pmax(parts$values, 0)))
  list(points = points, eig = parts$values, x = NULL, ac = 0, GOF = sum(leading) / totals)
}

macro_array_ind <- function(ind, .dim) {
  if (!settled(length(.dim) == 2L)) return(beyond_subset())
  extents <- as.integer(.dim)
  before <- as.integer(ind) - 1L
  matrix(c(before %% extents[1L], before %/% extents[1L] %% extents[2L]) + 1L, length(before), 2L)
}
