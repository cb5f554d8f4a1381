# Runs a random program in plain R and on the device, and judges the two outcomes.

outcome_of <- function(f, inputs) {
  warnings <- character()
  note <- function(w) {
    warnings <<- union(warnings, conditionMessage(w))
    invokeRestart("muffleWarning")
  }
  tryCatch(
    list(value = withCallingHandlers(do.call(f, inputs), warning = note), warnings = warnings),
    error = function(e) list(error = e)
  )
}

# Which of NA and NaN survives arithmetic is not promised.
same_value <- function(got, want) {
  if (typeof(got) != typeof(want) || length(got) != length(want)) return(FALSE)
  if (!identical(attributes(got), attributes(want))) return(FALSE)
  if (is.list(want)) return(all(as.logical(Map(same_value, got, want))))
  if (!is.double(want)) return(identical(got, want))
  close <- got == want | (is.finite(want) & abs(got - want) <= 1e-12 * abs(want))
  identical(is.na(got), is.na(want)) && all(close, na.rm = TRUE)
}

# "agrees", "refused", or what went wrong.
judge <- function(got, want) {
  if (inherits(got$error, "cudr_translate_error")) return("refused")
  if (inherits(got$error, c("cudr_compile_error", "cuda_error", "nvrtc_error"))) {
    return(conditionMessage(got$error))
  }
  if (!is.null(want$error)) {
    return(if (is.null(got$error)) paste("R stops:", conditionMessage(want$error)) else "agrees")
  }
  if (inherits(got$error, "cudr_error")) return("refused")
  if (!is.null(got$error)) return(paste("only the device stops:", conditionMessage(got$error)))
  if (!same_value(got$value, want$value)) return("the values differ")
  if (setequal(got$warnings, want$warnings)) return("agrees")
  sprintf("R warns [%s], the device [%s]", toString(want$warnings), toString(got$warnings))
}

differential_case <- function(seed) {
  withr::local_seed(seed)
  c(random_program(), list(inputs = list(
    program_inputs(pick(2:12), 0), program_inputs(pick(c(33L, 300L)), 0.01),
    program_inputs(pick(2:12), 0.3), program_inputs(pick(0:1), 0.3)
  )))
}

# One row for each seed. A program counts as accepted if it agrees on all of its inputs.
run_differential <- function(seeds) {
  rows <- lapply(seeds, function(seed) {
    case <- differential_case(seed)
    on_device <- function(...) gpu_function(case$f)(...)
    verdicts <- vapply(case$inputs, function(inputs) {
      judge(outcome_of(on_device, inputs), outcome_of(case$f, inputs))
    }, "")
    data.frame(
      seed = seed, independent = case$independent, accepted = all(verdicts == "agrees"),
      fault = paste(setdiff(verdicts, c("agrees", "refused")), collapse = "; ")
    )
  })
  do.call(rbind, rows)
}

describe_faults <- function(results) {
  faulty <- results[nzchar(results$fault), ]
  programs <- vapply(faulty$seed, function(seed) {
    paste(deparse(body(differential_case(seed)$f)), collapse = "\n")
  }, "")
  sprintf("differential_case(%d): %s\n%s", faulty$seed, faulty$fault, programs)
}
