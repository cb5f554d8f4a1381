length.gpu_array <- function(x) .Call(C_array_length, x)

dim.gpu_array <- function(x) .Call(C_array_dim, x)

names.gpu_array <- function(x) .Call(C_array_names, x)

dimnames.gpu_array <- function(x) .Call(C_array_dimnames, x)

`dim<-.gpu_array` <- function(x, value) .Call(C_array_reshape, x, quote(dim), value)

`names<-.gpu_array` <- function(x, value) {
  .Call(C_array_reshape, x, quote(names), if (!is.null(value)) as.character(value))
}

`dimnames<-.gpu_array` <- function(x, value) .Call(C_array_reshape, x, quote(dimnames), value)

is.matrix.gpu_array <- function(x) {
  refuse_callers("ts")
  length(dim(x)) == 2L
}

is.array.gpu_array <- function(x) {
  refuse_callers(c("colSums", "colMeans", "rowSums", "rowMeans", "marginSums", "diag"))
  !is.null(dim(x))
}

is.numeric.gpu_array <- function(x) {
  refuse_callers(c("cor", "cov"))
  !gpu_type(x) %in% c("bool", "logical", "complex64", "complex128")
}

# These would alter the external pointer, which every copy of the array shares.
`length<-.gpu_array` <- function(x, value) {
  refuse_argument("An array keeps its length. gpu_view(x, 1, n) shares its first n elements.")
}

`levels<-.gpu_array` <- function(x, value) {
  refuse_argument("An array cannot be a factor. gpu_read(x) gives an R vector.")
}
