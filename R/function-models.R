# lm() and glm() within one iteration of a parallel loop, from the design matrix that
# src/compiler/translate/formulas.cpp makes. A field that starts with a dot is what the function of
# that name gives. The names of the rows are not followed.

# The levels of a factor with treatment contrasts. A logical variable has none, and gives "".
treatment_levels <- function(x, ...) {
  if (!identical(getOption("contrasts")[[1L]], "contr.treatment")) return(NULL)
  if (!is.factor(x)) return("")
  if (!is.ordered(x) && is.null(attr(x, "contrasts")) && nlevels(x) > 1L) few_strings(levels(x))
}

# The R of X = QR by Gram and Schmidt's method, which keeps the digits that X'X would lose.
triangular_factor <- function(design, roots, coefficients) {
  if (!settled(!anyNA(coefficients))) return(beyond_subset())
  columns <- unname(design) * roots
  triangle <- matrix(0, ncol(design), ncol(design))
  for (j in seq_len(ncol(design))) {
    for (i in seq_len(j - 1L)) {
      triangle[i, j] <- sum(columns[, i] * columns[, j])
      columns[, j] <- columns[, j] - triangle[i, j] * columns[, i]
    }
    triangle[j, j] <- sqrt(sum(columns[, j]^2))
    columns[, j] <- columns[, j] / triangle[j, j]
  }
  triangle
}

unscaled_covariance <- function(design, roots, coefficients) {
  inverse <- chol2inv(triangular_factor(design, roots, coefficients))
  `dimnames<-`(inverse, list(colnames(design), colnames(design)))
}

# What each term adds to those before it. `effects` has what each column adds.
variance_table <- function(effects, terms, rss, df) {
  counts <- tabulate(terms, max(terms))
  sums <- vapply(seq_along(counts), function(term) sum(effects^2 * (terms == term)), 0)
  ratios <- sums / counts / (rss / df)
  # R warns of a fit that is almost perfect.
  if (!settled(df > 0L && rss > 1e-9 * sum(effects^2))) return(beyond_subset())
  some_fields_of("anova", list(
    Df = c(counts, df), "Sum Sq" = c(sums, rss), "Mean Sq" = c(sums / counts, rss / df),
    "F value" = c(ratios, NA), "Pr(>F)" = c(stats::pf(ratios, counts, df, lower.tail = FALSE), NA)
  ))
}

standard_errors <- function(covariance) sqrt(diag(covariance, names = FALSE))

# What fits of both kinds share. `parameters` counts those that the likelihood has.
with_likelihood <- function(fit, log_likelihood, parameters, n) {
  fit$.logLik <- function() with_attribute(log_likelihood(), "class", NULL, "logLik")
  fit$.AIC <- function() 2 * parameters - 2 * log_likelihood()
  fit$.BIC <- function() log(n) * parameters - 2 * log_likelihood()
  fit$.nobs <- n
  fit
}

linear_fit <- function(design, y, weights, offset, terms, is_aov) {
  has_intercept <- terms[1L] == 0L
  seen <- as.double(y)
  n <- length(seen)
  if (!is.null(offset) || !settled(NCOL(y) == 1L)) return(beyond_subset())
  prior <- if (is.null(weights)) 1 else as.double(weights)
  is_usual <- (is.null(weights) || length(prior) == n) && all(prior > 0 & is.finite(seen))
  if (!settled(isTRUE(is_usual))) return(beyond_subset())
  fit <- if (is.null(weights)) stats::lm.fit(design, seen) else stats::lm.wfit(design, seen, prior)
  coefficients <- fit$coefficients
  fitted <- as.vector(fit$fitted.values)
  df <- fit$df.residual
  rank <- fit$rank
  rss <- sum(prior * fit$residuals^2)
  unscaled <- function() {
    # R warns of a fit that is perfect.
    if (!settled(df > 0L && rss / df > 1e-25 * mean(fitted^2))) return(beyond_subset())
    unscaled_covariance(design, sqrt(prior), coefficients)
  }
  summarized <- function() {
    centre <- if (has_intercept) sum(prior * fitted) / sum(rep_len(prior, n)) else 0
    slopes <- rank - has_intercept
    explained <- if (slopes > 0L) sum(prior * (fitted - centre)^2) else 0
    share <- explained / (explained + rss)
    covariance <- unscaled()
    errors <- standard_errors(covariance * rss / df)
    some_fields_of("summary of a fit", list(
      coefficients = cbind(
        Estimate = coefficients, "Std. Error" = errors, "t value" = coefficients / errors,
        "Pr(>|t|)" = 2 * stats::pt(-abs(coefficients / errors), df)
      ),
      sigma = sqrt(rss / df), r.squared = share, cov.unscaled = covariance,
      adj.r.squared = 1 - (1 - share) * (n - has_intercept) / df,
      fstatistic = function() {
        if (!settled(slopes > 0L)) return(beyond_subset())
        c(value = explained / slopes / (rss / df), numdf = slopes, dendf = df)
      }
    ))
  }
  analysed <- function() {
    effects <- triangular_factor(design, sqrt(prior), coefficients) %*% unname(coefficients)
    variance_table(as.vector(effects), terms, rss, df)
  }
  # coef() of aov() leaves out NA.
  if (!settled(!is_aov || !anyNA(coefficients))) return(beyond_subset())
  log_likelihood <- function() (sum(log(prior)) - n * (log(2 * pi * rss / n) + 1)) / 2
  some_fields_of("lm() fit", with_likelihood(list(
    coefficients = coefficients, residuals = with_unknown_names(fit$residuals), rank = rank,
    fitted.values = with_unknown_names(fitted), df.residual = df, .deviance = rss,
    .sigma = sqrt(rss / df), .vcov = function() unscaled() * rss / df, .anova = analysed,
    .summary = function() if (settled(is_aov)) list(analysed()) else summarized()
  ), log_likelihood, rank + 1, n))
}

generalized_fit <- function(design, y, weights, offset, family) {
  kind <- if (is.character(family)) {
    switch(family, binomial = stats::binomial(), poisson = stats::poisson(), beyond_subset())
  } else if (is.list(family)) {
    family
  } else {
    family()
  }
  is_binary <- kind$family == "binomial"
  has_trials <- is.matrix(y) && settled(ncol(y) == 2L)
  n <- NROW(y)
  if (!settled(length(y) == n * (1L + has_trials))) return(beyond_subset())
  if (has_trials && (!is_binary || !is.null(weights))) return(beyond_subset())
  prior <- as.double(if (has_trials) y[, 1L] + y[, 2L] else option_or(weights, rep_len(1, n)))
  seen <- if (has_trials) as.double(y[, 1L]) / prior else as.double(y)
  shift <- as.double(option_or(offset, numeric(n)))
  if (!settled(length(prior) == n && length(shift) == n)) return(beyond_subset())
  fit <- stats::glm.fit(design, seen, prior, offset = shift, family = kind)
  coefficients <- fit$coefficients
  fitted <- fit$fitted.values
  covariance <- function() unscaled_covariance(design, sqrt(fit$weights), coefficients)
  log_likelihood <- function() {
    if (!is_binary) return(sum(prior * stats::dpois(seen, fitted, log = TRUE)))
    sum(stats::dbinom(round(prior * seen), round(prior), fitted, log = TRUE))
  }
  summarized <- function() {
    errors <- standard_errors(covariance())
    some_fields_of("summary of a fit", list(deviance = fit$deviance, coefficients = cbind(
      Estimate = coefficients, "Std. Error" = errors, "z value" = coefficients / errors,
      "Pr(>|z|)" = 2 * stats::pnorm(-abs(coefficients / errors))
    )))
  }
  some_fields_of("glm() fit", with_likelihood(list(
    coefficients = coefficients, fitted.values = with_unknown_names(fitted),
    deviance = fit$deviance, df.residual = fit$df.residual, iter = fit$iter, converged = TRUE,
    aic = function() 2 * ncol(design) - 2 * log_likelihood(), .vcov = covariance,
    .summary = summarized, .link = kind$link,
    .predictors = function() as.vector(design %*% coefficients) + shift
  ), log_likelihood, ncol(design), n))
}

predicted <- function(fit, design, offset, type) {
  is_linear <- made_by(fit, "lm() fit")
  scale <- option_or(type, if (is_linear) "response" else "link")
  if (scale != "response" && (is_linear || scale != "link")) return(beyond_subset())
  # R warns if the fit lacks full rank.
  if (!settled(!anyNA(fit$coefficients))) return(beyond_subset())
  linear <- if (!is.null(design)) {
    as.vector(design %*% fit$coefficients) + as.double(option_or(offset, 0))
  } else if (is_linear) {
    fit$fitted.values
  } else {
    fit$.predictors
  }
  if (is_linear || scale == "link") return(with_unknown_names(linear))
  with_unknown_names(link_named(fit$.link)$inverse(linear))
}

macro_summary <- function(object) {
  is_fit <- made_by(object, "lm() fit") || made_by(object, "glm() fit")
  if (is_fit) object$.summary else beyond_subset()
}

percentage_headings <- function(level) {
  ends <- 50 * c(1 - level, 1 + level)
  paste(format(ends, trim = TRUE, scientific = FALSE, digits = 3), "%")
}

macro_confint <- function(object, parm, level = 0.95) {
  if (!made_by(object, "lm() fit")) return(beyond_subset())
  centres <- object$coefficients
  reach <- stats::qt((1 + level) / 2, object$df.residual) * standard_errors(object$.vcov)
  ends <- cbind(centres - reach, centres + reach)
  colnames(ends) <- percentage_headings(level)
  if (missing(parm)) ends else ends[parm, , drop = FALSE]
}
