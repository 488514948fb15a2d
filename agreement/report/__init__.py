"""Results as text, pages, plots, prose, workbooks and scripts. Reports format and compute nothing."""
