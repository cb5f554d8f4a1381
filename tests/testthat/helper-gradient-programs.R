# Random programs with loops, branches and overwriting, whose values stay moderate. They have the
# numbers a, b and s, the vectors x, u and v of length n, and the n by 3 matrix m.

one_of <- function(...) ...elt(sample.int(...length(), 1L))

random_subscript <- function(counters) {
  if (length(counters) == 0L) return(one_of(1L, 2L, quote(n)))
  i <- as.name(counters[sample.int(length(counters), 1L)])
  one_of(bquote((.(i) - 1L) %% n + 1L), bquote(n - (.(i) - 1L) %% n), bquote(g[min(.(i), n)]), 2L)
}

random_smooth <- function(operand, other) {
  one_of(
    bquote(sin(.(operand))), bquote(tanh(.(operand))), bquote(exp(-.(operand)^2)),
    bquote(log1p(.(operand)^2)), bquote(.(operand) + .(other)), bquote(.(operand) - 0.5 * .(other)),
    bquote(.(operand) * cos(.(other))), bquote(.(operand) / (1 + .(other)^2)),
    bquote(sqrt(1 + .(operand)^2)), bquote(abs(.(operand))), bquote(pmax(.(operand), .(other))),
    bquote(ifelse(.(operand) > 0.2, .(operand) * 0.5, .(other))), bquote(bump(.(operand), a))
  )
}

random_number <- function(counters, depth = 2L) {
  vector <- function() random_vector(counters, depth - 1L)
  if (depth <= 0L) {
    return(one_of(
      quote(a), quote(b), quote(s), round(runif(1L, -1, 1), 2L),
      call("[", one_of(quote(x), quote(u), quote(v)), random_subscript(counters)),
      call("[", quote(m), random_subscript(counters), one_of(1L, 3L))
    ))
  }
  if (runif(1L) < 0.8) {
    return(random_smooth(random_number(counters, depth - 1L), random_number(counters, depth - 1L)))
  }
  one_of(
    bquote(sum(.(vector())) / n), bquote(mean(.(vector()))), bquote(max(.(vector()))),
    bquote(prod(cos(.(vector()) / n))), bquote(sum(u[v > 0]) / n), bquote(var(.(vector()) + x)),
    bquote(first_above(.(vector()), b))
  )
}

random_vector <- function(counters, depth = 2L) {
  if (depth <= 0L) {
    return(one_of(quote(x), quote(u), quote(v), quote(m[, 2L]), quote(rev(u)), quote(v[g])))
  }
  inner <- random_vector(counters, depth - 1L)
  if (runif(1L) < 0.15) {
    return(one_of(
      bquote(cumsum(.(inner)) / n), bquote(c(.(inner)[-1L], a)), bquote(sort(.(inner) + x)),
      quote(drop(m %*% c(a, b, s)) / 3)
    ))
  }
  random_smooth(inner, one_of(random_number(counters, 0L), random_vector(counters, depth - 1L)))
}

random_block <- function(counters, depth) {
  as.call(c(quote(`{`), replicate(sample.int(3L, 1L), random_step(counters, depth), FALSE)))
}

random_loop <- function(counters, depth) {
  name <- paste0("i", length(counters))
  i <- as.name(name)
  body <- random_block(c(counters, name), depth - 1L)
  long <- if (length(counters) == 0L) 40L else 3L
  one_of(
    call("for", i, quote(seq_len(n)), body), call("for", i, quote(1:3), body),
    call("for", i, call("seq_len", if (length(counters) > 0L) as.name(counters[1L]) else 5L), body),
    bquote({
      .(i) <- 0L
      while ((.(i) < 2L || a > -0.5) && .(i) < .(long)) {
        .(i) <- .(i) + 1L
        .(body)
      }
    })
  )
}

random_step <- function(counters, depth) {
  number <- function() random_number(counters)
  test <- function() call(">", random_number(counters, 1L), round(runif(1L, -0.5, 0.8), 2L))
  if (depth > 0L && runif(1L) < 0.5) {
    if (length(counters) < 2L && runif(1L) < 0.65) return(random_loop(counters, depth))
    yes <- random_block(counters, depth - 1L)
    return(
      one_of(call("if", test(), yes), call("if", test(), yes, random_block(counters, depth - 1L)))
    )
  }
  if (length(counters) > 0L && runif(1L) < 0.12) {
    return(call("if", test(), one_of(quote(break), quote(next), quote(return(a + s * sum(u))))))
  }
  scalar <- one_of(quote(a), quote(b))
  vector <- one_of(quote(u), quote(v), quote(x))
  place <- call("[", vector, random_subscript(counters))
  one_of(
    bquote(.(scalar) <- sin(.(number()))), bquote(s <- s + .(number()) / (1 + s^2)),
    bquote(total <- total + .(number())), bquote(.(place) <- tanh(.(number()))),
    bquote(.(place) <- .(place) * cos(.(number()))),
      bquote(.(vector) <- sin(.(random_vector(counters)))),
    bquote(m[, .(one_of(1L, 2L))] <- tanh(.(random_vector(counters)))),
    bquote(m[.(random_subscript(counters)), ] <- sin(c(a, b, .(number())))),
    bquote(.(vector)[g] <- sin(.(random_vector(counters, 1L)))),
      bquote(u[v > 0] <- tanh(.(number())))
  )
}

gradient_case <- function(seed) {
  withr::local_seed(seed)
  # NVRTC takes many seconds over longer ones.
  repeat {
    steps <- replicate(sample(1:3, 1L), random_step(character(), 3L), FALSE)
    text <- gsub(" +", " ", deparse1(steps))
    if (nchar(text) < 450L && grepl("for|while", text)) break
  }
  start <- quote({
    n <- length(x)
    a <- x[1L] * x[2L]
    b <- 0.3
    s <- x[n]
    total <- 0
    u <- x^2
    v <- cos(3 * x)
    m <- outer(x, c(1, -0.5, 0.25))
  })
  end <- quote(a + 0.7 * b + s + total + sum(u * sin(seq_len(n))) + sum(v * x) + sum(m^2))
  helpers <- list2env(parent = globalenv(), list(
    bump = function(z, by = 1) z / (2 + sin(by)),
    first_above = function(z, level) {
      for (value in z) if (value > level) return(value * level)
      z[1L]
    }
  ))
  n <- one_of(3L, 5L, 11L, 11L, 70L)
  list(
    f = as.function(c(formals(function(x, g) NULL), as.call(c(as.list(start), steps, end))),
      helpers),
    x = runif(n, -1, 1), g = sample.int(n, replace = TRUE), directions = matrix(rnorm(2L * n), n)
  )
}

# "agrees", "refused", "rough" where differences with two steps disagree, or what went wrong.
judge_gradient <- function(case, gradient = gpu_gradient(case$f)) {
  found <- tryCatch(
    gradient(case$x, case$g), cudr_translate_error = function(e) NULL, error = conditionMessage
  )
  if (!is.numeric(found)) return(if (is.null(found)) "refused" else found)
  differenced <- function(step) {
    apply(case$directions, 2L, function(d) {
      (case$f(case$x + step * d, case$g) - case$f(case$x - step * d, case$g)) / (2 * step)
    })
  }
  is_near <- function(a, b, tolerance) isTRUE(all(abs(a - b) <= tolerance * (1 + abs(b))))
  fine <- differenced(1e-7)
  if (is_near(drop(found %*% case$directions), fine, 1e-5)) return("agrees")
  if (is_near(differenced(1e-6), fine, 2e-6)) "the gradients differ" else "rough"
}

run_gradient_cases <- function(seeds) {
  stats::setNames(vapply(seeds, function(seed) judge_gradient(gradient_case(seed)), ""), seeds)
}
