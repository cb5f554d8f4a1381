# What some functions are within one that is differentiated. Their usual device code works in place,
# out of the compiler's sight. These take steps that each have a derivative, and write each element
# once, so that little has to be kept for the way back.

running_values <- function(x, join) {
  out <- numeric(length(x))
  so_far <- 0
  for (i in seq_along(x)) {
    so_far <- if (i == 1L) x[[i]] else join(so_far, x[[i]])
    out[i] <- so_far
  }
  out
}

smooth_cumsum <- function(x) running_values(x, `+`)

smooth_cumprod <- function(x) running_values(x, `*`)

smooth_cummax <- function(x) running_values(x, max)

smooth_cummin <- function(x) running_values(x, min)

smooth_sort <- function(x, decreasing, drops_na) {
  places <- order(x, decreasing = decreasing)
  x[places[seq_len(if (settled(drops_na)) sum(!is.na(x)) else length(x))]]
}

smooth_quantile <- function(x, probs, skips_na) {
  present <- sum(!is.na(x))
  sorted <- x[order(x)]
  out <- rep(NA_real_, length(probs))
  for (k in seq_along(probs)) {
    if (present == 0L || is.na(probs[[k]]) || (!skips_na && present < length(x))) next
    place <- 1 + (present - 1) * min(max(probs[[k]], 0), 1)
    below <- floor(place)
    weight <- place - below
    out[k] <- sorted[[below]]
    if (weight > 0) out[k] <- (1 - weight) * sorted[[below]] + weight * sorted[[below + 1]]
  }
  out
}

smooth_covariance <- function(x, y, skips_na) {
  is_kept <- function() !(skips_na & (is.na(x) | is.na(y)))
  count <- sum(is_kept())
  centred <- function(v) ifelse(is_kept(), v - sum(ifelse(is_kept(), v, 0)) / count, 0)
  if (count < 2L) NA_real_ else sum(centred(x) * centred(y)) / (count - 1)
}

smooth_deviation <- function(x, y, skips_na) sqrt(smooth_covariance(x, x, skips_na))

smooth_correlation <- function(x, y, skips_na) {
  smooth_covariance(x, y, skips_na) /
    (smooth_deviation(x, x, skips_na) * smooth_deviation(y, y, skips_na))
}

# Matrices

# The steps before step j of n. The later ones have left only zeros so far, and in a small matrix it
# is quicker to take those too, as its loops are then unrolled.
earlier_steps <- function(j, n) if (surely(n <= 4L)) seq_len(n) else seq_len(j - 1L)

# Step j of a factorization: `start`, less the products of `factor` and `weights` so far.
eliminated <- function(start, factor, weights, j, is_wanted) {
  out <- numeric(length(start))
  for (i in seq_along(start)) {
    rest <- start[[i]]
    if (is_wanted[[i]]) {
      for (k in earlier_steps(j, length(weights))) rest <- rest - factor[i, k] * weights[[k]]
    }
    out[i] <- if (is_wanted[[i]]) rest else 0
  }
  out
}

smooth_chol <- function(x) {
  n <- nrow(x)
  lower <- matrix(0, n, n)
  for (j in seq_len(n)) {
    weights <- lower[j, ]
    column <- eliminated(x[j, ], lower, weights, j, seq_len(n) >= j)
    if (!isTRUE(column[[j]] > 0)) stop("the leading minor of order ", j, " is not positive")
    lower[, j] <- column / sqrt(column[[j]])
  }
  t(lower)
}

substituted <- function(lower, b) {
  n <- nrow(lower)
  rows <- matrix(0, ncol(b), n)
  for (j in seq_len(n)) {
    if (lower[j, j] == 0) stop("singular matrix in 'backsolve'. First zero in diagonal [", j, "]")
    weights <- ifelse(seq_len(n) < j, lower[j, ], 0)
    rows[, j] <- eliminated(b[j, ], rows, weights, j, rep(TRUE, ncol(b))) / lower[j, j]
  }
  t(rows)
}

smooth_triangular_solve <- function(a, b, is_upper, transposes) {
  if (settled(transposes)) a <- t(a)
  if (settled(is_upper == transposes)) return(substituted(a, b))
  back <- rev(seq_len(nrow(a)))
  substituted(a[back, back, drop = FALSE], b[back, , drop = FALSE])[back, , drop = FALSE]
}

smooth_chol2inv <- function(r) crossprod(substituted(t(r), diag(1, nrow(r))))

# x[rows, ] is lower[rows, ] %*% t(upper), by Crout's method with partial pivoting.
crout_factors <- function(x) {
  n <- nrow(x)
  lower <- matrix(0, n, n)
  upper <- matrix(0, n, n)
  rows <- integer(n)
  is_free <- rep(TRUE, n)
  for (j in seq_len(n)) {
    above <- upper[j, ]
    column <- eliminated(x[, j], lower, above, j, is_free)
    pivot <- which.max(ifelse(is_free, abs(column), -1))
    if (column[[pivot]] == 0 && j < n) stop("the matrix is exactly singular")
    left <- lower[pivot, ]
    upper[, j] <- eliminated(x[pivot, ], upper, left, j, seq_len(n) >= j)
    lower[, j] <- ifelse(seq_len(n) == pivot, 1, if (j < n) column / column[[pivot]] else 0)
    rows[j] <- pivot
    is_free[pivot] <- FALSE
  }
  list(lower = lower, upper = upper, rows = rows)
}

smooth_solve <- function(a, b, tolerance) {
  factors <- crout_factors(a)
  pivots <- abs(diag(factors$upper))
  if (!(min(pivots) > tolerance * max(pivots))) stop("system is computationally singular")
  halfway <- substituted(
    factors$lower[factors$rows, , drop = FALSE], b[factors$rows, , drop = FALSE]
  )
  smooth_triangular_solve(factors$upper, halfway, FALSE, TRUE)
}

smooth_determinant <- function(x, logarithm) {
  factors <- crout_factors(x)
  pivots <- diag(factors$upper)
  exchanges <- 0
  for (j in seq_along(pivots)) {
    exchanges <- exchanges + sum(factors$rows > factors$rows[[j]] & seq_along(pivots) < j)
  }
  signed <- (1 - 2 * (exchanges %% 2)) * prod(pivots)
  sign <- 1L - 2L * as.integer((exchanges + sum(pivots < 0)) %% 2)
  list(if (settled(logarithm)) sum(log(abs(pivots))) else abs(signed), sign, signed)
}

# `values` and `vectors` are those of x, but have no derivative. What is added to them here is 0,
# and has the derivative that perturbation theory gives them.
eigen_to_first_order <- function(x, values, vectors, reads_lower, wants_vectors) {
  if (settled(reads_lower)) x <- ifelse(lower.tri(x), x, t(x))
  moved <- (x - without_derivative(x)) %*% vectors
  moving_values <- values + colSums(vectors * moved)
  if (settled(!wants_vectors)) return(list(moving_values, NULL))
  if (any(diff(values) > -1e-13 * max(abs(values)))) {
    stop("two eigenvalues are equal, so the eigenvectors have no derivative; set only.values")
  }
  weights <- outer(values, values, function(a, b) ifelse(a == b, 0, 1 / (b - a)))
  list(moving_values, vectors + vectors %*% (crossprod(vectors, moved) * weights))
}

without_derivative <- function(x) marked("without_derivative", x)
