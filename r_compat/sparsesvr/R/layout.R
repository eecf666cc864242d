# A fit is a list of plain R data: its call, Python's results, and the coding of its columns.

# A release that changes the layout raises this number and converts the earlier ones in open_fit().
# Layouts 2 to 4 lack only fields that may be NULL. Layout 3 brought `cells` and an average's
# `spread`. Layout 4 brought `beside`, the user's objects that a call needs and predicting does not,
# and `windows`, the `entangled` terms that new rows can give all the same. Layout 5 brought
# `measures`, a specimen of each input that is a date, a time or a quantity.
layout_version <- 5L

new_fit <- function(fields, design, class) {
  if (!is.null(fields$tuning_table)) fields$tuning_table <- list2DF(fields$tuning_table)
  structure(c(list(version = layout_version, call = design$call), fields), class = class)
}

open_fit <- function(fit) {
  if (!isTRUE(fit$version <= layout_version)) {
    refuse("This fit was saved by a later release of sparsesvr. Update the package to use it.")
  }
  if (fit$version == 1 && !is.null(fit$terms)) from_layout_1(fit) else fit
}

# Layout 1 has no `model`, `shares` or `assign`, so it needs every variable, as it always did.
from_layout_1 <- function(fit) {
  variables <- formula_variables(fit$terms)
  fit$variables <- names(variables)
  fit$columns <- union(fit$columns, names(Filter(is.name, variables)))
  # Nor does it say which names are constants or which terms are lags, so any may be either.
  fit$replaceable <- all.vars(as.expression(variables))
  fit$windows <- fit$variables
  fit$first_in_full <- TRUE
  if (inherits(fit, "nhsvm")) {
    fit$labels <- factor(fit$levels, fit$levels)
    fit$needed <- rep(TRUE, length(fit$names))
  }
  fit$version <- layout_version
  fit
}
