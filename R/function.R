# R functions on the GPU. The work is in src/compiler/.

gpu_function <- function(f) {
  if (inherits(f, "gpu_function")) {
    return(f)
  }
  row <- .Call(C_name_of_row, f)
  on_device <- if (is.primitive(f) || !is.null(row)) {
    standard_function(if (is.null(row)) f else row, args(f))
  } else {
    # Functions go in as values, because the result sees only what `f` sees. The entry point is
    # looked up at each call, so that the result still works after it has been saved.
    entry <- as.call(list(`$`, topenv(), quote(C_run_plan)))
    body <- as.call(list(.Call, entry, .Call(C_new_plan), f, as.call(list(environment))))
    as.function(c(formals(f), body), environment(f))
  }
  structure(on_device, original = f, class = c("gpu_function", "function"))
}

standard_function <- function(.standard, shape) {
  force(.standard)
  on_device <- function(...) {
    call <- sys.call()
    call[[1L]] <- list
    .Call(C_run_standard_function, .standard, eval(call, parent.frame()))
  }
  if (!is.null(shape)) formals(on_device) <- formals(shape)
  on_device
}

print.gpu_function <- function(x, ...) {
  cat("<gpu_function>\n")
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

# What the plan asks of R

# `owner` is the environment of a promise in the cell, which `access` keeps alive.
expose_variable <- function(name, cell, frame, owner) {
  text <- as.character(name)
  if (exists(text, frame, inherits = FALSE)) rm(list = text, envir = frame)
  access <- function(value) {
    if (missing(value)) .Call(C_variable_get, cell) else .Call(C_variable_set, cell, value)
  }
  force(cell)
  force(owner)
  makeActiveBinding(name, access, frame)
}

has_value <- function(name, from) {
  text <- as.character(name)
  while (!identical(from, emptyenv())) {
    if (exists(text, from, inherits = FALSE)) {
      # An argument that was left out and has no default substitutes to the empty name.
      return(bindingIsActive(name, from) || !identical(
        do.call(substitute, list(name, from)), quote(expr = ) # nolint: spaces_inside_linter.
      ))
    }
    from <- parent.env(from)
  }
  FALSE
}

# The plan runs the loop around `code`, so R needs one of its own for `break` and `next` to leave.
# After `loop` has been evaluated, `outcome()` names the jump, or gives the value in a list.
trap_jumps <- function(code) {
  outcome <- NULL
  start <- function() {
    outcome <<- if (is.null(outcome)) "break" else "next"
    outcome == "break"
  }
  finish <- function(value) {
    outcome <<- list(value)
    FALSE
  }
  list(loop = bquote(while (.(start)() && .(finish)(.(code))) NULL), outcome = function() outcome)
}

elements_of <- function(sequence) {
  elements <- vector("list", length(unclass(sequence)))
  k <- 0L
  for (element in sequence) elements[k <- k + 1L] <- list(element)
  elements
}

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
