resolve <- function(d, o) list(choose_subjects(d, o, fewest = 2), o)

statistic <- function(d, o) {
  counts <- category_counts(d)
  by_subject <- subject_agreement(d, diag(ncol(counts)))
  function(w) {
    c(
      agreement = weighted.mean(by_subject, w),
      unanimous = weighted.mean(by_subject == 1, w),
      setNames(
        colSums(w * counts * (counts - 1)) / colSums(w * counts * (sizes(d) - 1)),
        key("specific", colnames(counts))
      )
    )
  }
}

describe <- function(d, o) {
  describe_categories(d)
  if (is_complete(d)) {
    codes <- code_table(d)
    pairwise <- mean(combn(ncol(codes), 2, function(pair) irr::agree(codes[, pair])$value))
    tidy(c("agreement", "unanimous"), list(estimate = c(pairwise, irr::agree(codes)$value) / 100), source = "irr")
  }
}
