# Counts the work of one call of a program, under strict = TRUE and with its vectors as arrays.

counted_steps <- c(10L, 40L)

count_work <- function(f, arguments) {
  given <- lapply(arguments, function(x) if (length(x) > 1L) gpu_array(x) else x)
  on_device <- gpu_function(f, strict = TRUE)
  # The first call also makes what lasts for the session.
  value <- tryCatch(do.call(on_device, given), cudr_translate_error = identity)
  is_refused <- inherits(value, "error")
  if (is_refused) on_device <- gpu_function(f)
  work <- gpu_profile(explained <- do.call(gpu_explain, c(on_device, given)))
  value <- explained$value
  if (inherits(value, "gpu_array")) value <- gpu_read(value)
  is_right <- isTRUE(all.equal(value, do.call(f, arguments), tolerance = 1e-9))
  is_transfer <- work$kind %in% c("upload", "download")
  data.frame(
    answer = if (!is_right) "WRONG" else if (is_refused) "needs R" else "right",
    # A copy or a fill on the device is a pass over memory too.
    kernels = sum(!is_transfer), bytes = sum(work$bytes[is_transfer]), waits = explained$waits
  )
}

table_of_counts <- function(programs) {
  rows <- lapply(names(programs), function(name) {
    f <- programs[[name]][[1L]]
    arguments <- programs[[name]][-1L]
    counts <- if ("steps" %in% names(formals(f))) {
      do.call(rbind, lapply(counted_steps, function(n) count_work(f, c(arguments, steps = n))))
    } else {
      count_work(f, arguments)
    }
    joined <- function(x) paste(format(x, scientific = FALSE, trim = TRUE), collapse = " / ")
    data.frame(program = name, answer = joined(unique(counts$answer)), lapply(counts[-1L], joined))
  })
  do.call(rbind, rows)
}
