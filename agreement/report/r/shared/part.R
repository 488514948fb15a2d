{# An R function of ratings that gives one estimate of another result, `part`, by that result's own template. #}
function(ratings) {
{% with result = part, ratings = part.ratings, options = part.options, settings = part.settings %}
{% set code %}
{% include "shared/expression.R" if part.r_expression else part.estimator ~ ".R" ignore missing %}
{% endset %}
{% if code and result.row(*key).estimate is not nan %}
  found <- local({
    {{ code | trim | indent(4) }}
  })
  found$estimate[found$term == {{ key[0] | r }} & found$comparison == {{ key[1] | r }}]
{% else %}
  NA
{% endif %}
{% endwith %}
}
