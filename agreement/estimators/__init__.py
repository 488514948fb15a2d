"""The coefficients: their options, formulas, ranges, bands and citations."""
