# Warnings that R reads the right side of a formula as something that is seldom meant.

warn_of_misread <- function(code, data) {
  parts <- parts_of(code, c("(", "+", "-", "*", "/", ":", "^", "%in%"))
  operators <- vapply(parts, operator_of, "")
  for (part in parts[operators %in% c("|", "||")]) {
    warn(
      "R reads the bar in %s as 'or': no model here has random effects or instruments. %s",
      deparse1(part), "For groups, add a factor(); for 'or', put the term inside I()."
    )
  }
  for (part in Filter(is_idle_power, parts[operators == "^"])) {
    warn(
      "In a formula ^ crosses terms, so %1$s takes no power. For that, write I(%1$s).",
      deparse1(part)
    )
  }
  for (part in parts[operators == "-" & lengths(parts) == 3]) {
    for (taken in parts_of(part[[3]], c("(", "+"))) warn_of_idle_removal(part[[2]], taken, data)
  }
}

is_idle_power <- function(code) {
  isTRUE(is.numeric(code[[3]]) && code[[3]] > 1) && !"." %in% all.vars(code) &&
    sum(term_orders(code[[2]])) == 1
}

# What is taken out is never evaluated, so a misspelt name would otherwise leave its column in.
warn_of_idle_removal <- function(code, taken, data) {
  is_column <- is.name(taken) && as.character(taken) %in% names(data)
  if (is_column || is.numeric(taken) || operator_of(taken) %in% c("(", "+")) {
    return()
  }
  if (identical(term_orders(code, data), term_orders(call("-", code, taken), data))) {
    warn(
      "The formula takes out %s, which is not among its terms, so nothing is left out. %s",
      deparse1(taken), "Name each term, as in . - a - b."
    )
  }
}

# Unless dplyr masks it, or a class has its own method, lag() only relabels the times.
warn_of_idle_lags <- function(code, data, scope) {
  names <- all.names(code)
  for (part in if ("lag" %in% names) Filter(is.call, parts_of(code, names))) {
    subject <- as_call_of(stats::lag, part, scope)$x
    lagged <- if (!is.null(subject)) try_in(part, data, scope)
    if (!is.null(lagged) && same_values(lagged, try_in(subject, data, scope))) {
      warn(
        "%s does not shift the rows, so it is just %s. Use dplyr::lag(), or c(NA, head(x, -1)).",
        deparse1(part), deparse1(subject)
      )
    }
  }
}

term_orders <- function(code, data = NULL) {
  attr(suppressWarnings(stats::terms(stats::as.formula(call("~", code)), data = data)), "order")
}

# The code and all that these operators join in it. A long sum is too deep for recursion.
parts_of <- function(code, operators) {
  levels <- list(list(code))
  repeat {
    joints <- Filter(function(part) operator_of(part) %in% operators, levels[[length(levels)]])
    if (!length(joints)) {
      return(do.call(c, levels))
    }
    levels[[length(levels) + 1]] <- do.call(c, lapply(joints, function(joint) as.list(joint)[-1]))
  }
}

operator_of <- function(code) if (is.call(code)) deparse1(code[[1]]) else ""
