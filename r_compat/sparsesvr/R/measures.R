# Dates, times and other quantities, whose numbers depend on their class or their units.

is_measure <- function(x) inherits(x, c("Date", "POSIXt", "difftime", "units"))

# A specimen of each among the columns, or NULL.
measures_among <- function(columns) {
  measures <- lapply(Filter(is_measure, columns), specimen)
  if (length(measures)) measures[!duplicated(names(measures))]
}

# No rows, but of times one at the median hour.
specimen <- function(x) {
  if (!inherits(x, "POSIXt")) {
    return(take_rows(x, 0))
  }
  by_hour <- order(as.POSIXlt(x)$hour, x, na.last = NA)
  as.POSIXct(x[by_hour[ceiling(length(by_hour) / 2)]])
}

with_trained_units <- function(table, fit) {
  given <- intersect(names(fit$measures), names(table))
  for (name in given) table[[name]] <- in_trained_units(table[[name]], fit$measures[[name]])
  table
}

# A date counts days and a time seconds. A time's date is the one on its own clock.
in_trained_units <- function(column, trained) {
  if (is.numeric(column) && !is.object(column) && !is.matrix(column)) {
    return(`attributes<-`(as.double(column), attributes(unname(trained))))
  }
  if (inherits(trained, "Date") && inherits(column, "POSIXt")) {
    return(as.Date(as.POSIXlt(column)))
  }
  if (inherits(trained, "POSIXt") && inherits(column, "Date")) {
    zone <- c(attr(trained, "tzone"), "")[1]
    times <- paste(column, format(trained, "%T"), recycle0 = TRUE)
    return(as.POSIXct(times, zone, format = "%F %T"))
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
