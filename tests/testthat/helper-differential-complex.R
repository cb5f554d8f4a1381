# Random programs over complex numbers, with the formals and inputs of the other random programs.

# Z stands for a random complex expression. These round as R does, so they can be nested freely.
complex_templates <- alist(
  Z + Z, Z - N, N * Z, Z * Z, Z / Z, D / Z, -Z, Conj(Z), Z^2, Z^-1, Z^3L, Z * L, as.complex(N),
  complex(real = D, imaginary = N), Re(Z) + 1i, Im(Z) * 2i, (Z == Z) * Z, is.finite(Z) + Z
)

complex_vector_programs <- alist(
  Z, Z, list(Z, Z), Mod(Z), Arg(Z), sqrt(Z), Z != Z, is.na(Z), (Z)[p], (Z)[b], rev(Z), c(Z, D),
  ifelse(L, Z, Z), ifelse(L, D, Z), sum(Mod(Z) * (1 + 2i), na.rm = TRUE), outer(Z, y[1:2], "-"), {
    u <- Z
    u[b & !is.na(b)] <- 1i
    u * u
  }, {
    u <- Z
    for (step in 1:3) u <- u * w + Z
    u
  }
)

# The start, the step and the result of a loop.
complex_loop_parts <- list(
  alist(out <- complex(length(x)), out[i] <- Z, out),
  alist(out <- y, out[i] <- Z, out),
  alist(out <- w, if (SURE) out[i] <- out[i] * Z, out),
  alist(out <- y, out[i] <- Mod(Z), out),
  alist(out <- w, out[i] <- if (SURE) Z else Z, out),
  alist(out <- w, out[i] <- (if (SURE) Z else D) * D, out),
  alist(out <- w, {
    u <- D
    for (q in 1:3) u <- u^2 + Z
    out[i] <- u
  }, out),
  alist(out <- w, {
    u <- c(Z, Z, Z)
    u[2L] <- u[1L] / u[3L]
    out[i] <- rev(u)[p[i] %% 3L + 1L]
  }, out),
  alist(out <- 0, if (SURE) out <- out + Mod(Z) * (1 - 1i), out)
)

fill_complex <- function(template, leaves, depth = 2L) {
  if (is.call(template)) {
    template[-1L] <- lapply(template[-1L], fill_complex, leaves, depth)
    return(template)
  }
  if (!identical(template, quote(Z))) return(template)
  if (depth == 0L || runif(1L) < 0.2) return(pick(leaves))
  fill_complex(pick(complex_templates), leaves, depth - 1L)
}

random_complex_program <- function() {
  if (runif(1L) < 0.5) {
    code <- fill_complex(pick(complex_vector_programs), alist(w, w, v, s * 1i + w))
    code <- fill_template(code, vector_scope, 1L)
  } else {
    parts <- lapply(pick(complex_loop_parts), function(part) {
      fill_template(fill_complex(part, alist(w[i], v[i], w[p[i]], 0.5 - 2i, 0i)), loop_scope, 1L)
    })
    code <- bquote({
      .(parts[[1L]])
      for (i in seq_along(x)) .(parts[[2L]])
      .(parts[[3L]])
    })
  }
  as.function(c(formals(function(x, y, k, b, p, m, s, j, w, v) NULL), code), program_helpers)
}

# Whether the other part of a missing number is missing too is not promised.
in_parts <- function(outcome) {
  apart <- function(z) {
    is_lost <- is.na(z) & !is.infinite(z)
    list(is.na(z), replace(Re(z), is_lost, NA), replace(Im(z), is_lost, NA))
  }
  outcome$value <- rapply(list(outcome$value), function(z) if (is.complex(z)) apart(z) else z,
    how = "replace"
  )
  outcome
}

# What went wrong with each seed's program, and whether it used the device.
run_complex_differential <- function(seeds) {
  withr::local_options(cudr.small = 1)
  do.call(rbind, lapply(seeds, function(seed) {
    withr::local_seed(seed)
    f <- random_complex_program()
    launches <- 0
    on_device <- function(...) {
      explained <- gpu_explain(f, ...)
      launches <<- launches + sum(explained$steps$where == "device")
      explained$value
    }
    verdicts <- mapply(c(9L, 300L, 12L, 1L), c(0, 0.01, 0.3, 0.3), FUN = function(n, odd) {
      inputs <- program_inputs(n, odd)
      inputs$w <- complex(real = inputs$x, imaginary = rev(inputs$y))
      inputs$v <- complex(real = rev(inputs$x), imaginary = inputs$k)
      judge(in_parts(outcome_of(on_device, inputs)), in_parts(outcome_of(f, inputs)))
    })
    faults <- setdiff(verdicts, "agrees")
    shown <- sprintf("Seed %d: %s\n%s", seed, toString(faults), deparse1(body(f), "\n"))
    data.frame(launches = launches > 0, fault = if (length(faults) > 0L) shown else "")
  }))
}
