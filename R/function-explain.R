# What became of a function on one call.

gpu_explain <- function(.f, ...) {
  on_device <- gpu_function(.f)
  record <- .Call(C_explain_call, function() on_device(...))
  structure(c(record$journal, list(value = record$value)), class = "gpu_explanation")
}

gpu_source <- function(.f, ...) {
  structure(paste(gpu_explain(.f, ...)$kernels$source, collapse = "\n"), class = "gpu_source")
}

print.gpu_source <- function(x, ...) {
  cat(if (nzchar(x)) x else "// This call needed no kernel of its own.\n")
  invisible(x)
}

format.gpu_explanation <- function(x, ...) {
  times <- function(n) ifelse(n == 1, "", sprintf(" (%.0f times)", n))
  places <- c(device = "on the device", library = "in a library", host = "on the host", R = "in R")
  steps <- Map(
    function(code, where, why, n) {
      outcome <- paste0(places[[where]], times(n), ": ", why)
      line <- paste0(code, "  # ", outcome)
      if (nchar(line) <= getOption("width")) line else c(code, strwrap(outcome, prefix = "  # "))
    },
    x$steps$code, x$steps$where, x$steps$why, x$steps$times
  )
  moved <- x$transfers
  precisions <- c(
    double = "double precision", single = "single precision", mixed = "single and double precision",
    none = "no arithmetic on fractions"
  )
  c(
    unlist(steps, use.names = FALSE),
    sprintf("Kernels: %d, launched %.0f times", nrow(x$kernels), sum(x$kernels$times)),
    sprintf("  %s: %s", x$kernels$name, precisions[x$kernels$precision]),
    if (nrow(moved) == 0L) "Transfers: none" else "Transfers:",
    sprintf("  %s %s: %.0f bytes%s", moved$direction, moved$name, moved$bytes, times(moved$times))
  )
}

print.gpu_explanation <- function(x, ...) {
  writeLines(format(x))
  invisible(x)
}
