# Pictures of a classifier.

plot.nhsvm <- function(x, pair = NULL, ..., formula = NULL, slice = list()) {
  fit <- open_fit(x)
  if (!is.null(pair) && !is.atomic(pair)) {
    refuse("The fit holds its data. Choose the axes with formula = vertical ~ horizontal.")
  }
  if (is.null(pair) && !is.null(fit$model) && length(fit$names) > 1) {
    plot_regions(fit, formula, slice, ...)
  } else {
    plot_decisions(fit, pair %||% 1, ...)
  }
  invisible(x)
}

plot_regions <- function(fit, formula, slice, ...) {
  x <- stats::model.matrix(fit)[, -1]
  axes <- if (is.null(formula)) telling_columns(fit, x) else named_columns(fit, formula)
  if (sum(names(slice) %in% fit$names[-axes]) < length(slice)) {
    refuse("slice must be named by columns of model.matrix(fit) other than the two that are drawn.")
  }
  ticks <- lapply(axes, function(j) {
    ends <- grDevices::extendrange(x[, j], f = 0.04) + c(-1, 1) * all(x[, j] == x[1, j])
    seq(ends[1], ends[2], length.out = 120)
  })
  # The other columns follow their regression on the two, so that the plane passes among the rows.
  slopes <- qr.coef(qr(cbind(1, x[, axes])), x)
  slopes[is.na(slopes)] <- 0
  slopes[, axes] <- rbind(0, diag(2))
  for (name in names(slice)) slopes[, name] <- c(slice[[name]], 0, 0)
  winners <- by_blocks(cbind(1, as.matrix(expand.grid(ticks))), "level", function(grid) {
    values <- decision_values(fit, grid %*% slopes[, fit$needed, drop = FALSE])
    match(as.character(classify(fit, values)), fit$classes)
  })

  colours <- grDevices::hcl.colors(length(fit$classes), "Dark 3")
  shapes <- (seq_along(colours) - 1) %% 25 + 1
  defaults <- list(
    type = "n", xlab = fit$names[axes[1]], ylab = fit$names[axes[2]], xaxs = "i", yaxs = "i"
  )
  plot_with(range(ticks[[1]]), range(ticks[[2]]), defaults, ...)
  pale <- vapply(colours, function(full) grDevices::colorRampPalette(c("white", full))(6)[2], "")
  graphics::image(ticks[[1]], ticks[[2]], matrix(winners, length(ticks[[1]])),
    col = pale, breaks = 0:length(colours) + 0.5, add = TRUE
  )
  actual <- match(fit$y, fit$classes)
  graphics::points(x[, axes], col = colours[actual], pch = shapes[actual])
  graphics::box()
  legend_above(fit$classes, col = colours, pch = shapes)
}

# The two columns along which the classes' means differ most, those that the fit uses first.
telling_columns <- function(fit, x) {
  x <- scale(x)
  between <- colSums(rowsum(x, fit$y)^2 / c(rowsum(rep(1, nrow(x)), fit$y)))
  is_dummy <- apply(x, 2, function(column) length(unique(column)) <= 2)
  order(!fit$needed, is_dummy, -between)[1:2]
}

named_columns <- function(fit, formula) {
  axes <- match(vapply(rev(as.list(formula)[-1]), deparse1, ""), gsub("`", "", fit$names))
  if (length(unique(axes)) != 2 || anyNA(axes)) {
    refuse("formula must be vertical ~ horizontal, with two of %s.", describe_names(fit$names))
  }
  axes
}

plot_decisions <- function(fit, pair, ...) {
  if (!isTRUE(pair %in% c(names(fit$duels), seq_along(fit$duels)))) {
    refuse("pair must be the position or name of one of %s.", describe_names(names(fit$duels)))
  }
  values <- fit$decision.values[, pair, drop = FALSE]
  groups <- split(values, fit$y)[fit$classes[fit$duels[[pair]]$classes]]
  defaults <- list(
    xlab = paste("Decision value,", colnames(values)), ylab = "Actual class",
    xlim = range(groups, 0), ylim = c(0.5, 2.5), yaxt = "n", type = "n"
  )
  plot_with(0, 1, defaults, ...)
  graphics::stripchart(groups, method = "jitter", jitter = 0.25, pch = 1, col = c(4, 2), add = TRUE)
  graphics::axis(2, 1:2, names(groups))
  graphics::abline(v = 0, lty = 2)
}
