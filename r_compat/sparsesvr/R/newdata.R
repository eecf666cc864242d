# The way to predict: new rows, to the columns that a fit needs. No Python is involved.

# `newdata` or glmnet's `newx`; NULL stands for the rows that were fitted.
given_rows <- function(newdata, newx) {
  if (missing(newdata) && missing(newx)) {
    return(NULL)
  }
  if (!missing(newdata) && !missing(newx)) refuse("Give newdata or newx, not both.")
  rows <- if (missing(newx)) newdata else newx
  rows %||% refuse("newdata must be a data frame or a matrix, not NULL.")
}

# The `needed` columns as `x`, and the `offset`, which is NA in a row that cannot be predicted.
# `averaged` says whether any row has an unseen level or cell, and was coded all the same.
new_rows <- function(fit, newdata, needed = TRUE, unseen = "raise") {
  unseen <- check_unseen(unseen)
  needed <- rep_len(needed, length(fit$names))
  plan <- term_plan(fit)
  chosen <- if (is.null(fit$assign)) seq_along(plan$uses) else unique(fit$assign[needed])
  built <- if (is.null(fit$assign)) TRUE else fit$assign %in% chosen
  used <- unique(c(unlist(plan$uses[chosen]), plan$offsets))

  frame <- read_variables(fit, newdata, used)
  frame <- new_table(lapply(frame, with_plain_na), frame)
  # Among the rows that were fitted, a level or a cell without weight is no news.
  if (is.null(newdata)) fit[c("shares", "cells")] <- NULL
  complete <- if (length(frame)) stats::complete.cases(frame) else rep(TRUE, nrow(frame))
  averaged <- FALSE
  for (name in intersect(names(frame), names(fit$xlevels))) {
    frame[[name]] <- level_positions(fit, name, frame[[name]], complete, unseen)
    complete <- complete & !is.na(frame[[name]])
    averaged <- averaged || any(frame[[name]][complete] > length(fit$xlevels[[name]]))
  }
  for (term in intersect(plan$terms[chosen], names(fit$cells))) {
    report <- complete & unseen == "raise"
    empty <- complete & in_empty_cell(fit$cells[[term]], fit$xlevels, term, frame, report)
    if (unseen == "missing") complete <- complete & !empty
    averaged <- averaged || unseen == "average" && any(empty)
  }
  x <- matrix(NA_real_, nrow(frame), sum(needed), FALSE, list(rownames(frame), fit$names[needed]))
  offset <- stats::setNames(rep(NA_real_, nrow(frame)), rownames(frame))
  if (any(complete)) {
    if (!all(complete)) frame <- frame[complete, , drop = FALSE]
    values <- replace(vector("list", length(fit$variables)), used, conform(fit, frame))
    coded <- code_terms(fit, plan, values, rownames(frame), chosen)
    if (!identical(as.character(colnames(coded)), fit$names[built])) {
      refuse("newdata gives other columns than those that the model was fitted to.")
    }
    x[complete, ] <- coded[, needed[built]]
    offset[complete] <- total_offset(values[plan$offsets], rownames(frame)) %||% 0
  }
  omit <- if (is.null(newdata)) fit$na.action
  c(lapply(list(x = x, offset = offset), stats::napredict, omit = omit), averaged = averaged)
}

read_variables <- function(fit, newdata, used) {
  if (is.null(newdata)) {
    return(stats::model.frame(fit)[1 + used])
  }
  if (is.null(fit$terms)) {
    if (is.atomic(newdata) && is.null(dim(newdata))) {
      newdata <- if (length(fit$columns) == 1) matrix(newdata) else t(newdata)
    }
    if (!is_matrix(newdata)) newdata <- as_table(newdata, "newx")
    at <- find_columns(newdata, fit$columns, fit$named, used)
    frame <- as_table(newdata[, at, drop = FALSE], "newx")
    return(with_trained_units(with_plain_numbers(stats::setNames(frame, fit$columns[used])), fit))
  }
  variables <- formula_variables(fit$terms)[used]
  columns <- intersect(unlist(lapply(variables, all.vars)), fit$columns)
  if (is_lone_matrix(fit, newdata)) {
    newdata <- stats::setNames(list(as.matrix(newdata)), fit$columns)
  }
  newdata <- as_table(newdata, "newdata")
  require_columns(newdata, columns)
  # Some functions, such as poly(x, z), read a lone value as an option. A lag would read the copy.
  if (nrow(newdata) == 1 && !any(names(variables) %in% fit$windows)) {
    return(read_variables(fit, newdata[c(1, 1), , drop = FALSE], used)[1, , drop = FALSE])
  }
  # A column must not hide a constant of the formula, but get() may need one that it does not name.
  hiding <- setdiff(all.names(as.expression(variables)), c(columns, fit$replaceable))
  newdata <- with_plain_numbers(newdata[!names(newdata) %in% hiding], columns)
  newdata[columns] <- with_trained_units(newdata[columns], fit)
  categories <- fit$categories[intersect(columns, names(fit$categories))]
  newdata[names(categories)] <- Map(as_trained, newdata[names(categories)], categories)
  if (!nrow(newdata)) variables[] <- list(numeric())
  computed <- !vapply(variables, is.name, NA)
  variables[computed] <- lapply(variables[computed], or_missing, newdata, fit$terms)
  values <- eval(as.call(c(list, variables)), newdata, environment(fit$terms))
  fit$entangled[fit$windows] <- NULL
  for (name in names(values)) check_variable(fit, name, values[[name]], nrow(newdata))
  warn_of_old_values(variables[names(variables) %in% names(fit$entangled)], newdata, fit)
  warn_of_new_codes(variables[computed & vapply(values, has_no_labels, NA)], newdata, categories)
  if (!is.null(fit$categories)) {
    inputs <- unlist(Map(inputs_of, variables[computed], values[computed]))
    warn_of_new_types(newdata[intersect(inputs, columns)], categories)
  }
  new_table(values, newdata)
}

# Some terms, such as ns(x, 3), fail if no row has a value.
or_missing <- function(code, newdata, terms) {
  inputs <- Filter(is.atomic, newdata[intersect(all.vars(code), names(newdata))])
  empty <- length(inputs) && !any(stats::complete.cases(inputs))
  if (empty && is.null(try_in(code, newdata, environment(terms)))) rep(NA, nrow(inputs)) else code
}

# A term such as pca$x[, 1] has a value for each row that was fitted, even if it is given none.
warn_of_old_values <- function(terms, newdata, fit) {
  for (name in names(terms)) {
    from_none <- try_in(terms[[name]], newdata[0, , drop = FALSE], environment(fit$terms))
    if (NROW(from_none) == nrow(newdata) && nrow(newdata)) {
      warn(
        "The term %s keeps its length whatever newdata holds, so it may have the values of %s",
        name, "the rows that were fitted. Make it a column of the data."
      )
    }
  }
}

# A term such as factor(x) only hands on the labels of x, which are checked as levels.
inputs_of <- function(code, values) {
  all.vars(if (has_no_labels(values)) code else as.expression(Filter(is.call, as.list(code))))
}

# poly(x, 2) would take a factor's codes for its values, and x > 9 would sort text by the alphabet.
# The other way round, x == "01" fails once read.csv() has made numbers of such codes.
warn_of_new_types <- function(inputs, categories) {
  for (name in names(inputs)) {
    column <- inputs[[name]]
    was_text <- is.character(categories[[name]])
    changed <- if (has_no_labels(column)) was_text else !name %in% names(categories)
    if (changed && !all(is.na(column))) {
      warn(
        "A term is computed from '%s', which is %s here but was %s in the fit. Convert it.",
        name, if (is.factor(column)) "a factor" else class(column)[1],
        if (was_text) "character" else "not"
      )
    }
  }
}

has_no_labels <- function(x) !is.factor(x) && !is.character(x)

# A term such as as.numeric(g) or g > "b" has no levels of its own by which to notice a new one.
warn_of_new_codes <- function(terms, newdata, categories) {
  for (name in intersect(unlist(lapply(terms, all.vars)), names(Filter(is.factor, categories)))) {
    new <- new_levels(newdata[[name]], levels(categories[[name]]))
    if (length(new)) warn("A term is computed from '%s', whose level '%s' is new.", name, new[1])
  }
}

# Text as text, and a factor with its old levels first. New codes or ranks stay as they are.
as_trained <- function(column, trained) {
  if (is.character(trained)) {
    return(if (is.factor(column)) as.character(column) else column)
  }
  labels <- as_labels(column, levels(trained))
  new <- new_levels(labels, levels(trained))
  if (length(new) && (is.ordered(column) && is.ordered(trained) || is.numeric(column))) {
    return(column)
  }
  factor(labels, c(levels(trained), new), exclude = NULL, ordered = is.ordered(trained))
}

# In y ~ x with a matrix x, a new matrix is that variable and not a table that holds it.
is_lone_matrix <- function(fit, newdata) {
  is_matrix(newdata) && length(fit$columns) == 1 && !fit$columns %in% colnames(newdata) &&
    (ncol(newdata) > 1 || is.null(colnames(newdata)))
}

check_variable <- function(fit, name, values, n_rows) {
  trained <- fit$entangled[[name]]
  if (NROW(values) != n_rows || !(is.null(trained) || same_values(values, trained))) {
    refuse(
      "The term %s cannot be computed for new rows, as it depends on the rows that were fitted. %s",
      name, "Make it a column of the data."
    )
  }
}

# Columns are found by name where both sides have names, and else by position.
find_columns <- function(x, names, named, wanted = seq_along(names)) {
  given <- column_names(x)
  if (!is.null(colnames(x)) && (named || all(names %in% given))) {
    require_columns(stats::setNames(nm = given), names[wanted])
    return(match(names[wanted], given))
  }
  if (ncol(x) != length(names)) {
    refuse("The new rows have %d columns, but the model was fitted to %d.", ncol(x), length(names))
  }
  wanted
}

# Each variable in the form that it had in the fit.
conform <- function(fit, frame) {
  for (name in names(frame)[!vapply(frame, is.numeric, NA)]) {
    refuse("Column '%s' must hold numbers, not %s values.", name, class(frame[[name]])[1])
  }
  values <- as.list(frame)
  for (name in intersect(names(values), names(fit$matrices))) {
    x <- as.matrix(values[[name]])
    trained <- fit$matrices[[name]]
    x <- x[, find_columns(x, column_names(trained), !is.null(colnames(trained))), drop = FALSE]
    values[[name]] <- structure(x, dimnames = list(NULL, colnames(trained)))
  }
  values
}

# Applies `f` to blocks of the complete rows, as a kernel or the draws at all rows may not fit
# in memory. It must give a matrix with these columns.
by_blocks <- function(x, columns, f, size = 500) {
  values <- matrix(NA_real_, nrow(x), length(columns), dimnames = list(rownames(x), columns))
  complete <- which(!is.na(rowSums(x)))
  for (rows in split(complete, (seq_along(complete) - 1) %/% size)) {
    values[rows, ] <- f(x[rows, , drop = FALSE])
  }
  values
}
