test_that("a bar warns that there are no random effects", {
  expect_warning(plain(mpg ~ wt + (1 | cyl), mtcars), "bar in 1 \\| cyl .* random effects")
  expect_warning(plain(mpg ~ (wt | cyl) + wt, mtcars), "bar in wt")
  expect_silent(plain(mpg ~ wt + I(am | vs), mtcars))
})

test_that("a power that only crosses one term warns", {
  expect_warning(plain(mpg ~ wt + wt^2, mtcars), "write I(wt^2).", fixed = TRUE)
  expect_warning(plain(mpg ~ am * log(wt)^2, mtcars), "write I(log(wt)^2).", fixed = TRUE)
  expect_silent(plain(mpg ~ (wt + hp)^2 + I(wt^2) + log(hp^2), mtcars))
  expect_silent(plain(mpg ~ .^2, mtcars[c("mpg", "wt")]))
})

test_that("taking out what is not there warns, by its name", {
  idle <- c(
    "Age" = y ~ . - Age, "c(age, site)" = y ~ . - c(age, site), "age:site" = y ~ . - age:site,
    "sitea" = y ~ (. - sitea)^2, "Site" = y ~ . - (age + Site)
  )
  for (taken in names(idle)) {
    expect_warning(plain(idle[[taken]], tiny), sprintf("takes out %s,", taken), fixed = TRUE)
  }
  fit <- expect_silent(sparsesvr(log(y) ~ . - y - site, tiny, penalty = "none"))
  expect_silent(update(fit, . ~ . - age))
  expect_warning(update(fit, . ~ . - Age), "takes out Age,")
  expect_silent(plain(y ~ .^2 - site:age + log(age) - log(age), tiny))
})

test_that("a lag that shifts nothing warns, and the one that is advised is a lag", {
  expect_warning(plain(y ~ lag(age), tiny), "lag(age) does not shift the rows", fixed = TRUE)
  expect_warning(plain(y ~ log(stats::lag(tiny[, 3], -1)), tiny), "just tiny[, 3].", fixed = TRUE)
  lag <- function(x) c(NA, head(x, -1))
  fit <- expect_silent(plain(y ~ lag(age), tiny))
  expect_equal(unname(model.matrix(fit)[, 2]), tiny$age[-8])
})

test_that("a response that `.` sweeps in warns", {
  expect_warning(plain(tiny[["y"]] ~ ., tiny), "'y' equals the response")
})
