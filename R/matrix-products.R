# Matrix products and transposes of arrays. This file sorts after array.R, which defines the class.

t.gpu_array <- function(x) {
  labels <- if (length(dim(x)) == 0L && !is.null(names(x))) list(names(x)) else dimnames(x)
  if (length(labels) == 1L) labels <- c(labels, list(NULL))
  keep_dimnames(.Call(C_array_transpose, x), rev(labels))
}

keep_dimnames <- function(result, labels) {
  if (is.null(labels)) result else `dimnames<-`(result, labels)
}

# The labels along one axis of a factor, as a list of one, if they fit the product's extent.
axis_labels <- function(x, axis, extent) {
  labels <- dimnames(x)
  if (length(labels) == 1L && length(x) == extent) {
    return(labels)
  }
  if (length(labels) == 2L) labels[axis] else list(NULL)
}

multiply_arrays <- function(x, y, transpose_x = FALSE, transpose_y = FALSE) {
  product <- .Call(C_array_multiply, x, y, transpose_x, transpose_y)
  if (is.null(dimnames(x)) && is.null(dimnames(y))) {
    return(product)
  }
  labels <- c(
    axis_labels(x, 1L + transpose_x, nrow(product)), axis_labels(y, 2L - transpose_y, ncol(product))
  )
  keep_dimnames(product, labels)
}

local({
  products <- list(
    "%*%" = function(x, y) multiply_arrays(x, y),
    crossprod = function(x, y = NULL) multiply_arrays(x, if (is.null(y)) x else y, TRUE),
    tcrossprod = function(x, y = NULL) multiply_arrays(x, if (is.null(y)) x else y, FALSE, TRUE)
  )
  signatures <- list(c("gpu_array", "ANY"), c("ANY", "gpu_array"), c("gpu_array", "gpu_array"))
  for (name in names(products)) {
    for (signature in signatures) {
      methods::setMethod(name, signature, products[[name]], where = topenv())
    }
  }
})
