# The way in: a formula or `x` and `y`, to a model frame, to the matrix that Python fits.

# `call` is the matched call of a fitting function, `arguments` its frame and `caller` its parent.
model_design <- function(call, arguments, caller) {
  argument <- function(name) if (name %in% names(call)) get(name, arguments)
  formula <- argument("formula")
  if (is.character(formula) && length(formula) == 1) formula <- stats::as.formula(formula, caller)
  if (inherits(formula, "formula") && !any(c("x", "y") %in% names(call))) {
    given <- read_formula(formula, argument("data"), call, caller)
  } else {
    roles <- xy_roles(names(call), formula)
    given <- read_xy(argument(roles[["x"]]), argument(roles[["y"]]))
    given[c("weights", "subset")] <- list(argument("weights"), argument("subset"))
    names(call)[match(roles, names(call))] <- names(roles)
  }
  omit <- if ("na.action" %in% names(call)) argument("na.action") else getOption("na.action")
  chosen <- choose_rows(given$frame, given$weights, given$subset)
  frame <- complete_rows(chosen$frame, omit %||% stats::na.pass)
  rows <- chosen$rows[match(attr(frame, "row.names"), attr(chosen$frame, "row.names"))]
  design <- code_frame(frame, given$coding, given$swept, arguments$contrasts)
  design$expanded <- expanded_inputs(design, given$inputs, rows)
  design <- c(design, crossings(design))
  c(design, list(call = without_environments(call), rows = rows, n_given = nrow(given$frame)))
}

# As in glmnet and e1071, `x` and `y` may stand unnamed in the first two places.
xy_roles <- function(given, first) {
  roles <- c(x = "x", y = "y")
  unnamed <- intersect(c("formula", "data"), given)
  if (length(unnamed) != sum(!roles %in% given) || inherits(first, "formula")) {
    refuse("The model must be a formula with its data, such as y ~ ., or else both x and y.")
  }
  replace(roles, !roles %in% given, unnamed)
}

read_xy <- function(x, y) {
  if (is.null(x) || is.null(y)) refuse("Neither x nor y may be NULL.")
  named <- is.list(x) || !is.null(colnames(x))
  if (is.atomic(x) && is.null(dim(x))) x <- data.frame(x1 = x)
  if (is_matrix(x)) python("check_cells", nrow(x), ncol(x))
  frame <- as_table(x, "x")
  # What model.matrix() adds, and glmnet's users often leave in.
  if (identical(unique(frame[["(Intercept)"]]), 1)) frame[["(Intercept)"]] <- NULL
  columns <- names(frame)
  require_columns(frame, columns)
  if (!length(columns)) refuse("The model has no predictors.")
  if (NCOL(y) != 1) refuse("The response 'y' must be one column.")
  warn_of_other_order("y", y, frame)
  if (is.data.frame(y)) y <- y[[1]]
  if (inherits(y, "Matrix")) y <- as.vector(y)
  if (length(y) != nrow(frame)) {
    refuse("x has %d rows, but y has %d values.", nrow(frame), length(y))
  }
  for (name in names(Filter(function(column) identical(column, unname(y)), frame))) {
    refuse("x contains the response, as '%s'. Leave that column out.", name)
  }
  response <- stats::setNames(list(y), make.unique(c(columns, "y"))[length(columns) + 1])
  coding <- list(columns = columns, named = named, first_in_full = FALSE)
  coding$measures <- measures_among(as.list(frame))
  list(
    frame = new_table(c(response, frame), frame),
    inputs = as.list(frame),
    swept = columns,
    coding = coding
  )
}

choose_rows <- function(frame, weights, subset) {
  if (!is.null(weights)) {
    if (!is.numeric(weights)) refuse("weights must be numbers.")
    if (length(weights) != nrow(frame)) {
      refuse("The data have %d rows, but weights has %d values.", nrow(frame), length(weights))
    }
    warn_of_other_order("weights", weights, frame)
    frame[["(weights)"]] <- as.vector(as_plain_numbers(weights))
  }
  frame <- with_plain_numbers(frame)
  # Without `data`, the rows take the response's names, which can repeat or be missing.
  labels <- attr(frame, "row.names")
  if (anyDuplicated(labels) || anyNA(labels)) rownames(frame) <- make.unique(paste(labels))
  if (is.logical(subset) && nrow(frame) %% max(length(subset), 1) != 0) {
    refuse("The data have %d rows, but subset has %d values.", nrow(frame), length(subset))
  }
  if (is.null(subset)) {
    return(list(frame = frame, rows = seq_len(nrow(frame))))
  }
  rows <- if (is.character(subset)) match(subset, rownames(frame)) else seq_len(nrow(frame))[subset]
  list(frame = frame[rows, , drop = FALSE], rows = rows)
}

complete_rows <- function(frame, omit) {
  omit <- match.fun(omit)
  # R's own is slow on a wide table, even with nothing to omit.
  complete <- if (identical(omit, stats::na.omit) && !anyNA(frame)) frame else omit(frame)
  if (nrow(complete) < 2) {
    absent <- vapply(frame, function(x) sum(!stats::complete.cases(with_plain_na(x))), 0)
    cause <- sprintf(" '%s' is missing in %d rows.", names(absent), absent)[which.max(absent)]
    refuse(
      "A fit needs at least 2 complete rows, but the data have %d.%s",
      nrow(complete), if (any(absent > 0)) cause else ""
    )
  }
  complete
}

code_frame <- function(frame, coding, swept, contrasts) {
  weights <- frame[["(weights)"]]
  coding$variables <- names(frame)[seq(2, length(frame) - !is.null(weights))]
  values <- as.list(frame)[1 + seq_along(coding$variables)]
  check_predictors(values, swept, written = rownames(attr(coding$terms, "factors"))[-1])
  coding <- learn_coding(coding, values, contrasts)
  factors <- names(coding$xlevels)
  values[factors] <- Map(match, lapply(values[factors], as.character), coding$xlevels)
  plan <- term_plan(coding)
  python("check_cells", nrow(frame), count_columns(coding, plan, values))
  x <- code_terms(coding, plan, values, rownames(frame))
  assign <- attr(x, "assign")
  coding <- weigh_levels(coding, plan, values, weights %||% rep(1, nrow(frame)))
  list(
    x = x,
    values = values,
    y = response(frame),
    response = names(frame)[1],
    offset = total_offset(values[plan$offsets], rownames(frame)),
    weights = weights,
    labels = plan$terms[assign],
    scalable = scalable_terms(coding, plan)[assign],
    # The part that a fit keeps.
    coding = c(coding, list(
      names = colnames(x), assign = assign, weights = weights,
      na.action = attr(frame, "na.action"), model = structure(frame, terms = coding$terms)
    ))
  )
}

# The numbers behind variables of several columns, such as splines: a row can be far out in those.
expanded_inputs <- function(design, inputs, rows) {
  coding <- design$coding
  names <- names(Filter(function(x) ncol(x) > 1, coding$matrices))
  if (!is.null(coding$terms)) {
    names <- unlist(lapply(formula_variables(coding$terms)[names], all.vars))
  }
  plain <- design$labels[design$labels == colnames(design$x)]
  as_numbers <- function(x) if (is_measure(x)) as.double(x) else x
  inputs <- Filter(is.numeric, lapply(inputs[setdiff(names, plain)], as_numbers))
  x <- do.call(cbind, c(list(design$x[, 0]), Map(function(input, name) {
    as_block(take_rows(as_plain_numbers(input), rows), name)
  }, unname(inputs), names(inputs))))
  x[, is.finite(colSums(x)), drop = FALSE]
}

# Each interaction's label with its variables of one column, and the numbers or codes of those.
crossings <- function(design) {
  plan <- term_plan(design$coding)
  crossing <- lengths(plan$uses) > 1
  is_one_column <- function(x) NCOL(x) == 1
  values <- stats::setNames(design$values, plan$labels)
  parts <- lapply(plan$uses[crossing], function(j) names(Filter(is_one_column, values[j])))
  crossed <- lapply(values[unique(unlist(parts))], as.double)
  list(
    factors = as.list(plan$labels[design$coding$variables %in% names(design$coding$xlevels)]),
    products = unname(lapply(Map(c, plan$terms[crossing], parts), as.list)),
    crossed = cbind(design$x[, 0], do.call(cbind, crossed))
  )
}

# Advice quotes a variable as it is `written` in the formula, if there is one.
check_predictors <- function(values, swept, written) {
  usable <- function(x) is.numeric(x) || is.factor(x) || is.character(x) || is.logical(x)
  for (name in names(Filter(Negate(usable), values))) {
    refuse(
      "Column '%s' holds %s values, which are neither numbers nor categories. %s",
      name, class(values[[name]])[1], "Convert it with as.numeric() or leave it out."
    )
  }
  numbers_rows <- function(x) is.numeric(x) && isTRUE(all(x == trunc(x))) && !anyDuplicated(x)
  # What read.csv() and readr call the row names that write.csv() saves.
  first <- names(values)[1]
  if (first %in% intersect(c("X", "...1"), swept) && length(values) > 1) {
    if (numbers_rows(values[[1]])) {
      refuse(
        "Column '%s' looks like row numbers. Leave it out, or name it in a formula to use it.",
        first
      )
    }
  }
  suspect <- function(x) !is.matrix(x) && (is.factor(x) || is.character(x) || numbers_rows(x))
  at <- which(vapply(values, suspect, NA))
  suspects <- lapply(at, function(j) c(as_column(values[[j]]), written = written[j]))
  python("check_columns", suspects, as.list(intersect(swept, names(suspects))))
}

response <- function(frame) {
  if (NCOL(frame[[1]]) > 1) refuse("The response '%s' must be one column.", names(frame)[1])
  if (is.numeric(frame[[1]])) require_finite(as.matrix(frame[1], TRUE))
  unname(drop(frame[[1]]))
}

regression_design <- function(...) {
  design <- model_design(...)
  if (!is.numeric(design$y) && !is.logical(design$y)) {
    refuse(
      "The response '%s' must hold numbers, not %s values. For classes, use nhsvm().",
      design$response, class(design$y)[1]
    )
  }
  design$y <- as.double(design$y)
  design
}
