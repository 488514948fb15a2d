{% include "shared/observed.R" %}
shares <- colMeans(counts / size)
chance <- sum(weights) / (q * (q - 1)) * sum(shares * (1 - shares))
rows(c("ac", "observed_agreement", "chance_agreement"), c((observed - chance) / (1 - chance), observed, chance))
