stability.sparsesvr <- function(formula, data = NULL, ..., x, y, method = "svr", n_resamples = 100,
                                fraction = 0.5, seed = sample.int(1e9, 1), scale = TRUE,
                                unpenalized = character(), contrasts = "e1071",
                                weights, subset, na.action) {
  design <- regression_design(match.call(), environment(), parent.frame())
  options <- list(...,
    n_resamples = n_resamples, fraction = fraction, seed = seed,
    scale = scale, unpenalized = unpenalized
  )
  result <- run_sparse(method, "stability", design, options)
  names(result$frequency) <- colnames(design$x)
  new_fit(c(result, options[c("n_resamples", "fraction")]), design, "stability.sparsesvr")
}

print.stability.sparsesvr <- function(x, digits = 2, top = 20, ...) {
  result <- open_fit(x)
  print_call(result$call)
  cat(sprintf(
    "Share of %d subsets, each of %.3g%% of the rows, that selected a variable\n",
    result$n_resamples, 100 * result$fraction
  ))
  print(utils::head(result$frequency[order(-result$frequency)], top), digits = digits)
  if (length(result$frequency) > top) cat("and", length(result$frequency) - top, "more\n")
  invisible(x)
}

summary.stability.sparsesvr <- function(object, ...) {
  frequency <- open_fit(object)$frequency
  frequency <- frequency[order(-frequency)]
  data.frame(frequency, se = sqrt(frequency * (1 - frequency) / object$n_resamples))
}

plot.stability.sparsesvr <- function(x, top = 20, ...) {
  plot_shares(open_fit(x)$frequency, "Share of subsets that selected it", top, ...)
  invisible(x)
}
