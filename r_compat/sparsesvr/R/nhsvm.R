nhsvm <- function(formula, data = NULL, ..., x, y, method = "cone", tune = FALSE,
                  probability = TRUE, scale = TRUE, contrasts = "e1071",
                  weights, subset, na.action) {
  design <- model_design(match.call(), environment(), parent.frame())
  if (!is.null(design$offset)) refuse("A classifier takes no offset(). Make it a predictor.")
  outcome <- design$y
  design$y <- as_classes(outcome, design$response)
  method <- check_choice(method, "method", c("cone", "soft"))
  options <- list(..., scale = scale)
  check_flag(probability, "probability")
  fit <- run_model(method, fit_or_select(tune), design, options, probability)

  fit$y <- design$y
  fit$levels <- levels(fit$y)
  # For each level, the value that a prediction takes.
  fit$labels <- if (is.factor(outcome)) {
    factor(fit$levels, fit$levels, exclude = NULL, ordered = is.ordered(outcome))
  } else {
    outcome[match(fit$levels, fit$y)]
  }
  fit <- new_fit(c(name_planes(fit, design$x), design$coding), design, "nhsvm")
  fit$decision.values <- decision_values(fit, design$x[, fit$needed, drop = FALSE])
  fit$fitted.values <- classify(fit, fit$decision.values)
  fit
}

as_classes <- function(y, name) {
  classes <- as.factor(y)
  measured <- is.numeric(y) && nlevels(classes) > 2 && any(y %% 1 != 0, na.rm = TRUE)
  if (!is.factor(y) && (measured || nlevels(classes) > max(4, length(y) / 2))) {
    refuse(
      "The response '%s' has %d distinct values. For numbers use sparsesvr(); %s",
      name, nlevels(classes), "if these are classes, make it a factor."
    )
  }
  classes
}

name_planes <- function(fit, x) {
  names(fit$worst_case_accuracy) <- fit$classes
  if (!is.null(fit$eta)) names(fit$eta) <- fit$classes
  planes <- vapply(fit$duels, function(pair) fit$classes[pair$classes], character(2))
  names(fit$duels) <- make.unique(paste(planes[1, ], planes[2, ], sep = "/"))
  if (length(planes) > 2) planes <- paste0(rep(names(fit$duels), each = 2), ": ", planes)
  rows <- if (length(fit$centre_rows)) rownames(x)[fit$centre_rows] else colnames(x)
  rows <- c("(Intercept)", rows)
  dimnames(fit$coefficients) <- list(rows, c(planes))
  if (!is.null(fit$boundary)) dimnames(fit$boundary) <- list(rows, names(fit$duels))
  fit$centre_rows <- NULL
  fit$selected <- colnames(x)[fit$needed]
  fit
}

coef.nhsvm <- function(object, ..., type = "planes") {
  refuse_dots(...)
  fit <- open_fit(object)
  if (check_choice(type, "type", c("planes", "boundary")) == "planes") {
    return(fit$coefficients)
  }
  fit$boundary %||% refuse("Only a linear fit without rule = \"nearest\" has one boundary.")
}

residuals.nhsvm <- function(object, ...) {
  warn("A classifier has no residuals. summary() gives its table of errors.")
  NULL
}

predict.nhsvm <- function(object, newdata, type = "class", ..., newx, unseen = "raise") {
  refuse_dots(...)
  fit <- open_fit(object)
  newdata <- given_rows(newdata, newx)
  # As match.arg() reads them, for a wrapper that passes on its own choices.
  if (is.null(type) || identical(type, c("class", "decision"))) type <- "class"
  type <- check_choice(type, "type", c("class", "prob", "decision", "response"))
  values <- if (is.null(newdata)) {
    stats::napredict(fit$na.action, fit$decision.values)
  } else {
    decision_values(fit, new_rows(fit, newdata, fit$needed, unseen)$x)
  }
  switch(type,
    class = classify(fit, values),
    decision = values,
    probabilities(fit, values)
  )
}

describe_by <- function(labels, values) {
  if (length(values)) toString(sprintf("%s %.4g", labels, values))
}

describe_nhsvm <- function(fit) {
  c(
    "Method" = if (!is.null(fit$method)) describe_settings(fit$method, fit$options[c("c1", "c2")]),
    "Kernel" = describe_kernel(fit),
    "eta" = describe_by(fit$classes, fit$eta),
    "theta" = sprintf("%.4g", fit$theta),
    "Selected variables" = if (!all(fit$needed)) {
      paste0(describe_selection(fit), ": ", describe_names(fit$selected))
    },
    "Converged" = describe_convergence(fit)
  )
}

print.nhsvm <- function(x, ...) {
  print_call(x$call)
  print_facts(describe_nhsvm(open_fit(x)))
  invisible(x)
}

summary.nhsvm <- function(object, ...) {
  warn_of_ignored(...)
  fit <- open_fit(object)
  by <- list(actual = fit$y, predicted = factor(fit$fitted.values, fit$levels, exclude = NULL))
  confusion <- as.table(tapply(row_weights(fit), by, sum, default = 0))
  structure(
    list(fit = fit, confusion = confusion, accuracy = sum(diag(confusion)) / sum(confusion)),
    class = "summary.nhsvm"
  )
}

print.summary.nhsvm <- function(x, ...) {
  fit <- open_fit(x$fit)
  thresholds <- unlist(lapply(fit$duels, `[[`, "threshold"))
  other_rule <- fit$rule == "nearest" || (fit$rule == "probable" && length(fit$duels) > 1)
  threshold <- if (fit$rule == "nearest") "threshold 0" else "this threshold"
  print_call(fit$call)
  print_facts(c(
    describe_nhsvm(fit),
    "Tuning" = fit[["tuning"]],
    "Rows" = describe_rows(fit),
    "Rule" = fit$rule,
    "Class weights" = describe_by(fit$classes, fit$class_weight),
    "Threshold" = if (any(thresholds != 0)) describe_by(names(fit$duels), thresholds),
    "Objective" = sprintf("%.6g", fit$objective),
    "Worst-case accuracy" = paste0(
      toString(sprintf("%s %.3f", fit$classes, fit$worst_case_accuracy)),
      if (any(thresholds != 0)) paste(" at", threshold),
      if (other_rule) " (under rule = sign, not this fit's rule)"
    ),
    "Training accuracy" = sprintf("%.3f", x$accuracy)
  ))
  print(x$confusion)
  if (!is.null(fit$boundary) && length(fit$selected) <= 20) {
    cat("\nBoundary, positive for the first class:\n")
    print(fit$boundary[c(TRUE, fit$needed), , drop = FALSE], digits = 4)
  }
  invisible(x)
}
