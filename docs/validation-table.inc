| Estimator | Output | R packages (cases) | Own R formula (cases) | Error: closed form | Error: REML | Error: psych's optimiser |
|---|---|---|---|---|---|---|
| `BlandAltman` | estimates | BlandAltmanLeh, sandwich, stats (97) | 97 | 1e-13 |  |  |
|  | standard errors | sandwich, stats (97) | 81 | 1e-13 |  |  |
|  | intervals | BlandAltmanLeh, sandwich, stats (52) | 85 | 9e-12 |  |  |
|  | tests | sandwich, stats (88) |  | 3e-13 |  |  |
|  | bootstrap replicates |  | 33 | 2e-13 |  |  |
|  | `counts`, `differences`, `lines`, `variances` |  | 97 | 1e-13 |  |  |
| `BrennanPrediger` | estimates | irr (3) | 80 | 2e-15 |  |  |
|  | standard errors |  | 80 | 9e-15 |  |  |
|  | intervals |  | 70 | 3e-15 |  |  |
|  | bootstrap replicates |  | 40 | 3e-15 |  |  |
|  | `frequencies`, `counts` | stats (80) | 32 | 0 |  |  |
| `Concordance` | estimates | DescTools, epiR (50) | 56 | 6e-16 |  |  |
|  | standard errors | DescTools (30) | 52 | 7e-15 |  |  |
|  | intervals | DescTools (10) | 46 | 5e-15 |  |  |
|  | bootstrap replicates |  | 35 | 4e-15 |  |  |
| `Correlation` | estimates | stats (51) | 51 | 1e-15 |  |  |
|  | standard errors |  | 25 | 6e-15 |  |  |
|  | intervals | stats (6) | 36 | 2e-15 |  |  |
|  | tests | stats (48) | 6 | 4e-14 |  |  |
|  | bootstrap replicates |  | 25 | 1e-15 |  |  |
| `Deming` | estimates | mcr (36) | 42 | 6e-13 |  |  |
|  | standard errors | mcr (36) | 42 | 2e-14 |  |  |
|  | intervals | mcr (12) | 35 | 8e-14 |  |  |
|  | bootstrap replicates |  | 22 | 4e-12 |  |  |
| `GwetAC` | estimates |  | 80 | 1e-15 |  |  |
|  | standard errors |  | 80 | 9e-15 |  |  |
|  | intervals |  | 70 | 3e-15 |  |  |
|  | bootstrap replicates |  | 40 | 3e-15 |  |  |
|  | `frequencies`, `counts` | stats (80) | 32 | 0 |  |  |
| `ICC` | estimates | irr, lme4, psych (102) | 110 | 2e-13 | 3e-10 | 2e-06 |
|  | standard errors |  | 46 | 8e-15 | 3e-10 |  |
|  | intervals | irr, psych (25) | 94 | 4e-14 | 6e-10 | 2e-06 |
|  | tests | irr, psych (42) | 96 | 3e-13 | 1e-07 | 9e-06 |
|  | bootstrap replicates |  | 46 | 7e-14 | 7e-10 |  |
|  | `variance_components`, `anova`, `agreement_intervals`, `residuals` | lme4, stats (110) | 96 | 3e-13 | 5e-09 |  |
| `Kappa` | estimates | irr, psych (60) | 88 | 2e-14 |  |  |
|  | standard errors | psych (1) | 88 | 1e-14 |  |  |
|  | intervals | psych (1) | 78 | 4e-14 |  |  |
|  | tests | irr (23) | 51 | 4e-14 |  |  |
|  | bootstrap replicates |  | 44 | 2e-14 |  |  |
|  | `frequencies`, `counts`, `category_kappas` | irr, stats (88) | 36 | 4e-14 |  |  |
| `KendallW` | estimates | irr (50) | 50 | 1e-16 |  |  |
|  | standard errors |  | 40 | 7e-15 |  |  |
|  | intervals |  | 40 | 9e-16 |  |  |
|  | tests | irr, stats (50) |  | 9e-15 |  |  |
|  | bootstrap replicates |  | 40 | 2e-15 |  |  |
| `KrippendorffAlpha` | estimates | irr (73) | 76 | 4e-14 |  |  |
|  | standard errors |  | 73 | 9e-15 |  |  |
|  | intervals |  | 64 | 8e-14 |  |  |
|  | bootstrap replicates |  | 52 | 9e-14 |  |  |
|  | `disagreement`, `frequencies`, `counts` | stats (43) | 76 | 4e-15 |  |  |
| `MeasurementError` | estimates | lme4, stats (90) | 102 | 6e-15 | 4e-10 |  |
|  | standard errors | stats (30) | 54 | 7e-15 | 3e-10 |  |
|  | intervals | stats (10) | 85 | 1e-14 | 5e-10 |  |
|  | tests | stats (30) |  | 1e-15 |  |  |
|  | bootstrap replicates |  | 52 | 2e-15 | 5e-10 |  |
|  | `reliable_change`, `beyond_threshold` |  | 36 | 2e-16 | 2e-12 |  |
| `PassingBablok` | estimates | mcr (30) | 35 | 1e-14 |  |  |
|  | standard errors |  | 25 | 1e-14 |  |  |
|  | intervals | mcr (11) | 27 | 4e-14 |  |  |
|  | bootstrap replicates |  | 25 | 1e-12 |  |  |
| `PercentAgreement` | estimates | irr (45) | 50 | 2e-16 |  |  |
|  | standard errors |  | 40 | 7e-15 |  |  |
|  | intervals |  | 40 | 1e-15 |  |  |
|  | bootstrap replicates |  | 40 | 7e-16 |  |  |
|  | `frequencies`, `counts` | stats (50) | 20 | 0 |  |  |
| `RaterDiagnosis` | estimates | irr, lme4, psych (15) | 15 | 9e-15 | 6e-11 |  |
|  | standard errors |  | 15 | 2e-13 | 8e-12 |  |
|  | intervals | irr, psych (4) | 12 | 2e-13 | 3e-10 |  |
|  | tests |  | 15 | 2e-13 |  |  |
|  | bootstrap replicates |  | 6 | 3e-14 | 3e-11 |  |
|  | `raters`, `pairs`, `subjects`, `disputed` | irr, stats (15) | 15 | 2e-13 | 6e-11 |  |
| `SignalDetection` | estimates | epiR, stats (10) | 16 | 4e-15 |  |  |
|  | standard errors |  | 13 | 2e-15 |  |  |
|  | intervals |  | 13 | 5e-14 |  |  |
|  | bootstrap replicates |  | 13 | 2e-14 |  |  |
|  | `counts` | stats (16) |  | 0 |  |  |
| `analyze` | `descriptives`, `error_trend`, `error_by_level`, `changes`, `extreme_changes`, `outliers`, `icc_without_outliers` | psych, stats (30) | 21 | 1e-14 | 4e-12 |  |
