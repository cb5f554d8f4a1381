# Statistics and linear algebra on arrays. Math.gpu_array() has the running totals.

sort.gpu_array <- function(x, decreasing = FALSE, ...) {
  by_compiler("sort", x, decreasing = decreasing, ...)
}

# The device does not sort these, and bit64 has its own rules for them.
is_exotic <- function(x) {
  is_only_classed(x) || gpu_type(x) %in% c("int64", "uint64", "complex64", "complex128")
}

sorted_values <- function(x) sort(`dim<-`(x, NULL))

median.gpu_array <- function(x, na.rm = FALSE, ...) {
  if (is_exotic(x)) {
    return(median(gpu_read(x), na.rm, ...))
  }
  sorted <- sorted_values(x)
  n <- length(sorted)
  if (n == 0L || (n < length(x) && !na.rm)) {
    return(sorted[NA_integer_])
  }
  median(sorted[unique(c(n + 1, n + 2) %/% 2)])
}

quantile.gpu_array <- function(x, probs = seq(0, 1, 0.25), na.rm = FALSE, names = TRUE, type = 7,
                               ...) {
  if (is_exotic(x)) {
    values <- gpu_read(x)
    # bit64 has a type of its own.
    if (missing(type) && inherits(values, "integer64")) type <- 0L
    return(quantile(values, probs, na.rm = na.rm, names = names, type = type, ...))
  }
  sorted <- sorted_values(x)
  n <- length(sorted)
  if (n < length(x) && !na.rm) {
    refuse_argument("missing values and NaN's not allowed if 'na.rm' is FALSE")
  }
  if (type != 7 || n == 0L) {
    return(quantile(gpu_read(sorted), probs, names = names, type = type, ...))
  }
  # R itself checks the probabilities and names the result.
  result <- quantile(c(0, 0), probs, names = names, ...)
  rank <- 1 + (n - 1) * pmin(pmax(probs, 0), 1)
  result[] <- between_ranks(sorted[floor(rank)], sorted[ceiling(rank)], rank - floor(rank))
  result
}

between_ranks <- function(below, above, weight) {
  ifelse(below == above, below, (1 - weight) * below + weight * above)
}

# The device takes the call as it would in gpu_function(), and R takes any that it does not.
by_compiler <- function(name, ...) .Call(C_array_function, name, list(...), NULL)

# These give R values. Each takes several kernels, so R is the quicker for a short array.
from_device <- function(name, x, ...) {
  if (length(x) < getOption("cudr.small", 4096) || is_exotic(x)) {
    return(do.call(name, c(list(gpu_read(x)), lapply(list(...), on_host))))
  }
  on_host(by_compiler(name, x, ...))
}

diff.gpu_array <- function(x, ...) {
  if (is_exotic(x)) diff(gpu_read(x), ...) else by_compiler("diff", x, ...)
}

solve.gpu_array <- function(a, b, ...) {
  if (missing(b)) by_compiler("solve", a, ...) else by_compiler("solve", a, b, ...)
}

chol.gpu_array <- function(x, ...) by_compiler("chol", x, ...)

scale.gpu_array <- function(x, center = TRUE, scale = TRUE) from_device("scale", x, center, scale)

determinant.gpu_array <- function(x, logarithm = TRUE, ...) from_device("determinant", x, logarithm)

qr.gpu_array <- function(x, ...) from_device("qr", x, ...)

prcomp.gpu_array <- function(x, ...) from_device("prcomp", x, ...)

unique.gpu_array <- function(x, ...) from_device("unique", x, ...)

duplicated.gpu_array <- function(x, ...) from_device("duplicated", x, ...)

rowsum.gpu_array <- function(x, group, ...) from_device("rowsum", x, group, ...)
