kernelsvr <- function(formula, data = NULL, ..., x, y, tune = FALSE, scale = TRUE,
                      contrasts = "e1071", weights, subset, na.action) {
  design <- regression_design(match.call(), environment(), parent.frame())
  fit <- run_model("kernel", fit_or_select(tune), design, list(..., scale = scale))
  fit$index <- as.integer(fit$index)
  names(fit$coefficients) <- c("(Intercept)", rownames(design$x)[fit$index])
  names(fit$scaled_coefficients) <- names(fit$coefficients)
  new_regression(fit, design, "kernelsvr")
}

regression_values.kernelsvr <- function(fit, x) {
  values <- by_blocks(standardise(fit, x), "value", function(x) {
    fit$coefficients[[1]] + kernel_matrix(fit$kernel, x, fit$centres) %*% fit$coefficients[-1]
  })
  stats::setNames(as.vector(values), rownames(x))
}

describe_kernelsvr <- function(fit) {
  c(
    "Method" = describe_settings(fit$method, fit$options[c("cost", "epsilon")]),
    "Kernel" = describe_kernel(fit),
    "Support vectors" = describe_tube(fit),
    "Converged" = describe_convergence(fit)
  )
}

print.kernelsvr <- function(x, ...) {
  print_call(x$call)
  print_facts(describe_kernelsvr(open_fit(x)))
  invisible(x)
}

summary.kernelsvr <- function(object, ...) {
  warn_of_ignored(...)
  fit <- open_fit(object)
  structure(c(list(fit = fit), training_errors(fit)), class = "summary.kernelsvr")
}

print.summary.kernelsvr <- function(x, ...) {
  print_call(x$fit$call)
  print_facts(c(
    describe_kernelsvr(x$fit),
    "Tuning" = x$fit[["tuning"]],
    "Rows" = describe_rows(x$fit),
    "Training error" = describe_errors(x),
    "Backend" = paste(x$fit$backend, x$fit$backend_version)
  ))
  invisible(x)
}
