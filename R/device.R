gpu_devices <- function() .Call(C_device_table)

gpu_use <- function(device) invisible(.Call(C_device_use, device))

gpu_available <- function() tryCatch(!.Call(C_driver_facts)$cpu, cudr_error = function(e) FALSE)

gpu_cpu_driver <- function() .Call(C_driver_cpu_path)

gpu_memory <- function() structure(.Call(C_device_memory), class = "gpu_memory")

print.gpu_memory <- function(x, ...) {
  size <- lapply(x[c("used", "cached", "free", "total", "pinned")], format_bytes)
  writeLines(c(
    sprintf(
      "Device: %s in arrays, %s kept for reuse, %s free, of %s",
      size$used, size$cached, size$free, size$total
    ),
    sprintf("Pinned: %s", size$pinned),
    sprintf(
      "%.0f live allocations; %d forced collections took %.2f s",
      x$allocations, x$collections, x$collection_seconds
    )
  ))
  invisible(x)
}

format_bytes <- function(bytes) {
  vapply(bytes, function(size) {
    format(structure(size, class = "object_size"), units = "auto", standard = "IEC")
  }, "")
}
