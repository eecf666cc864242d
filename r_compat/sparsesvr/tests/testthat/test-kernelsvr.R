test_that("each kernel predicts what e1071 does", {
  skip_if_not_installed("e1071")
  settings <- list(
    list(), list(cost = 5, gamma = 0.3), list(kernel = "polynomial", degree = 2, coef0 = 1),
    list(kernel = "linear")
  )
  for (options in settings) {
    data <- list(mpg ~ ., cars[-(1:6), ])
    theirs <- do.call(e1071::svm, c(data, options, tolerance = 1e-9))
    fit <- do.call(kernelsvr, c(data, options))
    expect_close(predict(fit, cars), predict(theirs, cars), 1e-3)
    expect_identical(fit$index, theirs$index)
    expect_close(coef(fit, scaled = TRUE), c(-theirs$rho, theirs$coefs), 1e-3)
  }
})

test_that("a fit with no support vectors predicts a constant", {
  expect_warning(fit <- kernelsvr(y ~ ., tiny, epsilon = 9))
  expect_equal(unname(predict(fit, tiny)), rep(mean(range(tiny$y)), 8))
})

test_that("a tuned fit holds its table, and prints, summarises and plots", {
  fit <- kernelsvr(mpg ~ ., mtcars, tune = TRUE, folds = 3, cost = c(1, 10), gamma = c(0.01, 0.1))
  best <- fit$tuning_table[which.min(fit$tuning_table$error), ]
  expect_identical(c(fit$options$cost, fit$kernel$gamma), c(best$cost, best$gamma))
  expect_output(print(fit), "radial, gamma")
  expect_output(print(summary(fit)), "3-fold")
  expect_draws(plot(fit))
})

test_that("factors alone warn of the response's units, and tuning allows for them", {
  expect_warning(kernelsvr(1000 * count ~ spray, InsectSprays), "is not standardised")
  tuned <- kernelsvr(1000 * count ~ spray, InsectSprays, tune = TRUE)
  expect_close(fitted(tuned) / 1000, with(InsectSprays, ave(count, spray, FUN = median)), 2)
})
