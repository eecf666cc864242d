x <- as.matrix(tiny[2:3])
y <- tiny$y

test_that("x and y give the formula's fit, by name or by position", {
  expect_close(coef(sparsesvr(x = x, y = y, penalty = "none")), e1071_coefficients)
  expect_identical(coef(sparsesvr(x, y = y)), coef(sparsesvr(y ~ dose.mg + age, tiny)))
  expect_identical(coef(plain(tiny[-1], y)), coef(plain(y ~ ., tiny)))
  expect_named(coef(plain(unname(x), y)), c("(Intercept)", "x1", "x2"))
  expect_equal(fitted(nhsvm(iris[1:4], iris$Species)), fitted(nhsvm(Species ~ ., iris)))
})

test_that("newx is matched by name if both sides have names, and else by position", {
  fit <- plain(x, y)
  expect_close(predict(fit, newx = cbind(age = 2, other = 0, dose.mg = 25)), 16.936168)
  expect_close(predict(fit, newx = cbind(25, 2)), 16.936168)
  expect_close(predict(fit, newx = c(age = 2, dose.mg = 25)), 16.936168)
  expect_equal(predict(plain(unname(x), y), tiny[2:3]), fitted(fit))
  expect_equal(predict(plain(x, y, variables = "age"), tiny[3]), predict(plain(x[, 2], y), x[, 2]))
  expect_refusal(predict(fit, newx = cbind(1, 2, 3)), "3 columns, but the model was fitted to 2")
  expect_refusal(predict(fit, newx = cbind(a = 1, b = 2)), "no column 'dose.mg'")
  expect_refusal(predict(fit, x, newx = x), "not both")
})

test_that("weights, subset, folds and missing values follow the rows", {
  data <- transform(airquality, w = Month - 4, fold = Day %% 3)
  from_xy <- cv.sparsesvr(airquality[-1], airquality$Ozone,
    weights = data$w, subset = data$Day > 3, folds = data$fold, cost = 1
  )
  from_formula <- cv.sparsesvr(Ozone ~ . - fold, data,
    weights = w, subset = Day > 3, folds = data$fold, cost = 1
  )
  expect_identical(from_xy$table, from_formula$table)
  resampled <- cv.sparsesvr(y ~ ., tiny, subset = c(1, 1:6), folds = rep(1:2, 4), cost = 1)
  expect_equal(resampled$folds, c(1, 1, 2, 1, 2, 1, 2))
  expect_identical(weights(plain(y ~ ., tiny, weights = tiny$age)), tiny$age)
  expect_length(fitted(sparsesvr(airquality[-1], airquality$Ozone, na.action = na.exclude)), 153)
})

test_that("values that name the rows in another order warn", {
  x <- as.matrix(mtcars[c("wt", "hp")])
  by_car <- function(values) setNames(values, rownames(x))
  y <- by_car(mtcars$mpg)
  expect_warning(sparsesvr(x, sort(y)), "y has the rows' names in another order")
  expect_warning(sparsesvr(x, mtcars[32:1, "mpg", drop = FALSE]), "y has the rows' names")
  expect_warning(sparsesvr(mpg ~ wt, mtcars, weights = rev(by_car(mtcars$gear))), "weights has")
  expect_warning(cv.sparsesvr(x, y, folds = rev(by_car(rep(1:4, 8))), cost = 1), "folds has")
  expect_silent(sparsesvr(x, y, weights = by_car(mtcars$gear)))
  expect_silent(sparsesvr(x[-32, ], y[-1], penalty = "none"))
  expect_silent(sparsesvr(tiny[8:1, 2:3], data.frame(y = rev(tiny$y))))
})

test_that("a model matrix may keep its intercept, as in glmnet", {
  x <- model.matrix(y ~ dose.mg + age, tiny)
  fit <- sparsesvr(x, tiny$y, penalty = "none")
  expect_close(coef(fit), e1071_coefficients)
  expect_equal(predict(fit, newx = x), fitted(fit))
})

test_that("a Matrix is made dense, within the limit", {
  skip_if_not_installed("Matrix")
  sparse <- Matrix::Matrix(x, sparse = TRUE)
  fit <- plain(sparse, y)
  expect_close(coef(fit), e1071_coefficients)
  expect_equal(predict(fit, newx = sparse), fitted(fit))
  vast <- Matrix::sparseMatrix(1, 1, x = 1, dims = c(1e5, 1e5))
  expect_refusal(sparsesvr(vast, numeric(1e5)), "the limit is")
})

test_that("20,000 columns come in as x, and a formula says so", {
  set.seed(1)
  wide <- matrix(rnorm(30 * 20000), 30)
  signal <- 3 * wide[, 17] + rnorm(30, sd = 0.1)
  fit <- sparsesvr(wide, signal, tune = TRUE)
  expect_identical(fit$selected, "x17")
  expect_equal(predict(fit, newx = wide), fitted(fit))
  expect_refusal(sparsesvr(signal ~ ., as.data.frame(wide)), "Give the data as x and y")
})

test_that("a bad x or y is refused with its cause", {
  expect_refusal(sparsesvr(x, y[-1]), "x has 8 rows, but y has 7")
  expect_refusal(sparsesvr(x = x), "both x and y")
  expect_refusal(sparsesvr(y ~ age, tiny, x = x), "both x and y")
  expect_refusal(sparsesvr(x, cbind(y, y)), "one column")
  expect_refusal(sparsesvr(cbind(x, x), y), "duplicate columns")
  expect_refusal(sparsesvr(as.matrix(tiny[-1]), y), "looks numeric")
  expect_refusal(sparsesvr(tiny, y), "x contains the response, as 'y'")
  expect_refusal(sparsesvr(x, y, weights = 1:3), "weights has 3 values")
  expect_refusal(formula(plain(x, y)), "no formula")
})

test_that("a response may be a Matrix of one column", {
  skip_if_not_installed("Matrix")
  x <- Matrix::Matrix(as.matrix(tiny[2:3]), sparse = TRUE)
  y <- Matrix::Matrix(tiny$y)
  expect_close(coef(sparsesvr(x, y, penalty = "none")), e1071_coefficients)
})
