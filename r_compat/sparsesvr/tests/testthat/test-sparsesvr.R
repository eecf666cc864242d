test_that("coefficients are e1071's, in the data's units and standardised", {
  fit <- plain(y ~ dose.mg + age, tiny)
  expect_named(coef(fit), c("(Intercept)", "dose.mg", "age"))
  expect_close(coef(fit), c(6.136168, 0.32, 1.4))
  expect_close(coef(fit, scaled = TRUE), c(0.023999, 0.756478, 0.371342))
  expect_close(fitted(fit)[1], 13.536168)
  expect_close(fitted(fit) + residuals(fit), tiny$y)
  expect_close(coef(plain(y ~ dose.mg + age, tiny, scale = FALSE)), c(5.264286, 0.324286, 1.364286))
  expect_close(coef(plain("y ~ .", tiny)), c(6.370518, 0.331804, 1.173541, -0.60773, 0.60773, 0))
})

test_that("any formula predicts what e1071 does", {
  skip_if_not_installed("e1071")
  cars <- transform(mtcars, cyl = factor(cyl, c(8, 4, 6)), gear = ordered(gear), am = am == 1)
  formulas <- c(
    mpg ~ ., mpg ~ am + cyl, mpg ~ wt * cyl + gear, mpg ~ cyl:wt, log(mpg) ~ poly(wt, 2) + am,
    mpg ~ cut(hp, c(0, 120, 400)) + I(wt^2), mpg ~ am:cyl + scale(hp)
  )
  for (formula in formulas) {
    theirs <- e1071::svm(formula, cars, kernel = "linear", tolerance = 1e-9)
    expect_close(predict(plain(formula, cars), cars[5:1, ]), fitted(theirs)[5:1], 1e-4)
  }
})

test_that("a sparse fit and a tuned one are Python's", {
  model <- in_python("SparseSVR", "mpg ~ .", mtcars)
  fit <- sparsesvr(mpg ~ ., mtcars, penalty = "aal0", c = 0.5, cost = 0.5)
  expect_close(coef(fit), model$fit(penalty = "aal0", c = 0.5, cost = 0.5)$params, 1e-9)
  expect_identical(fit$selected, names(which(coef(fit)[-1] != 0)))
  tuned <- sparsesvr(mpg ~ ., mtcars, tune = TRUE)
  expect_close(coef(tuned), model$select()$params, 1e-9)
  expect_identical(with(tuned$tuning_table, variable[selected]), tuned$selected)
})

test_that("R can be the inner solver from R", {
  fit <- plain(y ~ dose.mg + age, tiny, backend = "e1071")
  expect_identical(fit$backend, "e1071")
  expect_close(coef(fit), c(6.136168, 0.32, 1.4))
})

test_that("integer, logical and factor NAs are missing values", {
  data <- transform(tiny, treated = y > 20, site = factor(site))[rep(1:8, 2), ]
  data$age[1] <- NA
  data$treated[2] <- NA
  data$site[3] <- NA
  fit <- plain(y ~ ., data)
  expect_identical(coef(fit), coef(plain(y ~ ., data[-(1:3), ])))
  expect_identical(nobs(fit), 13L)
  expect_identical(unname(which(is.na(predict(plain(y ~ treated + age:site, data), data)))), 1:3)
  padded <- sparsesvr(y ~ ., data, na.action = na.exclude)
  expect_identical(unname(which(is.na(residuals(padded)))), 1:3)
  expect_identical(predict(padded)[-(1:3)], predict(padded, data)[-(1:3)])
  expect_error(sparsesvr(y ~ ., data, na.action = na.fail), "missing values")
  expect_refusal(sparsesvr(y ~ ., data, na.action = na.pass), "'age' is NA in row 1")
})

test_that("a column that the formula takes out costs no rows and is not needed later", {
  fit <- plain(y ~ . - site - note, transform(tiny, note = NA))
  expect_close(predict(fit, list(age = 2, dose.mg = 25)), 16.936168)
})

test_that("predictions match columns by name and levels by label, one for each row", {
  fit <- plain(y ~ ., tiny)
  shuffled <- transform(rev(tiny), site = factor(site, c("c", "z", "b", "a")), y = NA)
  expect_equal(predict(fit, shuffled), fitted(fit))
  expect_equal(predict(fit, tiny[2, ]), fitted(fit)[2])
  expect_length(predict(fit, tiny[0, ]), 0)
  expect_identical(predict(fit, data.frame(dose.mg = NA, age = 1, site = "a")), c("1" = NA_real_))
})

test_that("weights count rows, and `.` skips their column", {
  data <- transform(tiny, times = c(2, 1, 0, 3, 1, 1, 2, 1))
  weighted <- sparsesvr(y ~ ., data, weights = times, cost = 3)
  repeated <- sparsesvr(y ~ ., tiny[rep(1:8, data$times), ], cost = 3)
  expect_equal(coef(weighted), coef(repeated))
  expect_equal(summary(weighted)$r.squared, summary(repeated)$r.squared)
})

test_that("subset, unpenalized and a named start reach the fit", {
  older <- sparsesvr(y ~ ., tiny, subset = age > 1)
  expect_equal(coef(older), coef(sparsesvr(y ~ ., tiny[-c(2, 4), ])))
  expect_identical(sparsesvr(y ~ ., tiny, cost = 0.01, unpenalized = "age")$selected, "age")
  fit <- sparsesvr(y ~ dose.mg + age, tiny, start = c(age = 0, dose.mg = 0.3))
  expect_identical(fit$selected, "dose.mg")
})

test_that("a constant column gets 0 and leaves the scaling on", {
  fit <- plain(y ~ dose.mg + age + k, transform(tiny, k = 1))
  expect_close(coef(fit), c(6.136168, 0.32, 1.4, 0))
})

test_that("awkward names and matrix columns pass through", {
  data <- stats::setNames(tiny, c("y (m/s)", "stop('evaluated')", "gr\u00f6\u00dfe", "a site"))
  fit <- plain(`y (m/s)` ~ ., data)
  expect_close(coef(fit), coef(plain(y ~ ., tiny)), 1e-12)
  expect_equal(predict(fit, data), fitted(fit))
  x <- as.matrix(tiny[2:3])
  expect_close(predict(plain(tiny$y ~ x, NULL), list(x = x[1:2, ]))[1], 13.536168)
})

test_that("the fit prints, summarises and plots", {
  fit <- sparsesvr(mpg ~ ., mtcars, cost = 0.3)
  expect_output(print(fit), "1 of 10 variables selected")
  expect_output(print(summary(fit)), "32 used, 0 dropped")
  expect_identical(rownames(summary(fit)$coefficients), c("(Intercept)", "wt"))
  expect_equal(summary(fit)$r.squared, 1 - sum(residuals(fit)^2) / (31 * var(mtcars$mpg)))
  expect_draws(plot(fit, xlab = quote(hat(y))))
})

test_that("the summary warns against ranking a factor's standardised slope among the others", {
  said <- function(formula, ...) toString(capture.output(summary(plain(formula, cars, ...))))
  expect_match(said(mpg ~ wt + cyl), "A factor's own columns are not scaled")
  expect_no_match(said(mpg ~ wt + hp:cyl), "not scaled")
  expect_no_match(said(mpg ~ wt + cyl, scale = FALSE), "not scaled")
})
