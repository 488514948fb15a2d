# What the references for Deming and Passing-Bablok regression share.

line_terms <- function(intercept, slope, o) {
  if (!is.finite(slope)) {
    intercept <- slope <- NA
  }
  c(slope = slope, intercept = intercept, setNames(intercept + (slope - 1) * o$at, sprintf("bias: at %g", o$at)))
}

put_mcr <- function(fit, columns, unit = c(1, 1)) {
  found <- fit@para[c("Slope", "Intercept"), columns, drop = FALSE] / unit
  dimnames(found) <- list(c("slope", "intercept"), names(columns))
  put_matrix("tidy", found, source = "mcr", scale = 100)
}
