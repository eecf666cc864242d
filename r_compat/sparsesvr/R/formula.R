# A formula's terms, and the values of its variables.

# Beyond this, stats::terms() overflows R's stack.
widest_dot <- 16000

read_formula <- function(formula, data, call, caller) {
  if (length(formula) != 3) refuse("The model must be a formula with a response, such as y ~ .")
  environment(formula) <- environment(formula) %||% caller
  named <- all.vars(formula)
  if (!is.null(data)) {
    data <- as_table(data, "data")
    used <- if ("." %in% named) names(data) else intersect(named, names(data))
    require_columns(data, used)
    data <- with_plain_numbers(data, used)
  }
  warn_of_misread(formula[[3]], data)
  warn_of_idle_lags(formula[[3]], data, environment(formula))
  terms <- used_terms(formula, data, skip = if (is.name(call$weights)) as.character(call$weights))
  frame <- stats::model.frame(terms, data, na.action = stats::na.pass)
  inputs <- input_columns(frame, data)
  # What a wrapper passed on through its `...` is not found beside the formula.
  per_row <- function(code) {
    forwarded <- is.name(code) && grepl("^[.][.][0-9]+$", code)
    if (is.name(code)) warn_of_namesake(as.character(code), data, environment(formula))
    if (forwarded) eval(code, caller) else eval(code, data, environment(formula))
  }
  coding <- remember_terms(frame, inputs, data)
  coding$measures <- measures_among(c(inputs, data[intersect(all.vars(formula[[2]]), names(data))]))
  written <- call("c", attr(terms, "variables"), call$weights, call$subset)
  known <- c(names(data), names(inputs), names(kept_objects(coding$terms)))
  beside <- small_objects(written, known, environment(formula), nrow(frame))
  list(
    frame = structure(with_exact_ties(frame, coding$terms, inputs), terms = NULL),
    inputs = inputs,
    weights = per_row(call$weights),
    subset = per_row(call$subset),
    swept = setdiff(names(data), named),
    coding = c(coding, if (length(beside)) list(beside = beside))
  )
}

# As it learns its coefs, poly() gives equal inputs different last bits, which hides repeated rows.
with_exact_ties <- function(frame, terms, inputs) {
  variables <- formula_variables(terms)
  for (j in which(vapply(variables, function(code) "poly" %in% all.names(code), NA))) {
    again <- try_in(variables[[j]], inputs, environment(terms))
    if (is.double(again) && same_values(again, frame[[1 + j]])) frame[[1 + j]][] <- again
  }
  frame
}

# A column hides a variable, as in lm(). A wrapper such as parsnip's cannot know that it will.
warn_of_namesake <- function(name, data, scope) {
  # An argument that only names the column cannot be evaluated, and R warns of a second try.
  hidden <- if (name %in% names(data)) suppressWarnings(users_object(name, scope, "any"))
  if (is.atomic(hidden) && identical(length(hidden), nrow(data))) {
    if (!same_values(hidden, data[[name]])) {
      warn("The column '%s' is used, not the variable of that name. Rename one of them.", name)
    }
  }
}

# The terms, less any variable that the formula takes out again: its NAs must not cost rows.
used_terms <- function(formula, data, skip) {
  if ("." %in% all.vars(formula) && length(data) > widest_dot) {
    refuse("R cannot expand `.` over %d columns. Give the data as x and y.", length(data))
  }
  terms <- withCallingHandlers(
    stats::terms(stats::formula(formula),
      data = data[setdiff(names(data), skip)], keep.order = is.unsorted(attr(formula, "order"))
    ),
    # R's false alarm at a name after `.` that is not in the data, as the weights are not.
    warning = function(raised) {
      if (grepl("EncodeVars", conditionMessage(raised))) invokeRestart("muffleWarning")
    }
  )
  if (!length(attr(terms, "term.labels"))) refuse("The model has no predictors.")
  pattern <- attr(terms, "factors")
  if (any(pattern[1, ] > 0)) {
    refuse("The response '%s' is on both sides of the formula.", deparse1(formula[[2]]))
  }
  if (!attr(terms, "intercept")) {
    warn("The formula removes the intercept, but one is always fitted, as in e1071.")
  }
  offsets <- attr(terms, "offset")
  kept <- sort(c(1, offsets, which(rowSums(pattern) > 0)))
  structure(terms,
    variables = attr(terms, "variables")[c(1, 1 + kept)],
    factors = pattern[kept, , drop = FALSE],
    offset = if (length(offsets)) match(offsets, kept)
  )
}

# The expressions that give the predictors, under their names in the model frame.
formula_variables <- function(terms) {
  variables <- as.list(attr(terms, "predvars"))[-(1:2)]
  stats::setNames(variables, names(attr(terms, "dataClasses"))[1 + seq_along(variables)])
}

# A variable of the workspace that has a value for each row is a column like any other.
input_columns <- function(frame, data) {
  terms <- attr(frame, "terms")
  symbols <- setdiff(unlist(lapply(formula_variables(terms), all.vars)), "...")
  outside <- lapply(stats::setNames(nm = setdiff(symbols, names(data))), get0, environment(terms))
  outside <- Filter(function(x) NROW(x) == nrow(frame), outside)
  c(as.list(data)[intersect(symbols, names(data))], outside)
}
