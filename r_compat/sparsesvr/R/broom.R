# Methods for the generics of broom and ggplot2, registered when those packages are loaded.

as_tidy <- function(...) {
  as_tibble(data.frame(..., row.names = NULL, check.names = FALSE))
}

# A tibble is only a class, so making one needs no package.
as_tibble <- function(columns) {
  rows <- .set_row_names(NROW(columns[[1]]))
  structure(columns, class = c("tbl_df", "tbl", "data.frame"), row.names = rows)
}

# A row for each cell of a matrix of coefficients, whose columns are described by `labels`.
tidy_matrix <- function(coefficients, ...) {
  as_tidy(
    term = rownames(coefficients)[row(coefficients)],
    estimate = as.vector(coefficients),
    data.frame(...)[col(coefficients), , drop = FALSE]
  )
}

tidy_sparsesvr <- function(x, return_zeros = FALSE, ..., scaled = FALSE) {
  if (isTRUE(list(...)$conf.int)) refuse_argument("conf.int")
  warn_of_ignored(...)
  table <- tidy_matrix(as.matrix(coef(x, scaled = scaled)), row.names = 1)
  without_zeros(table, return_zeros)
}

tidy_path <- function(x, return_zeros = FALSE, ..., rule = NULL, s = NULL, scaled = FALSE) {
  if (!is.null(s %||% rule)) {
    return(tidy_sparsesvr(chosen_fit(x, rule, s), return_zeros, ..., scaled = scaled))
  }
  warn_of_ignored(...)
  settings <- open_fit(x)$table[intersect(c("cost", "lam", "c"), names(x$table))]
  table <- tidy_matrix(coef(x, scaled = scaled), step = seq_len(nrow(settings)), settings)
  without_zeros(table, return_zeros)
}

without_zeros <- function(table, keep) {
  if (check_flag(keep, "return_zeros")) {
    return(table)
  }
  as_tidy(table[table$estimate != 0 | table$term == "(Intercept)", ])
}

# nolint start: object_name_linter. The arguments' names are broom's.
tidy_average <- function(x, conf.int = FALSE, conf.level = 0.95, ...) {
  warn_of_ignored(...)
  table <- as_tidy(term = names(coef(x)), estimate = coef(x), inclusion = c(1, x$inclusion))
  if (check_flag(conf.int, "conf.int")) {
    ends <- confint(x, level = conf.level)
    table <- as_tidy(table, conf.low = ends[, 1], conf.high = ends[, 2])
  }
  table
}
# nolint end

tidy_cv <- function(x, ...) {
  warn_of_ignored(...)
  as_tidy(open_fit(x)$table)
}

tidy_stability <- function(x, ...) {
  warn_of_ignored(...)
  as_tidy(term = names(open_fit(x)$frequency), frequency = x$frequency)
}

tidy_nhsvm <- function(x, ...) {
  warn_of_ignored(...)
  tidy_matrix(coef(x), plane = colnames(coef(x)))
}

glance_sparsesvr <- function(x, ...) {
  warn_of_ignored(...)
  fit <- open_fit(x)
  glance_with(fit, training_errors(fit))
}

glance_nhsvm <- function(x, ...) glance_with(open_fit(x), accuracy = summary(x, ...)$accuracy)

glance_with <- function(fit, ...) {
  as_tidy(...,
    n_selected = length(fit$selected %||% fit$names), converged = fit$converged, nobs = nobs(fit)
  )
}

glance_chosen <- function(x, rule = NULL, ..., s = NULL) {
  fit <- chosen_fit(x, rule, s)
  as_tidy(fit$options[parameter_name(x)], glance_sparsesvr(fit, ...))
}

augment_sparsesvr <- function(x, data = NULL, newdata = NULL, ...) {
  fit <- open_fit(x)
  predicted <- as.matrix(predict_rows(fit, newdata, ...))
  colnames(predicted) <- c(".fitted", ".lower", ".upper")[seq_len(ncol(predicted))]
  y <- if (is.null(newdata)) fit$fitted.values + fit$residuals else new_response(fit, newdata)
  if (!is.null(y)) predicted <- cbind(predicted, .resid = y - predicted[, 1])
  augment_with(fit, data, newdata, as.data.frame(predicted))
}

augment_nhsvm <- function(x, data = NULL, newdata = NULL, ...) {
  fit <- open_fit(x)
  augment_with(fit, data, newdata, data.frame(.fitted = unname(predict_rows(fit, newdata, ...))))
}

augment_chosen <- function(x, data = NULL, newdata = NULL, rule = NULL, ..., s = NULL) {
  augment_sparsesvr(chosen_fit(x, rule, s), data, newdata, ...)
}

predict_rows <- function(fit, newdata, ...) {
  fit$na.action <- NULL
  if (is.null(newdata)) predict(fit, ...) else predict(fit, newdata, ...)
}

# With `by_row`, only if it does not depend on which rows these are.
new_response <- function(fit, newdata, by_row = FALSE) {
  code <- attr(fit$terms, "predvars")[[2]]
  given <- intersect(all.vars(code), colnames(newdata))
  if (!length(given)) {
    return(NULL)
  }
  kept <- c(fit$beside, kept_objects(fit$terms))
  constants <- Filter(function(x) is.function(x) || (is.atomic(x) && length(x) == 1), kept)
  if (all(all.vars(code) %in% c(given, names(constants)))) {
    newdata <- with_trained_units(with_plain_numbers(as_table(newdata, "newdata")[given]), fit)
    scope <- list2env(as.list(constants), parent = environment(fit$terms))
    y <- try_in(code, newdata, scope)
    if (!by_row || length(y) && works_by_row(code, y, newdata, scope)) as.vector(with_plain_na(y))
  }
}

augment_with <- function(fit, data, newdata, columns) {
  table <- as_table(newdata %||% data %||% stats::model.frame(fit), "data")
  if (is.null(newdata)) columns <- columns[fitted_rows(fit, table), , drop = FALSE]
  if (is.character(attr(table, "row.names"))) table <- c(list(.rownames = rownames(table)), table)
  as_tibble(c(as.list(table)[!names(table) %in% names(columns)], columns))
}

# Where a table's rows are among the fitted ones: by position, by name, or by position among those
# that were omitted too, whichever first agrees.
fitted_rows <- function(fit, table) {
  fitted <- names(fit$fitted.values)
  ways <- list(seq_len(nrow(table)), match(rownames(table), fitted))
  if (length(fit$na.action) && nrow(table) == length(fitted) + length(fit$na.action)) {
    ways[[3]] <- match(seq_len(nrow(table)), seq_len(nrow(table))[-fit$na.action])
  }
  ways <- Filter(function(rows) sum(!is.na(rows)) == length(fit$fitted.values), ways)
  if (!length(ways)) refuse("data must hold the rows that were fitted. For others, use newdata.")
  shared <- with_plain_numbers(table[intersect(names(fit$model), names(table))])
  # The plain columns may be few and tied, so a transformed response must agree too.
  if (length(fit$model) && !names(fit$model)[1] %in% names(shared)) {
    shared[[names(fit$model)[1]]] <- new_response(fit, table, by_row = TRUE)
  }
  agrees <- function(rows) {
    trained <- fit$model[stats::na.omit(rows), names(shared), drop = FALSE]
    all(unlist(Map(same_values, trained, shared[!is.na(rows), , drop = FALSE])))
  }
  Find(agrees, ways) %||% {
    warn("data differs from the rows that were fitted, or is in another order. Use newdata.")
    ways[[1]]
  }
}

# geom_smooth() asks for a band unless told otherwise, and only an average has one.
smooth_sparsesvr <- function(model, xseq, se, level) {
  if (!se || !inherits(model, "average.sparsesvr")) {
    return(data.frame(x = xseq, y = unname(predict(model, data.frame(x = xseq)))))
  }
  band <- predict(model, data.frame(x = xseq), interval = "confidence", level = level)
  data.frame(x = xseq, y = band[, "fit"], ymin = band[, "lwr"], ymax = band[, "upr"])
}
