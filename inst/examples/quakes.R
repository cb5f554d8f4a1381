# A kernel density estimate and k-nearest neighbours on a data frame. Only the columns that a
# function names are uploaded.
library(cudr)

magnitude_density <- function(d, at, bandwidth = 0.1) {
  sapply(at, function(m) mean(dnorm(m, d$mag, bandwidth)))
}

# Predicts the depth of each new event from that of the nearest known ones.
nearest_depth <- function(known, new, k = 5) {
  depth <- numeric(nrow(new))
  for (i in seq_len(nrow(new))) {
    distance <- sqrt((known$lat - new$lat[i])^2 + (known$long - new$long[i])^2)
    depth[i] <- mean(known$depth[order(distance)[1:k]])
  }
  depth
}

at <- seq(3.5, 7, length.out = 256)
estimate <- gpu_function(magnitude_density)(quakes, at)
cat("The commonest magnitude is", round(at[which.max(estimate)], 2), "\n")

known <- quakes[1:900, ]
new <- quakes[901:1000, ]
predicted <- gpu_function(nearest_depth)(known, new)
cat("Predicted and true depths have correlation", round(cor(predicted, new$depth), 2), "\n")
