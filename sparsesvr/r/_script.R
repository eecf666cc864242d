# The method ---------------------------------------------------------------------------------------

# An inner fit takes centred x and y, and returns the intercept and then the slopes.
svr <- function(cost, epsilon) {
  function(x, y) {
    model <- e1071::svm(
      x, y,
      kernel = "linear", scale = FALSE, fitted = FALSE,
      cost = cost, epsilon = epsilon, tolerance = 1e-8
    )
    c(-model$rho, if (model$tot.nSV) crossprod(model$coefs, model$SV) else numeric(ncol(x)))
  }
}

# With lam = 0 this is least squares, of the smallest norm if there are many solutions.
ridge <- function(lam) {
  function(x, y) {
    s <- svd(x)
    shrink <- ifelse(s$d > 1e-12 * s$d[1], s$d / (s$d^2 + lam), 0)
    c(mean(y), s$v %*% (shrink * crossprod(s$u, y)))
  }
}

sparse_fit <- function(x, y, inner, penalty, c, q, gamma, delta, tol, max_iter, scaled,
                       y_unit = NULL, start = NULL, allowed = TRUE, groups = seq_len(ncol(x))) {
  # Standardise once, as svm() does; but a constant column only gets a coefficient of 0.
  varies <- apply(x, 2, function(v) diff(range(v)) > 1e-14 * max(abs(v)))
  scaled <- scaled & varies
  x_mean <- colMeans(x)
  x_sd <- ifelse(scaled, apply(x, 2, sd), 1)
  y_mean <- if (any(scaled)) mean(y) else 0
  y_sd <- if (any(scaled)) sd(y) else 1
  if (is.null(y_unit)) y_unit <- y_sd
  x <- sweep(scale(x, x_mean, x_sd), 2, varies & allowed, "*")
  y <- (y - y_mean) / y_unit

  # A penalty of sum(w * beta^2) on x is a penalty of sum(beta^2) on x / sqrt(w).
  fit_with <- function(w) inner(sweep(x, 2, sqrt(w), "/"), y) / c(1, sqrt(w))
  size <- function(beta) sqrt(ave(beta[-1]^2, groups, varies & allowed))
  beta <- if (penalty == "none" || is.null(start)) {
    inner(x, y)
  } else if (identical(start, "ols")) {
    ridge(0)(x, y)
  } else {
    c(0, start * x_sd / y_unit * (varies & allowed))
  }
  if (penalty != "none") {
    settled <- FALSE
    dropped <- size(beta) <= delta & q < 2
    for (iteration in seq_len(max_iter - is.null(start))) {
      w <- (size(beta)^gamma + delta^gamma)^((q - 2) / gamma)
      previous <- beta
      beta <- fit_with(if (penalty == "aal0") 1 + c * w else w)
      # However small, a coefficient that still moves by 1% may be on its way to zero.
      allowance <- pmin(tol * pmax(size(beta), 1), max(tol, 0.01) * size(beta))
      dropped <- size(beta) <= delta & q < 2
      settled <- all(abs(beta - previous)[-1] <= allowance | dropped & size(previous) <= delta)
      if (settled) break
    }
    if (!settled) warning("The coefficients had not settled after max_iter iterations.")
    beta[-1][dropped] <- 0
  }

  slopes <- beta[-1] * y_unit / x_sd
  intercept <- y_mean + y_unit * beta[1] - sum(slopes * x_mean)
  standard_intercept <- intercept - y_mean + sum((slopes * x_mean)[scaled])
  data.frame(
    params = c(intercept, slopes),
    scaled_params = c(standard_intercept, slopes * x_sd) / y_sd,
    row.names = c("(Intercept)", colnames(x))
  )
}
