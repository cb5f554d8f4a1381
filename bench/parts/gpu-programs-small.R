# The array programs as their files have them, where the cost of a launch decides.
need_gpu()
source("bench/array-programs/times.R")
time_programs(1, size$small_steps)
