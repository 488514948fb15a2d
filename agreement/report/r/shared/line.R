{% set biases = result.estimates[2:] | map(attribute="comparison") | list %}
{% if biases %}
bias <- line$estimate[2] + (line$estimate[1] - 1) * {{ options.at | r }}
rbind(line, rows("bias", bias, {{ biases | r }}))
{% else %}
line
{% endif %}
