# A model list for caret::train().

caret_sparsesvr <- function(model = "sparsesvr", unseen = "raise") {
  model <- check_choice(model, "model", names(caret_grids))
  unseen <- check_unseen(unseen)
  grid <- caret_grids[[model]]
  parameters <- names(grid(1, 1))
  # caret passes every argument by name, so the names below are its own.
  list(
    label = model,
    library = "sparsesvr",
    type = if (model == "nhsvm") "Classification" else "Regression",
    parameters = data.frame(parameter = parameters, class = "numeric", label = parameters),
    grid = function(x, y, len = 3, search = "grid") {
      if (search == "grid") {
        return(expand.grid(grid(seq_len(len) / (len + 1), ncol(x))))
      }
      as.data.frame(lapply(grid(stats::runif(len), ncol(x)), function(at) at[sample.int(len)]))
    },
    fit = function(x, y, wts, param, lev, last, classProbs, ...) { # nolint: object_name_linter.
      do.call(model, c(alist(x = x, y = y, weights = wts), param, list(...)))
    },
    predict = function(modelFit, newdata, submodels = NULL) { # nolint: object_name_linter.
      unname(predict(modelFit, newdata, unseen = unseen))
    },
    prob = function(modelFit, newdata, submodels = NULL) { # nolint: object_name_linter.
      probabilities <- predict(modelFit, newdata, type = "prob", unseen = unseen)
      as.data.frame(for_every_level(probabilities, modelFit$levels))
    },
    varImp = if (model == "sparsesvr") function(object, ...) importance(object),
    predictors = function(x, ...) x$selected %||% x$names,
    levels = function(x) x$levels,
    sort = function(x) x[order(x[[parameters[1]]], decreasing = model == "nhsvm"), , drop = FALSE]
  )
}

# The standard deviation of each term's part in the fitted values, which no unit or coding changes.
importance <- function(fit) {
  parts <- rowsum(t(matrix_of_fit(fit)[, -1, drop = FALSE]) * coef(fit)[-1], fit$assign)
  spreads <- apply(parts, 1, function(part) {
    sqrt(drop(stats::cov.wt(cbind(part), row_weights(fit), method = "ML")$cov))
  })
  data.frame(Overall = spreads, row.names = term_plan(fit)$terms)
}

# Each model's tuning parameters, at shares of their usual ranges. The first orders the fits from
# the simplest.
caret_grids <- list(
  sparsesvr = function(at, n_columns) list(cost = 10^(3 * at - 2)),
  kernelsvr = function(at, n_columns) {
    list(cost = 10^(4 * at - 1), gamma = 10^(2 * at - 1) / n_columns)
  },
  nhsvm = function(at, n_columns) list(theta = 10^(4 * at - 2))
)
