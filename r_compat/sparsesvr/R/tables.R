# The shapes in which users hold their data, as plain data frames.

is_matrix <- function(x) is.matrix(x) || inherits(x, "Matrix")

as_table <- function(data, argument) {
  if (is.data.frame(data)) {
    return(as.data.frame(data))
  }
  if (is_matrix(data)) {
    return(matrix_table(data))
  }
  if (!is.list(data)) {
    refuse("%s must be a data frame or a matrix, not %s.", argument, class(data)[1])
  }
  # I() keeps a matrix as one variable.
  data.frame(lapply(data, function(x) if (is.matrix(x)) I(x) else x), check.names = FALSE)
}

matrix_table <- function(x) {
  x <- as.matrix(x)
  if (is.logical(x)) storage.mode(x) <- "double"
  colnames(x) <- column_names(x)
  as.data.frame(x)
}

# Columns without a name are x1, x2, ..., as in Python.
column_names <- function(x) {
  names <- colnames(x) %||% character(ncol(x))
  ifelse(is.na(names) | !nzchar(names), paste0("x", seq_along(names)), names)
}

take_rows <- function(x, rows) if (length(dim(x)) == 2) x[rows, , drop = FALSE] else x[rows]

# A data frame of these columns, with the row names of another.
new_table <- function(columns, like) {
  structure(columns, class = "data.frame", row.names = .row_names_info(like, 0L))
}

# The bits of a 64-bit integer would otherwise be read as those of a double.
as_plain_numbers <- function(x) if (inherits(x, "integer64")) bit64::as.double.integer64(x) else x

with_plain_numbers <- function(table, columns = names(table)) {
  wrapped <- which(vapply(table, inherits, NA, "integer64") & names(table) %in% columns)
  for (j in wrapped) table[[j]] <- as_plain_numbers(table[[j]])
  table
}

# A class can call more of its values missing, as haven's does SPSS's codes. na.omit() asks it, but
# complete.cases() and arithmetic do not.
with_plain_na <- function(x) {
  if (is.object(x) && !is.factor(x) && anyNA(x)) replace(x, is.na(x), NA) else x
}

# R would take an absent column from the workspace, and the first of two that share a name.
require_columns <- function(data, names) {
  absent <- setdiff(names, names(data))
  if (length(absent)) {
    refuse("The data have no column '%s'.", absent[1], class = "MissingColumnError")
  }
  twice <- intersect(names(data)[duplicated(names(data))], names)
  if (length(twice)) refuse("The data have duplicate columns named '%s'. Rename one.", twice[1])
}

# R pairs rows by position. Labels that only count them, as a tibble's do, say nothing against that.
warn_of_other_order <- function(name, values, table) {
  theirs <- if (is.null(dim(values))) names(values) else rownames(values)
  if (length(theirs) != nrow(table)) {
    return()
  }
  ours <- rownames(table)
  counts <- as.character(seq_along(ours))
  reordered <- !identical(theirs, ours) && setequal(theirs, ours)
  if (reordered && !identical(theirs, counts) && !identical(ours, counts)) {
    warn(
      "%s has the rows' names in another order, but is taken by position. Reorder or unname() it.",
      name
    )
  }
}

require_finite <- function(x) {
  if (!all(is.finite(x))) {
    at <- which(!is.finite(x), arr.ind = TRUE)[1, , drop = FALSE]
    refuse(
      "'%s' is %s in row %s. Correct the value, or leave the row out.",
      colnames(x)[at[2]], x[at], rownames(x)[at[1]]
    )
  }
  x
}
