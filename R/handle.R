format.cudr_handle <- function(x, ...) .Call(C_handle_format, x)

print.cudr_handle <- function(x, ...) {
  writeLines(format(x))
  invisible(x)
}

str.cudr_handle <- function(object, ...) cat(" ", format.cudr_handle(object), "\n", sep = "")

refuse_argument <- function(..., call = sys.call(-1L)) {
  classes <- c("cudr_argument_error", "cudr_error")
  stop(errorCondition(paste0(...), class = classes, call = call))
}
