# The levels and cells of new rows that the fit knows nothing of.

check_unseen <- function(unseen) check_choice(unseen, "unseen", c("raise", "missing", "average"))

# Numbers or logicals that are known levels in another type, as 1 is for TRUE or for "01".
warn_of_respelt <- function(name, values, levels) {
  values <- unique(values)
  values <- values[!as.character(values) %in% levels]
  meant <- suppressWarnings(as.numeric(sub("^TRUE$", "1", sub("^FALSE$", "0", levels))))
  for (value in utils::head(values[values %in% meant], 1)) {
    warn(
      "In '%s', %s does not equal the level '%s'. If it should, spell both alike.",
      name, value, levels[match(value, meant)]
    )
  }
}

level_positions <- function(fit, name, column, complete, unseen) {
  levels <- fit$xlevels[[name]]
  if (is.numeric(column) || is.logical(column)) warn_of_respelt(name, column[complete], levels)
  column <- as.character(column)
  new <- complete & !column %in% fit$observed[[name]]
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
