"""The statsmodels fits. statsmodels is slow to load, so each function imports it on first use."""
