{% if ratings.labels is not none and settings.level == "nominal" %}
ratings$score <- match(ratings$score, {{ ratings.labels | r }})
{% elif settings.level != "ordinal" and ratings.labels is not none and ratings.labels | list | map("float", none) | select("none") | list == [] %}
{% include "shared/numbers.R" %}
{% else %}
{% include "shared/positions.R" %}
{% endif %}
wide <- as_wide(ratings)
{% if options.convention == "irr" %}
{% include "shared/source_table.R" %}
{% else %}
# irr weights the pairs of ratings rightly only when the table has a gap, so an empty subject is added.
whole <- rbind(wide, NA)
{% endif %}
rows("alpha", irr::kripp.alpha(t(whole), {{ settings.level | r }})$value)
