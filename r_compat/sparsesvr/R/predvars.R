# Expressions that give a formula's variables again for any new rows.

# What predicting needs of the terms, with no tie to the workspace or to the other rows.
remember_terms <- function(frame, columns, data) {
  terms <- attr(frame, "terms")
  scope <- environment(terms)
  variables <- formula_variables(terms)
  computed <- which(!vapply(variables, is.name, NA))
  by_row <- rep(TRUE, length(variables))
  for (j in computed) {
    fixed <- fix_constants(without_recoding(variables[[j]], scope), columns, scope, nrow(frame))
    fixed <- fix_levels(fixed, columns, scope, labelled = !has_no_labels(frame[[1 + j]]))
    # What was fixed may be the rows themselves, as diff(x) is. Then the code must stay as it was.
    if (works_by_row(fixed, frame[[1 + j]], columns, scope)) {
      variables[j] <- list(fixed)
    } else {
      by_row[j] <- works_by_row(variables[[j]], frame[[1 + j]], columns, scope)
    }
  }
  windows <- Filter(function(j) {
    is_window(variables[[j]], frame[[1 + j]], columns, scope)
  }, which(!by_row))
  response <- attr(terms, "predvars")[[2]]
  fixed <- fix_constants(response, data, scope, nrow(frame))
  if (!identical(fixed, response) && works_by_row(fixed, frame[[1]], data, scope)) {
    attr(terms, "predvars")[[2]] <- fixed
  }
  attr(terms, "predvars")[-(1:2)] <- lapply(unname(variables), name_packages, scope)
  environment(terms) <- small_scope(attr(terms, "predvars")[-2], names(columns), scope)
  list(
    terms = terms,
    columns = as.character(names(columns)),
    # Without their rows, but with the levels that a term such as as.numeric(g) depends on.
    categories = lapply(Filter(function(x) is.factor(x) || is.character(x), columns), `[`, 0),
    entangled = as.list(frame)[1 + which(!by_row)],
    windows = names(variables)[windows],
    first_in_full = !attr(terms, "intercept")
  )
}

# relevel() and C() fail on few rows, and new ones are coded by their labels alone.
without_recoding <- function(code, scope) {
  matched <- as_call_of(stats::relevel, code, scope) %||% as_call_of(stats::C, code, scope)
  if (is.null(matched)) code else without_recoding(matched[[2]], scope)
}

# Deeper in a term their codes can matter, and would shift where the rows at hand lack a level. A
# new level has no code, so it is kept only if the term has labels to name it by.
fix_levels <- function(code, columns, scope, labelled) {
  if (!is_plain_call(code)) {
    return(code)
  }
  subject <- without_recoding(code, scope)
  if (is.name(subject) || identical(subject, code)) {
    return(map_arguments(code, fix_levels, columns, scope, labelled))
  }
  known <- levels(try_in(code, columns, scope))
  if (labelled) known <- bquote(base::union(.(known), .(subject)))
  bquote(base::factor(.(subject), .(known)))
}

# R fixes what poly() or scale() learnt from the data only where it is outermost. This does so at
# every depth, and for summaries such as mean(x).
fix_constants <- function(code, columns, scope, n_rows) {
  if (!is_plain_call(code) || !any(all.vars(code) %in% names(columns))) {
    return(code)
  }
  value <- try_in(code, columns, scope)
  if (is.null(value)) {
    return(code)
  }
  # An empty which(x > 6) is no summary: it must look at the new rows.
  if (is.atomic(value) && NROW(value) != n_rows && !identical(unname(value), integer())) {
    return(value)
  }
  # R adds the centre and the scale by name, beside any that were given by position.
  code <- as_call_of(scale, code, scope) %||% code
  if (identical(code[[1]], quote(cut))) code <- fix_breaks(code, value, columns, scope)
  code <- fix_labels(code, value, columns, scope)
  code <- map_arguments(stats::makepredictcall(value, code), fix_constants, columns, scope, n_rows)
  fix_units(code, value)
}

# Given a number of intervals, cut() spreads them over the range and widens that by 0.1%.
fix_breaks <- function(code, value, columns, scope) {
  code <- match.call(cut.default, code)
  count <- eval(code$breaks, columns, scope)
  if (is.numeric(count) && length(count) == 1 && is.factor(value)) {
    ends <- range(eval(code$x, columns, scope), na.rm = TRUE)
    breaks <- seq(ends[1], ends[2], length.out = count + 1)
    code$breaks <- replace(breaks, c(1, count + 1), ends + c(-1, 1) * diff(ends) / 1000)
    code$labels <- levels(value)
  }
  code
}

# factor() hands out its labels in order, to whichever values the rows at hand have.
fix_labels <- function(code, value, columns, scope) {
  matched <- as_call_of(factor, code, scope) %||% as_call_of(ordered, code, scope)
  if (is.null(matched$labels) || !is.null(matched$levels)) {
    return(code)
  }
  given <- unname(eval(matched$x, columns, scope))
  first <- !duplicated(given)
  bquote(.(unname(value[first]))[base::match(.(matched$x), .(given[first]))])
}

# Whether some rows get the same values alone as among the rest, which rank(x) does not. The halves
# reach every row, as an imputed or a capped value may be in only one.
works_by_row <- function(code, values, columns, scope) {
  used <- columns[names(columns) %in% all.vars(code)]
  n_rows <- NROW(values)
  spread <- unique(round(seq(1, n_rows, length.out = min(n_rows, 7))))
  key <- Find(function(x) is.numeric(x) && length(x) == n_rows, used) %||% seq_len(n_rows)
  halves <- split(order(key), seq_len(n_rows) > n_rows / 2)
  all(vapply(c(list(n_rows:1, rev(spread)), halves, lapply(spread, rep, 2)), function(rows) {
    alone <- try_in(code, lapply(used, take_rows, rows), scope)
    # Code that fails on these rows will fail aloud on others like them.
    is.null(alone) || same_values(alone, take_rows(values, rows))
  }, NA))
}

# Whether runs of rows alone lose values, but get no other ones, as with a lag or a moving average.
# The short runs expose a summary, such as max(x), that all the long ones share.
is_window <- function(code, values, columns, scope) {
  used <- columns[names(columns) %in% all.vars(code)]
  n_rows <- NROW(values)
  loses <- FALSE
  for (size in unique(pmin(2^(1:9), n_rows - 1))) {
    for (before in unique(round(seq(0, n_rows - size, length.out = 30)))) {
      run <- before + seq_len(size)
      among <- take_rows(values, run)
      # As above, code that fails on a run will fail aloud.
      alone <- try_in(code, lapply(used, take_rows, run), scope) %||% among
      known <- !is.na(alone)
      if (!same_values(alone[known], among[known])) {
        return(FALSE)
      }
      loses <- loses || any(known) && sum(known) < sum(!is.na(among))
    }
  }
  loses
}

same_values <- function(one, other) {
  one <- as.vector(one)
  other <- as.vector(other)
  # all.equal() takes any two numbers below 1e-8 for equal.
  unit <- if (is.numeric(one) && is.numeric(other)) max(abs(other[is.finite(other)]), 0) else 0
  if (unit > 0 && unit < 1) {
    one <- one / unit
    other <- other / unit
  }
  isTRUE(all.equal(one, other, check.attributes = FALSE))
}

try_in <- function(code, columns, scope) {
  tryCatch(suppressWarnings(eval(code, columns, scope)), error = function(error) NULL)
}

is_plain_call <- function(code) {
  is.call(code) && !deparse1(code[[1]]) %in% c("function", "~", "quote", "{", "with")
}

# The call with its arguments named and in order, if it is one of `f` and not of a namesake.
as_call_of <- function(f, code, scope) {
  if (is.call(code) && !"..." %in% all.names(code)) {
    found <- get0(deparse1(code[[1]]), scope, "function") %||% try_in(code[[1]], NULL, scope)
    if (identical(found, f)) match.call(f, code)
  }
}

map_arguments <- function(code, f, ...) {
  for (i in seq_along(code)[-1]) if (is.call(code[[i]])) code[[i]] <- f(code[[i]], ...)
  code
}
