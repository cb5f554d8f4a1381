# A permutation test and two bootstraps. Each replicate is a thread.
library(cudr)
set.seed(1)

permutation_test <- function(x, y, replicates = 4000) {
  pooled <- c(x, y)
  first <- seq_along(x)
  differences <- replicate(replicates, {
    shuffled <- sample(pooled)
    mean(shuffled[first]) - mean(shuffled[-first])
  })
  mean(abs(differences) >= abs(mean(x) - mean(y)))
}

bootstrap_median <- function(x, replicates = 2000) {
  medians <- replicate(replicates, median(sample(x, replace = TRUE)))
  c(se = sd(medians), quantile(medians, c(0.025, 0.975)))
}

bootstrap_correlation <- function(d, replicates = 2000) {
  correlations <- replicate(replicates, {
    rows <- sample.int(nrow(d), replace = TRUE)
    cor(d$speed[rows], d$dist[rows])
  })
  c(se = sd(correlations), quantile(correlations, c(0.025, 0.975)))
}

tooth <- split(ToothGrowth$len, ToothGrowth$supp)
p_value <- gpu_function(permutation_test)(tooth$OJ, tooth$VC)
median_summary <- gpu_function(bootstrap_median)(unname(precip))
correlation_summary <- gpu_function(bootstrap_correlation)(cars)

print(p_value)
print(rbind(median_summary, correlation_summary))
