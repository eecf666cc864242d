# The levels and cells of new rows that the fit knows nothing of.

check_unseen <- function(unseen) check_choice(unseen, "unseen", c("raise", "missing", "average"))

new_levels <- function(column, levels) setdiff(as.character(column), c(levels, NA))

# R writes the integer 100000 in full but the same double as 1e+05, unless scipen says otherwise.
as_labels <- function(column, levels) {
  labels <- as.character(column)
  new <- new_levels(labels, levels)
  if (!length(new)) {
    return(labels)
  }
  meant <- match(without_exponents(new), without_exponents(levels))[match(labels, new)]
  replace(labels, !is.na(meant), levels[stats::na.omit(meant)])
}

# A label of interaction() or paste() can hold several numbers.
without_exponents <- function(labels) {
  exponent <- "[0-9]([.][0-9]+)?e[+-][0-9]{2,}"
  for (i in grep(exponent, labels, useBytes = TRUE)) {
    at <- gregexpr(exponent, labels[i], useBytes = TRUE)
    numbers <- as.numeric(regmatches(labels[i], at)[[1]])
    regmatches(labels[i], at) <- list(formatC(numbers, 1, digits = 15, format = "fg"))
  }
  labels
}

# Labels with the value of a known level, as 1 has that of TRUE or of "01".
warn_of_respelt <- function(name, labels, levels) {
  new <- new_levels(labels, levels)
  meant <- match(value_of(new), value_of(levels), incomparables = NA)
  for (first in utils::head(which(!is.na(meant)), 1)) {
    warn(
      "In '%s', %s does not equal the level '%s'. If it should, spell both alike.",
      name, new[first], levels[meant[first]]
    )
  }
}

value_of <- function(labels) {
  # No number needs more than ASCII, and as.numeric() fails on text in the wrong encoding.
  labels <- iconv(labels, to = "ASCII")
  flags <- as.logical(labels)
  ifelse(is.na(flags), suppressWarnings(as.numeric(labels)), flags)
}

level_positions <- function(fit, name, column, complete, unseen) {
  levels <- fit$xlevels[[name]]
  column <- as_labels(column, levels)
  new <- complete & !column %in% fit$observed[[name]]
  if (any(new)) warn_of_respelt(name, column[new], levels)
  weightless <- complete & column %in% levels[fit$shares[[name]] == 0]
  remedy <- "Pass unseen = \"average\" to predict such rows at the mean, or unseen = \"missing\"."
  if (unseen == "raise" && any(new)) {
    refuse(
      "Column '%s' has the level '%s', %s %s", name, column[new][1],
      "which did not occur in the data that the model was fitted to.", remedy
    )
  }
  if (unseen == "raise" && any(weightless)) {
    warn("The level '%s' of '%s' had no weight in the fit. %s", column[weightless][1], name, remedy)
  }
  if (unseen == "average" && any(new) && is.null(fit$shares)) {
    refuse("This fit was saved without its levels' shares. Refit it for unseen = \"average\".")
  }
  positions <- match(column, levels)
  switch(unseen,
    raise = positions,
    missing = replace(positions, new | weightless, NA),
    average = replace(positions, new | weightless, length(levels) + 1)
  )
}

# The rows whose levels each had weight in the fit, but never together. Those to `report` warn.
in_empty_cell <- function(cells, xlevels, term, positions, report) {
  factors <- names(cells)
  known <- Reduce(`&`, Map(`%in%`, positions[factors], cells))
  empty <- known & !cell_names(positions[factors]) %in% cell_names(cells)
  if (any(empty & report)) {
    first <- mapply(`[`, xlevels[factors], positions[which.max(empty & report), factors])
    warn(
      "No row of the fit had %s, so the data say nothing of %s there. %s",
      paste0(factors, " = '", first, "'", collapse = " with "), term,
      "Pass unseen = \"average\" to predict such rows all the same, or unseen = \"missing\"."
    )
  }
  empty
}
