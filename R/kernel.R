# The default of every kernel parameter, so that leaving one out is a classed argument error.
# Saved kernels refer to it.
.required <- quote(required)

launch_options <- alist(
  ... = , .threads = NULL, .grid = NULL, .block = NULL, .shared = 0L, .stream = NULL # nolint
)

# The code of a function with a kernel's formals. `body` has ARGUMENTS where their list goes.
kernel_code <- function(parameters, body) {
  defaults <- sapply(parameters, function(name) quote(.required), simplify = FALSE)
  arguments <- as.call(lapply(c("list", parameters, "..."), as.name))
  body <- do.call(substitute, list(body, list(ARGUMENTS = arguments)))
  call("function", as.pairlist(c(defaults, launch_options)), body)
}

launch_body <- quote({
  .copies <- .Call(C_kernel_launch, .kernel, ARGUMENTS, .threads, .grid, .block, .shared, .stream)
  if (is.null(.copies)) invisible() else .copies
})

prepare_body <- quote(.Call(
  C_kernel_prepare, .kernel, ARGUMENTS, .threads, .grid, .block, .shared, .stream,
  .cluster, .cooperative
))

# Byte-compiling takes milliseconds, so kernels with the same parameter names share the result.
kernel_factories <- new.env(parent = emptyenv())

kernel_function <- function(handle, parameters) {
  key <- paste(c("kernel", parameters), collapse = " ")
  factory <- kernel_factories[[key]]
  if (is.null(factory)) {
    code <- call("{", quote(force(.kernel)), kernel_code(parameters, launch_body))
    factory <- compiler::cmpfun(as.function(list(.kernel = NULL, code), envir = topenv()))
    kernel_factories[[key]] <- factory
  }
  with_handle(factory(handle), handle)
}

prepared_function <- function(handle, returns_copies) {
  launch <- if (returns_copies) {
    function() .Call(C_prepared_launch, handle)
  } else {
    function() invisible(.Call(C_prepared_launch, handle))
  }
  with_handle(launch, handle)
}

with_handle <- function(f, handle) {
  structure(f, cudr_handle = handle, class = c(class(handle), "function"))
}

gpu_prepare <- function(.kernel, ..., .cluster = NULL, .cooperative = FALSE) {
  prepare <- eval(kernel_code(.Call(C_kernel_parameters, .kernel), prepare_body))
  prepare(...)
}

print.gpu_kernel <- function(x, ...) {
  writeLines(.Call(C_kernel_lines, x))
  invisible(x)
}
