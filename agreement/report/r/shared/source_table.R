# The table that the ratings came from, with any subjects and conditions that have no score.
whole <- matrix(NA_real_, {{ ratings.roles.shape[0] }}, {{ ratings.roles.shape[1] }})
whole[seq_len(nrow(wide)), seq_len(ncol(wide))] <- wide
