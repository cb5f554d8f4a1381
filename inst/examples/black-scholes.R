# Prices of European options. The whole-vector form fuses, and the helper of the loop becomes a
# device function.
library(cudr)

call_price <- function(spot, strike, years, rate, volatility) {
  spread <- volatility * sqrt(years)
  d1 <- (log(spot / strike) + (rate + volatility^2 / 2) * years) / spread
  spot * pnorm(d1) - strike * exp(-rate * years) * pnorm(d1 - spread)
}

prices <- function(spot, strike, years, is_put, rate = 0.02, volatility = 0.3) {
  price <- numeric(length(spot))
  for (i in seq_along(spot)) {
    if (years[i] <= 0) stop("option ", i, " has expired")
    value <- call_price(spot[i], strike[i], years[i], rate, volatility)
    if (is_put[i]) value <- value - spot[i] + strike[i] * exp(-rate * years[i])
    price[i] <- value
  }
  price
}

set.seed(1)
n <- 5000
spot <- runif(n, 5, 30)
strike <- runif(n, 1, 100)
years <- runif(n, 0.25, 10)
is_put <- runif(n) < 0.5

result <- gpu_function(prices)(spot, strike, years, is_put)
calls <- gpu_function(call_price)(spot, strike, years, 0.02, 0.3)
stopifnot(
  all.equal(result, prices(spot, strike, years, is_put), tolerance = 1e-12),
  all.equal(calls, call_price(spot, strike, years, 0.02, 0.3), tolerance = 1e-12)
)
print(summary(result))
