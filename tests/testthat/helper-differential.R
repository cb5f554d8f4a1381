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
  sorted <- function(x) attributes(x)[sort(names(attributes(x)))]
  if (!identical(sorted(got), sorted(want))) return(FALSE)
  if (is.list(want)) return(all(as.logical(Map(same_value, got, want))))
  if (!is.double(want)) return(identical(got, want))
  got <- as.vector(unclass(got))
  want <- as.vector(unclass(want))
  close <- got == want | (is.finite(want) & abs(got - want) <= 1e-12 * abs(want))
  identical(is.na(got), is.na(want)) && all(close, na.rm = TRUE)
}

# "agrees", "refused", or what went wrong. Only a running kernel can still refuse.
judge <- function(got, want) {
  if (inherits(got$error, "cudr_translate_error")) return("refused")
  ending <- function(e) if (is.null(e)) "a value" else sprintf("[%s]", conditionMessage(e))
  if (ending(got$error) != ending(want$error)) {
    return(paste("R ends with", ending(want$error), "and the device with", ending(got$error)))
  }
  if (!is.null(want$error)) return("agrees")
  if (!same_value(got$value, want$value)) return("the values differ")
  if (setequal(got$warnings, want$warnings)) return("agrees")
  sprintf("R warns [%s], the device [%s]", toString(want$warnings), toString(got$warnings))
}

# One seed in five makes a loop or a whole-vector expression, and the rest make scripts.
differential_case <- function(seed) {
  withr::local_seed(seed)
  c(if (seed %% 5L == 0L) random_program() else random_script(), list(inputs = list(
    program_inputs(pick(2:12), 0), program_inputs(pick(c(33L, 300L)), 0.01),
    program_inputs(pick(2:12), 0.3), program_inputs(pick(0:1), 0.3)
  )))
}

# One row for each seed. Without `warnings` there is no handler for them, so more work is fused.
run_differential <- function(seeds, warnings = TRUE, make_case = differential_case, small = 1) {
  withr::local_options(cudr.small = small, warn = if (warnings) 0 else -1)
  outcome <- if (warnings) outcome_of else function(f, inputs) {
    tryCatch(list(value = do.call(f, inputs)), error = function(e) list(error = e))
  }
  rows <- lapply(seeds, function(seed) {
    case <- make_case(seed)
    places <- character()
    launches <- 0
    on_device <- function(...) {
      explained <- gpu_explain(case$f, ...)
      places <<- c(places, explained$steps$where[grepl("^(for|.apply)", explained$steps$code)])
      launches <<- launches + nrow(explained$kernels)
      explained$value
    }
    verdicts <- vapply(case$inputs, function(inputs) {
      judge(outcome(on_device, inputs), outcome(case$f, inputs))
    }, "")
    data.frame(
      seed = seed, independent = case$independent, launches = launches > 0,
      parallel = !identical(places[1L], "R"),
      fault = paste(setdiff(verdicts, "agrees"), collapse = "; ")
    )
  })
  do.call(rbind, rows)
}

describe_faults <- function(results, make_case = differential_case) {
  faulty <- results[nzchar(results$fault), ]
  programs <- vapply(faulty$seed, function(seed) {
    paste(deparse(body(make_case(seed)$f)), collapse = "\n")
  }, "")
  maker <- deparse(substitute(make_case))
  sprintf("%s(%d): %s\n%s", maker, faulty$seed, faulty$fault, programs)
}
