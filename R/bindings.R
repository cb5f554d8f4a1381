cu_enum <- function(name = NULL) .Call(C_binding_enum, name)

cu_constant <- function(name = NULL) .Call(C_binding_constant, name)

cu_handle <- function(address, type, bytes = NULL) .Call(C_binding_handle, address, type, bytes)

cu_address <- function(handle) .Call(C_handle_address, handle)

cu_run_callbacks <- function() invisible(.Call(C_run_queued_callbacks))

cu_buffer <- function(bytes) .Call(C_buffer_new, bytes)

cu_read <- function(buffer, what = "raw") {
  sizes <- c(raw = 1L, integer = 4L, double = 8L, float = 4L, logical = 4L, complex = 16L)
  if (!is.character(what) || !isTRUE(what %in% names(sizes))) {
    refuse_argument("`what` must be one of ", toString(dQuote(names(sizes), FALSE)), ".")
  }
  bytes <- .Call(C_buffer_read, buffer)
  if (what == "raw") {
    return(bytes)
  }
  size <- sizes[[what]]
  readBin(bytes, if (what == "float") "double" else what, length(bytes) %/% size, size)
}

cu_write <- function(buffer, value) invisible(.Call(C_buffer_write, buffer, value))

cu_view <- function(memory, offset = 0, bytes = NULL) .Call(C_memory_view, memory, offset, bytes)

cu_extent <- function(memory) .Call(C_memory_extent, memory)

Ops.cudr_handle <- function(e1, e2) {
  if (nargs() == 2L) {
    switch(.Generic,
      "+" = return(if (is.numeric(e1)) cu_view(e2, e1) else cu_view(e1, e2)),
      "-" = if (is.numeric(e2)) return(cu_view(e1, -e2)),
      "==" = return(identical(cu_address(e1), cu_address(e2))),
      "!=" = return(!identical(cu_address(e1), cu_address(e2)))
    )
  }
  refuse_argument(
    "`", .Generic, "` does not apply to these handles. Memory takes `+ bytes`.",
    call = NULL
  )
}
