{% if ratings.labels is not none %}
ratings$score <- as.numeric(as.character(ratings$score))
{% endif %}
