average.sparsesvr <- function(formula, data = NULL, ..., x, y, method = "svr",
                              seed = sample.int(1e9, 1), unpenalized = character(),
                              contrasts = "e1071", weights, subset, na.action) {
  design <- regression_design(match.call(), environment(), parent.frame())
  options <- list(..., seed = seed, unpenalized = unpenalized)
  fit <- run_sparse(method, "average", design, options)
  names(fit$coefficients) <- c("(Intercept)", colnames(design$x))
  names(fit$inclusion) <- names(fit$inclusion_error) <- colnames(design$x)
  fit$selected <- names(which(fit$inclusion > 0.5))
  fit$held <- as.character(fit$held)
  fit$draws <- lapply(fit$draws, as.vector)
  new_regression(fit, design, "average.sparsesvr")
}

# Each column's name or, if every term's columns are in or out together, its term's.
choices <- function(fit) {
  optional <- which(fit$needed & !fit$always)
  terms <- fit$assign[optional]
  shared <- fit$inclusion[optional] == fit$inclusion[optional][match(terms, terms)]
  joined <- optional[terms %in% terms[duplicated(terms)]]
  if (!length(joined) || !all(shared)) {
    return(fit$names)
  }
  labels <- term_plan(fit)$terms[fit$assign]
  # A column with the name of such a term would pass for a part of it.
  joined <- c(joined, which(fit$names %in% labels[joined]))
  replace(fit$names, joined, labels[joined])
}

discoveries <- function(object, fdr = 0.1) {
  if (!inherits(object, "average.sparsesvr")) refuse("object must come from average.sparsesvr().")
  fit <- open_fit(object)
  ranked <- intersect(order(-fit$inclusion), which(fit$needed & !fit$always))
  inclusion <- fit$inclusion[ranked]
  counted <- !duplicated(choices(fit)[ranked])
  allowed <- cumsum(counted * (1 - inclusion)) <= check_share(fdr, "fdr") * cumsum(counted)
  # The list may not end among columns that come and go together.
  parts <- c(diff(fit$assign[ranked]) != 0 | diff(inclusion) != 0, TRUE)
  fit$names[ranked[seq_len(max(0, which(allowed & parts)))]]
}

tail_chances <- function(fit, level) {
  tail <- (1 - check_share(level, "level")) / 2
  if (tail * length(fit$draws$intercepts) < 1) {
    warn(
      "%d draws cannot resolve level = %g: the interval is too narrow.",
      length(fit$draws$intercepts), level
    )
  }
  c(tail, 1 - tail)
}

# Few variables are in any one draw, so only the slopes that are not 0 are kept.
confint.average.sparsesvr <- function(object, parm, level = 0.95, ...) {
  refuse_dots(...)
  fit <- open_fit(object)
  chances <- tail_chances(fit, level)
  slopes <- split(fit$draws$slopes, factor(as.integer(fit$draws$column), seq_along(fit$names)))
  draws <- c(list(fit$draws$intercepts), slopes)
  names(draws) <- names(fit$coefficients)
  if (!missing(parm)) draws <- draws[parm]
  if (anyNA(names(draws))) refuse("parm must hold the names or positions of coefficients.")
  ends <- vapply(draws, function(values) {
    zeros <- numeric(length(fit$draws$intercepts) - length(values))
    stats::quantile(c(values, zeros), chances, names = FALSE)
  }, numeric(2))
  structure(t(ends), dimnames = list(names(draws), paste(signif(100 * chances, 6), "%")))
}

predict.average.sparsesvr <- function(object, newdata, ..., newx, interval = "none", level = 0.95,
                                      type = "response", unseen = "raise") {
  interval <- check_choice(interval, "interval", c("none", "confidence", "prediction"))
  if (interval == "none") {
    if (!missing(level)) warn_unused("level", "it is for an interval")
    return(predict.sparsesvr(object, newdata, ..., newx = newx, type = type, unseen = unseen))
  }
  refuse_dots(...)
  check_choice(type, "type", c("response", "link"))
  fit <- open_fit(object)
  chances <- tail_chances(fit, level)
  rows <- new_rows(fit, given_rows(newdata, newx), fit$needed, unseen)
  if (rows$averaged) {
    warn(
      "The interval for a row with an unseen level is for the mean of the levels. %s",
      "It leaves out how much they differ, so it can be far too narrow."
    )
  }
  centres <- regression_values(fit, rows$x)
  if (interval == "prediction") warn_of_outgrown(fit$spread, centres)
  draws <- fit$draws
  columns <- match(draws$column, which(fit$needed))
  ends <- by_blocks(rows$x, c("lwr", "upr"), size = 20, function(x) {
    products <- t(x)[columns, , drop = FALSE] * draws$slopes
    fits <- rowsum(
      rbind(matrix(draws$intercepts, length(draws$intercepts), nrow(x)), products),
      c(seq_along(draws$intercepts), draws$draw)
    )
    if (interval == "prediction") fits <- fits + spread_at(fit$spread, fits) * c(draws$noise)
    t(apply(fits, 2, stats::quantile, chances))
  })
  cbind(fit = centres, ends) + rows$offset
}

# The errors' relative width at these fitted values.
spread_at <- function(spread, fits) {
  if (length(spread$fits) < 2) 1 else stats::approx(spread$fits, spread$widths, fits, rule = 2)$y
}

# The width is held at an end's, even where its trend would have added half again.
warn_of_outgrown <- function(spread, fits) {
  if (length(spread$fits) < 2) {
    return()
  }
  ends <- pmin(pmax(fits, min(spread$fits)), max(spread$fits))
  trend <- (spread$widths[length(spread$widths)] - spread$widths[1]) / diff(range(spread$fits))
  if (count <- sum((fits - ends) * trend > spread_at(spread, ends) / 2, na.rm = TRUE)) {
    warn(
      "The fit at %d of the rows lies far beyond those where the errors' spread was measured. %s",
      count, "If it goes on growing, their intervals are far too narrow."
    )
  }
}

coef.average.sparsesvr <- function(object, ...) {
  refuse_dots(...)
  open_fit(object)$coefficients
}

# The intercept and the variables that are at all likely, from the most probable down.
likely_table <- function(fit, level = 0.95) {
  inclusion <- c("(Intercept)" = 1, fit$inclusion)
  shown <- order(-inclusion)[seq_len(min(sum(inclusion >= 0.05), length(fit$selected) + 11))]
  cbind(Inclusion = inclusion[shown], Mean = coef(fit)[shown], confint(fit, shown, level))
}

print.average.sparsesvr <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  fit <- open_fit(x)
  print_call(fit$call)
  cat(sprintf("%s: %s variables more likely in than out\n", fit$method, describe_selection(fit)))
  print(coef(fit)[c("(Intercept)", fit$selected)], digits = digits)
  if (!fit$converged) cat("The chains disagree.\n")
  invisible(x)
}

summary.average.sparsesvr <- function(object, level = 0.95, fdr = 0.1, ...) {
  refuse_dots(...)
  fit <- open_fit(object)
  table <- likely_table(fit, level)
  parts <- list(fit = fit, coefficients = table, discoveries = discoveries(fit, fdr), fdr = fdr)
  structure(c(parts, training_errors(fit)), class = "summary.average.sparsesvr")
}

print.summary.average.sparsesvr <- function(x, digits = max(3, getOption("digits") - 3), ...) {
  fit <- x$fit
  print_call(fit$call)
  print_facts(c(
    "Method" = paste0(fit$method, "; the package's own, not the papers'"),
    "Rows" = describe_rows(fit),
    "Probable variables" = describe_selection(fit),
    "Discoveries" = sprintf("%s (false discovery rate %g)", describe_names(x$discoveries), x$fdr),
    "Training error" = describe_errors(x),
    "Converged" = sprintf(
      "%s; standard error of inclusion up to %.3f",
      describe_convergence(fit), max(fit$inclusion_error)
    )
  ))
  print(x$coefficients, digits = digits)
  cat("\n")
  for (cluster in fit$clusters) {
    print_note(
      describe_names(cluster$variables), "share the credit: at least one",
      sprintf("belongs with probability %.2f.", cluster$probability)
    )
  }
  if (length(fit$held)) {
    print_note(
      describe_names(fit$held), "were also weighed together, as their effect lies in a difference.",
      "To weigh each, centre the variables of a power or a product, or choose another baseline",
      "level."
    )
  }
  if (length(fit$spread$widths) > 1) {
    ratio <- max(fit$spread$widths) / min(fit$spread$widths)
    print_note(
      sprintf("The errors' spread varies with the fit, by a factor of %.1f.", ratio),
      "Prediction intervals follow it; the rest assumes one spread, which a transformed response",
      "may have."
    )
  }
  print_coding_note(fit)
  hidden <- length(fit$coefficients) - nrow(x$coefficients)
  if (hidden) print_note("Less probable variables not shown:", paste0(hidden, "."))
  invisible(x)
}

plot.average.sparsesvr <- function(x, which = "inclusion", ..., top = 20) {
  if (check_choice(which, "which", c("inclusion", diagnostic_plots)) != "inclusion") {
    return(plot.sparsesvr(x, which, ...))
  }
  fit <- open_fit(x)
  shares <- stats::setNames(fit$inclusion, choices(fit))
  plot_shares(shares[!duplicated(names(shares))], "Probability of inclusion", top, ...)
  invisible(x)
}
