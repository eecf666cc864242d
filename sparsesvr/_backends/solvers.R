# The R half of session.py. Each function takes plain vectors and returns a list of them.

# Evaluates `call` without a word on the console. libsvm reports its iteration limit on the
# message stream rather than as a condition, so that stream counts as warnings too.
quietly <- function(call) {
  warnings <- character()
  keep <- function(condition) {
    warnings <<- c(warnings, conditionMessage(condition))
    invokeRestart("muffleWarning")
  }
  printed <- utils::capture.output(type = "message", {
    value <- tryCatch(
      withCallingHandlers(suppressMessages(call), warning = keep),
      error = function(condition) list(error = conditionMessage(condition))
    )
  })
  c(value, list(warnings = c(warnings, sub("^WARNING: ", "", printed[nzchar(printed)]))))
}

versions <- function(package) {
  loadNamespace(package)
  list(package = utils::packageDescription(package)$Version, r = as.character(getRversion()))
}

e1071 <- function(x, y, cost, epsilon, tolerance,
                  kernel = "linear", gamma = 1, degree = 1, coef0 = 0) {
  model <- e1071::svm(
    matrix(x, nrow = length(y)), y,
    type = "eps-regression", scale = FALSE, fitted = FALSE,
    kernel = kernel, gamma = gamma, degree = degree, coef0 = coef0,
    cost = cost, epsilon = epsilon, tolerance = tolerance, na.action = identity
  )
  list(rows = model$index, dual = as.vector(model$coefs), intercept = -model$rho)
}

kernlab <- function(x, y, cost, epsilon, tolerance,
                    kernel = "linear", gamma = 1, degree = 1, coef0 = 0) {
  model <- kernlab::ksvm(
    matrix(x, nrow = length(y)), y,
    type = "eps-svr", kernel = dot(kernel, gamma, degree, coef0), scaled = FALSE, fit = FALSE,
    C = cost, epsilon = epsilon, tol = tolerance, na.action = identity
  )
  rows <- kernlab::alphaindex(model)
  list(rows = rows, dual = kernlab::coef(model), intercept = -kernlab::b(model))
}

e1071_classes <- function(x, y, kernel, gamma, degree, coef0) {
  model <- e1071::svm(
    matrix(x, nrow = length(y)), factor(y),
    scale = FALSE, kernel = kernel, gamma = gamma, degree = degree, coef0 = coef0
  )
  list(codes = as.integer(as.character(model$fitted)))
}

kernlab_classes <- function(x, y, kernel, gamma, degree, coef0) {
  model <- kernlab::ksvm(
    matrix(x, nrow = length(y)), factor(y),
    scaled = FALSE, kernel = dot(kernel, gamma, degree, coef0)
  )
  list(codes = as.integer(as.character(kernlab::fitted(model))))
}

# e1071's parameters as a kernel of kernlab.
dot <- function(kernel, gamma, degree, coef0) {
  switch(kernel,
    linear = kernlab::vanilladot(),
    radial = kernlab::rbfdot(sigma = gamma),
    polynomial = kernlab::polydot(degree = degree, scale = gamma, offset = coef0)
  )
}

function(name, ...) quietly(get(name)(...))
