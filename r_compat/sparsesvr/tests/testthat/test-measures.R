stays <- data.frame(admitted = as.POSIXct("2024-01-01", "Asia/Tokyo") + 86400 * (1:32), mtcars)
stays <- within(stays, {
  day <- as.Date("2024-01-01") + 1:32
  stay <- as.difftime(wt, units = "days")
  left <- admitted + stay
})

test_that("one short difference of times does not change the units of the others", {
  fit <- plain(mpg ~ log(as.numeric(left - admitted)), stays)
  short <- transform(stays, left = admitted + 86400 * replace(wt, 1, 0.5))
  expected <- coef(fit)[[1]] + coef(fit)[[2]] * log(replace(stays$wt, 1, 0.5))
  expect_equal(unname(predict(fit, short)), expected)
})

test_that("rows without the shortest difference keep the units that it brought", {
  short <- transform(stays, left = admitted + 86400 * replace(wt, 1, 0.5))
  fit <- plain(mpg ~ as.numeric(difftime(left, admitted)), short)
  expect_equal(predict(fit, short[-1, ]), fitted(fit)[-1])
})

test_that("a duration is read in the units that it had in the fit", {
  hours <- transform(stays, stay = as.difftime(24 * wt, units = "hours"))
  fit <- plain(mpg ~ as.numeric(stay / 7), stays)
  expect_equal(predict(fit, hours), fitted(fit))
  expect_equal(model.frame(fit, hours)[[2]], stays$wt / 7)
  expect_equal(predict(fit, transform(stays, stay = wt)), fitted(fit))
  skip_if_not_installed("broom")
  fit <- plain(as.numeric(stay) ~ mpg, stays)
  expect_equal(broom::augment(fit, newdata = hours)$.resid, unname(residuals(fit)))
})

test_that("a day is the same as a date and as a time, on that time's own clock", {
  swapped <- transform(stays, day = admitted, admitted = day)
  for (formula in c(mpg ~ splines::ns(day, 2), mpg ~ as.numeric(admitted))) {
    fit <- plain(formula, stays)
    expect_equal(predict(fit, swapped), fitted(fit))
  }
})

test_that("a date stands for the hour that the fit's times had", {
  noon <- transform(stays, admitted = admitted + 12 * 3600)
  fit <- plain(mpg ~ weekdays(as.Date(admitted, tz = "UTC")), noon)
  expect_equal(predict(fit, transform(noon, admitted = day)), fitted(fit))
  expect_identical(unname(predict(fit, data.frame(admitted = as.Date(NA)))), NA_real_)
  expect_length(predict(fit, data.frame(admitted = noon$day[0])), 0)
})

test_that("a value that its class calls missing is missing in new rows too", {
  .S3method("is.na", "coded", function(x) unclass(x) %in% c(NA, -99))
  coded <- mtcars
  coded$wt <- structure(replace(coded$wt, 1:2, -99), class = c("coded", "AsIs"))
  fit <- plain(mpg ~ wt, coded, na.action = na.exclude)
  expect_identical(unname(which(is.na(fitted(fit)))), 1:2)
  expect_equal(predict(fit, coded), fitted(fit))
  skip_if_not_installed("broom")
  residuals <- broom::augment(plain(wt ~ mpg, coded), newdata = coded)$.resid
  expect_identical(which(is.na(residuals)), 1:2)
})
