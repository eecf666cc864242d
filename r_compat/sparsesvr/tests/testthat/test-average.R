formula <- "mpg ~ wt + cyl + hp + drat + gear + offset(qsec / 10)"
average <- average.sparsesvr(formula, cars, seed = 1, group_factors = TRUE, unpenalized = "drat")

test_that("the average and its intervals are Python's", {
  theirs <- in_python("SparseSVR", formula, cars, unpenalized = "drat")
  theirs <- theirs$average(seed = 1, group_factors = TRUE)
  expect_close(coef(average), theirs$params, 1e-8)
  expect_close(average$inclusion, theirs$inclusion, 1e-8)
  expect_close(confint(average, level = 0.8), as.matrix(theirs$conf_int(level = 0.8)), 1e-8)
  for (fdr in c(0.01, 0.1, 0.3, 0.5)) {
    expect_identical(discoveries(average, fdr), as.character(theirs$discoveries(fdr)))
  }
  for (kind in list(c("prediction", "prediction"), c("confidence", "mean"))) {
    expect_close(
      predict(average, cars, interval = kind[1], level = 0.9),
      as.matrix(theirs$predict_interval(cars, level = 0.9, kind = kind[2])), 1e-8
    )
  }
})

test_that("prediction intervals follow a spread that grows with the fit, as in Python", {
  set.seed(1)
  rows <- data.frame(x = runif(300, 1, 10), base = runif(300))
  rows$y <- rows$base + rows$x * (3 + rnorm(300))
  fit <- average.sparsesvr(y ~ x + offset(base), rows, seed = 0)
  theirs <- in_python("SparseSVR", "y ~ x + offset(base)", rows)$average(seed = 0)
  ours <- predict(fit, rows, interval = "prediction", level = 0.9)
  expect_close(ours, as.matrix(theirs$predict_interval(rows)), 1e-8)
  expect_gt(cor(ours[, "upr"] - ours[, "lwr"], rows$x), 0.9)
  expect_output(print(summary(fit)), "spread varies")
  far <- data.frame(x = c(-50, 11, NA, 30, 50), base = 0)
  expect_warning(predict(fit, far, interval = "prediction"), "at 2 of the rows lies far beyond")
  expect_no_warning(predict(fit, far, interval = "confidence"))
})

test_that("intervals have the form of lm's, and under normal errors nearly its values", {
  fit <- average.sparsesvr(eruptions ~ waiting, faithful, method = "ols", seed = 0)
  theirs <- lm(eruptions ~ waiting, faithful)
  new <- data.frame(waiting = c(50, NA, 90))
  for (interval in c("confidence", "prediction")) {
    expect_equal(
      predict(fit, new, interval = interval), predict(theirs, new, interval = interval),
      tolerance = 0.02
    )
  }
  expect_equal(confint(fit, "waiting"), confint(theirs, "waiting"), tolerance = 0.02)
  expect_equal(predict(fit, interval = "pred"), predict(fit, faithful, interval = "pred"))
  expect_refusal(confint(fit, "age"), "parm must")
  expect_refusal(confint(fit, level = 95), "level must")
  expect_warning(confint(fit, level = 0.99999), "cannot resolve")
  expect_warning(predict(fit, level = 0.9), "level has no effect", class = "UnusedOptionWarning")
})

test_that("the average prints, summarises, plots and tidies", {
  expect_output(print(average), "more likely in than out")
  expect_output(print(summary(average)), "Discoveries: +wt")
  expect_draws(plot(average))
  expect_draws(plot(average, "qq"))
  skip_if_not_installed("broom")
  expect_equal(broom::tidy(average, conf.int = TRUE)$conf.low, unname(confint(average)[, 1]))
  expect_equal(
    broom::augment(average, interval = "prediction")$.upper,
    unname(predict(average, interval = "prediction")[, "upr"])
  )
})

test_that("an interval at an unseen level warns that it leaves out the levels' spread", {
  fit <- average.sparsesvr(y ~ dose.mg + site, tiny)
  interval <- function(rows) predict(fit, rows, interval = "prediction", unseen = "average")
  expect_warning(interval(transform(tiny, site = "z")), "far too narrow")
  expect_no_warning(interval(transform(tiny, dose.mg = c(NA, dose.mg[-1]))))
})

test_that("a curve in a year and its square is lm's, and the summary says how it was found", {
  set.seed(1)
  rows <- data.frame(year = rep(1995:2020, 6))
  rows$y <- 0.02 * (rows$year - 2008)^2 + rnorm(156, sd = 0.3)
  fit <- average.sparsesvr(y ~ year + I(year^2), rows, method = "ols")
  theirs <- coef(summary(lm(y ~ year + I(year^2), rows)))
  # The prior shrinks it, by a small part of a standard error.
  expect_lt(max(abs(coef(fit) - theirs[, "Estimate"]) / theirs[, "Std. Error"]), 0.2)
  expect_identical(fit$held, c("year", "I(year^2)"))
  expect_output(print(summary(fit)), "were also weighed")
})

test_that("a grouped factor counts once among the discoveries, and is one line of the plot", {
  set.seed(1)
  rows <- data.frame(a = rnorm(300), b = rnorm(300), site = factor(sample(30, 300, TRUE)))
  rows$y <- 2 * rnorm(30)[rows$site] + rows$a + rnorm(300)
  fit <- average.sparsesvr(y ~ ., rows, seed = 0, group_factors = TRUE)
  # With two sure terms, a list that has b has a third of b's doubt.
  doubt <- 1 - fit$inclusion[["b"]]
  expect_setequal(discoveries(fit, doubt / 2.9), names(fit$inclusion))
  expect_setequal(discoveries(fit, doubt / 3.1), setdiff(names(fit$inclusion), "b"))
  expect_equal(sort(dots(plot(fit))[[1]]$x), sort(unname(fit$inclusion[1:3])))
  expect_match(unlist(drawn(plot(fit, top = 2), "title")), "top 2 of 3", all = FALSE)
})

test_that("level 2 of Q1 is not taken for the factor Q12", {
  set.seed(1)
  rows <- data.frame(Q1 = factor(sample(2, 300, TRUE)), Q12 = factor(sample(5, 300, TRUE)))
  rows$y <- 2 * (rows$Q1 == 2) + rnorm(300)
  expect_identical(sparsesvr(y ~ ., rows, tune = TRUE, contrasts = "treatment")$selected, "Q12")
  fit <- average.sparsesvr(y ~ ., rows, seed = 0, group_factors = TRUE, contrasts = "treatment")
  expect_equal(sort(dots(plot(fit))[[1]]$x), sort(unname(fit$inclusion[1:2])))
})
