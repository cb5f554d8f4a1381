# The first call of a function, in a new process with empty caches, beside JAX and Numba. The data
# are on the device before the clock starts, and are small, so the time is that of compiling.
need_gpu()
source("bench/array-programs/read.R")

loops <- list(
  stencil = list(u = matrix(runif(32^2), 32)),
  nbody = list(x = runif(64), y = runif(64), z = runif(64)),
  edge_loop = programs$random_mesh(600L)
)
chosen <- c(
  Map(function(name, data) list(f = programs[[name]], arguments = data), names(loops), loops),
  read_programs(steps = size$small_steps)[c("sobel_edges", "two_normals", "page_rank")]
)

Sys.setenv(CUDA_CACHE_DISABLE = "1", JAX_ENABLE_COMPILATION_CACHE = "false")
cases <- tempfile()
saved <- tempfile()
for (name in names(chosen)) {
  program <- chosen[[name]]
  program$work <- paste("first call of", name)
  program$expected <- do.call(program$f, program$arguments)
  saveRDS(program, saved)
  Sys.setenv(CUDR_CACHE = tempfile())
  status <- system2(file.path(R.home("bin"), "Rscript"), c("bench/first-call.R", shQuote(saved)))
  if (status != 0L) record(program$work, "cudr gpu_function", NA)
  write_case(cases, program$work, c(program$arguments, program["expected"]))
  for (who in c("jax.jit", if (name %in% names(loops)) "Numba")) {
    run_python("first_call.py", c(who, file.path(cases, program$work)))
  }
}
