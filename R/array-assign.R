# Assignment has R's meaning: no other variable changes. R copies a variable that is shared before
# it calls these methods. Its copy of an array shares the memory, so they then write to new memory.

`[<-.gpu_array` <- function(x, ..., value) {
  if (missing(value)) {
    return(with_last_as_value(`[<-`, x, ...))
  }
  assign_elements(x, `[`, `[<-`, substitute(x), parent.frame(), value, ...)
}

`[[<-.gpu_array` <- function(x, ..., value) {
  if (missing(value)) {
    return(with_last_as_value(`[[<-`, x, ...))
  }
  assign_elements(x, `[[`, `[[<-`, substitute(x), parent.frame(), value, ...)
}

# A direct call need not name the value.
with_last_as_value <- function(.replace, .x, ...) as_array_like(.replace(gpu_read(.x), ...), .x)

assign_elements <- function(.x, .pick, .replace, .code, .caller, .value, ...) {
  x <- as_operand(.x)
  if (!is_array(x)) {
    return(.replace(x, ..., value = on_host(.value)))
  }
  is_variable <- identical(.code, quote(`*tmp*`))
  is_alone <- is_variable && .Call(C_array_is_alone, .x)
  # Giving the variable new memory would strand any view or graph on the old. That is no surprise
  # in a package's function, such as replace(), which means to work on a copy.
  may_strand <- is_variable && !isNamespace(topenv(.caller))
  at <- existing_positions(.Call(C_array_positions, x), .pick, ...)
  if (fits_elements(x, .value, length(at))) {
    if (may_strand && !is_alone) .Call(C_array_check_copy, x)
    changed <- .Call(C_array_assign, x, .value, at, is_alone)
    if (!is.null(changed)) {
      return(changed)
    }
  }
  # The vector grows or changes its type, or R raises an error.
  changed <- do.call(.replace, c(list(gpu_read(x)), with_gaps(...), list(value = on_host(.value))))
  if (may_strand) .Call(C_array_check_copy, x)
  as_array_like(changed, x)
}

# The subscripts, in which an argument that a caller left out is a gap, as it is for a vector.
with_gaps <- function(...) {
  frame <- environment()
  lapply(seq_len(...length()), function(k) {
    is_gap <- eval(call("missing", as.name(paste0("..", k))), frame)
    if (is_gap) substitute() else ...elt(k)
  })
}

# NULL unless the subscripts pick only elements that exist.
existing_positions <- function(.positions, .pick, ...) {
  at <- tryCatch(.pick(.positions, ...), error = function(e) NULL)
  if (!anyNA(at)) as.vector(at)
}

fits_elements <- function(x, value, count) {
  rank <- function(v) match(typeof(v), c("logical", "integer", "double", "complex"), 5L)
  is_plain <- !is.object(value) || identical(class(value), "gpu_array")
  count > 0L && length(value) %in% c(1L, count) && is_plain && rank(value) <= rank(x) &&
    (!inherits(x, "integer64") || rank(value) <= 2L)
}

# With the element type of `old`, if that holds the values.
as_array_like <- function(values, old) {
  if (!typeof(values) %in% c("logical", "integer", "double", "complex")) {
    return(values)
  }
  bare <- values
  if (!inherits(values, "integer64")) oldClass(bare) <- NULL
  type <- if (typeof(values) == typeof(old)) gpu_type(old)
  made <- tryCatch(gpu_array(bare, type), cudr_range_error = function(e) gpu_array(bare))
  others <- attributes(values)
  for (name in setdiff(names(others), c("dim", "dimnames", "names", "class"))) {
    attr(made, name) <- others[[name]]
  }
  made
}
