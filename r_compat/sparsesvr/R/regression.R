# What every regression shares. An average and a kernel fit inherit from the class "sparsesvr".

new_regression <- function(fields, design, class = NULL) {
  fields <- name_odd_rows(fields, rownames(design$x))
  fit <- new_fit(c(fields, design$coding), design, c(class, "sparsesvr"))
  x <- design$x[, needed_columns(fit), drop = FALSE]
  fit$offset <- design$offset
  fit$fitted.values <- regression_values(fit, x) + fit$offset %||% 0
  fit$residuals <- design$y - fit$fitted.values
  if (length(fit$set_aside)) {
    fit <- weigh_levels(fit, term_plan(fit), design$values, row_weights(fit))
  }
  fit
}

needed_columns <- function(fit) fit$needed %||% (fit$coefficients[-1] != 0)

# The fit at rows of its needed columns, before any offset.
regression_values <- function(fit, x) UseMethod("regression_values")

regression_values.sparsesvr <- function(fit, x) {
  slopes <- fit$coefficients[-1][needed_columns(fit)]
  # With %*%, a row's last digit would depend on whether another row has a missing value.
  stats::setNames(fit$coefficients[[1]] + colSums(t(x) * slopes), rownames(x))
}

predict.sparsesvr <- function(object, newdata, ..., newx, type = "response", unseen = "raise") {
  refuse_dots(...)
  fit <- open_fit(object)
  newdata <- given_rows(newdata, newx)
  if (check_choice(type, "type", c("response", "link", "coefficients")) == "coefficients") {
    return(coef(fit))
  }
  if (is.null(newdata)) {
    return(fitted(fit))
  }
  rows <- new_rows(fit, newdata, needed_columns(fit), unseen)
  regression_values(fit, rows$x) + rows$offset
}

residuals.sparsesvr <- function(object, type = "response", ...) {
  chkDots(...)
  fit <- open_fit(object)
  types <- c("response", "working", "pearson", "deviance", "tube")
  # Not an error, as version 0.1.0 took any type.
  type <- tryCatch(check_choice(type, "type", types), sparsesvr_error = function(error) {
    warn("%s These are the response residuals.", conditionMessage(error))
    "response"
  })
  residuals <- switch(type,
    pearson = ,
    deviance = fit$residuals * sqrt(row_weights(fit)),
    tube = sign(fit$residuals) * pmax(abs(fit$residuals) - fit$tube %||% 0, 0),
    fit$residuals
  )
  stats::naresid(fit$na.action, residuals)
}

confint.sparsesvr <- function(object, parm, level = 0.95, ...) {
  refuse("One fit has no valid intervals. For those, fit with average.sparsesvr().")
}

training_errors <- function(fit) {
  average <- function(values) stats::weighted.mean(values, row_weights(fit))
  # This norm scales before it squares, so no units are too large or small for it.
  shares <- row_weights(fit) / sum(row_weights(fit))
  root_mean_square <- function(values) norm(cbind(sqrt(shares) * values), "F")
  y <- fit$fitted.values + fit$residuals - fit$offset %||% 0
  rmse <- root_mean_square(fit$residuals)
  list(
    rmse = rmse,
    mae = average(abs(fit$residuals)),
    r.squared = 1 - (rmse / root_mean_square(y - average(y)))^2
  )
}

describe_errors <- function(errors) {
  sprintf("RMSE %.4g, MAE %.4g; R-squared %.3f", errors$rmse, errors$mae, errors$r.squared)
}

describe_tube <- function(fit) {
  if (!is.null(fit$options[["epsilon"]])) {
    sprintf("%d (tube half-width %.4g)", length(fit$index), fit$tube)
  }
}

# Users take the two columns of e1071's first factor for half of lm()'s effect.
print_coding_note <- function(fit) {
  plan <- term_plan(fit)
  in_full <- unlist(plan$in_full[lengths(plan$uses) == 1])
  for (name in intersect(fit$variables[in_full], names(fit$xlevels))) {
    print_note(
      sprintf("'%s' has a column for every level, as in e1071, so its effects are", name),
      "the differences between them. contrasts = \"treatment\" codes it as lm() does."
    )
  }
}

print_scaling_note <- function(fit) {
  unscaled <- fit$names[!scalable_terms(fit, term_plan(fit))[fit$assign]]
  is_scaled <- !isTRUE(all.equal(coef(fit)[-1], coef(fit, scaled = TRUE)[-1]))
  if (is_scaled && any(unscaled %in% fit$selected)) {
    print_note(
      "A factor's own columns are not scaled, so their Standardised does not compare with a",
      "numeric variable's."
    )
  }
}
