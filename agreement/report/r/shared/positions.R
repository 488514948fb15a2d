{% if ratings.labels is not none and ratings.ordered %}
ratings$score <- match(ratings$score, {{ ratings.labels | r }})
{% else %}
{% include "shared/numbers.R" %}
{% endif %}
