test_that("generated formulas give the columns of model.matrix, under each coding", {
  pieces <- c(
    "wt", "cyl", "gear", "am", "poly(hp, 2)", "splines::ns(disp, 2)", "factor(vs)", "(qsec > 18)"
  )
  set.seed(1)
  for (draw in 1:25) {
    joints <- c(sample(c("+", "*", ":", "/", "%in%"), 3, TRUE), "")
    formula <- stats::as.formula(paste("mpg ~", paste(sample(pieces, 4), joints, collapse = " ")))
    columns <- function(contrasts) {
      model.matrix(plain(formula, cars, contrasts = contrasts), cars[9:1, ])[, -1, drop = FALSE]
    }
    terms <- terms(formula)
    expect_equal(columns("treatment"), model.matrix(terms, cars)[9:1, -1, drop = FALSE])
    attr(terms, "intercept") <- 0L
    expect_equal(columns("e1071"), model.matrix(terms, cars)[9:1, , drop = FALSE])
  }
})

test_that("poly() gives equal inputs equal columns, so that repeated rows are seen", {
  twice <- rbind(mtcars, mtcars)
  for (formula in c(mpg ~ poly(hp, 2) + wt, mpg ~ I(poly(hp, 2)[, 2]) + wt)) {
    expect_warning(cv.sparsesvr(formula, twice, cost = 1), "only 32 of the 64")
  }
  chances <- function(data) {
    predict(nhsvm(am ~ wt + poly(hp, 2), data, eta = 0.01), mtcars, type = "prob")
  }
  expect_equal(chances(mtcars[32:1, ]), chances(mtcars), tolerance = 1e-4)
})

test_that("contrasts give lm's names and its one effect", {
  fit <- plain(len ~ supp + dose, ToothGrowth, contrasts = "treatment")
  expect_named(coef(fit), names(coef(lm(len ~ supp + dose, ToothGrowth))))
  expect_close(coef(fit)[["suppVC"]], -3.7, 0.5)
  expect_output(print(summary(plain(len ~ supp + dose, ToothGrowth))), "'supp' has a column for")
  theirs <- model.matrix(mpg ~ cyl + wt, cars, contrasts.arg = list(cyl = "contr.sum"))
  for (contrasts in list("sum", list(cyl = "contr.sum"))) {
    expect_equal(model.matrix(plain(mpg ~ cyl + wt, cars, contrasts = contrasts))[, ], theirs[, ])
  }
  unused <- transform(tiny, site = factor(site, c("z", "a", "b", "c")))
  expect_identical(plain(y ~ site, unused, contrasts = "treatment")$names, c("siteb", "sitec"))
  expect_refusal(plain(y ~ site, tiny, contrasts = "helmert"), "contrasts must be one of")
})

test_that("an offset is taken from the response, and added to every prediction", {
  fit <- plain(y ~ dose.mg + age + offset(base), transform(tiny, y = y + age^2, base = age^2))
  expect_close(coef(fit), e1071_coefficients)
  expect_close(fitted(fit)[1], 13.536168 + 9)
  expect_close(fitted(fit) + residuals(fit), tiny$y + tiny$age^2)
  expect_close(predict(fit, list(dose.mg = 25, age = 2, base = 100)), 116.936168)
  expect_true(is.na(predict(fit, list(dose.mg = 25, age = 2, base = NA))))
})

test_that("taking a variable out leaves the other terms apart", {
  fit <- sparsesvr(y ~ . - site - age + (age > 2), tiny)
  expect_identical(fit$names, c("dose.mg", "age > 2FALSE", "age > 2TRUE"))
  expect_identical(update(fit, . ~ . + site)$names[1:3], fit$names)
})

test_that("64-bit integers are numbers, wherever they stand", {
  skip_if_not_installed("bit64")
  big <- transform(tiny, dose.mg = bit64::as.integer64(dose.mg), w = bit64::as.integer64(rep(1, 8)))
  fit <- sparsesvr(y ~ dose.mg + age, big, penalty = "none", weights = w)
  expect_close(coef(fit), e1071_coefficients)
  expect_equal(predict(fit, big), fitted(fit))
  expect_close(coef(plain(big[2:3], big$y)), e1071_coefficients)
  expect_equal(coef(plain(dose.mg ~ age, big)), coef(plain(dose.mg ~ age, tiny)))
  expect_equal(coef(plain(y ~ I(dose.mg * 0.15), big)), coef(plain(y ~ I(dose.mg * 0.15), tiny)))
})

test_that("a variable from the workspace is never predicted from its old values", {
  x <- as.matrix(tiny[2:3])
  y <- tiny$y
  fit <- plain(y ~ x, NULL)
  expect_close(predict(fit, x + 100), fitted(fit) + 172, 1e-3)
  expect_equal(predict(fit, x[, 2:1]), fitted(fit))
  expect_equal(predict(fit, unname(x)), fitted(fit))
  expect_refusal(predict(fit, tiny), "no column 'x'")
  expect_refusal(predict(plain(y ~ age, tiny), x[, 1, drop = FALSE]), "no column 'age'")
  expect_refusal(predict(plain(tiny$y ~ tiny$age, NULL), tiny), "no column 'tiny'")
})

test_that("a term keeps what it learnt from the data, at any depth", {
  fit <- plain(y ~ poly(scale(dose.mg), 2, raw = TRUE), tiny)
  expect_close(predict(fit, tiny[1:3, ]), c(12.83, 16.14, 19.66), 0.01)
  formulas <- c(
    y ~ I(age - mean(age)), y ~ I(scale(age)^2), y ~ cut(dose.mg, 3), y ~ I(age / max(age)),
    y ~ cut(age, quantile(age), include.lowest = TRUE), y ~ splines::bs(scale(dose.mg), 4),
    y ~ sapply(age, function(age) age^2), y ~ relevel(factor(site), "b")
  )
  for (formula in formulas) {
    fit <- plain(formula, tiny)
    expect_equal(predict(fit, tiny[1:3, ]), fitted(fit)[1:3])
  }
})

test_that("one row is predicted as it is among the others", {
  formulas <- c(
    y ~ relevel(factor(site), "b"), y ~ C(factor(site), sum), y ~ poly(dose.mg, age, degree = 2),
    y ~ factor(site, labels = c("p", "q", "p")), y ~ ordered(age > 2, labels = "old"),
    y ~ as.numeric(base::factor(site, labels = 3:1)), y ~ C(contr = sum, object = factor(site))
  )
  for (formula in formulas) {
    fit <- plain(formula, tiny)
    for (row in 1:3) expect_equal(predict(fit, tiny[row, ]), fitted(fit)[row])
  }
})

test_that("a factor recoded within a term keeps its codes where a level is absent", {
  formulas <- c(
    mpg ~ as.numeric(relevel(factor(cyl), "6")), mpg ~ I(wt * as.numeric(C(factor(cyl), sum))),
    mpg ~ interaction(relevel(factor(cyl), "6"), am), mpg ~ I(relevel(factor(cyl), "6"))
  )
  for (formula in formulas) {
    fit <- plain(formula, mtcars)
    for (rows in list(mtcars$cyl != 4, mtcars$cyl == 8)) {
      expect_equal(predict(fit, mtcars[rows, ]), fitted(fit)[rows])
    }
  }
  new <- data.frame(cyl = c(6, 5))
  expect_identical(unname(is.na(predict(plain(formulas[[1]], mtcars), new))), c(FALSE, TRUE))
  expect_refusal(predict(plain(formulas[[4]], mtcars), new), "'5'")
})

test_that("labels stay with the values that they were given to", {
  fit <- plain(mpg ~ factor(cyl, labels = c("s", "m", "l")), mtcars)
  expected <- c(fitted(fit)[match(c(6, 8), mtcars$cyl)], NA)
  expect_equal(predict(fit, data.frame(cyl = c(6, 8, 12))), expected, ignore_attr = TRUE)
  fit <- plain(mpg ~ factor(n, labels = c("a", "m")), transform(mtcars, n = 1e5 * am))
  expect_equal(predict(fit, data.frame(n = 100000L)), fitted(fit)[1], ignore_attr = TRUE)
})

test_that("a term that ignores the new rows warns, even if they are as many", {
  pca <- prcomp(mtcars[3:6])
  other <- list(hp = rev(mtcars$hp))
  for (formula in c(mpg ~ wt + pca$x[, 1], mpg ~ other$hp, mpg ~ with(other, hp))) {
    expect_warning(predict(plain(formula, mtcars), mtcars[32:1, ]), "values of the rows that were")
  }
})

test_that("a term that depends on the other rows is refused for new ones, by name", {
  for (formula in c(y ~ rank(age), y ~ cumsum(age), y ~ as.numeric(factor(site)))) {
    fit <- plain(formula, tiny)
    expect_error(predict(fit, tiny[2:3, ]), deparse(formula[[3]]), fixed = TRUE)
    expect_equal(predict(fit, tiny), fitted(fit))
  }
})

test_that("a fit keeps what its formula refers to, and nothing else that lay beside it", {
  make <- function(unused) {
    ballast <- numeric(2e6)
    power <- 2
    bend <- function(x) x^power
    fit <- sparsesvr(y ~ bend(age) + I(dose.mg^power), tiny)
    list(fit, update(fit, . ~ . + site), do.call(sparsesvr, list(y ~ age, tiny)))
  }
  for (fit in make()) {
    bytes <- serialize(fit, NULL)
    expect_lt(length(bytes), 2e4)
    expect_equal(predict(unserialize(bytes), tiny), fitted(fit))
  }
})

test_that("a function of an outer frame keeps the values that it was fitted with", {
  make <- function(...) {
    power <- 2
    bend <- function(x) log(x, ...)^power
    on.exit(power <- 1)
    lapply(3, function(power) plain(y ~ bend(age) + I(dose.mg^power), tiny))[[1]]
  }
  fit <- make(base = 2)
  expect_equal(predict(fit, tiny), fitted(fit))
})

test_that("the user's own relevel() is not taken for R's, and dots may be passed on to factor()", {
  relevel <- function(x) pmin(x, 9)
  fit <- plain(y ~ relevel(age), tiny)
  expect_equal(predict(fit, data.frame(age = 100)), fitted(fit)[6], ignore_attr = TRUE)
  labelled <- function(...) plain(mpg ~ wt + factor(am, ...), mtcars)
  expect_equal(fitted(labelled(labels = c("a", "m"))), fitted(labelled()))
})

test_that("a function of the workspace keeps what it refers to, at any depth", {
  said <- in_new_process({
    power <- 2
    raise <- function(x, times = 1) if (times) raise(x^power, times - 1) else x
    bend <- function(x) raise(x) + 1
    fits <- list(sparsesvr(mpg ~ bend(wt), mtcars), local({
      power <- 3
      sparsesvr(mpg ~ bend(wt) + I(hp^power), mtcars, penalty = "none")
    }))
    rm(power, raise, bend)
    for (fit in fits) cat(all.equal(predict(fit, mtcars), fitted(fit)))
  })
  expect_identical(said, "TRUETRUE")
})

test_that("a function's own variables are not the workspace's, and update() says what is stale", {
  said <- in_new_process({
    power <- 2
    result <- seq_len(1e5) + 0
    raise <- function(x) {
      parts <- list(result = x^power)
      vapply(parts$result, function(result) result, 0)
    }
    fit <- sparsesvr(mpg ~ raise(wt), mtcars)
    cat(length(serialize(fit, NULL)) < 1e5, tryCatch(nobs(update(fit, . ~ .)), warning = class))
    power <- 3
    cat("", tryCatch(update(fit, . ~ . + hp), warning = conditionMessage))
  })
  expect_match(said, "^TRUE 32 'raise' keeps the value")
})

test_that("a term that uses a factor's codes or order takes the levels of the fit", {
  data <- transform(cars, code = as.character(carb * 10))
  fit <- plain(mpg ~ as.numeric(cyl) + I(gear >= "4") + as.numeric(code), data)
  for (form in list(as.character, function(x) factor(x, rev(unique(x))))) {
    new <- transform(data[3:5, ], cyl = form(cyl), gear = form(gear), code = form(code))
    expect_equal(predict(fit, new), fitted(fit)[3:5])
  }
  expect_true(is.na(predict(fit, transform(data[1, ], cyl = NA))))
  expect_warning(predict(fit, transform(data[1, ], cyl = "six")), "level 'six' is new")
  expect_warning(by_code <- predict(fit, transform(data, cyl = as.numeric(cyl))), "is new")
  expect_equal(by_code, fitted(fit))
  data$size <- ordered(data$cyl, labels = c("small", "mid", "big"))
  fit <- plain(mpg ~ I(size >= "mid"), data)
  new <- data.frame(size = c(as.character(data$size), ""))
  expect_warning(with_blank <- predict(fit, new), "level '' is new")
  expect_equal(unname(head(with_blank, -1)), unname(fitted(fit)))
})

test_that("a prediction needs only the variables that were kept", {
  fit <- plain(y ~ ., tiny, variables = "dose.mg")
  expect_equal(predict(fit, tiny["dose.mg"]), fitted(fit))
  expect_equal(predict(fit, transform(tiny, age = NA, site = "z")), fitted(fit))
  empty <- suppressWarnings(sparsesvr(y ~ ., tiny, cost = 1e-3))
  expect_equal(predict(empty, tiny[0]), fitted(empty))
})

test_that("contrasts need a factor", {
  expect_warning(plain(len ~ dose, ToothGrowth, contrasts = "sum"), class = "UnusedOptionWarning")
})

test_that("a term that reshapes its columns is computed from the new rows", {
  formula <- mpg ~ rowMeans(matrix(c(disp, hp), ncol = 2))
  fit <- plain(formula, mtcars[1:16, ], method = "ols", lam = 1e-9)
  peer <- lm(formula, mtcars[1:16, ])
  for (rows in list(17:32, 20:22)) {
    expect_close(predict(fit, mtcars[rows, ]), predict(peer, mtcars[rows, ]))
  }
})

test_that("a lag, a lead or a moving average is taken within the new rows, as in lm", {
  lag <- function(x) c(NA, head(x, -1))
  lead <- function(x) c(x[-1], NA)
  mean_of_week <- function(x) as.vector(stats::filter(x, rep(1 / 7, 7), sides = 1))
  for (formula in c(Ozone ~ lag(Temp), Ozone ~ lead(Solar.R), Ozone ~ mean_of_week(Wind))) {
    fit <- plain(formula, airquality[1:40, ], method = "ols", lam = 1e-9)
    peer <- lm(formula, airquality[1:40, ])
    new <- airquality[90:110, ]
    expect_equal(predict(fit, new), predict(peer, new), tolerance = 1e-6)
  }
  fit <- plain(Ozone ~ lead(Temp), airquality)
  expect_identical(predict(fit, airquality[9, ]), c("9" = NA_real_))
  data <- transform(airquality, pair = seq_along(Day) %/% 2, k = Temp %% 3 + 1)
  fit <- plain(Temp ~ ave(Wind, pair, FUN = sd), data)
  expect_identical(predict(fit, data[9, ]), c("9" = NA_real_))
  formulas <- c(
    Ozone ~ lag(rank(Temp)), Ozone ~ lag(Temp - mean(Temp)), Ozone ~ I(lag(k) / max(k)),
    Ozone ~ lag(as.numeric(factor(k)))
  )
  for (formula in formulas) {
    expect_refusal(predict(plain(formula, data), data[90:110, ]), "depends on the rows")
  }
})

test_that("a term may read a column by get(), or one that holds a list or a table", {
  data <- mtcars
  data$day <- as.POSIXlt(as.Date("2020-01-01") + 9 * 1:32)
  data$parts <- lapply(mtcars$carb, seq_len)
  data$engine <- mtcars[c("hp", "disp")]
  name <- "wt"
  for (formula in c(mpg ~ get(name), mpg ~ day$mon, mpg ~ lengths(parts), mpg ~ engine$hp)) {
    fit <- plain(formula, data)
    for (rows in list(9:3, 5)) expect_equal(predict(fit, data[rows, ]), fitted(fit)[rows])
  }
})

test_that("a new column does not hide a constant of the formula", {
  power <- 2
  fit <- plain(mpg ~ I(pi * wt^power), mtcars)
  expect_equal(predict(fit, cbind(mtcars, pi = 3, power = 1)), fitted(fit))
})

test_that("terms keep the order that was asked for, and na.action always runs", {
  terms <- terms(mpg ~ wt:hp + qsec, keep.order = TRUE)
  expect_named(coef(plain(terms, mtcars)), names(coef(lm(terms, mtcars))))
  finite <- function(frame) frame[is.finite(rowSums(frame)), ]
  fit <- sparsesvr(mpg ~ log(carb - 1), mtcars, na.action = finite)
  expect_identical(nobs(fit), sum(mtcars$carb > 1))
})

test_that("a difference, an imputed mean or a cap is refused, whatever the number of new rows", {
  impute <- function(x) replace(x, is.na(x), mean(x, na.rm = TRUE))
  cap <- function(x) replace(x, x == max(x), 0)
  formulas <- c(
    Temp ~ c(0, diff(Wind)), Temp ~ I(Day * c(0, diff(Wind))), Temp ~ impute(Solar.R),
    Temp ~ cap(Wind), Temp ~ Day + offset(c(0, diff(Wind)))
  )
  other <- transform(airquality, Wind = rev(Wind), Solar.R = Solar.R + 1)
  for (formula in formulas) {
    fit <- plain(formula, airquality)
    expect_refusal(predict(fit, other), "depends on the rows")
    expect_close(predict(fit, airquality), fitted(fit))
  }
})

test_that("a list of contrasts gives lm's columns, however many and whatever the default", {
  old <- options(contrasts = c("contr.sum", "contr.poly"))
  on.exit(options(old))
  linear <- list(tension = cbind(lin = c(-1, 0, 1)))
  fit <- plain(breaks ~ tension + wool, warpbreaks, contrasts = linear, method = "ols", lam = 1e-9)
  peer <- lm(breaks ~ tension + wool, warpbreaks, contrasts = linear)
  expect_equal(coef(fit), coef(peer), tolerance = 1e-6)
  expect_close(predict(fit, warpbreaks), fitted(peer))
})

test_that("contrasts that a subset spoils are said to be dropped", {
  data <- warpbreaks
  contrasts(data$tension) <- "contr.helmert"
  expect_warning(
    sparsesvr(breaks ~ tension, data, contrasts = "treatment", subset = tension != "M", cost = 9),
    "contrasts of 'tension' are dropped"
  )
})

test_that("a spline of no value is missing, and one of a new factor warns", {
  fit <- plain(mpg ~ splines::ns(wt, 3) + poly(cyl, 2), mtcars)
  expect_identical(unname(predict(fit, data.frame(wt = NA_real_, cyl = 4))), NA_real_)
  expect_warning(predict(fit, data.frame(wt = 3, cyl = factor(c(4, 6, 8)))), "factor here")
})

test_that("a term warns where its input has changed between numbers and text", {
  data <- transform(mtcars, zip = c("01", "12", "15")[gear - 2], sex = c("F", "T")[am + 1])
  read_back <- utils::type.convert(data, as.is = TRUE)
  for (formula in c(mpg ~ I(zip == "01"), mpg ~ factor(substr(zip, 1, 1)), mpg ~ I(sex == "F"))) {
    fit <- plain(formula, data)
    expect_warning(predict(fit, read_back), "(integer|logical) here but was character in the fit")
    expect_silent(predict(fit, data.frame(zip = NA, sex = NA)))
  }
  as_text <- transform(mtcars, hp = paste(hp), cyl = paste(cyl))
  for (formula in c(mpg ~ I(hp > 99), mpg ~ ifelse(hp > 99, "high", "low"))) {
    expect_warning(predict(plain(formula, mtcars), as_text), "'hp', which is character here")
  }
  fit <- plain(mpg ~ interaction(cyl, am), mtcars)
  expect_equal(expect_silent(predict(fit, as_text)), fitted(fit))
})

test_that("dates are cut by the calendar, as in lm", {
  data <- data.frame(day = as.Date("2020-01-01") + 40 * 0:31, y = mtcars$mpg)
  formula <- y ~ cut(day, "year")
  fit <- plain(formula, data, method = "ols", lam = 1e-9)
  expect_close(predict(fit, data[20:22, ]), fitted(lm(formula, data))[20:22])
})

test_that("a function that is taken from a list is kept with the fit", {
  transforms <- list(log = log, power = function(x) x^2)
  fits <- list()
  for (name in names(transforms)) fits[[name]] <- plain(mpg ~ transforms[[name]](wt), mtcars)
  fits$by_name <- plain(mpg ~ transforms$power(wt), mtcars)
  transforms <- NULL
  for (fit in fits) expect_close(predict(fit, mtcars), fitted(fit))
})

test_that("an update of the weights keeps the predictors", {
  data <- cbind(mtcars[c("mpg", "wt", "hp")], n = 1:4)
  fit <- sparsesvr(mpg ~ ., data, weights = n)
  expect_equal(coef(update(fit, weights = NULL)), coef(sparsesvr(mpg ~ wt + hp, data)))
  expect_named(coef(update(fit, weights = sqrt(n))), names(coef(fit)))
  to_power <- function(power) I(mpg^power) ~ .
  roots <- update(sparsesvr(to_power(0.5), data, weights = n), weights = NULL)
  expect_equal(coef(roots), coef(sparsesvr(sqrt(mpg) ~ wt + hp, data)))
})

test_that("a which() that finds no fitted row still looks at the new ones", {
  new <- data.frame(hp = 100, wt = c(6, 10, NA))
  for (formula in c(
    mpg ~ hp + replace(wt, which(wt > 6), 6), mpg ~ hp + replace(wt, which(is.na(wt)), 3)
  )) {
    expected <- predict(lm(formula, mtcars), new)
    fit <- plain(formula, mtcars, method = "ols", lam = 1e-9)
    expect_equal(predict(fit, new), expected, tolerance = 1e-6)
  }
})

test_that("a term that depends on other rows is seen in any units", {
  centre <- function(v) v - mean(v)
  for (unit in c(1, 1e-10)) {
    data <- transform(mtcars, wt = wt * unit)
    fit <- plain(mpg ~ centre(wt), data, method = "ols", lam = 1e-9)
    expect_refusal(predict(fit, data[1:3, ]), "depends on")
  }
})

test_that("scale() inside a term may take its arguments by position", {
  new <- data.frame(wt = c(6, 10))
  expected <- predict(lm(mpg ~ wt + I(wt^2), mtcars), new)
  for (formula in c(mpg ~ wt + I(scale(wt, TRUE, FALSE)^2), mpg ~ wt + I(scale(wt, 5, 2)^2))) {
    fit <- plain(formula, mtcars, method = "ols", lam = 1e-9)
    expect_equal(predict(fit, new), expected, tolerance = 1e-6)
  }
})

test_that("a formula may take the column of weights out of `.` itself", {
  data <- transform(mtcars[c("mpg", "wt", "hp")], w = rep(1:2, 16))
  fit <- expect_silent(
    sparsesvr(mpg ~ . - w, data, weights = w, method = "ols", penalty = "none", lam = 1e-9)
  )
  expect_close(coef(fit), coef(lm(mpg ~ . - w, data, weights = w)))
})

test_that("a vector has no column name, so new rows are taken by position", {
  expected <- predict(lm(mpg ~ wt, mtcars), data.frame(wt = 2:3))
  fit <- plain(mtcars$wt, mtcars$mpg, method = "ols", lam = 1e-9)
  expect_close(predict(fit, cbind(wt = 2:3)), expected)
})

test_that("the model matrix of no rows has the columns of lm's", {
  fit <- expect_silent(plain(mpg ~ wt + hp, mtcars, method = "ols", lam = 1e-9))
  x <- expect_silent(model.matrix(fit, mtcars[0, ]))
  expect_identical(dim(x), c(0L, 3L))
})
