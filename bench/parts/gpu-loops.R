# Translated loops on resident data, beside hand-written CUDA and Numba.
need_gpu()
kernels <- gpu_load("bench/kernels.cu")

translated_and_by_hand <- function(work, f, arguments, by_hand, expected, checked = TRUE) {
  arguments <- lapply(arguments, gpu_array)
  for (who in c("cudr gpu_function", "hand-written CUDA")) {
    compute <- if (startsWith(who, "cudr")) gpu_function(f) else by_hand
    check(gpu_read(do.call(compute, arguments))[checked], c(expected))
    record(work, who, best_time(gpu_free(do.call(compute, arguments)), gpu_sync))
  }
}

u <- matrix(runif(size$grid^2), size$grid)
inner <- 2:(size$grid - 1)
smoothed <- u
smoothed[inner, inner] <- 0.6 * u[inner, inner] +
  0.1 * (u[inner - 1, inner] + u[inner + 1, inner] + u[inner, inner - 1] + u[inner, inner + 1])
translated_and_by_hand("stencil", programs$stencil, list(u), function(u) {
  out <- gpu_empty(dim(u), "float64")
  kernels$stencil(nrow(u), u, out, .threads = dim(u))
  out
}, smoothed)

bodies <- replicate(3, runif(size$bodies), simplify = FALSE)
some <- round(seq(1, size$bodies, length.out = 200))
pulls <- vapply(some, function(i) {
  apart <- lapply(bodies, function(axis) axis - axis[i])
  sum(apart[[1]] / (apart[[1]]^2 + apart[[2]]^2 + apart[[3]]^2 + 0.01)^1.5)
}, 0)
translated_and_by_hand("n-body", programs$nbody, bodies, function(x, y, z) {
  out <- gpu_empty(length(x), "float64")
  kernels$nbody(length(x), x, y, z, out, .grid = ceiling(length(x) / 128), .block = 128)
  out
}, pulls, some)

mesh <- programs$random_mesh(size$edges)
translated_and_by_hand("edge loop", programs$edge_loop, mesh, function(q, from, to) {
  out <- gpu_zeros(length(q), "float64")
  kernels$edge_loop(length(from), q, from, to, out, .threads = length(from))
  out
}, do.call(programs$edge_loop, mesh))

run_python("loops.py", "loops")
