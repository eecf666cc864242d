# What printed fits and plots share.

describe_rows <- function(fit) {
  rows <- sprintf("%d used, %d dropped for missing values", nobs(fit), length(fit$na.action))
  weights <- fit$weights
  if (any(weights == 0)) rows <- sprintf("%s, %d of weight 0", rows, sum(weights == 0))
  if (any(weights != 1)) rows <- sprintf("%s; the given weights sum to %.6g", rows, sum(weights))
  aside <- paste(length(fit$set_aside), "set aside as far out:", describe_names(fit$set_aside))
  paste(c(rows, if (length(fit$set_aside)) aside), collapse = "; ")
}

describe_convergence <- function(fit) {
  steps <- ngettext(fit$n_iter %||% 0, ", after %d iteration", ", after %d iterations")
  paste0(if (fit$converged) "yes" else "NO", sprintf(steps, fit$n_iter))
}

describe_settings <- function(name, settings) {
  settings <- unlist(settings)
  toString(c(name, sprintf("%s = %.4g", names(settings), settings)))
}

describe_selection <- function(fit) sprintf("%d of %d", length(fit$selected), length(fit$names))

describe_names <- function(names) if (length(names)) toString(names, width = 200) else "none"

# do.call() puts the data themselves into a call.
print_call <- function(call) {
  lines <- deparse(call, nlines = 6)
  cat("Call:", replace(lines, seq_along(lines) == 6, "    ..."), "", sep = "\n")
}

print_facts <- function(facts) {
  labels <- paste0(names(facts), ":")
  cat(formatDL(labels, facts, indent = max(nchar(labels)) + 3), "", sep = "\n")
}

print_note <- function(...) cat(strwrap(paste(...)), sep = "\n")

# Draws with these defaults, any of which the user's `...` may replace.
plot_with <- function(x, y, defaults, ...) {
  defaults[...names()] <- NULL
  do.call(graphics::plot, c(list(x, y), defaults, list(...)), quote = TRUE)
}

# In up to three rows, and then as small as it must be to fit the plot's width.
legend_above <- function(labels, ..., cex = 1) {
  draw <- function(columns, cex, plot) {
    graphics::legend("bottom",
      legend = labels, ..., ncol = columns, cex = cex, plot = plot,
      inset = 1, xpd = TRUE, bty = "n", text.width = NA
    )
  }
  widths <- function(columns) draw(columns, cex, FALSE)$rect$w / diff(graphics::par("usr")[1:2])
  columns <- ceiling(length(labels) / min(3, ceiling(abs(widths(length(labels))))))
  draw(columns, cex / max(1, abs(widths(columns))), TRUE)
}

# The largest of some named probabilities, each beside its name.
plot_shares <- function(shares, label, top, ...) {
  if (length(shares) > top) label <- sprintf("%s (top %g of %d)", label, top, length(shares))
  shares <- rev(utils::head(shares[order(-shares)], top))
  at <- seq_along(shares)
  margins <- graphics::par("mai")
  widest <- max(graphics::strwidth(names(shares), "inches"))
  margins[2] <- min(widest + 0.4, graphics::par("fin")[1] / 2)
  size <- max(0.3, (margins[2] - 0.4) / widest)
  old <- graphics::par(mai = margins)
  on.exit(graphics::par(old))
  defaults <- list(
    xlim = 0:1, ylim = range(at) + c(-0.5, 0.5), xlab = label, ylab = "", yaxt = "n", pch = 19
  )
  plot_with(shares, at, defaults, ...)
  graphics::segments(0, at, shares)
  graphics::axis(2, at, names(shares), las = 1, gap.axis = -1, cex.axis = size)
  graphics::abline(v = 0.5, lty = 2)
}
