# Times every array program at one size, on resident data, beside CuPy and JAX.
source("bench/array-programs/read.R")

time_programs <- function(scale, steps) {
  programs <- read_programs(scale = scale, steps = steps)
  cases <- tempfile()
  # Plain R is slow on large data, so it has all the cores, before the driver is opened.
  answers <- parallel::mclapply(names(programs), function(name) {
    expected <- do.call(programs[[name]]$f, programs[[name]]$arguments)
    write_case(cases, name, c(programs[[name]]$arguments, list(expected = expected)))
    expected
  }, mc.preschedule = FALSE, mc.cores = min(16L, parallel::detectCores()))
  stopifnot(vapply(answers, is.numeric, TRUE))

  Map(names(programs), programs, answers, f = function(name, program, expected) {
    arrays <- as_arrays(program$arguments)
    interfaces <- list(
      "cudr gpu_function" = gpu_function(program$f, strict = TRUE), "cudr operators" = program$f
    )
    for (who in names(interfaces)) {
      measure_call(
        paste("program", name), who, function() do.call(interfaces[[who]], arrays),
        function(value) check(value, expected)
      )
    }
    free_arrays(arrays)
  })
  invisible(gc())
  gpu_sync()
  for (library in c("CuPy", "jax.jit")) run_python("programs.py", c(library, cases))
}
