share <- function(variances, ...) variances[["subject"]] / sum(variances[c("subject", ...)])
{% if (settings.two_way if "two_way" in settings else ratings.n_conditions < ratings.score | length) %}
single <- c(share(one_way, "residual"), share(two_way, "condition", "residual"), share(two_way, "residual"))
{% else %}
# Conditions cannot be told from error: agreement is the one-way form, and consistency is undefined.
single <- c(share(one_way, "residual"), share(one_way, "residual"), NA)
{% endif %}
