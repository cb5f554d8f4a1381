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

# What the compiler asks of R

frames_and_global_handlers <- function() list(sys.frames(), names(globalCallingHandlers()))

# With a variable of that name in sight, the byte compiler leaves return() to R, which then leaves
# the function and not only the loop.
compile_loop <- function(loop, frame) {
  around <- list2env(list(return = NULL), parent = frame)
  # The compiler refuses some chains of environments, as under sys.source(). R's own then goes on.
  tryCatch(compiler::compile(loop, around, list(suppressAll = TRUE)), error = function(e) loop)
}

refuse_lost_variable <- function(name) {
  message <- paste0(
    "`", name, "` was private to each iteration of a parallel loop, so it has no value after the ",
    "loop. Name it after the loop in the same function, and it is kept."
  )
  stop(errorCondition(message, class = c("cudr_translate_error", "cudr_error")))
}

checked_results <- function(results, model, names) vapply(results, `(`, model, USE.NAMES = names)

passing_on <- function(FUN) function(X, ...) FUN(X, ...)

# A function that gives each of the results in turn.
replaying <- function(results) {
  done <- 0L
  function(...) results[[done <<- done + 1L]]
}

joined_labels <- function(parts) {
  labels <- unlist(parts)
  if (any(nzchar(labels))) labels
}

# The names that c() gives to parts with these names, lengths and tags.
combined_names <- function(names, lengths, tags) {
  if (!any(nzchar(tags)) && all(lengths(names) == 0L)) return(NULL)
  parts <- Map(function(own, n) stats::setNames(raw(n), own), names, lengths)
  names(do.call(c, stats::setNames(parts, tags)))
}

is_vectorized <- function(f) identical(body(f), body(Vectorize(function(x) x)))

# The results of integrate() and dist() keep their call, which is to be the user's own.
with_call <- function(result, f, call) {
  call <- match.call(f, call)
  if (is.list(result)) replace(result, "call", list(call)) else `attr<-`(result, "call", call)
}

simplified_results <- function(results, keeps_dims) simplify2array(results, higher = keeps_dims)

are_distinct <- function(x) !anyNA(x) && all(x == trunc(x)) && anyDuplicated(x) == 0L

# What sapply() calls results that each have one element.
nested_names <- function(inner, outer, count) {
  inner <- rep_len(inner, count)
  if (is.null(outer)) return(inner)
  paste0(outer, ifelse(nzchar(outer) & nzchar(inner), ".", ""), inner)
}

percentages <- function(probs) names(stats::quantile(0, probs))

with_last_names <- function(x, last) {
  all <- if (is.null(names(x))) character(length(x)) else names(x)
  all[length(x) - length(last) + seq_along(last)] <- last
  all
}

iteration_formals <- function() formals(function(.iteration) NULL)
