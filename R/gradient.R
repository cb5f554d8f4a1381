# Derivatives of R functions. The work is in src/compiler/gradient/.

gpu_gradient <- function(f, wrt = 1) derivative_function(f, wrt, 1L)

gpu_hessian <- function(f, wrt = 1) derivative_function(f, wrt, 2L)

gpu_objective <- function(f, wrt = 1) {
  first <- new_derivative(f, wrt, 1L)
  if (length(first$wrt) != 1L) refuse_argument("`wrt` must be one argument, as optim() varies one.")
  last <- new.env(parent = emptyenv())
  with_formals <- function(body) {
    as.function(c(formals(first$f), body),
      list2env(list(.first = first, .last = last), parent = topenv()))
  }
  list(
    fn = with_formals(quote(objective_value(.first, .last, environment(), parent.frame()))),
    gr = with_formals(quote(objective_gradient(.first, .last, environment(), parent.frame()))),
    he = gpu_hessian(f, wrt)
  )
}

new_derivative <- function(f, wrt, order) {
  if (inherits(f, "gpu_function")) f <- attr(f, "original")
  if (typeof(f) != "closure") refuse_argument("`f` must be a function written in R.")
  names <- names(formals(f))
  known <- if (is.character(wrt)) names else if (is.numeric(wrt)) seq_along(names)
  positions <-
    if (is.atomic(wrt)) match(wrt, replace(known, names == "...", NA), incomparables = NA)
  if (length(positions) == 0L || anyNA(positions) || anyDuplicated(positions)) {
    refuse_argument(
      "`wrt` must give arguments of `f` by position or by name, each once. Its arguments are: ",
      if (is.null(names)) "none" else toString(names), "."
    )
  }
  list2env(parent = emptyenv(), list(
    f = f, wrt = positions, order = order, kernels = .Call(C_new_derivative_kernels),
    # Where it can, R's own stream then gives the draws that a plain call of `f` would.
    is_split = "set.seed" %in% all.names(body(f))
  ))
}

# Within a parallel loop the compiler reads this body, and outside one R runs it.
derivative_function <- function(f, wrt, order) {
  derivative <- new_derivative(f, wrt, order)
  body <- as.call(c(quote(.derivative), quote(.f), order, as.list(derivative$wrt)))
  home <- list2env(list(.f = derivative$f, .state = derivative), parent = topenv())
  structure(
    as.function(c(formals(derivative$f), body), home), class = c("gpu_derivative", "function")
  )
}

.derivative <- function(f, order, ...) {
  frame <- parent.frame()
  state <- parent.env(frame)$.state
  evaluate_derivative(state, given_arguments(state$f, frame), sys.call(-1L))$derivative
}

print.gpu_derivative <- function(x, ...) {
  state <- environment(x)$.state
  wrt <- toString(names(formals(state$f))[state$wrt])
  cat("<", c("gradient", "Hessian")[state$order], " in ", wrt, ">\n", sep = "")
  print(state$f, ...)
  invisible(x)
}

# Defaults are left to `f`, since they may depend on `wrt`.
given_arguments <- function(f, frame) {
  names <- setdiff(names(formals(f)), "...")
  is_missing <- vapply(names, function(name) eval(call("missing", as.name(name)), frame), TRUE)
  dots <- if ("..." %in% names(formals(f))) eval(quote(list(...)), frame)
  c(mget(names[!is_missing], frame), dots)
}

require_numbers <- function(x, name) {
  if (is.list(x) && (!is.object(x) || is.data.frame(x))) {
    for (part in x) require_numbers(part, name)
  } else if (!is.numeric(x) && !is.null(x)) {
    refuse_argument(
      "`", name, "` is `wrt`, so it must be a numeric vector, matrix or array, or a list of those."
    )
  }
}

evaluate_derivative <- function(state, arguments, call) {
  names <- names(formals(state$f))[state$wrt]
  for (name in names) {
    if (is.null(arguments[[name]])) refuse_argument("`", name, "` is `wrt`, so it must be given.")
    require_numbers(arguments[[name]], name)
  }
  point <- arguments[names]
  numbers <- derivative_numbers(state, arguments, point, call)
  if (is.na(numbers[1L])) numbers[] <- numbers[1L]
  if (length(point) == 1L) point <- point[[1L]]
  shape <- if (state$order == 1L) as_gradient else as_hessian
  list(value = numbers[1L], derivative = shape(point, numbers[-1L]))
}

# Tells stages made in this process from saved ones, whose copy of it is not identical to it.
stage_maker <- new.env(parent = emptyenv())

# The value, and then the derivative. The function is split only if the device cannot take it whole.
derivative_numbers <- function(state, arguments, point, call) {
  launch <- function(f, wrt, given) {
    tryCatch(
      .Call(C_run_derivative, state$kernels, f, wrt, state$order, given, call),
      cudr_translate_error = identity
    )
  }
  run <- function(stages) {
    if (is.null(stages)) return(launch(state$f, state$wrt, arguments))
    outer <- state$run
    on.exit(state$run <- outer)
    state$run <- function(late) launch(late, seq_along(point), point)
    do.call("f", arguments, quote = TRUE, envir = list2env(list(f = stages), parent = baseenv()))
  }
  # The stages of a saved function are made again, since they hold code of the cudr that saved it.
  if (state$is_split && !identical(state$maker, stage_maker)) {
    state$stages <- stages_of(state$f, names(point), state)
    state$maker <- stage_maker
  }
  found <- run(state$stages)
  stages <- if (!is.numeric(found) && is.null(state$stages)) stages_of(state$f, names(point), state)
  if (!is.null(stages)) found <- run(stages)
  if (!is.numeric(found)) {
    found$call <- call
    found$message <- in_words_of_derivatives(found$message)
    stop(found)
  }
  if (!is.null(stages)) list2env(list(stages = stages, is_split = TRUE, maker = stage_maker), state)
  found
}

# The compiler takes the function for one iteration of a parallel loop, and words its refusals so.
in_words_of_derivatives <- function(message) {
  message <- sub("^Cannot run (.*?) on the device:", "Cannot differentiate \\1:", message)
  message <- sub("that work in a parallel loop", "that the device can differentiate", message)
  message <- sub("works only outside loops", "has no derivative on the device", message)
  sub("Compute it before the loop, or see [?]\"gpu-subset\"", "See ?gpu_gradient", message)
}

as_gradient <- function(model, numbers) {
  used <- 0
  fill <- function(x) {
    if (is.list(x)) {
      x[] <- lapply(x, fill)
      return(x)
    }
    if (is.null(x)) return(NULL)
    part <- numbers[used + seq_along(x)]
    used <<- used + length(x)
    attributes(part) <- list(dim = dim(x), dimnames = dimnames(x), names = names(x))
    if (inherits(x, "gpu_array")) gpu_array(part) else part
  }
  fill(model)
}

as_hessian <- function(model, numbers) {
  size <- round(sqrt(length(numbers)))
  names <- names(if (is.list(model)) unlist(model) else model)
  hessian <- matrix(numbers, size, size, dimnames = if (!is.null(names)) list(names, names))
  if (inherits(model, "gpu_array")) gpu_array(hessian) else hessian
}

# An optimiser asks for the gradient where it has just asked for the value. Any other caller might
# change the data in between, so it gets a fresh one.
optimizer_behind <- function(caller) {
  if (identical(caller, globalenv()) || identical(caller, baseenv())) return(NULL)
  frame <- parent.env(caller)
  if (!identical(frame, emptyenv()) && identical(parent.env(frame), asNamespace("stats"))) frame
}

objective_value <- function(state, last, frame, caller) {
  arguments <- given_arguments(state$f, frame)
  found <- evaluate_derivative(state, arguments, sys.call(-1L))
  last$optimizer <- optimizer_behind(caller)
  # nlminb() overwrites its vector of parameters in place.
  last$point <- if (!is.null(last$optimizer)) point_of(state, arguments) + 0
  last$gradient <- found$derivative
  found$value
}

objective_gradient <- function(state, last, frame, caller) {
  arguments <- given_arguments(state$f, frame)
  is_shared <- !is.null(last$optimizer) && identical(optimizer_behind(caller), last$optimizer) &&
    identical(point_of(state, arguments), last$point)
  last$optimizer <- NULL
  if (is_shared) last$gradient else evaluate_derivative(state, arguments, sys.call(-1L))$derivative
}

point_of <- function(state, arguments) arguments[[names(formals(state$f))[state$wrt]]]
