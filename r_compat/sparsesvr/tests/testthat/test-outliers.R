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
    "has only 0 of the rows"
  )
})
