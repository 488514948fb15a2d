"""Files and frames become `Ratings`. Nothing here knows any statistics."""
