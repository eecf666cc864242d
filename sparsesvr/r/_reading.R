# Reading the data ---------------------------------------------------------------------------------

# Everything is read as text, the header too, so that R alters no name and no level.
read_text <- function(path, columns, text, missing) {
  table <- read.csv(
    path,
    header = FALSE, colClasses = "character", na.strings = character(), encoding = "UTF-8"
  )
  # From the right, since pandas writes the index first, and its name can be a column's too.
  position <- 1 + ncol(table) - match(columns, rev(unlist(table[1, ])))
  if (anyNA(position)) stop(path, " has no column '", columns[is.na(position)][1], "'.")
  table <- as.matrix(table[-1, position])
  table[table %in% missing] <- NA
  structure(table, dimnames = list(NULL, columns), text = text)
}

labels_of <- function(name) data[, name]

column <- function(name) if (name %in% attr(data, "text")) data[, name] else convert(data[, name])

# Text as numbers or logicals if it is all such. Python writes True where R writes TRUE.
convert <- function(text) {
  values <- type.convert(sub("^(True|False)$", "\\U\\1", text, perl = TRUE), as.is = TRUE)
  if (is.integer(values)) as.double(values) else values
}

# The second match finds 4 among "4.0", and TRUE among "True".
place <- function(x, levels) {
  x <- as.character(x)
  places <- match(x, levels)
  if (anyNA(places[!is.na(x)])) match(convert(x), convert(levels)) else places
}

relabel <- function(x, levels, labels) labels[place(x, levels)]

# A factor's columns.
code <- function(x, levels, contrasts = diag) {
  contrasts(length(levels))[place(x, levels), , drop = FALSE]
}

compare_with_fit <- function(values, rows, expected, within) {
  if (!isTRUE((gap <- max(abs(values[rows] - expected))) <= within)) {
    warning("The fitted values differ from sparsesvr's, by as much as ", signif(gap, 2), ".")
  }
}

interact <- function(...) {
  pair <- function(a, b) do.call(cbind, lapply(seq_len(ncol(b)), function(j) a * b[, j]))
  Reduce(pair, lapply(list(...), as.matrix))
}
