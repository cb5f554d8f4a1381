# Plain R is the reference for every compiled function.

# The tests' vectors are short, and are still to reach the device.
options(cudr.small = 1)

expect_as_in_r <- function(f, ...) expect_identical(gpu_function(f)(...), f(...))

expect_close_to_r <- function(f, ..., tolerance = 1e-12) {
  got <- gpu_function(f)(...)
  want <- f(...)
  expect_equal(got, want, tolerance = tolerance)
  expect_identical(typeof(got), typeof(want))
}

# `strict` says why the device cannot run it. By default, R does.
expect_refusal <- function(f, ..., message) {
  refusal <- expect_error(gpu_function(f, strict = TRUE)(...), class = "cudr_translate_error")
  expect_match(conditionMessage(refusal), message, fixed = TRUE)
  arguments <- list(...)
  outcome <- function(g) withr::with_seed(1, outcome_of(g, arguments))
  expect_identical(judge(outcome(gpu_function(f)), outcome(f)), "agrees")
}

# Where each loop of `f` ran, by its header.
loop_places <- function(f, ...) {
  steps <- gpu_explain(f, ...)$steps
  loops <- steps[grepl("^(for|while|repeat|sapply|vapply|replicate)", steps$code), ]
  stats::setNames(loops$where, loops$code)
}

bytes_moved <- function(explanation, direction) {
  sum(explanation$transfers$bytes[explanation$transfers$direction == direction])
}

# Runs an example quietly, and gives the environment that it filled.
run_example <- function(name) {
  withr::local_preserve_seed()
  variables <- new.env(parent = globalenv())
  utils::capture.output(sys.source(system.file("examples", name, package = "cudr"), variables))
  variables
}

# A function(x) that runs `body` for each i, with `out` made beforehand and returned.
filling <- function(body, out = quote(numeric(length(x)))) {
  f <- function(x) NULL
  body(f) <- bquote({
    out <- .(out)
    for (i in seq_along(x)) .(substitute(body))
    out
  })
  environment(f) <- parent.frame()
  f
}

loglik <- function(x, mu, s) sum(-0.5 * ((x - mu) / s)^2 - log(s))

bend <- function(a, b, c) a - 2 * b + c

diffuse <- function(u, steps, kappa = 0.1) {
  for (step in seq_len(steps)) {
    old <- u
    for (j in 2:(ncol(u) - 1L)) {
      for (i in 2:(nrow(u) - 1L)) {
        u[i, j] <- old[i, j] + kappa * (bend(old[i - 1L, j], old[i, j], old[i + 1L, j]) +
          bend(old[i, j - 1L], old[i, j], old[i, j + 1L]))
      }
    }
  }
  u
}

edge_flux <- function(q, from, to, coef, limit) {
  coef <- gpu_constant(coef / sum(coef))
  res <- numeric(length(q))
  ss <- 0
  top <- -Inf
  steep <- integer()
  for (e in seq_along(from)) {
    d <- q[from[e]] - q[to[e]]
    f <- coef[1L] * d + coef[2L] * d^2
    res[from[e]] <- res[from[e]] + f
    res[to[e]] <- res[to[e]] - f
    ss <- ss + f^2
    top <- max(top, abs(f))
    if (abs(d) > limit) steep <- c(steep, e)
  }
  list(res = res, rms = sqrt(ss / length(from)), top = top, steep = steep)
}

reverse_tiles <- function(x, width) {
  out <- numeric(length(x))
  for (b in gpu_blocks(length(x) %/% width)) {
    tile <- gpu_shared(numeric(width))
    for (t in gpu_threads(width)) tile[t] <- x[(b - 1L) * width + t]
    for (t in gpu_threads(width)) out[(b - 1L) * width + t] <- tile[width + 1L - t]
  }
  out
}

permute <- function(x, p) {
  out <- numeric(length(x))
  for (i in gpu_independent(seq_along(x))) out[p[i]] <- x[i]
  out
}

# Each expression runs on the device throughout, and gives R's value with R's attributes.
expect_on_device <- function(..., tolerance = 1e-10) {
  caller <- parent.frame()
  for (code in as.list(substitute(list(...)))[-1L]) {
    f <- as.function(list(code), caller)
    label <- deparse1(code)
    explained <- tryCatch(gpu_explain(gpu_function(f, strict = TRUE)), error = conditionMessage)
    if (is.character(explained)) {
      fail(paste(label, "stops:", explained))
      next
    }
    expect(any(explained$steps$where == "device"), paste(label, "did not use the device"))
    expect_alike(explained$value, f(), label, tolerance)
  }
}

# The same for expressions that R may have to take, in whole or in part. They may raise R's error.
expect_rs_answer <- function(..., tolerance = 1e-10) {
  caller <- parent.frame()
  for (code in as.list(substitute(list(...)))[-1L]) {
    f <- as.function(list(code), caller)
    outcomes <- lapply(list(gpu_function(f), f), function(g) {
      outcome <- outcome_of(g, list())
      if (is.null(outcome$error)) outcome else conditionMessage(outcome$error)
    })
    expect_alike(outcomes[[1L]], outcomes[[2L]], deparse1(code), tolerance)
  }
}

expect_alike <- function(got, want, label, tolerance) {
  shown <- function(x) toString(utils::head(utils::capture.output(utils::str(x)), 25L))
  is_alike <- are_alike(comparable(got), comparable(want), tolerance)
  expect(is_alike, if (is_alike) "" else paste(label, "gives", shown(got), "\nnot", shown(want)))
}

# The work of a strict call that is given arrays. Its value must be R's.
counts_of <- function(f, ...) {
  arguments <- list(...)
  given <- lapply(arguments, function(x) if (length(x) > 1L) gpu_array(x) else x)
  on_device <- gpu_function(f, strict = TRUE)
  # The first call also makes what lasts for the session.
  do.call(on_device, given)
  work <- gpu_profile(explained <- do.call(gpu_explain, c(on_device, given)))
  value <- explained$value
  if (inherits(value, "gpu_array")) value <- gpu_read(value)
  expect_equal(value, f(...), tolerance = 1e-10)
  is_transfer <- work$kind %in% c("upload", "download")
  list(
    kernels = sum(!is_transfer), graphs = sum(work$kind == "graph"),
    bytes = sum(work$bytes[is_transfer]), waits = explained$waits
  )
}

# All that a caller can see of a call, in order: conditions, printed lines and then the value.
events_of <- function(f, ...) {
  events <- list()
  note <- function(condition) {
    events[[length(events) + 1L]] <<- conditionMessage(condition)
    tryInvokeRestart("muffleWarning")
    tryInvokeRestart("muffleMessage")
  }
  printed <- utils::capture.output(value <- tryCatch(
    withCallingHandlers(f(...), warning = note, message = note),
    error = conditionMessage
  ))
  list(events = events, printed = printed, value = value)
}

# A function(x, y, steps) that runs `body` at each `step`, after `start`, and returns `result`.
stepping <- function(body, start = NULL, result = quote(x)) {
  f <- function(x, y, steps) NULL
  body(f) <- bquote({
    .(start)
    for (step in seq_len(steps)) .(body)
    .(result)
  })
  environment(f) <- parent.frame()
  f
}
