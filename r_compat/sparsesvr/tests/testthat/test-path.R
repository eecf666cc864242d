test_that("the path is Python's, and answers for all its fits or for one", {
  theirs <- in_python("SparseSVR", "mpg ~ .", mtcars)$fit_path(n_grid = 6)
  path <- path.sparsesvr(mpg ~ ., mtcars, n_grid = 6)
  expect_close(coef(path), t(theirs$params), 1e-9)
  expect_close(coef(path, s = "bic"), theirs$select("bic")$params, 1e-9)
  expect_close(predict(path, mtcars), model.matrix(mpg ~ ., mtcars) %*% coef(path), 1e-9)
  expect_equal(predict(path), predict(path, newx = as.matrix(mtcars)))
  expect_equal(predict(path, mtcars, "ebic"), fitted(path))
  expect_output(print(path), "path of 6 fits")
  expect_output(print(summary(path)), "EBIC")
  expect_draws(plot(path))
})

test_that("stability is Python's", {
  theirs <- in_python("SparseSVR", "mpg ~ .", mtcars)$stability(8, seed = 3, cost = 1)
  stable <- stability.sparsesvr(mpg ~ ., mtcars, n_resamples = 8, seed = 3, cost = 1)
  expect_close(stable$frequency, theirs, 1e-12)
  expect_identical(rownames(summary(stable))[1], names(which.max(stable$frequency)))
  expect_output(print(stable), "8 subsets")
  expect_draws(plot(stable))
})

test_that("least squares with almost no penalty is lm", {
  fit <- plain(mpg ~ wt + hp, mtcars, method = "ols", lam = 1e-9)
  expect_equal(coef(fit), coef(lm(mpg ~ wt + hp, mtcars)), tolerance = 1e-6)
  expect_output(print(summary(fit)), "lam = 1e-09")
  expect_draws(plot(path.sparsesvr(mpg ~ ., mtcars, method = "ols", n_grid = 4)))
})

test_that("the criteria count a factor's slopes as lm does", {
  for (formula in c(len ~ supp + dose, len ~ supp:factor(dose))) {
    path <- path.sparsesvr(formula, ToothGrowth, method = "ols", lam = 1e-6)
    slopes <- (path$table$bic - path$table$deviance) / log(60)
    expect_equal(slopes, lm(formula, ToothGrowth)$rank - 1)
  }
})
