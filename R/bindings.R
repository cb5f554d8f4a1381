cu_enum <- function(name = NULL) .Call(C_binding_enum, name)

cu_constant <- function(name = NULL) .Call(C_binding_constant, name)

cu_handle <- function(address, type, bytes = NULL) .Call(C_binding_handle, address, type, bytes)

cu_address <- function(handle) .Call(C_handle_address, handle)

cu_run_callbacks <- function() invisible(.Call(C_run_queued_callbacks))

cu_buffer <- function(bytes) .Call(C_buffer_new, bytes)

cu_read <- function(buffer, what = "raw") {
  what <- match.arg(what, c("raw", "integer", "double", "float", "logical", "complex"))
  bytes <- .Call(C_buffer_read, buffer)
  switch(what,
    raw = bytes,
    float = readBin(bytes, "double", length(bytes) %/% 4, size = 4),
    readBin(bytes, what, length(bytes) %/% 4)
  )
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
