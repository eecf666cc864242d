# A cross-validation and a path: a table of settings, and the fits that their rules pick from it.

cv.sparsesvr <- function(formula, data = NULL, ..., x, y, method = "svr", folds = 10,
                         seed = sample.int(1e9, 1), scale = TRUE, unpenalized = character(),
                         contrasts = "e1071", weights, subset, na.action) {
  design <- regression_design(match.call(), environment(), parent.frame())
  # A seed that was only drawn by default is not the user's to be warned of.
  if (length(folds) > 1 && missing(seed)) seed <- 0
  options <- list(..., folds = folds, seed = seed, scale = scale, unpenalized = unpenalized)
  new_candidates(run_sparse(method, "cross_validate", design, options), design, "cv.sparsesvr")
}

path.sparsesvr <- function(formula, data = NULL, ..., x, y, method = "svr", scale = TRUE,
                           unpenalized = character(), contrasts = "e1071",
                           weights, subset, na.action) {
  design <- regression_design(match.call(), environment(), parent.frame())
  options <- list(..., scale = scale, unpenalized = unpenalized)
  path <- run_sparse(method, "fit_path", design, options)
  dimnames(path$coefficients) <- dimnames(path$scaled_coefficients) <-
    list(c("(Intercept)", colnames(design$x)), seq_len(ncol(path$coefficients)))
  new_candidates(path, design, "path.sparsesvr")
}

new_candidates <- function(candidates, design, class) {
  candidates$table <- as.data.frame(candidates$table)
  candidates$chosen <- unlist(candidates$chosen)
  candidates$fits <- lapply(candidates$fits, new_sparsesvr, design)
  new_fit(candidates, design, class)
}

# `s` is glmnet's name for the rule, and "lambda.min" its name for "min".
chosen_fit <- function(candidates, rule, s = NULL) {
  fits <- open_fit(candidates)$fits
  name <- if (is.null(s)) "rule" else "s"
  usual <- if (inherits(candidates, "cv.sparsesvr")) "1se" else "ebic"
  rule <- s %||% rule %||% usual
  if (is.numeric(rule)) {
    refuse("%s must name a rule. For the fit at one cost, call sparsesvr() with it.", name)
  }
  fits[[check_choice(sub("^lambda[.]", "", rule), name, names(fits))]]
}

# The method that applies a generic to the chosen fit.
of_chosen <- function(generic) {
  function(object, rule = NULL, ..., s = NULL) generic(chosen_fit(object, rule, s), ...)
}

coef.cv.sparsesvr <- of_chosen(stats::coef)
fitted_of_chosen <- of_chosen(stats::fitted)
residuals_of_chosen <- of_chosen(stats::residuals)
summary_of_chosen <- of_chosen(function(fit, ...) {
  refuse_dots(...)
  summary(fit)
})

predict.cv.sparsesvr <- function(object, newdata, rule = NULL, ..., s = NULL) {
  predict(chosen_fit(object, rule, s), newdata, ...)
}

# As in glmnet, a path answers for all its fits unless one is asked for.
coef.path.sparsesvr <- function(object, rule = NULL, ..., s = NULL) {
  coef.sparsesvr(if (is.null(s %||% rule)) object else chosen_fit(object, rule, s), ...)
}

predict.path.sparsesvr <- function(object, newdata, rule = NULL, ..., s = NULL, newx,
                                   type = "response", unseen = "raise") {
  refuse_dots(...)
  if (!is.null(s %||% rule)) {
    return(predict(chosen_fit(object, rule, s), newdata, newx = newx, type = type, unseen = unseen))
  }
  coefficients <- coef(object)
  if (check_choice(type, "type", c("response", "link", "coefficients")) == "coefficients") {
    return(coefficients)
  }
  needed <- rowSums(coefficients != 0)[-1] > 0
  rows <- new_rows(single_fit(object), given_rows(newdata, newx), needed, unseen)
  x <- cbind(rep(1, nrow(rows$x)), rows$x)
  x %*% coefficients[c(TRUE, needed), , drop = FALSE] + rows$offset
}

print_chosen <- function(candidates, heading, digits) {
  print_call(candidates$call)
  cat(heading, "\n", sep = "")
  chosen <- candidates$table[candidates$chosen, ]
  print(data.frame(chosen, row.names = names(candidates$chosen)), digits = digits)
}

print.cv.sparsesvr <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  cv <- open_fit(x)
  print_chosen(cv, sprintf("%d-fold cross-validated mean %s error", max(cv$folds), cv$loss), digits)
  invisible(x)
}

print.path.sparsesvr <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  path <- open_fit(x)
  heading <- sprintf("%s path of %d fits, best by", single_fit(path)$method, nrow(path$table))
  print_chosen(path, heading, digits)
  invisible(x)
}

# Plots show the tuning parameter, at the best fit's value of AAL0's `c`.
parameter_name <- function(candidates) intersect(c("cost", "lam"), names(candidates$table))

plotted_rows <- function(candidates) {
  # By exact name: `$c` would find `cost`.
  ridge <- candidates$table[["c"]] %||% numeric(nrow(candidates$table))
  which(ridge == ridge[candidates$chosen[1]])
}

# The line type of each rule whose choice is among the plotted rows.
marked_rules <- function(candidates) {
  stats::setNames(2:3, names(candidates$chosen))[candidates$chosen %in% plotted_rows(candidates)]
}

plot_candidates <- function(candidates, values, defaults, ...) {
  table <- candidates$table[plotted_rows(candidates), ]
  name <- parameter_name(candidates)
  label <- toString(c(name, sprintf("at c = %g", table[["c"]][1])))
  axis <- list(log = "x", xlab = paste(label, "(variables selected along the top)"))
  plot_with(table[[name]], values, c(axis, defaults), ...)
  dashes <- marked_rules(candidates)
  graphics::abline(v = candidates$table[candidates$chosen[names(dashes)], name], lty = dashes)
  graphics::axis(3, at = table[[name]], labels = table$n_selected, tick = FALSE)
  table[[name]]
}

plot.cv.sparsesvr <- function(x, ...) {
  cv <- open_fit(x)
  table <- cv$table[plotted_rows(cv), ]
  low <- table$error - table$se
  high <- table$error + table$se
  label <- paste("Mean", cv$loss, "error")
  defaults <- list(ylim = range(low, high), pch = 20, col = 2, ylab = label)
  # One gross response lengthens every bar alike, which would flatten the curve.
  span <- diff(range(table$error))
  if (span > 0 && span < max(table$se) / 10 && !"ylim" %in% ...names()) {
    defaults$ylim <- grDevices::extendrange(table$error, f = 0.25)
    defaults$sub <- sprintf("The bars are cut off: one SE is about %.2g", mean(table$se))
  }
  along <- plot_candidates(cv, table$error, defaults, ...)
  graphics::segments(along, low, y1 = high, col = "grey50")
  dashes <- marked_rules(cv)
  graphics::legend("topright", names(dashes), lty = dashes, bg = "white")
  invisible(x)
}

plot.path.sparsesvr <- function(x, ...) {
  path <- open_fit(x)
  slopes <- coef(path, scaled = TRUE)[-1, plotted_rows(path), drop = FALSE]
  # Nothing is standardised under scale = FALSE, or if every predictor is a factor.
  raw <- coef(path)[-1, plotted_rows(path), drop = FALSE]
  unscaled <- any(slopes != 0) && isTRUE(all.equal(slopes, raw))
  label <- if (unscaled) "Coefficient" else "Standardised coefficient"
  defaults <- list(type = "n", ylim = range(slopes, 0), ylab = label)
  along <- plot_candidates(path, slopes[1, ], defaults, ...)
  # The seven variables that stay in longest get a colour and a name.
  stays <- rowSums(slopes != 0)
  entered <- order(-stays)[seq_len(sum(stays > 0))]
  colours <- ifelse(seq_along(entered) <= 7, seq_along(entered), "grey75")
  for (k in rev(seq_along(entered))) graphics::lines(along, slopes[entered[k], ], col = colours[k])
  named <- seq_len(min(7, length(entered)))
  dashes <- marked_rules(path)
  graphics::legend(
    if (parameter_name(path) == "cost") "topleft" else "topright",
    c(rownames(slopes)[entered[named]], names(dashes)),
    col = c(named, 1, 1), lty = c(rep(1, length(named)), dashes), bty = "n", cex = 0.8
  )
  invisible(x)
}
