# R functions on the GPU. The work is in src/compiler/.

gpu_function <- function(f, strict = FALSE, precision = "double") {
  if (!isTRUE(strict) && !isFALSE(strict)) refuse_argument("`strict` must be TRUE or FALSE.")
  if (!identical(precision, "double") && !identical(precision, "single")) {
    refuse_argument("`precision` must be \"double\" or \"single\".")
  }
  if (inherits(f, "gpu_function")) {
    if (missing(strict) && missing(precision)) {
      return(f)
    }
    if (missing(strict)) strict <- isTRUE(attr(f, "strict"))
    if (missing(precision) && !is.null(attr(f, "precision"))) precision <- attr(f, "precision")
    f <- attr(f, "original")
  }
  row <- .Call(C_name_of_row, f)
  on_device <- if (is.primitive(f) || !is.null(row)) {
    standard_function(if (is.null(row)) f else row, args(f), strict, precision)
  } else if (.Call(C_can_have_sites, f)) {
    with_sites(f, strict, precision)
  } else {
    f
  }
  structure(
    on_device,
    original = f, strict = strict, precision = precision, class = c("gpu_function", "function")
  )
}

# Functions go in as values, because the result sees only what `f` sees.
with_sites <- function(f, strict, precision) {
  entry <- code_for_entry("C_entry_for_functions")
  body <- list(.External2, entry, .Call(C_new_plan), f, strict)
  if (precision == "single") body <- c(body, precision)
  as.function(c(formals(f), as.call(body)), environment(f))
}

# The routine is looked up at each call, so that the code still works after it has been saved.
code_for_entry <- function(routine) as.call(list(.Call, as.call(list(`[[`, topenv(), routine))))

standard_function <- function(.standard, shape, .strict, .precision) {
  force(.standard)
  force(.strict)
  force(.precision)
  on_device <- function(...) {
    call <- sys.call()
    call[[1L]] <- list
    call_standard(.standard, eval(call, parent.frame()), .strict, .precision)
  }
  if (!is.null(shape)) formals(on_device) <- formals(shape)
  on_device
}

call_standard <- function(standard, arguments, strict, precision = "double") {
  caller <- with_sites(function(...) fun(...), strict, precision)
  environment(caller) <- new.env(parent = globalenv())
  environment(caller)$fun <- .Call(C_standard_function, standard)
  do.call(caller, arguments, quote = TRUE)
}
utils::globalVariables("fun")

print.gpu_function <- function(x, ...) {
  is_single <- identical(attr(x, "precision"), "single")
  cat(if (is_single) "<gpu_function in single precision>\n" else "<gpu_function>\n")
  print(attr(x, "original"), ...)
  invisible(x)
}

# The name makes each marker's code differ, so that the compiler knows a copy of one.
marked <- function(name, value) value

gpu_blocks <- function(n) marked("gpu_blocks", seq_len(n))

gpu_threads <- function(n) marked("gpu_threads", seq_len(n))

gpu_shared <- function(x) marked("gpu_shared", x)

gpu_constant <- function(x) marked("gpu_constant", x)

gpu_independent <- function(x) marked("gpu_independent", x)

# What single precision puts in the place of an operand or a draw. R has no floats of its own.
as_single <- function(x) marked("as_single", x)

runif_in_single <- function(n, min = 0, max = 1) stats::runif(n, min, max)

rnorm_in_single <- function(n, mean = 0, sd = 1) stats::rnorm(n, mean, sd)

rexp_in_single <- function(n, rate = 1) stats::rexp(n, rate)
