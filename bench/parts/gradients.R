# The cost of a gradient with its value, beside that of the value alone. On a GPU, also beside JAX.
need(gpu_can_compile(), "there is no NVRTC")
source("bench/gradients/models.R")

cases <- tempfile()
sizes <- if (gpu_available()) c(1e4, size$observations) else c(3000, 3e5)
for (name in names(gradient_models)) {
  for (n in if (rehearsing) 600 else sizes) {
    model <- gradient_models[[name]](n)
    arguments <- c(list(model$at), lapply(model$data, gpu_array))
    value <- gpu_function(model$f)
    gradient <- gpu_gradient(model$f)
    along <- rnorm(length(model$at))
    at <- function(step) do.call(model$f, c(list(model$at + step * along), model$data))
    slopes <- do.call(gradient, arguments)
    check(sum(along * slopes), (at(1e-6) - at(-1e-6)) / 2e-6, 1e-6)
    work <- label(paste("gradient of", name), n)
    record(work, "cudr gpu_gradient", best_time(do.call(gradient, arguments)))
    record(work, "the value alone", best_time(do.call(value, arguments), gpu_sync))
    # The peer gets the same numbers, and has to find the same gradient.
    by_columns <- lapply(model$data, as.vector)
    write_case(cases, work, c(list(at = model$at, expected = slopes), by_columns))
  }
}
if (gpu_available() || rehearsing) run_python("gradients.py", cases)
