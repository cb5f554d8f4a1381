# The array programs on data of millions of elements, where the speed of memory decides.
need_gpu()
source("bench/array-programs/times.R")
time_programs(size$large_scale, size$large_steps)
