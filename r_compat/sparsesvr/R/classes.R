# From a classifier's planes to decision values, probabilities and classes.

# At rows of the needed columns: a column for each pair of classes, positive for the first of them.
decision_values <- function(fit, x) {
  decide <- function(pair, x) {
    heights <- if (is.null(pair$centres)) {
      cbind(1, x) %*% pair$planes[c(TRUE, fit$needed), , drop = FALSE]
    } else {
      cbind(1, kernel_matrix(fit$kernel, x, pair$centres)) %*% pair$planes
    }
    if (fit$rule == "nearest") heights <- -sweep(abs(heights), 2, pmax(pair$lengths, 1e-150), "/")
    heights[, 1] - heights[, 2] - pair$threshold %||% 0
  }
  by_blocks(standardise(fit, x), names(fit$duels), function(x) {
    vapply(fit$duels, decide, numeric(nrow(x)), x)
  })
}

classify <- function(fit, values) {
  scores <- if (fit$rule == "probable") {
    sweep(probabilities(fit, values), 2, fit$class_weight %||% 1, "*")
  } else {
    votes(fit, values)
  }
  # As in e1071, a tie goes to the earliest class.
  winners <- fit$classes[max.col(scores, "first")]
  stats::setNames(fit$labels[match(winners, level_names(fit$levels))], rownames(values))
}

votes <- function(fit, values) {
  votes <- matrix(0, nrow(values), length(fit$classes))
  for (k in seq_along(fit$duels)) {
    pair <- fit$duels[[k]]$classes
    votes[, pair] <- votes[, pair] + cbind(values[, k] > 0, values[, k] <= 0)
  }
  votes
}

# Each pair's `sigmoid` is the intercept and the slope of its log odds on its decision value.
probabilities <- function(fit, values) {
  if (is.null(fit$duels[[1]]$sigmoid)) {
    sizes <- table(factor(level_names(as.character(fit$y)), fit$classes))
    refuse(
      "This fit has no probabilities. %s The smallest, '%s', has %d.",
      "They need probability = TRUE, and enough rows of every class to calibrate on.",
      names(which.min(sizes)), min(sizes)
    )
  }
  sigmoids <- vapply(fit$duels, `[[`, numeric(2), "sigmoid")
  pairs <- t(vapply(fit$duels, `[[`, numeric(2), "classes"))
  by_blocks(values, fit$classes, function(values) {
    log_odds <- t(sigmoids[1, ] + sigmoids[2, ] * t(values))
    if (nrow(pairs) == 1) {
      return(stats::plogis(cbind(log_odds, -log_odds)))
    }
    t(apply(stats::plogis(log_odds), 1, couple, pairs))
  })
}

# parsnip and caret want a probability for each level of the response, though it had no rows.
for_every_level <- function(chances, levels) {
  padded <- matrix(0 * chances[, 1], nrow(chances), length(levels))
  dimnames(padded) <- list(rownames(chances), level_names(levels))
  padded[, colnames(chances)] <- chances
  padded
}

# The second method of Wu, Lin and Weng, as in LIBSVM, from the chance that each pair's first wins.
couple <- function(wins, pairs) {
  chances <- matrix(0, max(pairs), max(pairs))
  chances[pairs] <- pmin(pmax(wins, 1e-7), 1 - 1e-7)
  chances[pairs[, 2:1]] <- 1 - chances[pairs]
  quadratic <- diag(colSums(chances^2)) - chances * t(chances)
  solution <- pmax(solve(quadratic + 1, rep(1, max(pairs))), 0)
  solution / sum(solution)
}
