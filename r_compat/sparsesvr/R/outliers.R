# A regression's odd rows, and the plots of its residuals.

outlier_kinds <- c("regular", "vertical outlier", "good leverage", "bad leverage")
diagnostic_plots <- c("residuals", "qq", "outliers")

outliers <- function(object) {
  if (!inherits(object, "sparsesvr")) {
    refuse("object must be one regression fit, such as sparsesvr() gives or cv$fits$min.")
  }
  open_fit(object)$outliers %||% refuse("This fit was saved without its outliers. Refit it.")
}

# Python's rule, for factors that Python sees only as columns.
warn_of_thin_baselines <- function(design, weight_type) {
  coding <- design$coding
  total <- sum(design$weights %||% nrow(design$x))
  if (length(design$weights) && identical(weight_type, "relative")) {
    total <- 1 / sum((design$weights / total)^2)
  }
  plan <- term_plan(coding)
  alone <- unlist(plan$uses[lengths(plan$uses) == 1 & !lengths(plan$in_full)])
  by_treatment <- Filter(function(x) identical(x, "contr.treatment"), coding$contrasts)
  for (name in intersect(coding$variables[alone], names(by_treatment))) {
    counts <- coding$shares[[name]] * total
    thin <- min(5 - 1e-9, mean(counts[counts > 0]) / 4)
    if (sum(counts[-1] > 0) > 1 && counts[1] < thin) {
      warn(
        "The baseline level '%s' of '%s' %s %.3g row%s, %s %s",
        coding$xlevels[[name]][1], name, if (is.null(design$weights)) "has" else "counts as",
        counts[1], if (round(counts[1], 2) == 1) "" else "s",
        "too few to measure the factor's effects against.",
        "Put a common level first, with relevel(), or merge the rare ones.",
        class = "LeverageWarning"
      )
    }
  }
}

# Python gives the positions of the rows.
name_odd_rows <- function(fit, rows) {
  table <- fit$outliers
  fit$outliers <- data.frame(
    table[c("residual", "distance")],
    kind = factor(table$kind, outlier_kinds),
    column = replace(table$column, !nzchar(table$column), NA), row.names = rows[table$row]
  )
  fit$set_aside <- rows[as.integer(fit$set_aside)]
  fit
}

plot.sparsesvr <- function(x, which = "residuals", ...) {
  draw <- switch(check_choice(which, "which", diagnostic_plots),
    residuals = plot_residuals,
    qq = plot_quantiles,
    outliers = plot_outliers
  )
  draw(open_fit(x), ...)
  invisible(x)
}

plot_residuals <- function(fit, ...) {
  tube <- fit$tube %||% 0
  left_out <- row_weights(fit) == 0
  defaults <- list(
    xlab = "Fitted value", ylab = "Residual", ylim = range(fit$residuals[!left_out], -tube, tube),
    main = paste0(fit$method, if (tube > 0) " and its tube"),
    pch = ifelse(seq_along(fit$residuals) %in% fit$index, 20, 1)
  )
  # The other rows are blanked, so that a user's colour for each row still finds its own.
  plot_with(replace(fit$fitted.values, left_out, NA), fit$residuals, defaults, ...)
  graphics::abline(h = c(-1, 0, 1) * tube, lty = c(2, 1, 2), col = 2)
}

plot_quantiles <- function(fit, ...) {
  table <- outliers(fit)
  ranked <- order(table$residual)
  weights <- if (is.null(fit$weights)) rep(1, nrow(table)) else fit$weights[fit$weights > 0][ranked]
  quantiles <- stats::qnorm((cumsum(weights) - weights / 2) / sum(weights))[order(ranked)]
  badness <- abs(table$residual) / 2.5
  place <- plot_odd_rows(quantiles, table, badness, list(xlab = "Normal quantile"), ...)
  line <- quantiles[ranked] + stats::approx(quantiles, table$residual, 0)$y
  graphics::lines(quantiles[ranked], place$y(line), lty = 2)
}

plot_outliers <- function(fit, ...) {
  table <- outliers(fit)
  styles <- list(col = c(8, 6, 4, 2), pch = c(1, 17, 15, 18))
  defaults <- c(lapply(styles, `[`, table$kind), list(
    xlab = "Distance in the predictors (far beyond 1)",
    xlim = range(0, 1, table$distance), ylim = range(-2.5, 2.5, table$residual)
  ))
  beyond <- cbind(table$distance, abs(table$residual) / 2.5)
  plot_odd_rows(table$distance, table, sqrt(rowSums((beyond * (beyond > 1))^2)), defaults, ...)
  graphics::abline(h = c(-2.5, 2.5), v = 1, lty = 3)
  found <- outlier_kinds %in% table$kind
  legend_above(outlier_kinds[found], col = styles$col[found], pch = styles$pch[found], cex = 0.8)
}

# The residuals, with the names of the worst rows whose `badness` is above 1.
plot_odd_rows <- function(along, table, badness, defaults, ..., top = 5) {
  defaults$ylab <- "Residual, in robust standard deviations"
  place <- plot_compressed(list(x = along, y = table$residual), defaults, ...)
  worst <- order(-badness)[seq_len(min(top, sum(badness > 1)))]
  label_points(place$x(along)[worst], place$y(table$residual)[worst], rownames(table)[worst])
  place
}

# Labels that would overlap are joined, beside the one of their points that is nearest the middle.
label_points <- function(x, y, labels, cex = 0.7) {
  across <- graphics::grconvertX(x, to = "inches")
  up <- graphics::grconvertY(y, to = "inches")
  line <- cex * graphics::par("cex") * graphics::par("cin")[2]
  width <- max(0, graphics::strwidth(labels, "inches", cex)) + line
  groups <- seq_along(x)
  for (i in seq_along(x)) {
    near <- abs(across - across[i]) < width & abs(up - up[i]) < 0.7 * line
    groups[groups %in% groups[near]] <- groups[i]
  }
  from_middle <- across - graphics::grconvertX(0.5, "npc", "inches")
  for (group in split(seq_along(x), groups)) {
    inner <- group[which.min(abs(from_middle[group]))]
    label <- paste(labels[group[order(across[group])]], collapse = ", ")
    graphics::text(x[inner], y[inner], label, pos = if (from_middle[inner] > 0) 2 else 4, cex = cex)
  }
}

# An axis with a gross row is logarithmic beyond 10, unless the user has taken charge of it.
# For each axis, the result has the function that places a value along it.
plot_compressed <- function(points, defaults, ...) {
  compress <- function(x) sign(x) * pmin(abs(x), 10 + 5 * log10(pmax(abs(x), 10) / 10))
  largest <- vapply(points, function(x) max(abs(x)), 0)
  given <- list(...)
  is_set <- function(axis) any(c(paste0(axis, c("lim", "axt")), "log", "axes") %in% names(given))
  gross <- Filter(Negate(is_set), names(points)[largest > 30])
  place <- replace(list(x = identity, y = identity), gross, list(compress))
  for (axis in gross) {
    own <- paste0(axis, c("lim", "axt", "lab"))
    limits <- compress(range(points[[axis]], defaults[[own[1]]]))
    defaults[own] <- list(limits, "n", paste0(defaults[[own[3]]], "; log beyond 10"))
  }
  plot_with(place$x(points$x), place$y(points$y), defaults, ...)
  style <- given[grep("[.]axis$|^(las|tck|tcl|mgp|family)$", names(given))]
  for (axis in gross) {
    ticks <- c(5, if (largest[[axis]] < 300) c(20, 50, 200), 10^seq_len(log10(largest[[axis]])))
    ticks <- c(-ticks, 0, ticks)
    where <- list(match(axis, names(points)), compress(ticks), sprintf("%g", ticks))
    do.call(graphics::axis, c(where, style))
  }
  place
}
