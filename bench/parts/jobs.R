# What statisticians' jobs ask of the device, from and to R. These are counts, and need no GPU.
need(gpu_can_compile(), "there is no NVRTC")
source("bench/jobs.R")
source("bench/counts.R")

counts <- lapply(jobs, function(job) {
  arguments <- job$data(job$sizes[1L])
  expected <- do.call(job$f, arguments)
  count_work(job$f, arguments, function(value) check_job(job, value, expected), can_assemble)
})
small <- vapply(jobs, function(job) job$sizes[1L], 0)
print_counts(label(names(jobs), small), list(do.call(rbind, counts)))
