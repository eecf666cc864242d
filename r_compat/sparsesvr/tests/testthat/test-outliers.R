set.seed(1)
spoilt <- data.frame(a = rnorm(60), b = rnorm(60), row.names = paste0("case", 1:60))
spoilt$y <- 2 * spoilt$a + rnorm(60, sd = 0.3)
spoilt$b[2] <- NA
spoilt$a[7] <- 300
spoilt$y[9] <- 40

test_that("a gross cell is named by R's row name", {
  expect_warning(sparsesvr(y ~ ., spoilt, penalty = "none"), "case7.*leverage = \"resist\"")
})

test_that("resisting leverage sets the far row aside, and sorts the odd ones", {
  fit <- sparsesvr(y ~ ., spoilt, tune = TRUE, leverage = "resist")
  expect_close(coef(fit)[["a"]], 2, 0.15)
  expect_identical(fit$set_aside, "case7")
  expect_identical(nobs(fit), 58L)
  odd <- outliers(fit)[c("case7", "case9"), ]
  expect_identical(as.character(odd$kind), c("bad leverage", "vertical outlier"))
  expect_identical(odd$column, c("a", NA))
  expect_output(print(summary(fit)), "far out: case7")
  expect_draws(plot(fit, "outliers"))
  expect_draws(plot(fit, "qq"))
})

test_that("a level or a cell that only the rows set aside had is unseen", {
  sites <- transform(spoilt, site = rep_len(c("p", "p", "q"), 60))
  sites$shift <- rep_len(c("night", "day", "day"), 60)
  resisting <- function(formula, data) {
    suppressWarnings(sparsesvr(formula, data, penalty = "none", leverage = "resist"))
  }
  blanks <- function(fit, data) names(which(is.na(predict(fit, data, unseen = "missing"))))
  sites["case7", "site"] <- "r"
  fit <- resisting(y ~ a + site, sites)
  expect_identical(blanks(fit, sites), "case7")
  expect_warning(predict(fit, sites), "'r' of 'site' had no weight")
  expect_silent(predict(fit))
  used <- sites[setdiff(names(fitted(fit)), fit$set_aside), ]
  averaged <- predict(fit, transform(used, site = "new"), unseen = "average")
  expect_equal(mean(averaged), mean(predict(fit, used)))

  sites["case7", "site"] <- "q"
  expect_identical(blanks(resisting(y ~ a + site:shift, sites), sites), "case7")
})

test_that("the training error holds in any units", {
  errors <- function(unit) {
    fit <- sparsesvr(I(mpg * unit) ~ wt + hp, mtcars, penalty = "none")
    unlist(summary(fit)[c("rmse", "mae", "r.squared")]) / c(unit, unit, 1)
  }
  expect_equal(errors(1e200), errors(1), tolerance = 1e-6)
  expect_equal(errors(1e-200), errors(1), tolerance = 1e-6)
})

test_that("a row is as far out behind a spline or in a matrix as in a column", {
  x <- as.matrix(spoilt[c("a", "b")])
  for (formula in c(y ~ splines::ns(a, 2), y ~ x)) {
    expect_warning(fit <- plain(formula, spoilt), "is 300 in row case7")
    expect_gt(outliers(fit)["case7", "distance"], 50)
  }
})

test_that("a baseline level with one row, or none, is warned of", {
  data <- transform(faithful, group = c("a", rep_len(c("b", "c"), 271)))
  expect_warning(
    plain(eruptions ~ waiting + group, data, contrasts = "treatment"), "level 'a' of 'group'",
    class = "LeverageWarning"
  )
  expect_warning(
    sparsesvr(
      eruptions ~ waiting + group, data, weights = 1 * (group != "a"), contrasts = "treatment"
    ),
    "counts as 0 rows"
  )
})

test_that("the size of relative weights neither makes nor hides a thin baseline", {
  fit <- function(n_baseline, size) {
    data <- transform(faithful, group = rep_len(c("b", "c"), 272), w = size)
    data$group[seq_len(n_baseline)] <- "a"
    sparsesvr(
      eruptions ~ waiting + group, data,
      weights = w, weight_type = "relative", contrasts = "treatment"
    )
  }
  expect_warning(fit(2, 1000), "counts as 2 rows")
  expect_no_warning(fit(8, 1 / 272))
})

test_that("a summary accounts for the rows of weight 0", {
  fit <- sparsesvr(eruptions ~ waiting, faithful, weights = rep(c(0, 2), c(72, 200)))
  text <- gsub(" +", " ", paste(utils::capture.output(summary(fit)), collapse = " "))
  expect_match(text, "200 used, .* 72 of weight 0; the given weights sum to 400")
})

test_that("an interaction's variable is judged among all rows and within each level", {
  trial <- transform(faithful, arm = rep_len(c("control", rep("drug", 7)), 272))
  trial$`the wait` <- trial$waiting
  distances <- function(formula, data = trial) outliers(plain(formula, data))$distance
  by_arm <- lapply(split(trial, trial$arm), distances, formula = eruptions ~ waiting)
  expected <- pmax(distances(eruptions ~ waiting), unsplit(by_arm, trial$arm))
  expect_equal(distances(eruptions ~ `the wait` * arm), expected)
  expect_equal(distances(eruptions ~ arm * poly(waiting, 1)), expected)
  expect_equal(distances(eruptions ~ arm + I(waiting / 60):arm), expected)
})

test_that("a date is as far out behind a spline as a number is", {
  dated <- transform(faithful, day = as.Date("2024-01-01") + replace(waiting, 2, -45000))
  expect_warning(fit <- plain(eruptions ~ splines::ns(day, 2), dated), "'day' is .* in row 2")
  expect_gt(outliers(fit)$distance[2], 100)
})
