# lm(), glm() and what reads them, within an iteration.

d <- withr::with_seed(1, data.frame(
  y = rnorm(40), u = runif(40), v = rnorm(40), hit = rbinom(40, 1, 0.5), n = rpois(40, 4) + 1L,
  g = gl(3, 1, 40, c("low", "mid", "high")), s = rep(c("b", "a"), each = 20)
))

test_that("lm() and its summaries match R", {
  expect_on_device(
    lapply(1:2, function(i) {
      fit <- lm(y ~ u * g + I(v^2), data = d[-i, ], weights = n)
      about <- summary(fit)
      list(
        coef(about), about$sigma, about$r.squared, about$adj.r.squared, about$fstatistic,
        vcov(fit), confint(fit, "u", level = 0.9), AIC(fit), BIC(fit), c(logLik(fit)), nobs(fit),
        deviance(fit), unname(resid(fit)), unname(predict(fit, newdata = d[i + 0:1, ]))
      )
    }),
    lapply(1:2, function(i) {
      y <- d$y * i
      both <- cbind(d$u, d$v)
      arm <- rep(c("treated", "control"), 20)
      list(
        coef(lm(y ~ both + arm + (d$v > 0))), coef(lm(y ~ . - hit, d[c("y", "u", "hit", "s")])),
        summary(lm(y ~ 0 + u, d))$r.squared, coef(lm(y ~ u + I(2 * u), d))
      )
    })
  )
})

test_that("analyses of variance and tests by a formula match R", {
  expect_on_device(lapply(1:2, function(i) {
    part <- d[-i, ]
    table <- anova(lm(y ~ g * u, part))
    list(
      table$Df, table[["Sum Sq"]], table$`Pr(>F)`, summary(aov(y ~ g, part))[[1]][["F value"]],
      t.test(y ~ hit, data = part, var.equal = TRUE)$statistic, t.test(d$y * i ~ d$s)$p.value,
      kruskal.test(y ~ g, part)$p.value
    )
  }))
  expect_rs_answer(
    sapply(1:2, function(i) t.test(y ~ g, d[-i, ])$p.value),
    sapply(1:2, function(i) t.test(y ~ hit, d[-i, ])$estimate),
    lapply(1:2, function(i) summary(aov(y ~ g, d[-i, ]))[[1]][1, 4])
  )
})

test_that("glm() and its summaries match R", {
  expect_on_device(
    lapply(1:2, function(i) {
      fit <- glm(hit ~ u + g, binomial, d[-i, ])
      list(summary(fit)$coefficients, AIC(fit), predict(fit, d[i, ], type = "response")[[1L]])
    }),
    sapply(1:2, function(i) {
      fit <- glm(n ~ v + offset(u * i), family = "poisson", data = d)
      c(coef(fit), fit$aic, sum(predict(fit)), coef(glm(cbind(n, i) ~ u, binomial(), d)))
    })
  )
})

test_that("R takes the models that a kernel cannot follow", {
  gaps <- transform(d, u = replace(u, 3, NA), ranks = as.ordered(g))
  expect_rs_answer(
    sapply(1:2, function(i) {
      u <- d$u
      fit <- lm(d$y ~ u)
      u[i] <- 9
      vcov(fit)
    }),
    sapply(1:2, function(i) coef(lm(y ~ u, gaps[-i, ]))),
    sapply(1:2, function(i) coef(lm(y ~ ranks, gaps[-i, ]))),
    sapply(1:2, function(i) coef(lm(y ~ g, d[d$g != levels(d$g)[i], ]))),
    sapply(1:2, function(i) coef(lm(y ~ 0 + g + g:u, d[-i, ]))),
    sapply(1:2, function(i) coef(lm(y ~ (u + v)^2, d[-i, ]))),
    sapply(1:2, function(i) coef(summary(lm(y ~ u + I(u * i), d)))),
    sapply(1:2, function(i) fitted(lm(y ~ u, d[-i, ]))),
    sapply(1:2, function(i) residuals(glm(hit ~ u, binomial, d[-i, ]))[[1L]]),
    sapply(1:2, function(i) coef(lm(d$y ~ d$u[-i]))),
    lapply(1:2, function(i) class(lm(y ~ u, d[-i, ])))
  )
  withr::local_options(contrasts = c("contr.sum", "contr.poly"))
  expect_rs_answer(sapply(1:2, function(i) coef(lm(y ~ g, d[-i, ]))))
})
