set.seed(1)
x <- rnorm(120)
z <- rnorm(120)
y <- 2 * x + x^2 + rnorm(120, sd = 0.5)

test_that("names that repeat on the response change nothing", {
  named <- setNames(y, rep(c("A", "B", NA), 40))
  expect_equal(coef(sparsesvr(named ~ x + z)), coef(sparsesvr(y ~ x + z)))
  folds <- sample(rep(1:5, 24))
  named[7] <- y[7] <- NA
  expect_equal(
    nhsvm(named > 1 ~ x + z, tune = TRUE, folds = folds)$tuning_table,
    nhsvm(y > 1 ~ x + z, tune = TRUE, folds = folds)$tuning_table
  )
})

test_that("level 2 of Q1 does not hide the input of poly(Q12)", {
  rows <- data.frame(y, Q1 = factor(rep(1:3, 40)), Q12 = replace(x, 1, 99))
  expect_warning(
    fit <- sparsesvr(y ~ Q1 + poly(Q12, 2), rows, tune = TRUE, leverage = "resist"),
    "stretch the range of 'Q12'"
  )
  expect_identical(outliers(fit)$column[1], "Q12")
})

test_that("a blank class is drawn", {
  answer <- ifelse(y > 1, "", "yes")
  expect_identical(sum(vapply(dots(plot(nhsvm(answer ~ x, method = "soft"))), nrow, 0L)), 120L)
})

test_that("thresholds are matched to the pairs by name", {
  thresholds <- function(given) {
    unname(vapply(nhsvm(Species ~ ., iris, threshold = given)$duels, `[[`, 0, "threshold"))
  }
  named <- c("versicolor/virginica" = 1, "setosa/versicolor" = 0, "setosa/virginica" = 0.5)
  expect_identical(thresholds(named), c(0, 0.5, 1))
  expect_warning(other <- thresholds(c(a = 1, b = 0, c = 0)), "taken by position")
  expect_identical(other, c(1, 0, 0))
  expect_identical(thresholds(c("90%" = 0.5)), rep(0.5, 3))
})
