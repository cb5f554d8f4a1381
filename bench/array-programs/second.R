# Whole-array programs from other fields, in the form of the first set. They were written before
# anyone looked at what they compile to, and must not be edited to suit the compiler.
set.seed(12)
uniform <- function(rows, columns = rows) matrix(runif(rows * columns), rows, columns)
gaussian <- function(rows, columns = rows) matrix(rnorm(rows * columns), rows, columns)
block <- function(...) array(runif(prod(...)), c(...))
random_graph <- function(n, density) {
  linked <- uniform(wide(n)) < density / wide(1)
  diag(linked) <- FALSE
  (linked | t(linked)) + 0
}

list(
  # Images
  sobel_edges = list(function(img, threshold) {
    n <- nrow(img)
    m <- ncol(img)
    top <- 1:(n - 2)
    mid <- 2:(n - 1)
    low <- 3:n
    gx <- img[top, 3:m] + 2 * img[mid, 3:m] + img[low, 3:m] -
      img[top, 1:(m - 2)] - 2 * img[mid, 1:(m - 2)] - img[low, 1:(m - 2)]
    gy <- img[low, 1:(m - 2)] + 2 * img[low, 2:(m - 1)] + img[low, 3:m] -
      img[top, 1:(m - 2)] - 2 * img[top, 2:(m - 1)] - img[top, 3:m]
    size <- sqrt(gx^2 + gy^2)
    size[size < threshold * max(size)] <- 0
    size
  }, img = uniform(wide(120), wide(150)), threshold = 0.3),
  edge_preserving_diffusion = list(function(img, steps) {
    n <- nrow(img)
    m <- ncol(img)
    conduct <- function(d) d * exp(-(d / 0.3)^2)
    for (step in seq_len(steps)) {
      north <- img[c(1, 1:(n - 1)), ] - img
      south <- img[c(2:n, n), ] - img
      west <- img[, c(1, 1:(m - 1))] - img
      east <- img[, c(2:m, m)] - img
      img <- img + 0.2 * (conduct(north) + conduct(south) + conduct(west) + conduct(east))
    }
    img
  }, img = uniform(wide(120), wide(150))),
  dilation = list(function(img, steps) {
    n <- nrow(img)
    m <- ncol(img)
    for (step in seq_len(steps)) {
      padded <- matrix(0, n + 2, m + 2)
      padded[2:(n + 1), 2:(m + 1)] <- img
      img <- pmax(
        img, padded[1:n, 2:(m + 1)], padded[3:(n + 2), 2:(m + 1)],
        padded[2:(n + 1), 1:m], padded[2:(n + 1), 3:(m + 2)]
      )
    }
    img
  }, img = uniform(wide(110), wide(130))),
  grey_thumbnail = list(function(rgb) {
    grey <- 0.299 * rgb[, , 1] + 0.587 * rgb[, , 2] + 0.114 * rgb[, , 3]
    rows <- seq(1, nrow(grey), by = 2)
    columns <- seq(1, ncol(grey), by = 2)
    small <- (grey[rows, columns] + grey[rows + 1, columns] +
      grey[rows, columns + 1] + grey[rows + 1, columns + 1]) / 4
    t((small - min(small)) / (max(small) - min(small)))
  }, rgb = block(wide(160), wide(180), 3)),

  # Finance
  american_put_tree = list(function(prices, strike, steps) {
    value <- pmax(strike - prices, 0)
    for (step in seq_len(steps)) {
      k <- length(value)
      prices <- prices[-k] * 1.0002
      value <- pmax(0.9999 * (0.5 * value[-1] + 0.5 * value[-k]), strike - prices)
    }
    value
  }, prices = 20 * 1.0004^seq(0, 7999, length.out = long(8000)), strike = 100),
  barrier_option = list(function(shocks, steps) {
    price <- rep(100, nrow(shocks))
    alive <- rep(TRUE, nrow(shocks))
    for (day in seq_len(steps)) {
      price <- price * exp(0.0002 + 0.02 * shocks[, day])
      alive[price < 90] <- FALSE
    }
    mean(pmax(price - 100, 0) * alive)
  }, shocks = gaussian(long(6000), 40)),
  drawdowns = list(function(prices) {
    n <- length(prices)
    returns <- log(prices[-1] / prices[-n])
    drawdown <- 1 - prices / cummax(prices)
    c(mean(returns) / sd(returns), max(drawdown), mean(returns[returns < 0]))
  }, prices = exp(cumsum(rnorm(long(20000), 0, 0.01)))),
  risk_parity = list(function(covariance, steps) {
    w <- rep(1 / ncol(covariance), ncol(covariance))
    for (step in seq_len(steps)) {
      marginal <- as.vector(covariance %*% w)
      w <- sqrt(w / marginal)
      w <- w / sum(w)
    }
    w
  }, covariance = crossprod(uniform(300, wide(100))) / 300),

  # Differential equations
  vibrating_string = list(function(u, steps) {
    n <- length(u)
    previous <- u
    for (step in seq_len(steps)) {
      following <- u
      following[2:(n - 1)] <- 2 * u[2:(n - 1)] - previous[2:(n - 1)] +
        0.25 * (u[3:n] - 2 * u[2:(n - 1)] + u[1:(n - 2)])
      previous <- u
      u <- following
    }
    u
  }, u = sin(seq(0, pi, length.out = long(12000)))^9),
  burgers = list(function(u, steps) {
    n <- length(u)
    for (step in seq_len(steps)) {
      dt <- 0.4 / max(abs(u))
      flux <- u^2 / 2
      u[-1] <- u[-1] - dt * diff(flux)
      u[1] <- u[n]
    }
    u
  }, u = 1.5 + sin(seq(0, 2 * pi, length.out = long(12000)))),
  reaction_diffusion = list(function(u, v, steps) {
    laplacian <- function(z) {
      n <- nrow(z)
      m <- ncol(z)
      rbind(z[-1, ], z[1, ]) + rbind(z[n, ], z[-n, ]) +
        cbind(z[, -1], z[, 1]) + cbind(z[, m], z[, -m]) - 4 * z
    }
    for (step in seq_len(steps)) {
      reaction <- u * v^2
      u <- u + 0.16 * laplacian(u) - reaction + 0.035 * (1 - u)
      v <- v + 0.08 * laplacian(v) + reaction - 0.095 * v
    }
    v
  }, u = uniform(wide(100), wide(110)), v = uniform(wide(100), wide(110)) / 4),
  heated_block = list(function(temp, steps) {
    i <- 2:(dim(temp)[1] - 1)
    j <- 2:(dim(temp)[2] - 1)
    k <- 2:(dim(temp)[3] - 1)
    for (step in seq_len(steps)) {
      temp[i, j, k] <- 0.4 * temp[i, j, k] + 0.1 * (temp[i - 1, j, k] + temp[i + 1, j, k] +
        temp[i, j - 1, k] + temp[i, j + 1, k] + temp[i, j, k - 1] + temp[i, j, k + 1])
      temp[, , 1] <- 100
      temp[1, , ] <- temp[2, , ]
    }
    aperm(temp, c(3, 1, 2))
  }, temp = block(cubic(30), cubic(28), cubic(26))),

  # Ecology and epidemics
  age_classes = list(function(counts, fertility, survival, steps) {
    ages <- nrow(counts)
    for (year in seq_len(steps)) {
      births <- colSums(counts * fertility)
      counts[-1, ] <- counts[-ages, ] * survival[-ages]
      counts[1, ] <- births / (1 + births / 500)
    }
    colSums(counts)
  }, counts = 50 * uniform(12, long(5000)), fertility = runif(12), survival = runif(12, 0.5, 0.9)),
  forest_fire = list(function(state, steps) {
    n <- nrow(state)
    for (step in seq_len(steps)) {
      burning <- state == 2
      threatened <- matrix(FALSE, n, n)
      threatened[-1, ] <- burning[-n, ]
      threatened[-n, ] <- threatened[-n, ] | burning[-1, ]
      threatened[, -1] <- threatened[, -1] | burning[, -n]
      threatened[, -n] <- threatened[, -n] | burning[, -1]
      state[state == 1 & threatened] <- 2
      state[burning] <- 0
    }
    state
  }, state = matrix(sample(0:2, wide(120)^2, TRUE, c(0.35, 0.645, 0.005)) + 0, wide(120))),
  linked_epidemics = list(function(contact, infected, steps) {
    susceptible <- 1 - infected
    total <- numeric(steps)
    for (day in seq_len(steps)) {
      cases <- susceptible * (1 - exp(-drop(contact %*% infected)))
      susceptible <- susceptible - cases
      infected <- 0.8 * infected + cases
      total[day] <- sum(infected)
    }
    total
  }, contact = uniform(wide(150)) / wide(200), infected = runif(wide(150)) / 100),
  diversity = list(function(abundance) {
    p <- sweep(abundance, 1, rowSums(abundance), "/")
    terms <- p * log(p)
    terms[p == 0] <- 0
    cbind(shannon = -rowSums(terms), simpson = 1 - rowSums(p^2), richness = rowSums(p > 0))
  }, abundance = matrix(rpois(long(400) * 60, 1.5), long(400))),

  # Optimisation and learning
  lasso = list(function(x, y, steps) {
    beta <- numeric(ncol(x))
    for (step in seq_len(steps)) {
      gradient <- drop(crossprod(x, x %*% beta - y)) / nrow(x)
      z <- beta - 0.3 * gradient
      beta <- sign(z) * pmax(abs(z) - 0.003, 0)
    }
    beta
  }, x = gaussian(long(500), 60), y = rnorm(long(500))),
  optimal_transport = list(function(from, to, steps) {
    kernel <- exp(-outer(from, to, "-")^2 / 0.05)
    v <- rep(1, length(to))
    for (step in seq_len(steps)) {
      u <- 1 / length(from) / drop(kernel %*% v)
      v <- 1 / length(to) / drop(t(kernel) %*% u)
    }
    kernel * outer(u, v)
  }, from = runif(wide(130)), to = runif(wide(150))),
  nonnegative_factors = list(function(v, w, h, steps) {
    for (step in seq_len(steps)) {
      h <- h * crossprod(w, v) / (crossprod(w) %*% h + 1e-9)
      w <- w * tcrossprod(v, h) / (w %*% tcrossprod(h) + 1e-9)
    }
    sum((v - w %*% h)^2)
  }, v = uniform(wide(140), wide(120)), w = uniform(wide(140), 6), h = uniform(6, wide(120))),
  two_normals = list(function(x, steps) {
    share <- 0.5
    mu1 <- min(x)
    mu2 <- max(x)
    for (step in seq_len(steps)) {
      first <- share * dnorm(x, mu1, 2)
      weight <- first / (first + (1 - share) * dnorm(x, mu2, 2))
      share <- mean(weight)
      mu1 <- sum(weight * x) / sum(weight)
      mu2 <- sum((1 - weight) * x) / sum(1 - weight)
    }
    c(share, mu1, mu2)
  }, x = c(rnorm(long(6000), -2), rnorm(long(9000), 3))),

  # Graphs
  page_rank = list(function(links, steps) {
    n <- nrow(links)
    degree <- colSums(links)
    degree[degree == 0] <- 1
    moves <- sweep(links, 2, degree, "/")
    rank <- rep(1 / n, n)
    for (step in seq_len(steps)) {
      rank <- 0.85 * moves %*% rank + 0.15 / n
      rank <- rank / sum(rank)
    }
    drop(rank)
  }, links = random_graph(150, 0.03)),
  shortest_paths = list(function(d, steps) {
    diag(d) <- 0
    for (k in seq_len(steps)) d <- pmin(d, outer(d[, k], d[k, ], "+"))
    d
  }, d = uniform(wide(120))),
  breadth_first = list(function(adjacent, steps) {
    depth <- rep(NA_integer_, nrow(adjacent))
    depth[1] <- 0L
    for (level in seq_len(steps)) {
      frontier <- !is.na(depth) & depth == level - 1L
      reached <- drop(adjacent %*% frontier) > 0
      depth[reached & is.na(depth)] <- level
    }
    depth
  }, adjacent = random_graph(200, 0.006)),
  pointer_jumping = list(function(parent, steps) {
    distance <- as.numeric(parent != seq_along(parent))
    for (step in seq_len(steps)) {
      distance <- distance + distance[parent]
      parent <- parent[parent]
    }
    distance
  }, parent = pmax(1L, seq_len(long(12000)) - sample(5L, long(12000), TRUE))),

  # Physics and signals
  gravity = list(function(x, y, mass, steps) {
    vx <- vy <- numeric(length(x))
    for (step in seq_len(steps)) {
      dx <- outer(x, x, "-")
      dy <- outer(y, y, "-")
      pull <- (dx^2 + dy^2 + 0.01)^-1.5
      diag(pull) <- 0
      vx <- vx - 0.001 * drop((pull * dx) %*% mass)
      vy <- vy - 0.001 * drop((pull * dy) %*% mass)
      x <- x + 0.001 * vx
      y <- y + 0.001 * vy
    }
    cbind(x, y)
  }, x = runif(wide(110)), y = runif(wide(110)), mass = runif(wide(110))),
  bouncing_particles = list(function(position, velocity, steps) {
    for (step in seq_len(steps)) {
      position <- position + 0.05 * velocity
      outside <- position < 0 | position > 1
      velocity[outside] <- -0.9 * velocity[outside]
      position[position < 0] <- -position[position < 0]
      position[position > 1] <- 2 - position[position > 1]
    }
    position
  }, position = runif(long(15000)), velocity = rnorm(long(15000))),
  autocorrelations = list(function(x, steps) {
    n <- length(x)
    x <- x - mean(x)
    r <- numeric(steps)
    for (lag in seq_len(steps)) r[lag] <- sum(x[1:(n - lag)] * x[(lag + 1):n])
    r / sum(x^2)
  }, x = cumsum(rnorm(long(15000)))),
  sigma_clipping = list(function(flux, steps) {
    for (step in seq_len(steps)) {
      centre <- mean(flux, na.rm = TRUE)
      spread <- sd(flux, na.rm = TRUE)
      flux[which(abs(flux - centre) > 3 * spread)] <- NA
    }
    flux
  }, flux = rt(long(15000), 3))
)
