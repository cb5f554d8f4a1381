# What whole-array programs ask of the device when they are given arrays. These are counts, and
# need no GPU. Work that is the same at both numbers of steps does not grow with the steps.
need(gpu_can_compile(), "there is no NVRTC")
source("bench/array-programs/counts.R")

options(width = 200)
for (set in c("first", "second")) {
  cat("\nThe", set, "set, at", paste(counted_steps, collapse = " / "), "steps:\n")
  programs <- source(sprintf("bench/array-programs/%s.R", set))$value
  print(table_of_counts(programs), row.names = FALSE, right = FALSE)
}
