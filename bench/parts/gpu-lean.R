# The times of the loops whose sizes lean.R gives.
need_gpu()
source("bench/lean/loops.R")
kernels <- gpu_load("bench/lean/kernels.cu")

for (name in names(loops)) {
  loop <- loops[[name]]
  arrays <- as_arrays(loop$make(size$lean))
  translated <- gpu_function(loop$f, strict = TRUE)
  by_hand <- function(...) loop$by_hand(kernels[[loop$kernel]], ...)
  check(do.call(translated, arrays), gpu_read(do.call(by_hand, arrays)))
  work <- paste("lean", name)
  record(work, "cudr gpu_function", best_time(gpu_free(do.call(translated, arrays)), gpu_sync))
  record(work, "hand-written CUDA", best_time(gpu_free(do.call(by_hand, arrays)), gpu_sync))
}
