cv.sparsesvr <- function(formula, data = NULL, ..., folds = 10, seed = sample.int(1e9, 1),
                         scale = TRUE, unpenalized = character(), weights, subset, na.action) {
  call <- match.call()
  design <- regression_design(call, formula, data, parent.frame())
  if (length(folds) > 1 && length(folds) == length(design$data_rows)) {
    folds <- folds[match(rownames(design$x), design$data_rows)]
  }
  settings <- as_options(scale = scale, unpenalized = unpenalized)
  # A seed that was only drawn by default is not the user's to be warned of.
  if (length(folds) > 1 && missing(seed)) seed <- 0
  options <- as_options(..., folds = folds, seed = seed)
  cv <- python("cross_validation", as_design(design), settings, options)
  cv$table <- as.data.frame(cv$table)
  cv$chosen <- unlist(cv$chosen)
  cv$fits <- lapply(cv$fits, new_sparsesvr, design, call)
  new_fit(cv, call, "cv.sparsesvr")
}

chosen_fit <- function(cv, rule) {
  if (!isTRUE(rule %in% c("1se", "min"))) refuse("rule must be \"1se\" or \"min\".")
  open_fit(cv)$fits[[rule]]
}

coef.cv.sparsesvr <- function(object, rule = "1se", ...) coef(chosen_fit(object, rule), ...)

fitted.cv.sparsesvr <- function(object, rule = "1se", ...) {
  refuse_dots(...)
  fitted(chosen_fit(object, rule))
}

residuals.cv.sparsesvr <- function(object, rule = "1se", ...) {
  refuse_dots(...)
  residuals(chosen_fit(object, rule))
}

summary.cv.sparsesvr <- function(object, rule = "1se", ...) {
  refuse_dots(...)
  summary(chosen_fit(object, rule))
}

predict.cv.sparsesvr <- function(object, newdata, rule = "1se", ...) {
  predict(chosen_fit(object, rule), newdata, ...)
}

print.cv.sparsesvr <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  cv <- open_fit(x)
  print_call(cv$call)
  cat(sprintf("%d-fold cross-validated mean %s error\n", max(cv$folds), cv$loss))
  print(data.frame(cv$table[cv$chosen, ], row.names = names(cv$chosen)), digits = digits)
  invisible(x)
}

plot.cv.sparsesvr <- function(x, ...) {
  cv <- open_fit(x)
  table <- cv$table
  chosen <- table$cost[cv$chosen]
  # By exact name: `$c` would find `cost`.
  if (!is.null(table[["c"]])) table <- table[table[["c"]] == table[cv$chosen[1], "c"], ]
  low <- table$error - table$se
  high <- table$error + table$se
  defaults <- list(
    log = "x", ylim = range(low, high), pch = 20, col = 2,
    xlab = "Cost (variables selected along the top)", ylab = paste("Mean", cv$loss, "error")
  )
  plot_with(table$cost, table$error, defaults, ...)
  graphics::segments(table$cost, low, y1 = high, col = "grey50")
  graphics::abline(v = chosen, lty = 2:3)
  graphics::axis(3, at = table$cost, labels = table$n_selected, tick = FALSE)
  graphics::legend("topright", names(cv$chosen), lty = 2:3, bg = "white")
  invisible(x)
}
