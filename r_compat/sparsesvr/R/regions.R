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
  counted <- row_weights(fit) > 0
  x <- stats::model.matrix(fit)[counted, -1]
  actual <- match(fit$y[counted], fit$classes)
  axes <- if (is.null(formula)) telling_columns(fit, x, actual) else named_columns(fit, formula)
  if (sum(names(slice) %in% fit$names[-axes]) < length(slice)) {
    refuse("slice must be named by columns of model.matrix(fit) other than the two that are drawn.")
  }
  ticks <- lapply(axes, function(j) {
    ends <- grDevices::extendrange(x[, j], f = 0.04) + c(-1, 1) * all(x[, j] == x[1, j])
    seq(ends[1], ends[2], length.out = 120)
  })
  painted <- sliced_classes(fit, x, axes, slice, as.matrix(expand.grid(ticks)))
  agreement <- mean(painted$rows == match(as.character(fit$fitted.values[counted]), fit$classes))

  colours <- grDevices::hcl.colors(length(fit$classes), "Dark 3")
  shapes <- (seq_along(colours) - 1) %% 25 + 1
  defaults <- list(
    type = "n", xlab = fit$names[axes[1]], ylab = fit$names[axes[2]], xaxs = "i", yaxs = "i",
    sub = if (agreement < 0.9) {
      sprintf("A slice: %.0f%% of the rows lie outside their fitted class", 100 * (1 - agreement))
    }
  )
  plot_with(range(ticks[[1]]), range(ticks[[2]]), defaults, ...)
  pale <- vapply(colours, function(full) grDevices::colorRampPalette(c("white", full))(6)[2], "")
  graphics::image(ticks[[1]], ticks[[2]], matrix(painted$grid, length(ticks[[1]])),
    col = pale, breaks = 0:length(colours) + 0.5, add = TRUE
  )
  graphics::points(x[, axes], col = colours[actual], pch = shapes[actual])
  graphics::box()
  legend_above(fit$classes, col = colours, pch = shapes)
}

# The position of the class in the plane of the two axes: at a `grid`, and where the `rows` are.
sliced_classes <- function(fit, x, axes, slice, grid) {
  # The other columns follow their regression on the two, so that the plane passes among the rows.
  slopes <- qr.coef(qr(cbind(1, x[, axes])), x)
  slopes[is.na(slopes)] <- 0
  slopes[, axes] <- rbind(0, diag(2))
  for (name in names(slice)) slopes[, name] <- c(slice[[name]], 0, 0)
  drawn <- x[, axes]
  colnames(drawn) <- gsub("`", "", colnames(drawn))
  computed <- fit$needed & computed_from(fit, colnames(drawn)) & !fit$names %in% names(slice)
  computed[axes] <- FALSE
  at_grid <- if (any(computed)) columns_at(fit, grid, drawn, computed)
  computed <- computed & !is.null(at_grid)
  classes <- function(block) {
    rows <- cbind(1, block[, 1:2, drop = FALSE]) %*% slopes
    rows[, computed] <- block[, -(1:2)]
    values <- decision_values(fit, rows[, fit$needed, drop = FALSE])
    match(as.character(classify(fit, values)), fit$classes)
  }
  known <- list(grid = cbind(grid, at_grid), rows = cbind(drawn, x[, computed]))
  lapply(known, by_blocks, "class", classes)
}

# Which columns need no variables but these, as I(u^2) and u:v need only u and v.
computed_from <- function(fit, variables) {
  if (is.null(fit$terms)) {
    return(FALSE)
  }
  follows <- vapply(formula_variables(fit$terms), function(code) {
    all(intersect(all.vars(code), fit$columns) %in% variables)
  }, NA)
  follows[names(fit$entangled)] <- FALSE
  vapply(term_plan(fit)$uses, function(used) all(follows[used]), NA)[fit$assign]
}

# NA beyond the `drawn` rows, where a term such as log(u) may have no value. NULL if the terms have
# none between the rows either, as factor(u) has not.
columns_at <- function(fit, grid, drawn, wanted) {
  limits <- apply(drawn, 2, range)
  inside <- which(colSums(t(grid) < limits[1, ] | t(grid) > limits[2, ]) == 0)
  newdata <- stats::setNames(as.data.frame(grid[inside, , drop = FALSE]), colnames(drawn))
  built <- tryCatch(
    suppressWarnings(new_rows(fit, newdata, wanted, "missing")$x),
    error = function(error) NULL
  )
  if (length(built) && mean(is.na(rowSums(built))) < 0.5) {
    built[match(seq_len(nrow(grid)), inside), , drop = FALSE]
  }
}

# The two columns along which the classes' means differ most, those that the fit uses first.
telling_columns <- function(fit, x, classes) {
  x <- scale(x)
  between <- colSums(rowsum(x, classes)^2 / c(rowsum(rep(1, nrow(x)), classes)))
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
  counted <- row_weights(fit) > 0
  values <- fit$decision.values[counted, pair, drop = FALSE]
  groups <- split(values, fit$y[counted])
  groups <- groups[match(fit$classes[fit$duels[[pair]]$classes], names(groups))]
  defaults <- list(
    xlab = paste("Decision value,", colnames(values)), ylab = "Actual class",
    xlim = range(groups, 0), ylim = c(0.5, 2.5), yaxt = "n", type = "n"
  )
  plot_with(0, 1, defaults, ...)
  graphics::stripchart(groups, method = "jitter", jitter = 0.25, pch = 1, col = c(4, 2), add = TRUE)
  graphics::axis(2, 1:2, names(groups))
  graphics::abline(v = 0, lty = 2)
}
