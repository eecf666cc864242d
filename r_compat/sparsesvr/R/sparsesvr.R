sparsesvr <- function(formula, data = NULL, ..., x, y, method = "svr", tune = FALSE, scale = TRUE,
                      unpenalized = character(), contrasts = "e1071", weights, subset, na.action) {
  design <- regression_design(match.call(), environment(), parent.frame())
  options <- list(..., scale = scale, unpenalized = unpenalized)
  new_sparsesvr(run_sparse(method, fit_or_select(tune), design, options), design)
}

run_sparse <- function(method, verb, design, options) {
  reply <- run_model(check_choice(method, "method", c("svr", "ols")), verb, design, options)
  warn_of_thin_baselines(design, options[["weight_type"]])
  # e1071's default is 1 / the number of columns, whereas the exponent is 1 or more in practice.
  if (isTRUE(options[["gamma"]] < 1)) {
    warn(
      "gamma = %.3g was taken as the exponent of the penalty, not as e1071's kernel parameter. %s",
      options[["gamma"]], "For a radial kernel, use kernelsvr()."
    )
  }
  reply
}

new_sparsesvr <- function(fit, design) {
  names(fit$coefficients) <- c("(Intercept)", colnames(design$x))
  names(fit$scaled_coefficients) <- names(fit$coefficients)
  fit$selected <- colnames(design$x)[fit$coefficients[-1] != 0]
  fit$index <- as.integer(fit$index)
  fit$history <- as.data.frame(fit$history)
  new_regression(fit, design)
}

coef.sparsesvr <- function(object, ..., scaled = FALSE) {
  refuse_dots(...)
  fit <- open_fit(object)
  if (check_flag(scaled, "scaled")) fit$scaled_coefficients else fit$coefficients
}

print.sparsesvr <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  fit <- open_fit(x)
  print_call(fit$call)
  cat(sprintf("%s: %s variables selected\n", fit$method, describe_selection(fit)))
  print(coef(fit)[c("(Intercept)", fit$selected)], digits = digits)
  if (!fit$converged) cat("The fit did not converge.\n")
  invisible(x)
}

summary.sparsesvr <- function(object, ...) {
  warn_of_ignored(...)
  fit <- open_fit(object)
  coefficients <- cbind(Estimate = coef(fit), Standardised = coef(fit, scaled = TRUE))
  parts <- list(
    fit = fit,
    coefficients = coefficients[c("(Intercept)", fit$selected), , drop = FALSE],
    dropped = setdiff(fit$names, fit$selected)
  )
  structure(c(parts, training_errors(fit)), class = "summary.sparsesvr")
}

print.summary.sparsesvr <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  fit <- open_fit(x$fit)
  print_call(fit$call)
  shown <- c("cost", "lam", "epsilon", if (fit$options$penalty == "aal0") "c")
  print_facts(c(
    "Method" = describe_settings(fit$method, fit$options[shown]),
    "Tuning" = fit[["tuning"]],
    "Rows" = describe_rows(fit),
    "Selected variables" = describe_selection(fit),
    "Dropped variables" = describe_names(x$dropped),
    "Support vectors" = describe_tube(fit),
    "Training error" = describe_errors(x),
    "Converged" = describe_convergence(fit),
    "Backend" = paste(fit$backend, fit$backend_version)
  ))
  print(x$coefficients, digits = digits)
  cat("\n")
  print_coding_note(fit)
  print_scaling_note(fit)
  print_note("No p-values are given: they are invalid after selection. See average.sparsesvr().")
  invisible(x)
}
