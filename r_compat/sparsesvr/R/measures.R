# Dates, times and other quantities, whose numbers depend on their class or their units.

is_measure <- function(x) inherits(x, c("Date", "POSIXt", "difftime", "units"))

# Those among the columns, without their rows, or NULL.
measures_among <- function(columns) {
  measures <- lapply(Filter(is_measure, columns), take_rows, 0)
  if (length(measures)) measures[!duplicated(names(measures))]
}

with_trained_units <- function(table, fit) {
  given <- intersect(names(fit$measures), names(table))
  for (name in given) table[[name]] <- in_trained_units(table[[name]], fit$measures[[name]])
  table
}

# A date counts days and a time seconds. A time's date is the one on its own clock.
in_trained_units <- function(column, trained) {
  if (inherits(trained, "Date") && inherits(column, "POSIXt")) {
    return(as.Date(as.POSIXlt(column)))
  }
  if (inherits(trained, "POSIXt") && inherits(column, "Date")) {
    return(as.POSIXct(format(column), c(attr(trained, "tzone"), "")[1]))
  }
  units <- attr(trained, "units")
  if (is_measure(column) && !is.null(units) && !identical(attr(column, "units"), units)) {
    # A subclass, such as hms, may refuse other units.
    if (inherits(column, "difftime")) class(column) <- "difftime"
    units(column) <- units
  }
  column
}

# R gives a difference of times the units that suit the shortest among the rows at hand.
fix_units <- function(code, value) {
  if (inherits(value, "difftime")) bquote(base::`units<-`(.(code), .(units(value)))) else code
}
