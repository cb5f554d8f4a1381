gpu_array <- function(x, type = NULL, memory = "device") .Call(C_array_from, x, type, memory)

gpu_zeros <- function(dim, type = "float64", memory = "device") {
  .Call(C_array_zeros, dim, type, memory)
}

gpu_empty <- function(dim, type = "float64", memory = "device") {
  .Call(C_array_empty, dim, type, memory)
}

gpu_read <- function(x, raw = FALSE) .Call(C_array_read, x, raw)

gpu_write <- function(x, value, at = NULL) {
  invisible(.Call(C_array_write, x, value, host_subscript(at)))
}

gpu_view <- function(x, from = 1, to = length(x)) .Call(C_array_view, x, from, to)

gpu_free <- function(x) invisible(.Call(C_array_free, x))

gpu_type <- function(x) .Call(C_array_type, x)

gpu_address <- function(x) .Call(C_array_address, x)

gpu_wrap <- function(address, dim, type = "float64", owner = NULL) {
  .Call(C_array_wrap, address, dim, type, owner)
}

# Arrays carry R's S4 bit: see src/array/array.cpp.
define_array_class <- function(cudr) {
  methods::setOldClass(c("gpu_array", "cudr_handle"), where = cudr)
  methods::setMethod("show", "gpu_array", function(object) print.gpu_array(object), where = cudr)
  # ifelse() takes the shape of its result from this.
  as_flags <- function(from) `storage.mode<-`(gpu_read(from), "logical")
  methods::setAs("gpu_array", "logical", as_flags, where = cudr)
}
define_array_class(topenv())

on_host <- function(value) if (inherits(value, "gpu_array")) gpu_read(value) else value

# Functions that are not generic cannot have a method, but some call one, which stops them. Else
# sprintf() would format only the first element, ts() would change the class of every copy, and
# colSums() would say that `x` is not numeric.
refuse_callers <- function(names, generations = 1L, what = "a gpu_array") {
  frame <- sys.parent(generations + 1L)
  caller <- if (frame > 0L) sys.function(frame)
  home <- environment(caller)
  if (!isNamespace(home)) {
    return(invisible())
  }
  for (name in names) {
    if (identical(caller, home[[name]])) {
      refuse_argument(name, "() cannot take ", what, ". Give it x[].", call = sys.call(frame))
    }
  }
}
