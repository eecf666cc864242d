tiny <- data.frame(
  y = c(12.5, 15.1, 21.7, 19.2, 28.4, 36.9, 30.3, 41.6),
  dose.mg = 1:8 * 10,
  age = c(3L, 1L, 4L, 1L, 5L, 9L, 2L, 6L),
  site = c("a", "b", "c", "a", "b", "c", "a", "b")
)

# The default cost of e1071 is often too low for factors alone, which is no matter to their coding.
plain <- function(formula, data, ...) {
  withCallingHandlers(sparsesvr(formula, data, penalty = "none", ...), warning = function(raised) {
    if (grepl("is not standardised", conditionMessage(raised))) invokeRestart("muffleWarning")
  })
}

# The Python package's own interface, with its own formula layer.
in_python <- function(class, formula, data, ...) {
  plain(y ~ age, tiny)
  reticulate::import("sparsesvr")[[class]]$from_formula(formula, data, ...)
}

expect_close <- function(actual, expected, within = 1e-5) {
  testthat::expect_identical(length(actual), length(expected))
  testthat::expect_lt(max(abs(actual - expected)), within)
}

expect_refusal <- function(code, pattern) {
  testthat::expect_error(code, pattern, class = "sparsesvr_error")
}

display_list <- function(code) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  grDevices::dev.control("enable")
  testthat::expect_silent(code)
  grDevices::recordPlot()[[1]]
}

expect_draws <- function(code) testthat::expect_gt(length(display_list(code)), 5)

# The arguments of each call that the code makes to one of R's drawing routines, such as "abline".
drawn <- function(code, routine) {
  calls <- lapply(display_list(code), function(entry) as.list(entry[[2]]))
  lapply(Filter(function(call) identical(call[[1]]$name, paste0("C_", routine)), calls), `[`, -1)
}

# Each set of points that is drawn.
dots <- function(code) {
  calls <- Filter(function(call) call[[2]] == "p", drawn(code, "plotXY"))
  lapply(calls, function(call) stats::na.omit(data.frame(call[[1]][c("x", "y")])))
}

cars <- transform(mtcars, cyl = factor(cyl, c(8, 4, 6)), gear = ordered(gear), am = am == 1)

# M of the book: e1071's intercept and slopes for y ~ dose.mg + age.
e1071_coefficients <- c(6.136168, 0.32, 1.4)

in_new_process <- function(code, ..., env = character()) {
  script <- tempfile(fileext = ".R")
  writeLines(c("library(sparsesvr)", deparse(substitute(code))), script)
  rscript <- file.path(R.home("bin"), "Rscript")
  system2(rscript, shQuote(c(script, ...)), stdout = TRUE, stderr = TRUE, env = env)
}
