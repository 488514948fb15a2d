| Estimator | Output | R packages (cases) | Own R formula (cases) | Error: closed form | Error: REML | Error: psych's optimiser |
|---|---|---|---|---|---|---|
| `BlandAltman` | estimates | BlandAltmanLeh, sandwich, stats (102) | 102 | 1e-13 |  |  |
|  | `counts` |  | 102 | 0 |  |  |
|  | `differences` |  | 102 | 1e-16 |  |  |
|  | intervals | BlandAltmanLeh, sandwich, stats (55) | 88 | 9e-12 |  |  |
|  | standard errors | sandwich, stats (102) | 83 | 2e-12 |  |  |
|  | tests | sandwich, stats (92) |  | 4e-13 |  |  |
|  | `lines` |  | 102 | 1e-13 |  |  |
|  | bootstrap replicates |  | 33 | 8e-14 |  |  |
|  | `variances` |  | 19 | 3e-16 |  |  |
| `BrennanPrediger` | estimates | irr (3) | 80 | 2e-15 |  |  |
|  | standard errors |  | 80 | 9e-15 |  |  |
|  | `frequencies` | stats (80) |  | 0 |  |  |
|  | `counts` | stats (48) | 32 | 0 |  |  |
|  | bootstrap replicates |  | 40 | 3e-15 |  |  |
|  | intervals |  | 70 | 3e-15 |  |  |
| `Concordance` | estimates | DescTools, epiR (50) | 56 | 6e-16 |  |  |
|  | standard errors | DescTools (30) | 52 | 7e-15 |  |  |
|  | intervals | DescTools (10) | 46 | 5e-15 |  |  |
|  | bootstrap replicates |  | 35 | 4e-15 |  |  |
| `Correlation` | estimates | stats (51) | 51 | 1e-15 |  |  |
|  | tests | stats (48) | 6 | 4e-14 |  |  |
|  | intervals | stats (6) | 36 | 2e-15 |  |  |
|  | bootstrap replicates |  | 25 | 1e-15 |  |  |
|  | standard errors |  | 25 | 6e-15 |  |  |
| `Deming` | estimates | mcr (36) | 42 | 6e-13 |  |  |
|  | standard errors | mcr (36) | 42 | 2e-14 |  |  |
|  | intervals | mcr (12) | 35 | 8e-14 |  |  |
|  | bootstrap replicates |  | 22 | 4e-12 |  |  |
| `GwetAC` | estimates |  | 80 | 1e-15 |  |  |
|  | standard errors |  | 80 | 9e-15 |  |  |
|  | `frequencies` | stats (80) |  | 0 |  |  |
|  | `counts` | stats (48) | 32 | 0 |  |  |
|  | bootstrap replicates |  | 40 | 3e-15 |  |  |
|  | intervals |  | 70 | 3e-15 |  |  |
| `ICC` | estimates | irr, lme4, psych (102) | 110 | 2e-13 | 1e-10 | 2e-06 |
|  | tests | irr, psych (42) | 96 | 3e-13 | 1e-07 | 9e-06 |
|  | intervals | irr, psych (25) | 94 | 4e-14 | 2e-10 | 2e-06 |
|  | `variance_components` | lme4 (73) | 37 | 2e-14 | 7e-10 |  |
|  | `anova` | stats (29) | 96 | 2e-13 | 1e-08 |  |
|  | `residuals` | stats (96) |  | 1e-12 |  |  |
|  | `agreement_intervals` |  | 7 |  | 2e-10 |  |
|  | bootstrap replicates |  | 46 | 7e-14 | 5e-10 |  |
|  | standard errors |  | 46 | 8e-15 | 9e-11 |  |
| `Kappa` | estimates | irr, psych (60) | 88 | 2e-14 |  |  |
|  | standard errors | psych (1) | 88 | 1e-14 |  |  |
|  | `frequencies` | stats (88) |  | 0 |  |  |
|  | `counts` | stats (52) | 36 | 0 |  |  |
|  | bootstrap replicates |  | 44 | 2e-14 |  |  |
|  | intervals | psych (1) | 78 | 4e-14 |  |  |
|  | tests | irr (23) | 51 | 4e-14 |  |  |
|  | `category_kappas` | irr (10) |  | 4e-14 |  |  |
| `KendallW` | estimates | irr (50) | 50 | 1e-16 |  |  |
|  | tests | irr, stats (50) |  | 9e-15 |  |  |
|  | bootstrap replicates |  | 40 | 2e-15 |  |  |
|  | intervals |  | 40 | 7e-16 |  |  |
|  | standard errors |  | 40 | 1e-14 |  |  |
| `KrippendorffAlpha` | estimates | irr (73) | 76 | 4e-14 |  |  |
|  | `disagreement` |  | 76 | 4e-15 |  |  |
|  | standard errors |  | 73 | 9e-15 |  |  |
|  | bootstrap replicates |  | 52 | 9e-14 |  |  |
|  | intervals |  | 64 | 8e-14 |  |  |
|  | `frequencies` | stats (43) |  | 0 |  |  |
|  | `counts` | stats (27) | 16 | 0 |  |  |
| `MeasurementError` | estimates | lme4, stats (90) | 102 | 6e-15 | 4e-10 |  |
|  | intervals | stats (10) | 85 | 1e-14 | 5e-10 |  |
|  | standard errors | stats (30) | 54 | 7e-15 | 3e-10 |  |
|  | tests | stats (30) |  | 1e-15 |  |  |
|  | `reliable_change` |  | 36 | 2e-16 | 1e-12 |  |
|  | `beyond_threshold` |  | 28 | 1e-16 | 1e-12 |  |
|  | bootstrap replicates |  | 52 | 2e-15 | 5e-10 |  |
| `PassingBablok` | estimates | mcr (30) | 35 | 1e-14 |  |  |
|  | intervals | mcr (11) | 27 | 4e-14 |  |  |
|  | bootstrap replicates |  | 25 | 1e-12 |  |  |
|  | standard errors |  | 25 | 1e-14 |  |  |
| `PercentAgreement` | estimates | irr (45) | 50 | 2e-16 |  |  |
|  | `frequencies` | stats (50) |  | 0 |  |  |
|  | `counts` | stats (30) | 20 | 0 |  |  |
|  | bootstrap replicates |  | 40 | 7e-16 |  |  |
|  | intervals |  | 40 | 1e-15 |  |  |
|  | standard errors |  | 40 | 7e-15 |  |  |
| `RaterDiagnosis` | estimates | irr, lme4, psych (15) | 15 | 9e-15 | 5e-11 |  |
|  | `raters` | stats (15) | 10 | 2e-13 | 5e-11 |  |
|  | intervals | irr, psych (4) | 12 | 2e-13 | 2e-10 |  |
|  | standard errors |  | 15 | 2e-13 | 6e-12 |  |
|  | tests |  | 15 | 2e-13 |  |  |
|  | `pairs` | irr, stats (15) | 15 | 1e-15 |  |  |
|  | `subjects` |  | 15 | 2e-16 |  |  |
|  | `disputed` |  | 15 | 2e-16 |  |  |
|  | bootstrap replicates |  | 6 | 3e-14 | 5e-11 |  |
| `SignalDetection` | estimates | epiR, stats (10) | 16 | 4e-15 |  |  |
|  | `counts` | stats (16) |  | 0 |  |  |
|  | bootstrap replicates |  | 13 | 2e-14 |  |  |
|  | intervals |  | 13 | 5e-14 |  |  |
|  | standard errors |  | 13 | 2e-15 |  |  |
| `analyze` | `descriptives` | psych, stats (30) |  | 2e-14 |  |  |
|  | `error_trend` | stats (21) |  | 2e-15 |  |  |
|  | `error_by_level` |  | 21 | 1e-15 | 4e-12 |  |
|  | `changes` | stats (15) |  | 0 |  |  |
|  | `extreme_changes` | stats (6) |  | 2e-16 |  |  |
|  | `outliers` | stats (6) |  | 5e-15 |  |  |
|  | `icc_without_outliers` |  | 6 | 1e-15 | 9e-13 |  |
