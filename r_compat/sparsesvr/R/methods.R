# Methods that every kind of fit shares. NAMESPACE registers them for each class.

# One fit stands for a path or a cross-validation where only the data matter.
single_fit <- function(object) open_fit(open_fit(object)$fits[[1]] %||% object)

terms_of_fit <- function(x, ...) {
  single_fit(x)$terms %||% refuse("This model was fitted to x and y, so it has no formula.")
}

formula_of_fit <- function(x, ...) stats::formula(terms_of_fit(x))

# R's own method rewrites the formula from its terms' labels, which fuses (a > 2) with its
# neighbours, and looks for new variables only beside the old ones, which a fit does not keep.
update_fit <- function(object, formula., ..., evaluate = TRUE) { # nolint: object_name_linter.
  call <- as.list(open_fit(object)$call)
  changes <- match.call(expand.dots = FALSE)$...
  if (sum(nzchar(names(changes))) < length(changes)) refuse("Name each argument to change.")
  fit <- single_fit(object)
  if (!missing(formula.)) {
    old <- stats::formula(object)
    new <- stats::as.formula(formula.)
    fill <- function(code, dot) do.call(substitute, list(code, list(. = dot)))
    response <- if (length(new) == 3) fill(new[[2]], old[[2]]) else old[[2]]
    terms <- fill(new[[length(new)]], call("(", old[[3]]))
    kept <- kept_objects(old)
    warn_of_changed(call("~", response, terms), kept, parent.frame())
    per_row <- if (!"data" %in% names(changes)) setdiff(c("weights", "subset"), names(changes))
    reused <- as.expression(c(response, terms, call[per_row]))
    kept <- c(out_of_sight(reused, fit$beside, parent.frame()), kept)
    call$formula <- eval(call("~", response, terms), list2env(kept, parent = parent.frame()))
  } else if (!is.null(fit$terms) && !"data" %in% names(changes)) {
    lacking <- out_of_sight(call$formula, kept_objects(fit$terms), parent.frame())
    if (length(lacking)) {
      call$formula <- eval(call$formula, list2env(lacking, parent = parent.frame()))
    }
    # A `.` skipped the column of the old weights, which must not become a predictor when they go.
    if (is.name(call$weights) && "weights" %in% names(changes)) {
      call$formula <- without_dot(call$formula, object, parent.frame())
    }
  }
  for (name in names(changes)) call[[name]] <- changes[[name]]
  call <- as.call(call)
  if (evaluate) eval(call, parent.frame()) else call
}

# A call's formula, with the fit's own predictors if it has a `.`, and still in its own environment.
without_dot <- function(code, object, scope) {
  formula <- try_in(code, NULL, scope)
  if (!inherits(formula, "formula") || !"." %in% all.vars(formula)) {
    return(code)
  }
  formula[[3]] <- stats::formula(object)[[3]]
  formula
}

warn_of_changed <- function(code, kept, scope) {
  now <- small_scope(code, character(), scope)
  for (name in intersect(names(now), names(kept))) {
    if (!isTRUE(all.equal(now[[name]], kept[[name]], tolerance = 0))) {
      warn("'%s' keeps the value that it had in the fit. To use today's, call the fit anew.", name)
    }
  }
}

# Of the objects that lay beside a fit, those that the code needs and the caller lacks.
out_of_sight <- function(code, beside, scope) {
  beside <- beside[intersect(names(beside), all.names(code))]
  for (name in names(beside)) {
    now <- tryCatch(list(get(name, scope)), error = function(error) NULL)
    if (is.null(now) || is.function(now[[1]]) != is.function(beside[[name]])) next
    if (!isTRUE(all.equal(now[[1]], beside[[name]], tolerance = 0, check.environment = FALSE))) {
      warn("'%s' is not what it was in the fit, and the update uses today's value.", name)
    }
    beside[[name]] <- NULL
  }
  beside
}

frame_of_fit <- function(formula, data, ...) {
  if (!missing(data)) {
    if (is.list(data)) data <- with_trained_units(data, single_fit(formula))
    return(stats::model.frame(terms_of_fit(formula), data, ...))
  }
  refuse_dots(...)
  single_fit(formula)$model %||% refuse("This fit was saved without its rows. Give it the data.")
}

matrix_of_fit <- function(object, data, ...) {
  refuse_dots(...)
  fit <- single_fit(object)
  fit$na.action <- NULL
  x <- new_rows(fit, given_rows(data))$x
  x <- cbind("(Intercept)" = rep(1, nrow(x)), x)
  structure(x, assign = if (!is.null(fit$assign)) c(0L, fit$assign))
}

fitted_of_fit <- function(object, ...) {
  chkDots(...)
  stats::napredict(object$na.action, open_fit(object)$fitted.values)
}

weights_of_chosen <- function(object, ...) stats::weights(single_fit(object))

nobs_of_fit <- function(object, ...) sum(row_weights(single_fit(object)) > 0)

# The weights that the fit used, which are 0 in the rows that it set aside.
row_weights <- function(fit) {
  (fit$weights %||% 1) * !names(fit$fitted.values) %in% fit$set_aside
}
