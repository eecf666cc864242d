set.seed(1)
plane <- data.frame(u = runif(200, -2, 2), v = runif(200, -2, 2), w = rnorm(200))
gross <- transform(plane, y = 2 * u + v + w / 2 + c(9999, 5, rep(0, 198)))

test_that("a path marks only the choices that are on the curves it draws", {
  set.seed(12)
  x <- matrix(rnorm(60 * 20), 60)
  y <- drop(x[, 1:6] %*% c(2, 1, 0.5, 0.4, 0.3, 0.3)) + rnorm(60)
  path <- path.sparsesvr(x, y, penalty = "aal0", c = c(0.1, 10))
  chosen <- path$table[path$chosen, ]
  expect_equal(chosen$c, c(10, 0.1))
  expect_equal(drawn(plot(path), "abline")[[1]][[4]], chosen$cost[1])
  expect_match(drawn(plot(path), "title")[[1]][[3]], "cost, at c = 10")
})

test_that("a path's axis says whether its coefficients are standardised", {
  label <- function(...) drawn(plot(path.sparsesvr(..., n_grid = 4)), "title")[[1]][[4]]
  expect_identical(label(mpg ~ wt + hp, mtcars), "Standardised coefficient")
  expect_identical(label(mpg ~ wt + hp, mtcars, scale = FALSE), "Coefficient")
})

test_that("one gross response does not flatten the held-out error", {
  cv <- cv.sparsesvr(y ~ u + v, gross, n_grid = 6, seed = 1)
  limits <- drawn(plot(cv), "plot_window")[[1]][[2]]
  expect_lt(diff(limits), 2 * diff(range(cv$table$error)))
  expect_match(drawn(plot(cv), "title")[[1]][[2]], "cut off")
})

test_that("one gross row does not hide the other outliers", {
  fit <- sparsesvr(y ~ u + v, gross, tune = TRUE)
  residuals <- outliers(fit)$residual
  for (which in c("qq", "outliers")) {
    heights <- dots(plot(fit, which))[[1]]$y
    expect_gt(heights[2] / heights[1], 0.25)
    expect_equal(heights[-(1:2)], residuals[-(1:2)])
    expect_equal(dots(plot(fit, which, ylim = c(0, 3e4)))[[1]]$y, residuals)
  }
})

test_that("the labels of odd rows that lie together are joined", {
  twins <- data.frame(x = c(1:40, 20, 20, 30), y = c(sin(1:40), 20, 20, -20))
  fit <- sparsesvr(y ~ x, twins, penalty = "none")
  labels <- function(...) unlist(lapply(drawn(plot(fit, "outliers", ...), "text"), `[[`, 2))
  expect_setequal(intersect(labels(), c(41:43, "41, 42")), c("41, 42", "43"))
  expect_length(labels(top = 0), length(labels()) - 2)
})

test_that("a compressed axis keeps the reference line among the rows, and the user's style", {
  fit <- sparsesvr(y ~ u + v, gross, penalty = "none")
  layers <- lapply(drawn(plot(fit, "qq"), "plotXY"), function(call) stats::median(call[[1]]$y))
  expect_equal(layers[[2]], layers[[1]], tolerance = 1e-3)
  expect_identical(rev(drawn(plot(fit, "qq", las = 1), "axis"))[[1]]$las, 1)
})

test_that("rows of weight 0 are not drawn", {
  weights <- rep(0:1, c(2, 198))
  fit <- sparsesvr(y ~ u + v, gross, weights = weights)
  expect_equal(dots(plot(fit))[[1]]$y, unname(residuals(fit)[-(1:2)]))
  fit <- nhsvm(u + w > 0 ~ u + v, gross, weights = weights, probability = FALSE)
  expect_equal(dots(plot(fit, formula = v ~ u))[[1]]$x, gross$u[-(1:2)])
  expect_identical(sum(vapply(dots(plot(fit, pair = 1)), nrow, 0L)), 198L)
})

test_that("the regions are what predict() gives, if the terms need only the two axes", {
  plane$inside <- with(plane, u^2 + u * v + v^2 < 1.5)
  for (formula in c(inside ~ u * v + I(u^2) + I(v^2), inside ~ u + v + abs(u):poly(v, 2))) {
    fit <- nhsvm(formula, plane, probability = FALSE)
    image <- drawn(plot(fit, formula = v ~ u), "image")[[1]]
    centres <- lapply(image[1:2], function(edges) edges[-1] - diff(edges) / 2)
    grid <- expand.grid(u = centres[[1]], v = centres[[2]])
    among <- pmax(abs(grid$u), abs(grid$v)) < 1.8
    expect_equal(image[[3]][among] == 1, unname(predict(fit, grid[among, ])))
    expect_null(drawn(plot(fit, formula = v ~ u), "title")[[1]][[2]])
  }
})

test_that("a slice that parts from the fit says so", {
  fit <- nhsvm(w > 0 ~ u + v + w, plane, probability = FALSE)
  expect_match(drawn(plot(fit, formula = v ~ u), "title")[[1]][[2]], "% of the rows lie outside")
})

test_that("the regions are drawn where a term has no value beyond the rows, or between them", {
  counts <- data.frame(u = 1:26, v = 1:2, high = 1:26 + plane$w[1:26] > 9)
  whole <- function(u) if (all(u %in% 1:26)) u^2 else stop("Not a count.")
  hinge <- Vectorize(function(u) if (u > 5) u else 0)
  for (term in c("log(u)", "hinge(u)", "whole(u)", "u:factor(v)")) {
    fit <- nhsvm(stats::reformulate(c("u", "v", term), "high"), counts, probability = FALSE)
    expect_gt(mean(!is.na(drawn(plot(fit, formula = v ~ u), "image")[[1]][[3]])), 0.8)
  }
})

test_that("long names and many classes stay on the page", {
  named <- stats::setNames(gross[-1, ], c(strrep(c("u", "v", "w"), 70), "y"))
  labels <- drawn(plot(average.sparsesvr(y ~ ., named, n_draws = 200, seed = 1)), "axis")
  expect_lt(labels[[length(labels)]]$cex.axis, 0.6)
  classes <- interaction(iris$Species, c("from the north", "from the south"))
  fit <- nhsvm(iris[3:4], classes, method = "soft", probability = FALSE)
  symbols <- dots(plot(fit))[[2]]$x
  limits <- drawn(plot(fit), "plot_window")[[1]][[1]]
  expect_length(symbols, 6)
  expect_true(all(symbols > limits[1] & symbols < limits[2]))
})
