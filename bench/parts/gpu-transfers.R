# Moving 1 GiB, and replaying a graph.
need_gpu()
n <- size$transfer_doubles
x <- runif(n)
resident <- gpu_array(x)
check(resident, x)
record("upload", "cudr arrays", best_time(gpu_free(gpu_array(x)), gpu_sync))
measure("download", "cudr arrays", gpu_read(resident), x)

pinned <- gpu_array(x, memory = "pinned")
copied <- function(to, from) {
  gpu_write(to, from)
  to
}
target <- gpu_empty(n, "float64")
measure("pinned upload", "cudr arrays", copied(target, pinned), x)
gpu_write(pinned, numeric(n))
measure("pinned download", "cudr arrays", copied(pinned, resident), x)
rm(x, resident, pinned, target)

saxpy <- gpu_load("bench/kernels.cu")$saxpy
ones <- gpu_array(rep(1, 256), "float32")
total <- gpu_zeros(256, "float32")
graph <- gpu_graph(for (i in 1:100) saxpy(256, 1, ones, total, .grid = 1, .block = 256))
graph()
check(total, rep(100, 256))
record("graph replay", "cudr gpu_graph", best_time(graph(), gpu_sync))

invisible(gc())
run_c_peer()
run_python("arrays.py", "transfers")
