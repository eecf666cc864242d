test_that("an unseen level is treated as in Python", {
  fit <- plain(mpg ~ wt * cyl + gear, cars)
  theirs <- in_python("SparseSVR", "mpg ~ wt * cyl + gear", cars)$fit(penalty = "none")
  new <- data.frame(wt = c(2, 3, 4), cyl = c("4", "5", "5"), gear = c("3", "3", "9"))
  expect_close(predict(fit, new, unseen = "average"), theirs$predict(new, unseen = "average"), 1e-8)
  expect_identical(unname(is.na(predict(fit, new, unseen = "missing"))), c(FALSE, TRUE, TRUE))
  expect_refusal(predict(fit, new), "unseen = \"average\"")
  light <- sparsesvr(mpg ~ cyl, cars, penalty = "none", cost = 5, weights = as.numeric(cyl != 6))
  expect_warning(predict(light, cars), "'6' of 'cyl' had no weight")
  expect_silent(model.matrix(light))
})

test_that("an empty cell of an interaction is unseen", {
  new <- expand.grid(cyl = levels(cars$cyl), gear = levels(cars$gear))
  weights <- as.numeric(cars$cyl != 6 | cars$gear != 5)
  empty <- as.vector(xtabs(weights ~ cyl + gear, cars) == 0)
  fit <- sparsesvr(mpg ~ cyl * gear, cars, penalty = "none", weights = weights)
  expect_identical(unname(is.na(predict(fit, new, unseen = "missing"))), empty)
  expect_warning(warned <- predict(fit, new), "cyl = '8' with gear = '4'")
  expect_identical(expect_silent(predict(fit, new, unseen = "average")), warned)
  expect_silent(predict(fit, new[!empty, ]))
  expect_silent(predict(fit))
  fit$model <- NULL
  expect_warning(predict(fit, new), "cyl = '8' with gear = '4'")
})

test_that("a known level in another type is pointed out, in factor() too", {
  for (formula in c(mpg ~ wt + am, mpg ~ wt + factor(am))) {
    fit <- plain(formula, cars)
    expect_warning(predict(fit, mtcars, unseen = "average"), "1 does not equal the level 'TRUE'")
    expect_silent(predict(fit, transform(mtcars, am = 2), unseen = "average"))
  }
  fit <- plain(mpg ~ wt + factor(gear), transform(mtcars, gear = sprintf("%02d", gear)))
  expect_warning(predict(fit, mtcars, unseen = "average"), "4 does not equal the level '04'")
  fit <- plain(mpg ~ sex, transform(mtcars, sex = c("F", "M")[am + 1]))
  women <- utils::read.csv(text = "sex\nF\nF")
  expect_warning(predict(fit, women, unseen = "average"), "FALSE does not equal the level 'F'")
})

test_that("a round number is one level as an integer and as a double", {
  doubles <- transform(mtcars, limit = c(5e4, 1e5, 2e5)[gear - 2])
  integers <- transform(doubles, limit = as.integer(limit))
  formulas <- c(
    mpg ~ wt + factor(limit), mpg ~ wt * relevel(factor(limit), 2),
    mpg ~ wt + paste(limit, vs > 0), mpg ~ wt + interaction(limit, vs, drop = TRUE)
  )
  for (formula in formulas) {
    for (tables in list(list(doubles, integers), list(integers, doubles))) {
      fit <- plain(formula, tables[[1]])
      expect_equal(predict(fit, tables[[2]]), fitted(fit))
    }
  }
  for (formula in c(mpg ~ wt + limit, mpg ~ wt + as.numeric(limit))) {
    fit <- plain(formula, transform(integers, limit = factor(limit)))
    expect_equal(expect_silent(predict(fit, doubles)), fitted(fit))
    expect_equal(predict(fit, transform(doubles, limit = factor(limit))), fitted(fit))
  }
})

test_that("a fit finds its levels under another scipen", {
  doses <- transform(mtcars, dose = c(1e-4, 2.5e-7, 3e6)[gear - 2])
  fit <- plain(mpg ~ wt + factor(dose), doses)
  old <- options(scipen = 999)
  on.exit(options(old))
  expect_equal(predict(fit, doses), fitted(fit))
  expect_refusal(predict(fit, transform(doses, dose = 2e-4)), "has the level '0.0002'")
})

test_that("a new level that is a number, or in the wrong encoding, is only unseen", {
  fit <- plain(mpg ~ wt + cyl, cars)
  for (level in list(5, "1\xe9")) {
    new <- data.frame(wt = 3, cyl = level)
    expect_identical(unname(expect_silent(predict(fit, new, unseen = "missing"))), NA_real_)
  }
})
