gpu_stream <- function(priority = 0L) .Call(C_stream_new, priority)

gpu_with_stream <- function(stream, expr) {
  result <- .Call(C_stream_run, stream, function() withVisible(expr))
  if (result$visible) result$value else invisible(result$value)
}

gpu_event <- function(stream = NULL) .Call(C_event_new, stream)

gpu_elapsed <- function(start, end) .Call(C_event_elapsed, start, end)

gpu_sync <- function(x = NULL) {
  .Call(C_device_sync, x)
  invisible(x)
}

gpu_time <- function(expr) .Call(C_device_time, function() expr)
