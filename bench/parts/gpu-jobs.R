# Statisticians' jobs from and to R, beside plain R.
need_gpu()
source("bench/jobs.R")

for (name in names(jobs)) {
  job <- jobs[[name]]
  on_device <- gpu_function(job$f, strict = TRUE)
  sizes <- if (rehearsing) job$sizes[1L] / c(4, 2) else job$sizes
  for (i in 1:2) {
    arguments <- job$data(sizes[i])
    work <- label(paste(c("small", "large")[i], "job:", name), sizes[i])
    expected <- measure_reference(work, "plain R", do.call(job$f, arguments))
    measure_call(
      work, "cudr gpu_function", function() do.call(on_device, arguments),
      function(value) check_job(job, value, expected)
    )
  }
}
