test_that("Python's warnings are R conditions", {
  expect_warning(
    fit <- sparsesvr(y ~ ., tiny, cost = 1e-3), "tune = TRUE",
    class = "EmptyModelWarning"
  )
  expect_identical(fit$selected, character())
  expect_output(print(summary(fit)), "0 of 5")
  expect_warning(fit <- sparsesvr(y ~ ., tiny, max_iter = 2), class = "ConvergenceWarning")
  expect_output(print(fit), "did not converge")
})

test_that("a warning that both of a path's fits give is given once", {
  noise <- transform(tiny, y = c(3, 1, 1, 3, 1, 3, 3, 1))
  said <- capture_warnings(path <- path.sparsesvr(y ~ dose.mg, noise))
  expect_identical(lengths(lapply(unname(path$fits), `[[`, "selected")), c(0L, 0L))
  expect_length(grep("No variable was selected", said), 1)
})

test_that("whole numbers cross, and NAs do not", {
  expect_true(sparsesvr(y ~ ., tiny, max_iter = 1000)$converged)
  expect_refusal(sparsesvr(y ~ ., tiny, max_iter = 1000.5), "max_iter must be a whole number")
  expect_refusal(sparsesvr(y ~ ., tiny, max_iter = NA_integer_), "max_iter must not be NA")
  expect_refusal(sparsesvr(y ~ ., tiny, scale = NA), "scale must not be NA")
  expect_refusal(sparsesvr(y ~ ., tiny, tune = NA), "tune must be TRUE or FALSE")
})

test_that("no argument is ignored", {
  expect_refusal(sparsesvr(y ~ ., tiny, C = 100), "no argument 'C'. Did you mean 'cost'")
  expect_refusal(sparsesvr(y ~ ., tiny, epsilom = 1, tune = TRUE), "Did you mean 'epsilon'")
  expect_refusal(sparsesvr(y ~ ., tiny, 10), "Name each argument")
  expect_refusal(sparsesvr(y ~ ., tiny, cost = 1:2), "cost must be a finite number")
  expect_refusal(sparsesvr(y ~ ., tiny, cost = 2, tune = TRUE), "chooses cost")
  expect_refusal(sparsesvr(y ~ ., tiny, penalty = "none", tune = TRUE), "use cv.sparsesvr")
  expect_refusal(nhsvm(Species ~ ., iris, tol = 1, tune = TRUE), "tol is for tune = FALSE")
  expect_refusal(predict(plain(y ~ ., tiny), data = tiny[1, ]), "no argument 'data'")
  expect_refusal(nhsvm(site ~ age + offset(dose.mg), tiny), "offset")
  expect_warning(plain(y ~ age - 1, tiny), "always fitted")
})

test_that("a bad column is refused by name", {
  with_column <- function(...) sparsesvr(y ~ ., transform(tiny, ...))
  expect_refusal(with_column(age = c(1:7, Inf)), "'age' is Inf in row 8")
  expect_refusal(with_column(y = c(1:7, -Inf)), "'y' is -Inf in row 8")
  expect_refusal(with_column(age = c(1:7, "8,5")), "'age' looks numeric.*8,5")
  expect_refusal(with_column(day = as.Date("2020-01-01") + 1:8), "'day' holds Date")
  expect_refusal(with_column(name = letters[1:8]), "'name' looks like an identifier")
  expect_refusal(with_column(id = 1:8), "'id' looks like an identifier")
  expect_refusal(with_column(site = "a"), "'site' has only the value 'a'")
  expect_refusal(with_column(age = NA), "'age' is missing in 8 rows")
  expect_refusal(with_column(y = 1), "'y' is constant")
  expect_refusal(with_column(y = factor(y)), "'y' must hold numbers")
  expect_refusal(sparsesvr(y ~ ., cbind(tiny, age = 1:8)), "duplicate columns named 'age'")
  saved <- utils::capture.output(utils::write.csv(tiny))
  expect_refusal(sparsesvr(y ~ ., utils::read.csv(text = saved)), "'X' looks like row numbers")
  expect_length(coef(plain(y ~ id + factor(id), transform(tiny, id = 1:8))), 10)
})

test_that("the advice for codes that are text gives lm's fit when it is followed", {
  data <- cbind(mtcars, day = as.Date("2020-01-01") + 0:3 * 400, `a code` = paste(mtcars$gear))
  for (term in c("as.character(cyl)", 'format(day, "%Y")', "format(day)", "`a code`")) {
    refusal <- expect_refusal(sparsesvr(reformulate(term, "mpg"), data), "write factor")
    advised <- reformulate(sub(".* write (.*)[.]$", "\\1", conditionMessage(refusal)), "mpg")
    fit <- plain(advised, data, method = "ols", lam = 1e-9)
    expect_close(fitted(fit), fitted(lm(reformulate(term, "mpg"), data)))
  }
})

test_that("a bad model is refused with its cause", {
  expect_refusal(sparsesvr(tiny), "must be a formula")
  expect_refusal(sparsesvr(y ~ 1, tiny), "no predictors")
  expect_refusal(sparsesvr(y ~ y + age, tiny), "both sides")
  expect_refusal(sparsesvr(cbind(y, age) ~ site, tiny), "one column")
  expect_refusal(sparsesvr(y ~ ., tiny[0, ]), "at least 2 complete rows")
  expect_refusal(sparsesvr(y ~ ., tiny[1, ]), "at least 2 complete rows")
  expect_refusal(sparsesvr(y ~ ., tiny, weights = age - 2), "weights must be .* not negative")
  expect_refusal(sparsesvr(y ~ ., tiny, weights = factor(age)), "weights must be numbers")
})

test_that("bad new data are refused by name", {
  age <- 1:8
  fit <- plain(y ~ ., transform(tiny, site = factor(site, letters[1:4])))
  expect_refusal(predict(fit, tiny[-3]), "no column 'age'")
  expect_refusal(predict(fit, transform(tiny, site = "z")), "'site' has the level 'z'")
  expect_refusal(predict(fit, transform(tiny, site = "d")), "'site' has the level 'd'")
  expect_refusal(predict(fit, transform(tiny, age = factor(age))), "'age' must hold numbers")
  expect_refusal(predict(fit, transform(tiny, age = Inf)), "'age' is Inf")
})

test_that("another package's argument says what to use instead", {
  advice <- c(
    kernel = "kernelsvr", type = "nhsvm", nu = "epsilon", degree = "kernelsvr", cross = "cv.sparse",
    probability = "type = \"prob\"", lambda = "Use cost", penalty.factor = "unpenalized"
  )
  for (name in names(advice)) {
    arguments <- c(list(y ~ ., tiny), stats::setNames(list(1), name))
    expect_refusal(do.call(sparsesvr, arguments), advice[[name]])
  }
  expect_refusal(nhsvm(Species ~ ., iris, cost = 1), "theta")
  expect_refusal(predict(plain(y ~ ., tiny), tiny, interval = "prediction"), "average.sparsesvr")
  expect_warning(sparsesvr(y ~ ., tiny, gamma = 1 / 13), "not as e1071's kernel parameter")
})

test_that("messages spell code as R does, and leave the user's names alone", {
  expect_refusal(sparsesvr(y ~ ., tiny, scale = "yes"), "scale must be TRUE or FALSE")
  expect_warning(sparsesvr(y ~ ., tiny, c = 9), "penalty = \"aal0\"", class = "UnusedOptionWarning")
  expect_refusal(sparsesvr(y ~ ., tiny, cost = 1:2), "not c\\(1, 2\\)")
  expect_refusal(sparsesvr(y ~ ., tiny, variables = "a=True select()"), "'a=True select\\(\\)'")
})

test_that("a missing Python is one line that says how to get it", {
  said <- in_new_process(
    cat(tryCatch(sparsesvr(mpg ~ wt, mtcars), sparsesvr_error = conditionMessage)),
    env = paste0("RETICULATE_PYTHON=", tempfile())
  )
  expect_length(said, 1)
  expect_match(said, "does not exist.*pip install")
})

test_that("a Python that cannot import the package is named, and so is the cause", {
  folder <- tempfile()
  dir.create(folder)
  writeLines("import no_such_dependency", file.path(folder, "sparsesvr.py"))
  said <- in_new_process(
    cat(tryCatch(sparsesvr(mpg ~ wt, mtcars), sparsesvr_error = conditionMessage)),
    env = paste0("PYTHONPATH=", folder)
  )
  expect_match(said, "sparsesvr in .*python.*No module named 'no_such_dependency'. Run")
})

test_that("a warning comes once in a call, and again in the next", {
  set.seed(1)
  rows <- data.frame(x = rnorm(200), before = runif(200, 50, 150))
  rows$after <- rows$before + pmax(2 * rows$x + rnorm(200) - 1.5, 0)
  for (call in 1:2) {
    said <- capture_warnings(sparsesvr(after ~ x + before, rows, tune = TRUE))
    expect_length(grep("fitted almost exactly.*use sparsesvr.method = \"ols\"", said), 1)
  }
})
