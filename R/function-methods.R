# Operators, maths functions and summaries of arrays, through the compiler of gpu_function().

Ops.gpu_array <- function(e1, e2) {
  if (missing(e2)) {
    return(.Call(C_array_function, .Generic, list(e1), NULL))
  }
  .Call(C_array_operator, .Generic, e1, e2)
}

# From R 4.3, an operator between an array and another class comes to the method above.
choose_array_method <- function(x, y, mx, my, cl, reverse) TRUE

Math.gpu_array <- function(x, ...) .Call(C_array_function, .Generic, list(x, ...), sys.call())

Complex.gpu_array <- function(z) .Call(C_array_function, .Generic, list(z), NULL)

Summary.gpu_array <- function(..., na.rm = FALSE) {
  .Call(C_array_function, .Generic, list(..., na.rm = na.rm), NULL)
}

mean.gpu_array <- function(x, ...) .Call(C_array_function, "mean", list(x, ...), NULL)

is.na.gpu_array <- function(x) .Call(C_array_function, "is.na", list(x), NULL)

utils::globalVariables(".Generic")
