test_that("the error is that of fits to the other folds", {
  folds <- rep_len(c("b", "a", "c"), nrow(airquality))
  cv <- cv.sparsesvr(Ozone ~ ., airquality, folds = folds, cost = c(0.3, 3), loss = "squared")
  errors <- unlist(lapply(unique(folds), function(fold) {
    fit <- sparsesvr(Ozone ~ ., airquality[folds != fold, ], cost = 3, response_scale = "mad")
    airquality$Ozone[folds == fold] - predict(fit, airquality[folds == fold, ])
  }))
  expect_equal(cv$table$error[2], mean(errors[rownames(na.omit(airquality))]^2), tolerance = 1e-6)
  again <- cv.sparsesvr(Ozone ~ ., airquality, folds = cv$folds, cost = c(0.3, 3), loss = "squared")
  expect_identical(again$table, cv$table)
})

test_that("set.seed fixes the folds, and a seed gives Python's", {
  folds <- function(state) {
    set.seed(state)
    cv.sparsesvr(mpg ~ ., mtcars, cost = 1, folds = 3)$folds
  }
  expect_identical(folds(1), folds(1))
  expect_false(identical(folds(1), folds(2)))
  theirs <- in_python("SparseSVR", "mpg ~ .", mtcars)$cross_validate(3, seed = 7, n_grid = 6)
  cv <- cv.sparsesvr(mpg ~ ., mtcars, folds = 3, seed = 7, n_grid = 6)
  expect_close(cv$table$error, theirs$table$error, 1e-9)
  expect_close(coef(cv, "min"), theirs$select("min")$params, 1e-9)
})

test_that("the methods use the rule's fit", {
  cv <- cv.sparsesvr(mpg ~ ., mtcars, penalty = "aal0", c = c(0.1, 1), n_grid = 8, seed = 0)
  expect_identical(cv$chosen[["min"]], which.min(cv$table$error))
  expect_identical(cv$fits$`1se`$options$cost, cv$table$cost[cv$chosen[["1se"]]])
  expect_equal(predict(cv, mtcars, rule = "min"), fitted(cv$fits$min))
  expect_equal(predict(cv), fitted(cv))
  expect_close(fitted(cv) + residuals(cv), mtcars$mpg)
  expect_output(print(cv), "10-fold")
  expect_output(print(summary(cv)), "1se rule")
  expect_draws(plot(cv))
  expect_identical(coef(cv, s = "lambda.min"), coef(cv$fits$min))
  expect_identical(predict(cv, newx = mtcars, s = "lambda.1se"), predict(cv$fits$`1se`, mtcars))
  expect_refusal(coef(cv, s = 0.1), "s must name a rule")
  expect_refusal(coef(cv, "best"), "rule must be")
  expect_refusal(cv.sparsesvr(mpg ~ ., mtcars, nfolds = 5), "Did you mean 'folds'")
})

test_that("a script that used workers ends with nothing left behind", {
  for (n_jobs in 1:2) {
    output <- in_new_process(
      cat(class(cv.sparsesvr(mpg ~ ., mtcars, n_jobs = as.integer(commandArgs(TRUE))))[1]), n_jobs
    )
    expect_identical(output, "cv.sparsesvr")
  }
})

test_that("a fork can use workers before and after its parent has, and leaves none behind", {
  skip_on_os("windows")
  output <- in_new_process({
    errors <- function() cv.sparsesvr(mpg ~ ., mtcars, cost = 1:2, seed = 1, n_jobs = 2)$table
    in_fork <- function() parallel::mccollect(parallel::mcparallel(errors()))[[1]]
    setTimeLimit(elapsed = 120)
    cat(length(unique(list(in_fork(), errors(), in_fork(), errors()))))
  })
  expect_identical(output, "1")
})

test_that("only a row that is fitted needs a fold", {
  folds <- ifelse(is.na(airquality$Ozone), NA, 1:3)
  errors <- function(...) cv.sparsesvr(Ozone ~ Temp + Wind, ..., cost = 1)$table
  known <- !is.na(folds)
  expect_equal(errors(airquality, folds = folds), errors(airquality[known, ], folds = folds[known]))
  expect_refusal(errors(airquality, folds = replace(folds, 1, NA)), "folds must not be NA")
})
