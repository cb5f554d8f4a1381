# Lists, data frames, strings, growing vectors and handlers within an iteration.

x <- c(1.5, -2, NA, 4, 0.25, 9)
d <- data.frame(
  y = x, n = 6:1, g = factor(c("a", "b", "a", NA, "b", "a"), c("a", "b", "unused")),
  s = c("p", "q", "p", "r", NA, "")
)
kinds <- c("up", "down", "up", "flat")
records <- list(one = list(a = 1, v = c(2, 3)), two = list(a = NA_real_, v = numeric()))

test_that("an iteration makes, changes and takes apart lists", {
  expect_on_device(
    lapply(1:3, function(i) {
      state <- list(level = 0, path = numeric(3), inner = list(k = 1L))
      for (t in 1:3) {
        state$level <- state$level + x[i + t]
        state$path[t] <- state$level
        state$inner$k <- state$inner$k + i
      }
      state$extra <- i
      state$level <- NULL
      list(state, names(state), length(state), state[["path"]], state[-1], state$absent)
    }),
    lapply(1:3, function(i) {
      parts <- lapply(1:3, function(k) x[k + 0:2] * i)
      named <- list(a = i, b = c(2, 3))
      list(
        unlist(parts), do.call(rbind, parts), do.call(cbind, parts), Reduce(`+`, parts), parts[[i]],
        lengths(named), unlist(named, use.names = FALSE), do.call(function(b, a) a - b, named),
        with(named, a * b), local(i + 1), unlist(Map(function(u, v) u * v, x, 6:1)),
        as.list(c(u = i, v = 2)), is.list(parts)
      )
    }),
    sapply(1:6, function(i) (function(kept) sum(x[kept], na.rm = TRUE))(-i)),
    sapply(records, function(r) r$a + sum(r$v)),
    lapply(list(diag(2), matrix(1:6 / 2, 2)), function(m) m %*% t(m))
  )
  expect_rs_answer(
    lapply(1:3, function(i) records[[i]]$a),
    sapply(list(1, "a", NULL), function(v) length(v) + 1),
    lapply(1:2, function(i) unlist(list(a = i, b = c(2, 3), c = c(z = 1)))),
    lapply(1:2, function(i) unlist(lapply(seq_len(i - 1), function(k) k))),
    lapply(1:2, function(i) do.call(rbind, lapply(seq_len(i), function(k) seq_len(k))))
  )
})

test_that("an iteration takes rows and columns of data frames, and makes them", {
  expect_on_device(
    lapply(0:2, function(i) {
      rows <- d[seq_len(2 * i), ]
      rows$z <- rows$y * 2
      list(rows, nrow(rows), dim(rows), sum(rows$z), rows$g, rows[, "n"], subset(d, y > i)$n)
    }),
    do.call(rbind, lapply(1:3, function(i) data.frame(i, mean = mean(x[1:i]), kind = kinds[i]))),
    sapply(split(d, d$g), function(part) c(rows = nrow(part), total = sum(part$y * part$n))),
    sapply(1:2, function(i) colMeans(d[-i, c("y", "n")], na.rm = TRUE)),
    sapply(c("mpg", "wt"), function(column) max(mtcars[[column]]))
  )
  expect_rs_answer(
    lapply(1:2, function(i) d[c(i, NA, 9), ]),
    lapply(1:2, function(i) d[i, "absent"]),
    lapply(c("y", "n"), function(column) max(d[[column]], na.rm = TRUE)),
    lapply(1:2, function(i) data.frame(a = 1:3, b = seq_len(i + 1))$b),
    lapply(1:2, function(i) names(data.frame(`a b` = i, x[i]))),
    lapply(1:2, function(i) cbind(d[i, ], k = i))
  )
})

test_that("NULL can be neither named nor sampled within an iteration", {
  none <- NULL
  expect_rs_answer(
    lapply(1:3, function(i) setNames(none, i)), lapply(1:3, function(i) sample(none, i)),
    lapply(1:3, function(i) length(sample(none)) + i)
  )
})

test_that("strings are compared, picked, switched on and used as names", {
  rates <- c(up = 2, down = 0.5, flat = 1)
  step <- function(v, way = c("up", "down")) if (match.arg(way) == "up") v + 1 else v - 1
  expect_on_device(
    sapply(kinds, function(kind) switch(kind, up = 1, down = , low = -1, 0) * rates[[kind]]),
    lapply(kinds, function(kind) {
      list(setdiff(kinds, kind), intersect(kinds, kind), names(sort(rates * (kind == "up")))[1:2])
    }),
    sapply(1:6, function(i) if (i > 2) "late" else "early"),
    lapply(1:6, function(i) {
      list(
        d$s[i] == "p", d$s[i] %in% c("q", NA), match(d$s[i], c("", "r")), as.character(d$g[i]),
        ifelse(d$n > i, "more", "less"), levels(d$g), d$g[i] == d$s[i], rev(kinds), is.na(d$s[i]),
        identical(kinds[1 + i %% 4], "up"), switch(1 + i %% 2, 10, 20), step(i), step(i, "down")
      )
    }),
    lapply(1:2, function(i) {
      v <- x[i + 0:1]
      names(v) <- c("low", "high")
      m <- cbind(v, twice = 2 * v)
      square <- 1:4 * i
      dim(square) <- c(2, 2)
      colnames(square) <- names(v)
      list(v, v["high"], m, m["low", "twice"], dimnames(m), square, setNames(1:3, names(rates)))
    })
  )
  expect_rs_answer(
    sapply(kinds, function(kind) switch(kind, up = 1)),
    sapply(c("up", "none"), function(kind) rates[kind]),
    sapply(c("up", "none"), function(kind) rates[[kind]]),
    sapply(1:2, function(i) step(i, "sideways")),
    sapply(1:2, function(i) kinds[i] < "e"),
    sapply(1:2, function(i) d$s[i + 4] != "p")
  )
})

test_that("R makes strings and factors before the launch, or after it if they vary", {
  size <- 2
  expect_on_device(lapply(1:3, function(i) {
    m <- matrix(i, 2, 3, dimnames = list(NULL, c(paste0("b", 1:size), "s")))
    list(
      m, sprintf("%s: %.1f", kinds[i], x[i]), data.frame(id = paste("run", i), i), gl(size, 2),
      combn(4, size) * i, paste0(x, "%"), expand.grid(a = 1:2, b = c(0.1, size))$b * i
    )
  }))
  expect_rs_answer(
    sapply(1:2, function(i) paste0("a", i) == "a1"),
    sapply(1:2, function(i) is.character(paste("a", i))),
    sapply(1:2, function(i) sprintf("%d", 0.5)),
    lapply(1:2, function(i) setNames(1:2, paste0(kinds[i], 1:2))),
    lapply(1:2, function(i) c(paste(i), "end"))
  )
})

test_that("a vector grows within an iteration, far past the first guess", {
  collatz <- function(n) {
    path <- c()
    peaks <- numeric()
    while (n != 1) {
      path <- c(path, n)
      if (n > 100) peaks[length(peaks) + 1] <- n
      n <- if (n %% 2 == 0) n / 2 else 3 * n + 1
    }
    list(path, peaks, is.null(path))
  }
  expect_on_device(
    lapply(c(1, 6, 27, 703), collatz),
    lapply(c(0, 3, 200), function(n) {
      filled <- integer()
      for (k in seq_len(n)) filled[2 * k] <- k
      list(filled, sort(-seq_len(n^2 %/% 7)), append(filled, -1L, 1))
    }),
    sapply(1:3, function(i) sum(0.5:(i + 2)))
  )
})

test_that("a vector that has not grown is still NULL", {
  below <- function(i) {
    v <- c()
    for (k in seq_len(i - 1L)) v <- c(v, 10 / k)
    v
  }
  expect_on_device(
    lapply(1:3, function(i) sort(below(i))), lapply(1:3, function(i) c(below(i), NULL)),
    sapply(1:3, function(i) is.null(rev(below(i)))), lapply(1:3, function(i) below(i)[-1L]),
    sapply(2:4, function(i) mean(below(i)) + below(i)[1L])
  )
  by_element <- function(i) {
    v <- c()
    for (k in seq_len(i)) v[[k]] <- k
    v
  }
  expect_rs_answer(
    sapply(1:3, function(i) mean(below(i))), lapply(1:3, function(i) median(below(i))),
    sapply(1:3, function(i) is.numeric(below(i))), lapply(1:3, function(i) below(i)[1L]),
    lapply(1:3, by_element)
  )
})

test_that("a loop fills lists, strings and data frames, and binds rows, in R's order", {
  withr::local_options(cudr.small = NULL)
  filling_all <- function() {
    results <- vector("list", 4)
    found <- list()
    table <- NULL
    labels <- character(4)
    frame <- data.frame(id = 1:4, value = NA)
    for (i in 1:4) {
      results[[i]] <- x[seq_len(i)]
      if (i %% 2 == 0) found[[length(found) + 1]] <- list(i = i, kind = kinds[i])
      table <- rbind(table, c(i = i, root = sqrt(i)))
      labels[i] <- if (i > 2) "late" else "early"
      frame$value[i] <- frame$id[i] * x[i]
    }
    list(results, found, table, labels, frame)
  }
  expect_on_device(filling_all())
  expect_rs_answer(
    {
      chain <- list(1)
      for (i in 2:4) chain[[i]] <- chain[[i - 1]] * 2
      chain
    },
    {
      rows <- NULL
      for (i in 1:2) rows <- rbind(rows, i, x[i])
      rows
    },
    {
      holes <- list(1, 2, 3)
      for (i in 1:2) holes[[i]] <- if (i == 1) NULL else i
      holes
    }
  )
})

test_that("errors are caught and warnings are suppressed within an iteration", {
  inverse <- function(i) solve(matrix(c(1, 2, 2, i), 2))[1, 1]
  expect_on_device(
    sapply(3:5, function(i) {
      tried <- try(if (i == 3) stop("no") else i, silent = TRUE)
      c(tryCatch(inverse(i), error = function(e) NA),
        if (inherits(tried, "try-error")) 0 else tried)
    }),
    lapply(3:5, function(i) tryCatch(list(v = inverse(i)), error = function(e) NULL)),
    sapply(1:3, function(i) tryCatch(sqrt(i), warning = function(w) 0))
  )
  expect_rs_answer(
    sapply(1:3, function(i) suppressWarnings(sqrt(x[i]))),
    sapply(1:3, function(i) suppressWarnings(sqrt(x[i])) + sqrt(x[i])),
    sapply(1:3, function(i) suppressWarnings(sqrt(x[i]) + tryCatch(1, error = identity))),
    sapply(1:3, function(i) tryCatch(sqrt(x[i]), warning = function(w) 0)),
    sapply(3:5, function(i) tryCatch(inverse(i), error = function(e) nchar(conditionMessage(e)))),
    sapply(3:5, function(i) tryCatch(inverse(i), error = function(e) stop("worse"))),
    sapply(1:3, function(i) tryCatch(sum(x[i] * 1:2 %*% 1:3), error = function(e) -1))
  )
})

test_that("a thread that pauses within suppressWarnings() gives no warning", {
  withr::local_options(cudr.slice = 50)
  slow_root <- function(v, n) {
    for (k in seq_len(n)) v <- sqrt(v)
    v
  }
  expect_rs_answer(sapply(x, function(v) suppressWarnings(slow_root(v, 300))))
})

test_that("set.seed() within an iteration gives equal draws for equal seeds", {
  seeded <- gpu_function(strict = TRUE, function(seeds) {
    sapply(seeds, function(seed) {
      set.seed(seed)
      rnorm(2)
    })
  })
  draws <- seeded(c(1, 2, 1))
  expect_identical(draws[, 1], draws[, 3])
  expect_false(any(draws[, 1] == draws[, 2]))
  expect_identical(seeded(2:1), draws[, 2:1])
})

test_that("a matrix of strings is refused with advice that suits strings", {
  letters_of <- matrix(rep(c("A", "C", "G", "T"), 30000), 3000)
  matches <- function(m) {
    out <- numeric(nrow(m))
    for (i in seq_len(nrow(m))) {
      for (j in seq_len(ncol(m))) out[i] <- out[i] + (m[i, j] == m[1, j])
    }
    out
  }
  expect_error(gpu_function(matches, strict = TRUE)(letters_of), "holds strings.*match\\(\\)")
})

test_that("identical() in a loop takes two missing strings to be the same", {
  s <- c("a", "b", NA)
  expect_on_device(sapply(1:6, function(i) identical(s[i %% 3 + 1], s[i %% 2 + 2])))
})
