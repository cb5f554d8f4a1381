format.cudr_handle <- function(x, ...) .Call(C_handle_format, x)

print.cudr_handle <- function(x, ...) {
  writeLines(format(x))
  invisible(x)
}
