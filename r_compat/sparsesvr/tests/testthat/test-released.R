arguments_by_name <- function(record) {
  stats::setNames(strsplit(record$arguments, ", "), record$name)
}

positional <- function(arguments) arguments[cumsum(arguments == "...") == 0]

test_that("each released function still takes its arguments", {
  records <- list.files(test_path("released"), full.names = TRUE)
  expect_contains(basename(records), paste0(utils::packageVersion("sparsesvr"), ".csv"))
  now <- arguments_by_name(interface())
  for (record in records) {
    then <- arguments_by_name(utils::read.csv(record))
    holds <- function(name) {
      ordered <- positional(then[[name]])
      all(then[[name]] %in% now[[name]]) && identical(ordered, now[[name]][seq_along(ordered)])
    }
    expect_identical(Filter(Negate(holds), names(then)), character())
  }
})

test_that("a Python package of another version is refused", {
  module <- reticulate::import("sparsesvr")
  installed <- module$`__version__`
  on.exit(module$`__version__` <- installed)
  module$`__version__` <- "0.0.1"
  expect_refusal(load_module(), "the Python package is 0.0.1")
})
