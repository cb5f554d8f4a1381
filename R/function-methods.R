# Operators, maths functions and summaries of arrays, through the compiler of gpu_function().

Ops.gpu_array <- function(e1, e2) {
  if (missing(e2)) {
    return(.Call(C_array_function, .Generic, list(e1)))
  }
  .Call(C_array_operator, .Generic, e1, e2)
}

Math.gpu_array <- function(x, ...) .Call(C_array_function, .Generic, list(x, ...))

Summary.gpu_array <- function(..., na.rm = FALSE) {
  .Call(C_array_function, .Generic, list(..., na.rm = na.rm))
}

mean.gpu_array <- function(x, ...) .Call(C_array_function, "mean", list(x, ...))

is.na.gpu_array <- function(x) .Call(C_array_function, "is.na", list(x))

# Macros: functions of R's that the compiler reads in these simpler terms.

macro_range <- function(..., na.rm = FALSE, finite = FALSE) {
  x <- c(...)
  if (finite) x <- x[is.finite(x)]
  c(min(x, na.rm = na.rm), max(x, na.rm = na.rm))
}

macro_any_na <- function(x, recursive = FALSE) any(is.na(x))

utils::globalVariables(".Generic")
