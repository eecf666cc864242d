# Errors, warnings and checks on arguments.

refuse <- function(message, ..., class = NULL) {
  stop(errorCondition(sprintf(message, ...), class = c(class, "ValueError", "sparsesvr_error")))
}

warn <- function(message, ..., class = NULL) {
  class <- c(class, "UserWarning", "sparsesvr_warning")
  warning(warningCondition(sprintf(message, ...), class = class))
}

warn_unused <- function(name, reason) {
  warn("%s has no effect here: %s.", name, reason, class = "UnusedOptionWarning")
}

check_flag <- function(value, name) {
  if (!isTRUE(value) && !isFALSE(value)) refuse("%s must be TRUE or FALSE.", name)
  value
}

# As match.arg(), but the error names the argument.
check_choice <- function(value, name, choices) {
  chosen <- if (is.character(value) && length(value) == 1) choices[pmatch(value, choices)] else NA
  if (is.na(chosen)) refuse("%s must be one of %s.", name, toString(dQuote(choices, FALSE)))
  chosen
}

check_share <- function(value, name) {
  if (!is.numeric(value) || !isTRUE(value > 0 & value < 1)) {
    refuse("%s must be one number between 0 and 1.", name)
  }
  value
}

# A method must take `...`, where a misspelt argument would otherwise vanish.
refuse_dots <- function(...) {
  if (...length()) refuse_argument(c(...names(), "")[1])
}

# Packages that make tables pass their defaults to every method, so only a request is answered.
warn_of_ignored <- function(...) {
  asked <- Filter(function(value) !is.null(value) && !isFALSE(value), list(...))
  for (name in setdiff(names(asked), c("conf.level", ""))) warn("The method ignores '%s'.", name)
}

refuse_argument <- function(name, otherwise = "") {
  advice <- Find(function(entry) name %in% entry$names, foreign_arguments)$advice %||% otherwise
  refuse("%s", trimws(sprintf("There is no argument '%s'. %s", name, advice)))
}

instead_of <- function(names, ...) list(names = names, advice = paste(...))

# What to use for an argument of e1071, kernlab, glmnet or lm where a function here lacks it.
foreign_arguments <- list(
  instead_of("C", "Did you mean 'cost'? In nhsvm(method = \"soft\") it is c2."),
  instead_of("tolerance", "Leave it out: the default already gives the optimum."),
  instead_of(
    c("nfolds", "foldid"),
    "Did you mean 'folds'? It is for cv.sparsesvr(), and for tuning kernelsvr() or nhsvm()."
  ),
  instead_of(
    c("standardize", "scaled"),
    "Did you mean 'scale'? It is given when fitting; an average has no scaled coefficients."
  ),
  instead_of("nlambda", "Did you mean 'n_grid'? It is for cv.sparsesvr() and path.sparsesvr()."),
  instead_of("parallel", "Did you mean 'n_jobs'?"),
  instead_of(c("sigma", "kpar"), "A kernel takes gamma, degree and coef0, as in e1071."),
  instead_of(
    c("kernel", "degree", "coef0"), "This model is linear, and with penalty = \"none\" it is",
    "e1071's linear SVR. For another kernel, use kernelsvr()."
  ),
  instead_of(
    c("type", "family"),
    "The function sets the model: sparsesvr() or kernelsvr() for numbers, nhsvm() for classes."
  ),
  instead_of("nu", "Set the tube with epsilon, or a class's accuracy in nhsvm() with eta."),
  instead_of(
    "cost", "nhsvm() takes the ridge penalty theta, or c1 and the cost c2 if method = \"soft\".",
    "Least squares takes lam, and an average has nothing to tune."
  ),
  instead_of("class.weights", "Use class_weight in nhsvm(), or weights for rows."),
  instead_of(
    "probability", "Use predict(fit, newdata, type = \"prob\") for a classifier,",
    "and average.sparsesvr() for a regression's intervals."
  ),
  instead_of("decision.values", "Use predict(fit, newdata, type = \"decision\")."),
  instead_of("cross", "Use cv.sparsesvr(), or tune = TRUE."),
  instead_of(c("cachesize", "shrinking", "fitted"), "Leave it out: the solver needs no such help."),
  instead_of(
    "lambda", "Use cost, which runs the other way: a smaller one gives a sparser model.",
    "Least squares takes lam."
  ),
  instead_of("s", "This is one fit. cv.sparsesvr() and path.sparsesvr() have several."),
  instead_of("alpha", "penalty = \"aal0\" adds a ridge, and q = 1 imitates the lasso."),
  instead_of("penalty.factor", "Name the variables that must stay in unpenalized."),
  instead_of("exclude", "Name the variables that may enter in variables."),
  instead_of(
    "type.measure",
    "Use loss = \"absolute\" or \"squared\" in cv.sparsesvr(), or metric in nhsvm()."
  ),
  instead_of("intercept", "One is always fitted."),
  instead_of(c("offset", "newoffset"), "Write offset() in the formula."),
  instead_of(
    c("interval", "se.fit", "level", "conf.int"), "For intervals, fit with average.sparsesvr()."
  )
)
