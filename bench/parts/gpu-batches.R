# Many small problems at once, beside JAX's jit of vmap. Data are resident, and results come back.
need_gpu()
source("bench/jobs.R")

cases <- tempfile()
counts <- c(
  "bootstrapped regression" = size$chains, "Kalman filters" = size$chains,
  "ODE solutions" = size$solutions
)
for (name in names(counts)) {
  job <- jobs[[name]]
  arguments <- job$data(counts[[name]])
  # Plain R would take minutes over all the problems, so it solves some. Each is a column.
  some <- unique(as.integer(seq(1, counts[[name]], length.out = 2000)))
  fewer <- arguments
  if (isTRUE(job$draws)) fewer$times <- length(some) else fewer[[1L]] <- fewer[[1L]][, some]
  expected <- rbind(do.call(job$f, fewer))
  arrays <- as_arrays(arguments)
  on_device <- gpu_function(job$f, strict = TRUE)
  work <- label(paste("batch of", name), counts[[name]])
  measure_call(
    work, "cudr gpu_function", function() on_host(do.call(on_device, arrays)),
    function(value) check_job(job, rbind(value)[, some, drop = FALSE], expected)
  )
  write_case(cases, work, c(arguments, list(some = some, expected = expected)))
}
run_python("batches.py", cases)
