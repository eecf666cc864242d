# Kernels as e1071 defines them, on standardised rows.

standardise <- function(fit, x) {
  needed <- needed_columns(fit)
  t((t(x) - fit$scaling$center[needed]) * fit$scaling$factor[needed])
}

kernel_matrix <- function(kernel, x, centres) {
  switch(kernel$name,
    linear = tcrossprod(x, centres),
    polynomial = (kernel$gamma * tcrossprod(x, centres) + kernel$coef0)^kernel$degree,
    radial = {
      # Far from the origin, the three terms of a squared distance would cancel.
      x <- sweep(x, 2, colMeans(centres))
      centres <- sweep(centres, 2, colMeans(centres))
      squares <- outer(rowSums(x^2), rowSums(centres^2), "+") - 2 * tcrossprod(x, centres)
      exp(-kernel$gamma * pmax(squares, 0))
    }
  )
}

describe_kernel <- function(fit) describe_settings(fit$kernel$name, fit$kernel[-1])
