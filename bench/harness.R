# What every part uses: sizes, a clock, checks, and ways to run the peers.
library(cudr)

rehearsing <- Sys.getenv("CUDR_BENCH_SIZES") == "rehearsal"
size <- with(utils::read.delim("bench/sizes.tsv"), {
  as.list(stats::setNames(as.integer(if (rehearsing) rehearsal else full), name))
})
set.seed(1)

left_out <- function(what, why) cat("Left out: ", what, ", because ", why, ".\n", sep = "")

need <- function(condition, why) {
  if (condition) {
    return(invisible())
  }
  left_out("this part", why)
  quit()
}

need_gpu <- function() {
  need(rehearsing || gpu_available(), "there is no GPU")
  need(gpu_can_compile(), "there is no NVRTC")
}

label <- function(work, n) paste0(work, ", ", formatC(n, format = "d", big.mark = ","))

record <- function(work, who, seconds) {
  cat(work, who, paste0(seconds, "\n"),
    sep = "\t", file = Sys.getenv("CUDR_BENCH_RESULTS"), append = TRUE
  )
}

# Seconds for one evaluation: the best of several batches, each long enough for the clock.
# `finish` ends each batch, and the first batch is a warm-up unless it is slow. The batches take
# about `patience` seconds in all.
best_time <- function(expr, finish = function() NULL, frame = parent.frame(), patience = 1) {
  repeated <- compiler::cmpfun(eval(
    bquote(function(.times) for (.i in seq_len(.times)) .(substitute(expr))), frame
  ))
  batch <- function(times) {
    start <- Sys.time()
    repeated(times)
    finish()
    as.numeric(Sys.time() - start, units = "secs")
  }
  first <- batch(1L)
  if (first > 5 * patience || rehearsing) {
    return(first)
  }
  times <- 1L
  # One batch that is held up must not make a short one seem long enough.
  while ((took <- min(replicate(if (first < 0.1) 3 else 1, batch(times)))) < 0.001) {
    times <- times * 4L
  }
  min(took, replicate(min(200, max(2, patience %/% took)), batch(times))) / times
}

on_host <- function(value) {
  if (is.list(value)) {
    return(lapply(value, on_host))
  }
  if (inherits(value, "gpu_array")) gpu_read(value) else value
}

check <- function(value, expected, tolerance = 1e-9) {
  verdict <- all.equal(on_host(value), expected, tolerance = tolerance, check.attributes = FALSE)
  if (!isTRUE(verdict)) stop("Wrong result: ", toString(verdict))
}

# Random results have a row for each variable and a column for each draw. Two samples of one
# distribution pass Kolmogorov and Smirnov's bound about once in a million times.
check_draws <- function(value, expected) {
  value <- rbind(on_host(value))
  expected <- rbind(expected)
  stopifnot(nrow(value) == nrow(expected), !anyNA(value))
  for (i in seq_len(nrow(value))) {
    both <- c(value[i, ], expected[i, ])
    distance <- max(abs(stats::ecdf(value[i, ])(both) - stats::ecdf(expected[i, ])(both)))
    if (distance > 2.7 * sqrt(1 / ncol(value) + 1 / ncol(expected))) {
      stop("Wrong distribution in row ", i)
    }
  }
}

as_arrays <- function(arguments) {
  lapply(arguments, function(x) if (length(x) > 1L) gpu_array(x) else x)
}

free_arrays <- function(value) {
  if (is.list(value)) lapply(value, free_arrays)
  if (inherits(value, "gpu_array")) gpu_free(value)
}

# Gives the result of `compute()` to `verify`, then records the time of a call and its wait.
# A failure is recorded as NA, so that the rest of the part still runs.
measure_call <- function(work, who, compute, verify) {
  finished <- function() {
    value <- compute()
    gpu_sync()
    value
  }
  record(work, who, tryCatch({
    verify(finished())
    best_time(free_arrays(finished()), patience = 0.2)
  }, error = function(problem) {
    cat("FAILED: ", work, ", ", who, ": ", conditionMessage(problem), "\n", sep = "")
    NA
  }))
}

# Checks `expr` against `expected`, then records its time, waiting included.
measure <- function(work, who, expr, expected, tolerance = 1e-9) {
  code <- substitute(expr)
  frame <- parent.frame()
  check(eval(code, frame), expected, tolerance)
  gpu_sync()
  record(work, who, do.call(best_time, list(code, gpu_sync, frame)))
}

# Records the time of host code, and gives its value.
measure_reference <- function(work, who, expr) {
  once <- system.time(value <- expr)[["elapsed"]]
  if (once < 2) once <- do.call(best_time, list(substitute(expr), frame = parent.frame()))
  record(work, who, once)
  value
}

# Peers append to the same file of results. Each says what it lacks.
run_python <- function(script, arguments = character()) {
  pythons <- strsplit(Sys.getenv("CUDR_BENCH_PYTHON", Sys.which("python3")), ":")[[1L]]
  if (length(pythons) == 0L) left_out(script, "there is no Python")
  for (python in pythons) {
    status <- system2(python, shQuote(c(file.path("bench/peers", script), arguments)))
    if (status != 0L) stop(script, " failed")
  }
}

# Saves numbers for a peer, which reads them with read_cases() of peers/harness.py.
write_case <- function(cases, work, values) {
  folder <- file.path(cases, work)
  dir.create(folder, recursive = TRUE)
  for (name in names(values)) {
    x <- values[[name]]
    shape <- if (length(x) > 1L) dim(as.array(x))
    file <- paste(c(name, if (is.integer(x)) "int32" else "float64", shape), collapse = "-")
    writeBin(as.vector(x), file.path(folder, file))
  }
}

# The path of the compiled file, or NULL with no C compiler.
compile_c <- function(source, name, flags) {
  if (Sys.which("cc") == "") {
    return(NULL)
  }
  path <- file.path(tempdir(), name)
  stopifnot(system2("cc", shQuote(c("-O2", "-o", path, source, flags))) == 0L)
  path
}

run_c_peer <- function() {
  include <- file.path(Sys.getenv("CUDA_HOME", "/usr/local/cuda"), "include")
  driver <- gpu_sitrep()$driver$path
  program <- if (file.exists(file.path(include, "cuda.h"))) {
    compile_c("bench/peers/driver.c", "driver", c("-I", include, driver))
  }
  if (is.null(program)) {
    return(left_out("the C program", "there is no C compiler or no cuda.h"))
  }
  stopifnot(system2(program, c(size$transfer_doubles, "bench/peers/saxpy.ptx")) == 0L)
}

# The R functions that are timed, both compiled and plain.
programs <- new.env()
sys.source("bench/programs.R", programs)
# Outside the global environment, R would interpret each one's first call.
programs <- eapply(programs, compiler::cmpfun)
