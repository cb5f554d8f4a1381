# What whole-array programs ask of the device when they are given arrays. These are counts, and
# need no GPU. Work that is the same at both numbers of steps does not grow with the steps.
need(gpu_can_compile(), "there is no NVRTC")
source("bench/array-programs/read.R")
source("bench/counts.R")

count_program <- function(program) {
  arrays <- as_arrays(program$arguments)
  expected <- do.call(program$f, program$arguments)
  verify <- function(value) check(value, expected)
  counts <- count_work(program$f, arrays, verify)
  verify(do.call(program$f, arrays))
  by_operators <- count_profile(gpu_profile(value <- do.call(program$f, arrays)))
  cbind(counts, stats::setNames(by_operators, paste(names(by_operators), "by operators")))
}

counted_steps <- c(10L, 40L)
for (set in c("first", "second")) {
  cat("\nThe", set, "set, at", paste(counted_steps, collapse = " / "), "steps:\n")
  tables <- lapply(counted_steps, function(steps) {
    do.call(rbind, lapply(read_programs(set, steps = steps), count_program))
  })
  print_counts(rownames(tables[[1L]]), tables)
}
