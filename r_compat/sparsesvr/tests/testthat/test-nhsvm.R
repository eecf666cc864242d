test_that("R's predictions are Python's, for each kernel and rule", {
  train <- iris[seq(1, 150, 2), ]
  model <- in_python("ConeNHSVM", "Species ~ .", train)
  # reticulate cannot convert text that pandas holds in Arrow.
  their_classes <- reticulate::py_eval("lambda fit, new: fit.predict(new).tolist()")
  settings <- list(
    list(),
    list(penalty = "al0", theta = 30, threshold = c(0.5, 0, -0.5)),
    list(class_weight = c(1, 20, 1)),
    list(rule = "nearest", eta = c(0.2, 0.4, 0.5)),
    list(kernel = "radial", gamma = 0.5, rule = "nearest"),
    list(kernel = "radial", landmarks = 20),
    list(kernel = "polynomial", degree = 2, coef0 = 1)
  )
  for (options in settings) {
    fit <- do.call(nhsvm, c(list(Species ~ ., train), options))
    theirs <- do.call(model$fit, options)
    decisions <- as.matrix(theirs$decision_function(iris))
    expect_close(predict(fit, iris, type = "decision"), decisions, 1e-8)
    expect_identical(as.character(predict(fit, iris)), their_classes(theirs, iris))
    expect_close(predict(fit, iris, type = "prob"), as.matrix(theirs$predict_proba(iris)), 1e-8)
    expect_identical(predict(fit), fitted(fit))
    expect_identical(predict(fit, type = c("class", "decision")), fitted(fit))
  }
})

test_that("linear planes are in the data's units, and named etas find their class", {
  fit <- nhsvm(am ~ wt + hp, mtcars, eta = c("1" = 0.4, "0" = 0.2))
  expect_identical(fit$eta, c("0" = 0.2, "1" = 0.4))
  heights <- cbind(1, mtcars$wt, mtcars$hp) %*% coef(fit)
  expect_close(heights[, "0"] - heights[, "1"], predict(fit, mtcars, type = "decision"), 1e-9)
})

test_that("labels keep their levels, and a missing value gives a missing class", {
  data <- transform(iris[51:150, ], Species = factor(Species, rev(levels(Species))))
  data$Petal.Width[2] <- NA
  fit <- nhsvm(Species ~ ., data, na.action = na.exclude)
  predicted <- predict(fit, data)
  expect_identical(levels(predicted), levels(data$Species))
  expect_identical(predicted, fitted(fit))
  expect_identical(unname(which(is.na(predicted))), 2L)
  expect_gt(mean(predicted == data$Species, na.rm = TRUE), 0.9)
  expect_equal(summary(fit)$accuracy, mean(predicted == data$Species, na.rm = TRUE))
})

test_that("an eta that cannot be met is an error that gives the largest that can", {
  two <- iris[51:150, ]
  error <- expect_error(nhsvm(Species ~ ., two, eta = 0.99), class = "InfeasibleError")
  expect_true(nhsvm(Species ~ ., two, eta = 0.95 * error$max_eta)$converged)
  expect_refusal(nhsvm(mpg ~ ., mtcars), "For numbers use sparsesvr")
  expect_refusal(nhsvm(Species ~ ., iris[1:50, ]), "only one class")
  expect_refusal(nhsvm(Species ~ ., iris, kernel = tcrossprod), "kernel must be a vector")
})

test_that("a tuned fit prints, summarises and plots", {
  etas <- list(0.2, 1:3 / 9)
  fit <- nhsvm(Species ~ ., iris, tune = TRUE, folds = 3, theta = c(1, 10), eta = etas)
  expect_setequal(fit$tuning_table$theta, c(1, 10))
  expect_output(print(fit), "Kernel: +linear")
  expect_output(print(summary(fit)), "3-fold cross-validation")
  expect_draws(plot(fit, pair = "setosa/virginica"))
})

test_that("a prediction has the outcome's type", {
  manual <- mtcars$am == 1
  words <- ifelse(manual, "manual", "automatic")
  outcomes <- list(manual, as.integer(manual), mtcars$am, words, ordered(words))
  right <- fitted(nhsvm(mtcars[c("wt", "hp")], factor(words))) == words
  for (outcome in outcomes) {
    predicted <- predict(nhsvm(mtcars[c("wt", "hp")], outcome), mtcars)
    expect_identical(class(predicted), class(outcome))
    expect_identical(unname(predicted == outcome), unname(right))
  }
})

test_that("the soft-margin model is Python's", {
  theirs <- in_python("NHSVM", "Species ~ .", iris)$fit(c2 = 5)
  fit <- nhsvm(Species ~ ., iris, method = "soft", c2 = 5)
  expect_close(predict(fit, iris, "decision"), as.matrix(theirs$decision_function(iris)), 1e-8)
  expect_output(print(summary(fit)), "c2 = 5")
})

test_that("the regions are drawn over any two columns", {
  fit <- nhsvm(Species ~ ., iris)
  expect_draws(plot(fit))
  expect_draws(plot(fit, formula = Sepal.Width ~ Petal.Length, slice = list(Petal.Width = 1)))
  expect_draws(plot(nhsvm(am ~ wt, mtcars)))
  expect_refusal(plot(fit, formula = Sepal.Width ~ height), "two of Sepal.Length")
  expect_refusal(plot(fit, iris), "holds its data")
})

test_that("AL0 leaves one equation in the variables that it keeps", {
  two <- droplevels(iris[51:150, ])
  fit <- nhsvm(Species ~ ., two, penalty = "al0", theta = 100, threshold = 0.3)
  expect_lt(length(fit$selected), 4)
  values <- predict(fit, two[fit$selected], type = "decision")
  expect_close(model.matrix(fit) %*% coef(fit, type = "boundary"), values, 1e-9)
  expect_output(print(summary(fit)), "Threshold: +versicolor/virginica 0.3")
  expect_draws(plot(fit))
})

test_that("probabilities are there unless they were declined or cannot be calibrated", {
  fit <- nhsvm(am ~ wt + hp, mtcars, class_weight = c("1" = 3))
  chances <- predict(fit, transform(mtcars, wt = replace(wt, 1, NA)), type = "prob")
  expect_identical(colnames(chances), c("0", "1"))
  expect_equal(unname(rowSums(chances)), c(NA, rep(1, 31)))
  expect_identical(fitted(fit)[-1] == 1, 3 * chances[-1, 2] > chances[-1, 1])
  declined <- nhsvm(am ~ wt, mtcars, probability = FALSE)
  expect_refusal(predict(declined, type = "prob"), "no probabilities")
  scant <- nhsvm(Species ~ ., iris[1:51, ])
  expect_refusal(predict(scant, type = "prob"), "enough rows.*'versicolor', has 1")
})

test_that("a class that is a level NA is predicted like any other", {
  named <- nhsvm(Species ~ ., iris)
  data <- transform(iris, Species = addNA(factor(Species, levels(Species)[1:2])))
  fit <- nhsvm(Species ~ ., data)
  expect_identical(as.integer(fitted(fit)), as.integer(fitted(named)))
  expect_identical(c(summary(fit)$confusion), c(summary(named)$confusion))
})
