# Times the first call of the program that parts/gpu-first-call.R saved in the file given.
source("bench/harness.R")
program <- readRDS(commandArgs(trailingOnly = TRUE))
arrays <- as_arrays(program$arguments)
gpu_sync()

start <- Sys.time()
value <- do.call(gpu_function(program$f, strict = TRUE), arrays)
gpu_sync()
seconds <- as.numeric(Sys.time() - start, units = "secs")

check(value, program$expected)
record(program$work, "cudr gpu_function", seconds)
