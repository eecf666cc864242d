test_that("a fit answers R's questions as lm does", {
  fit <- sparsesvr(mpg ~ ., cars[1:4], contrasts = "treatment", weights = hp / 100)
  theirs <- lm(mpg ~ ., cars[1:4], weights = hp / 100)
  expect_identical(format(formula(fit)), format(formula(theirs)))
  expect_equal(model.matrix(fit), model.matrix(theirs), ignore_attr = "contrasts")
  expect_equal(model.frame(fit), model.frame(theirs), ignore_attr = "terms")
  expect_equal(model.frame(fit, data = cars[3:1, ]), cars[3:1, 1:4], ignore_attr = "terms")
  expect_equal(weights(fit), weights(theirs))
  expect_warning(expect_identical(fitted(fit, type = "response"), fitted(fit)), "disregarded")
  expect_warning(expect_identical(residuals(fit, level = 0), residuals(fit)), "disregarded")
  expect_equal(residuals(fit, type = "pearson"), residuals(fit) * sqrt(cars$hp / 100))
  expect_identical(predict(fit, cars, type = "response"), predict(fit, cars))
  expect_identical(predict(fit, type = "coefficients"), coef(fit))
})

test_that("residuals that a fit does not have give a warning, and what they gave in 0.1.0", {
  fit <- plain(mpg ~ wt + hp, mtcars)
  for (type in list("studentised", "partial", NULL, 1)) {
    expect_warning(given <- residuals(fit, type = type), "These are the response residuals")
    expect_equal(given, mtcars$mpg - fitted(fit))
  }
  expect_warning(expect_null(residuals(nhsvm(am ~ wt, mtcars))), "has no residuals")
})

test_that("only support vectors lie beyond the tube", {
  fit <- plain(mpg ~ wt + hp, mtcars, epsilon = 0.4)
  beyond <- residuals(fit, "tube")
  expect_equal(abs(beyond), pmax(abs(residuals(fit)) - 0.4 * sd(mtcars$mpg), 0))
  expect_true(all(beyond[-fit$index] == 0))
})

test_that("update changes the formula, an option or the data", {
  extra <- sin(1:32)
  fit <- sparsesvr(mpg ~ wt + hp, mtcars)
  expect_equal(coef(update(fit, . ~ . + extra)), coef(sparsesvr(mpg ~ wt + hp + extra, mtcars)))
  expect_equal(coef(update(fit, cost = 9)), coef(sparsesvr(mpg ~ wt + hp, mtcars, cost = 9)))
  from_xy <- sparsesvr(mtcars[c("wt", "hp")], mtcars$mpg)
  expect_equal(coef(update(from_xy, y = -mtcars$mpg)), -coef(fit))
  k <- 1
  fit <- sparsesvr(mpg ~ I(wt^k), mtcars)
  expect_silent(update(fit, . ~ .))
  k <- 2
  expect_warning(update(fit, . ~ .), "'k' keeps the value that it had")
})

test_that("an update keeps the name of an unpenalised interaction", {
  fit <- sparsesvr(mpg ~ wt * hp + qsec, mtcars, unpenalized = "wt:hp")
  expect_contains(update(fit, . ~ . - wt)$selected, "wt:hp")
})

test_that("an update of an option finds the constants of a fit that was made elsewhere", {
  make <- function(power) do.call("sparsesvr", list(mpg ~ I(wt^power), mtcars))
  direct <- sparsesvr(mpg ~ I(wt^2), mtcars, cost = 2)
  expect_equal(fitted(update(make(2), cost = 2)), fitted(direct))
  power <- 3
  expect_warning(update(make(2), cost = 2), "'power' is not what it was")
  y <- mtcars$mpg
  fit <- sparsesvr(y ~ wt, mtcars)
  y <- -y
  expect_equal(coef(expect_silent(update(fit))), -coef(fit))
})

test_that("update keeps the constants that a basis or the response was made with", {
  fits <- lapply(2:3, function(k) sparsesvr(I(mpg^(1 / k)) ~ splines::ns(hp, df = k), mtcars))
  direct <- sparsesvr(I(mpg^(1 / 2)) ~ splines::ns(hp, df = 2) + wt, mtcars)
  expect_equal(fitted(update(fits[[1]], . ~ . + wt)), fitted(direct))
  k <- 3
  expect_warning(updated <- update(fits[[1]], . ~ .), "'k' is not what it was in the fit")
  expect_equal(fitted(updated), fitted(fits[[2]]))
})

test_that("a list, a matrix or an omitted argument beside the formula is not kept", {
  make <- function(shift, logged = FALSE) {
    given <- list(mpg = mtcars$mpg, ballast = numeric(1e5))
    w <- matrix(1, 32, 1e4)
    sparsesvr((if (logged) log(given$mpg + shift) else given$mpg) ~ wt, mtcars, weights = w[, 1])
  }
  expect_lt(length(serialize(make(), NULL)), 2e4)
  skip_if_not_installed("broom")
  expect_false(".resid" %in% names(broom::augment(make(), newdata = mtcars[32:1, ])))
})

test_that("update finds the weights and the subset of a fit that was made elsewhere", {
  make <- function(w, keep) sparsesvr(mpg ~ wt, mtcars, weights = w, subset = keep & cyl > 4)
  fit <- make(mtcars$gear, mtcars$hp < 300)
  direct <- sparsesvr(mpg ~ wt + hp, mtcars, weights = gear, subset = hp < 300 & cyl > 4)
  expect_equal(coef(update(fit, . ~ . + hp)), coef(direct))
  w <- mtcars$carb
  expect_warning(update(fit, . ~ . + hp), "'w' is not what it was in the fit")
  expect_silent(reweighted <- update(fit, . ~ . + hp, weights = w))
  expect_equal(weights(reweighted), with(mtcars, carb[hp < 300 & cyl > 4]))
  w <- NULL
  expect_warning(expect_null(weights(update(fit, . ~ .))), "'w' is not what it was")
})

test_that("augment transforms a new response as the fit did", {
  skip_if_not_installed("broom")
  fit <- (function(transformed, k) sparsesvr(transformed(mpg + k) ~ wt + hp, mtcars))(log, 1)
  expect_equal(broom::augment(fit, newdata = mtcars)$.resid, unname(residuals(fit)))
  expect_false(".resid" %in% names(broom::augment(fit, newdata = mtcars[-1])))
})

test_that("tidy warns of a request that it ignores, but not of a default", {
  skip_if_not_installed("broom")
  for (make in c(sparsesvr, path.sparsesvr, average.sparsesvr, nhsvm)) {
    fit <- make(vs ~ mpg + wt, mtcars)
    expect_warning(broom::tidy(fit, exponentiate = TRUE), "ignores 'exponentiate'")
    expect_silent(broom::tidy(fit, exponentiate = FALSE, conf.int = FALSE, conf.level = 0.9))
  }
})

test_that("a summary of the fitted rows does not pass for one of new rows", {
  skip_if_not_installed("generics")
  for (make in c(sparsesvr, kernelsvr, nhsvm)) {
    fit <- make(vs ~ mpg + wt, mtcars)
    expect_warning(summary(fit, newdata = mtcars), "ignores 'newdata'")
    expect_warning(generics::glance(fit, newdata = mtcars), "ignores 'newdata'")
  }
  path <- path.sparsesvr(mpg ~ wt + hp, mtcars)
  expect_warning(generics::glance(path, newdata = mtcars), "ignores 'newdata'")
})

test_that("parsnip and caret get a probability of 0 for a level with no rows", {
  skip_if_not_installed("parsnip")
  two <- iris[51:150, ]
  ours <- nhsvm(Species ~ ., two)
  expected <- unname(cbind(0, predict(ours, type = "prob")))
  fit <- parsnip::fit(parsnip::svm_linear("classification", "sparsesvr"), Species ~ ., two)
  expect_equal(unname(as.matrix(predict(fit, two, type = "prob"))), expected)
  expect_equal(unname(as.matrix(caret_sparsesvr("nhsvm")$prob(ours, two))), expected)
})

test_that("a path has its weights", {
  expect_equal(weights(path.sparsesvr(mpg ~ wt, mtcars, weights = gear, n_grid = 2)), mtcars$gear)
})

test_that("augment finds the fitted rows in another order, or says that it cannot", {
  skip_if_not_installed("broom")
  fit <- sparsesvr(mpg ~ wt, mtcars, subset = order(wt))
  expect_equal(broom::augment(fit, data = mtcars)$.fitted, unname(predict(fit, mtcars)))
  expect_warning(broom::augment(fit, data = as.list(mtcars)), "in another order")
  logs <- sparsesvr(log(mpg) ~ log(wt), mtcars, subset = order(wt))
  expect_equal(broom::augment(logs, data = mtcars)$.fitted, unname(predict(logs, mtcars)))
  expect_warning(broom::augment(logs, data = as.list(mtcars)), "in another order")
  ranks <- sparsesvr(rank(Temp) ~ log(Ozone), airquality)
  expect_silent(broom::augment(ranks, data = airquality[!is.na(airquality$Ozone), ]))
})

test_that("augment notices rows that are sorted anew within groups", {
  skip_if_not_installed("broom")
  grouped <- as.list(mtcars[order(mtcars$am), ])
  fit <- sparsesvr(log(mpg) ~ log(wt) + am, grouped)
  expect_silent(broom::augment(fit, data = grouped))
  sorted <- as.list(mtcars[order(mtcars$am, mtcars$wt), ])
  expect_warning(broom::augment(fit, data = sorted), "in another order")
  above <- nhsvm(I(mpg > ave(mpg, cyl)) ~ wt, mtcars, subset = hp > 90)
  expect_silent(broom::augment(above, data = mtcars[mtcars$hp > 90, ]))
})

test_that("augment takes the subset itself, renumbered and with its incomplete rows", {
  skip_if_not_installed("broom")
  fit <- sparsesvr(Ozone ~ Temp, airquality, subset = Month > 5, na.action = na.exclude)
  summer <- as.list(airquality[airquality$Month > 5, ])
  expect_equal(broom::augment(fit, data = summer)$.fitted, unname(fitted(fit)))
})

test_that("a new row's response is centred as the fitted ones were", {
  skip_if_not_installed("broom")
  fit <- sparsesvr(I(mpg - mean(mpg)) ~ wt, mtcars)
  expect_equal(broom::augment(fit, newdata = mtcars[1:3, ])$.resid, unname(residuals(fit)[1:3]))
})

test_that("tidy takes the options of coef", {
  skip_if_not_installed("broom")
  path <- path.sparsesvr(mpg ~ ., mtcars, n_grid = 8)
  expect_identical(
    broom::tidy(path, TRUE, s = "ebic", scaled = TRUE)$estimate,
    unname(coef(path, s = "ebic", scaled = TRUE))
  )
  expect_identical(broom::tidy(path, TRUE, scaled = TRUE)$estimate, c(coef(path, scaled = TRUE)))
})

test_that("geom_smooth draws the fit, with its default se = TRUE", {
  skip_if_not_installed("ggplot2")
  picture <- ggplot2::ggplot(mtcars, ggplot2::aes(wt, mpg)) +
    ggplot2::geom_smooth(method = sparsesvr, formula = y ~ x)
  expect_silent(line <- ggplot2::layer_data(picture))
  expect_close(line$y, predict(sparsesvr(mpg ~ wt, mtcars), data.frame(wt = line$x)))
  picture <- ggplot2::ggplot(mtcars, ggplot2::aes(wt, mpg)) +
    ggplot2::geom_smooth(method = average.sparsesvr, formula = y ~ x, method.args = list(seed = 0))
  band <- ggplot2::layer_data(picture)
  expect_true(all(band$ymin < band$y & band$y < band$ymax))
})

test_that("broom tidies, glances at and augments each kind of fit", {
  skip_if_not_installed("broom")
  fit <- sparsesvr(Ozone ~ ., airquality, cost = 0.3)
  expect_s3_class(broom::tidy(fit), "tbl_df")
  expect_identical(broom::tidy(fit)$term, c("(Intercept)", fit$selected))
  expect_identical(broom::tidy(fit, return_zeros = TRUE)$estimate, unname(coef(fit)))
  expect_equal(broom::glance(fit)$rmse, sqrt(mean(residuals(fit)^2)))
  expect_identical(broom::augment(fit)$.resid, unname(residuals(fit)))
  whole <- broom::augment(fit, data = airquality)
  expect_identical(is.na(whole$.fitted), !complete.cases(airquality))
  new <- broom::augment(fit, newdata = airquality[1:3, ])
  expect_equal(new$.resid, unname(residuals(fit)[1:3]))
  expect_null(broom::augment(fit, newdata = airquality[1:3, -1])[[".resid"]])

  path <- path.sparsesvr(mpg ~ ., mtcars, n_grid = 4)
  expect_identical(nrow(broom::tidy(path)), sum(coef(path) != 0))
  expect_identical(unique(broom::tidy(path)$cost), path$table$cost)
  cv <- cv.sparsesvr(mpg ~ ., mtcars, cost = c(0.3, 3), folds = 3, seed = 0)
  expect_identical(broom::tidy(cv)$error, cv$table$error)
  expect_identical(broom::glance(cv, "min")$cost, cv$table$cost[which.min(cv$table$error)])
  expect_identical(broom::augment(cv)$.rownames, rownames(mtcars))

  classifier <- nhsvm(Species ~ ., iris)
  expect_identical(broom::tidy(classifier)$estimate, c(coef(classifier)))
  expect_equal(
    broom::glance(classifier)$accuracy, with(broom::augment(classifier), mean(.fitted == Species))
  )
  calibrated <- nhsvm(Species ~ ., iris, probability = TRUE)
  expect_identical(
    broom::augment(calibrated, newdata = iris[c(1, 150), ], type = "prob")$.fitted.3,
    unname(predict(calibrated, iris[c(1, 150), ], type = "prob")[, "virginica"])
  )
})

test_that("parsnip fits and predicts through the engine", {
  skip_if_not_installed("parsnip")
  model <- parsnip::svm_linear("regression", cost = 3, margin = 0.2) |>
    parsnip::set_engine("sparsesvr", penalty = "aal0")
  ours <- unname(fitted(sparsesvr(mpg ~ ., cars, cost = 3, epsilon = 0.2, penalty = "aal0")))
  fit <- parsnip::fit(model, mpg ~ ., cars)
  expect_equal(predict(fit, cars)$.pred, ours)
  expect_equal(predict(parsnip::fit_xy(model, cars[-1], cars$mpg), cars)$.pred, ours)
  expect_identical(parsnip::tidy(fit)$term[-1], fit$fit$selected)
  counts <- rep(1:2, 16)
  weighted <- parsnip::fit(model, mpg ~ ., cars, case_weights = parsnip::frequency_weights(counts))
  expect_equal(weights(weighted$fit), counts)

  classifier <- parsnip::fit(parsnip::svm_linear("classification", "sparsesvr"), Species ~ ., iris)
  ours <- nhsvm(Species ~ ., iris)
  expect_identical(predict(classifier, iris)$.pred_class, unname(fitted(ours)))
  expect_equal(
    predict(classifier, iris, type = "prob")$.pred_virginica,
    unname(predict(ours, type = "prob")[, "virginica"])
  )

  radial <- parsnip::svm_rbf("regression", "sparsesvr", rbf_sigma = 0.3)
  expect_equal(
    predict(parsnip::fit(radial, mpg ~ ., cars), cars)$.pred,
    unname(fitted(kernelsvr(mpg ~ ., cars, gamma = 0.3)))
  )
})

test_that("a column that hides the weights or the subset is announced", {
  data <- with(mtcars, data.frame(mpg, hp, weights = wt, keep = cyl > 4))
  wrapper <- function(weights, keep) sparsesvr(mpg ~ hp, data, weights = weights, subset = keep)
  expect_warning(wrapper(mtcars$gear, data$keep), "The column 'weights' is used")
  expect_warning(wrapper(data$weights, mtcars$am > 0), "The column 'keep' is used")
  expect_equal(weights(expect_silent(wrapper(data$weights))), mtcars$wt[mtcars$cyl > 4])
  twice <- function(keep) for (i in 1:2) sparsesvr(mpg ~ hp, data, subset = keep)
  expect_silent(twice(keep))
  skip_if_not_installed("parsnip")
  counts <- parsnip::frequency_weights(mtcars$gear)
  model <- parsnip::svm_linear("regression", "sparsesvr")
  expect_warning(parsnip::fit(model, mpg ~ ., data, case_weights = counts), "'weights' is used")
})

test_that("caret's resampled errors are those of our own fits", {
  skip_if_not_installed("caret")
  suppressPackageStartupMessages(library(caret))
  control <- trainControl("cv", index = list(odd = seq(1L, 32L, 2L), even = seq(2L, 32L, 2L)))
  trained <- train(mpg ~ ., mtcars,
    method = caret_sparsesvr(), trControl = control, tuneGrid = data.frame(cost = c(1, 3)),
    epsilon = 0.2
  )
  errors <- vapply(control$index, function(rows) {
    fit <- sparsesvr(mpg ~ ., mtcars[rows, ], cost = 3, epsilon = 0.2)
    mean(abs(mtcars$mpg[-rows] - predict(fit, mtcars[-rows, ])))
  }, 0)
  expect_equal(trained$results$MAE[2], mean(errors))
  expect_identical(predictors(trained), trained$finalModel$selected)

  set.seed(1)
  classes <- train(iris[1:4], iris$Species,
    method = caret_sparsesvr("nhsvm"), tuneLength = 2, metric = "logLoss",
    trControl = trainControl("cv", 2, classProbs = TRUE, summaryFunction = mnLogLoss)
  )
  expect_lt(min(classes$results$logLoss), log(3) / 2)
  expect_gt(mean(predict(classes, iris) == iris$Species), 0.9)
})

test_that("caret's random search tries as many candidates as are asked for", {
  set.seed(1)
  grid <- caret_sparsesvr("kernelsvr")$grid
  sizes <- replicate(8, nrow(grid(mtcars[-1], mtcars$mpg, 1, "random")))
  expect_identical(sizes, rep(1L, 8))
})

test_that("caret's importance is the spread of each variable's part in the fit", {
  skip_if_not_installed("caret")
  x <- cars[c("wt", "cyl", "drat")]
  trained <- caret::train(x, cars$mpg,
    weights = cars$carb, method = caret_sparsesvr(), trControl = caret::trainControl("none"),
    tuneGrid = data.frame(cost = 1), unpenalized = "cyl", variables = "wt"
  )
  slopes <- coef(trained$finalModel)
  spread <- function(part) sqrt(mean(scale(rep(part, cars$carb), scale = FALSE)^2))
  expected <- c(spread(slopes[["wt"]] * x$wt), spread(slopes[paste0("cyl", x$cyl)]), 0)
  expect_gt(min(expected[1:2]), 0)
  expect_equal(caret::varImp(trained, scale = FALSE)$importance[names(x), ], expected)
})

test_that("parsnip and caret can say what to do with a new level", {
  skip_if_not_installed("parsnip")
  seen <- droplevels(cars[cars$cyl != 6, ])
  expected <- predict(kernelsvr(mpg ~ wt + cyl, seen), cars, unseen = "missing")
  expect_identical(unname(is.na(expected)), cars$cyl == 6)
  fit <- parsnip::fit(parsnip::svm_rbf("regression", "sparsesvr"), mpg ~ wt + cyl, seen)
  expect_equal(predict(fit, cars, type = "raw", opts = list(unseen = "missing")), expected)
  expect_equal(caret_sparsesvr("kernelsvr", "missing")$predict(fit$fit, cars), unname(expected))
  classifier <- nhsvm(am ~ wt + cyl, seen)
  probabilities <- caret_sparsesvr("nhsvm", "missing")$prob(classifier, cars)
  expect_identical(is.na(probabilities[[1]]), cars$cyl == 6)
})
