# Variables to columns, as model.matrix() makes them. That function needs every variable and a
# formula for them all; this codes any few terms, and tables too wide for a formula.

# Adds each factor's levels and its contrasts.
learn_coding <- function(coding, values, contrasts) {
  own <- if (is.list(contrasts)) contrasts else list()
  style <- if (is.list(contrasts) || is.null(contrasts)) "treatment" else contrasts
  style <- check_choice(style, "contrasts", c("e1071", "treatment", "sum"))
  factors <- Filter(Negate(is.numeric), values)
  if (sum(names(own) %in% names(factors)) < length(own)) {
    refuse("A list of contrasts must be named by the model's factors.")
  }
  if (!length(factors) && is.character(contrasts) && style != "e1071") {
    warn_unused("contrasts", "the model has no factor")
  }
  factors <- Map(as_factor, factors, names(factors), drop = style != "e1071")
  for (name in names(own)) {
    how_many <- if (is.matrix(own[[name]])) ncol(own[[name]])
    stats::contrasts(factors[[name]], how_many) <- own[[name]]
  }
  usual <- paste0("contr.", c(style, "poly"))
  if (style == "e1071" || is.list(contrasts)) usual <- getOption("contrasts")
  # e1071 removes the intercept column, so the first factor keeps every level.
  coding$first_in_full <- coding$first_in_full || style == "e1071"
  c(coding, list(
    xlevels = lapply(factors, levels),
    observed = lapply(factors, function(x) levels(x)[tabulate(x, nlevels(x)) > 0]),
    contrasts = lapply(factors, function(x) attr(x, "contrasts") %||% usual[[1 + is.ordered(x)]]),
    matrices = lapply(Filter(is.matrix, values), function(x) unclass(x)[0, , drop = FALSE])
  ))
}

as_factor <- function(column, name, drop) {
  if (is.matrix(column)) refuse("The matrix '%s' must hold numbers.", name)
  if (is.logical(column)) {
    return(factor(column, c(FALSE, TRUE)))
  }
  column <- as.factor(column)
  if (drop && !all(levels(column) %in% column)) {
    if (!is.null(attr(column, "contrasts"))) {
      warn("The contrasts of '%s' are dropped, as one of its levels has no row.", name)
    }
    column <- droplevels(column)
  }
  if (nlevels(column) < 2) {
    refuse("Column '%s' has only the value '%s'. Leave it out.", name, levels(column))
  }
  column
}

# For each term, the variables that it `uses`, and those of them that are coded `in_full`.
term_plan <- function(coding) {
  if (is.null(coding$terms)) {
    labels <- terms <- coding$variables
    uses <- as.list(seq_along(labels))
    in_full <- vector("list", length(uses))
  } else {
    # The first row is the response's. For thousands of terms the matrix is read only once.
    pattern <- attr(coding$terms, "factors")
    labels <- rownames(pattern)[-1]
    terms <- colnames(pattern)
    at <- arrayInd(which(pattern > 0L), dim(pattern))
    by_term <- function(kept) unname(split(at[kept, 1] - 1L, factor(at[kept, 2], seq_along(terms))))
    uses <- by_term(TRUE)
    in_full <- by_term(pattern[at] == 2)
  }
  is_factor <- coding$variables %in% names(coding$xlevels)
  if (coding$first_in_full && any(is_factor)) {
    first <- Position(function(used) any(is_factor[used]), uses)
    in_full[[first]] <- c(in_full[[first]], intersect(uses[[first]], which(is_factor))[1])
  }
  offsets <- attr(coding$terms, "offset") - 1
  list(labels = labels, terms = terms, uses = uses, in_full = in_full, offsets = offsets)
}

# e1071 standardises all but the main effects of factors.
scalable_terms <- function(coding, plan) {
  is_factor <- coding$variables %in% names(coding$xlevels)
  vapply(plan$uses, function(used) length(used) > 1 || !is_factor[used], NA)
}

# Adds the levels' `shares` of the weight and, for each interaction of factors, the `cells` that
# have any. Among the `values`, a factor is the positions of its levels.
weigh_levels <- function(coding, plan, values, weights) {
  coding$shares <- Map(function(levels, positions) {
    totals <- tapply(weights, factor(positions, seq_along(levels)), sum, default = 0)
    as.vector(totals) / sum(weights)
  }, coding$xlevels, values[names(coding$xlevels)])
  is_factor <- coding$variables %in% names(coding$xlevels)
  crossed <- stats::setNames(lapply(plan$uses, function(used) used[is_factor[used]]), plan$terms)
  coding$cells <- lapply(crossed[lengths(crossed) > 1], function(factors) {
    counted <- lapply(values[factors], `[`, weights > 0)
    lapply(counted, `[`, !duplicated(cell_names(counted)))
  })
  coding
}

cell_names <- function(positions) do.call(paste, unname(positions))

count_columns <- function(coding, plan, values) {
  levels <- lengths(coding$xlevels)[coding$variables]
  is_factor <- unname(!is.na(levels))
  widths <- replace(vapply(unname(values), NCOL, 0), is_factor, levels[is_factor] - 1)
  count <- function(used, in_full) prod(widths[used] + (is_factor[used] & used %in% in_full))
  sum(mapply(count, plan$uses, plan$in_full))
}

# The columns of the chosen terms. Among the `values`, a factor is the positions of its levels.
code_terms <- function(coding, plan, values, rows, chosen = seq_along(plan$uses)) {
  is_factor <- coding$variables %in% names(coding$xlevels)
  code_term <- function(term) {
    Reduce(interact, lapply(plan$uses[[term]], function(j) {
      x <- values[[j]]
      if (!is_factor[j]) {
        return(as_block(x, plan$labels[j]))
      }
      x <- code_factor(coding, coding$variables[j], x, j %in% plan$in_full[[term]])
      as_block(x, plan$labels[j], suffixed = TRUE)
    }))
  }
  blocks <- lapply(chosen, code_term)
  x <- do.call(cbind, c(list(matrix(0, length(rows), 0)), blocks))
  rownames(x) <- rows
  structure(require_finite(x), assign = rep(chosen, vapply(blocks, ncol, 0L)))
}

as_block <- function(x, label, suffixed = NCOL(x) > 1) {
  names <- paste0(label, if (suffixed) colnames(x) %||% seq_len(ncol(x)))
  matrix(as.double(x), ncol = length(names), dimnames = list(NULL, names))
}

# The position after the last level stands for the mean coding of the rows that were fitted.
code_factor <- function(coding, name, positions, in_full) {
  levels <- coding$xlevels[[name]]
  template <- factor(levels, levels, exclude = NULL)
  attr(template, "contrasts") <- coding$contrasts[[name]]
  codes <- stats::contrasts(template, contrasts = !in_full)
  if (any(positions > length(levels), na.rm = TRUE)) {
    codes <- rbind(codes, coding$shares[[name]] %*% codes)
  }
  codes[positions, , drop = FALSE]
}

# Every product of a column of each; the first varies fastest.
interact <- function(first, second) {
  i <- rep(seq_len(ncol(first)), ncol(second))
  j <- rep(seq_len(ncol(second)), each = ncol(first))
  products <- first[, i, drop = FALSE] * second[, j, drop = FALSE]
  colnames(products) <- paste(colnames(first)[i], colnames(second)[j], sep = ":")
  products
}

total_offset <- function(values, rows) {
  if (!length(values)) {
    return(NULL)
  }
  if (!all(vapply(values, function(x) is.numeric(x) && NCOL(x) == 1, NA))) {
    refuse("An offset must be one column of numbers.")
  }
  offsets <- matrix(unlist(values), length(rows), dimnames = list(rows, names(values)))
  unname(rowSums(require_finite(offsets)))
}
