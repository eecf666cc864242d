# The R half of the Python module sparsesvr._reticulate.

state <- new.env()

# Calls a function of that module, and signals its warnings and its error as R conditions.
python <- function(name, ...) {
  if (is.null(state$module)) state$module <- load_module()
  reply <- state$module$call(name, ...)
  for (raised in reply$warnings) warning(as_condition(raised, "warning"))
  if ("UnknownOptionError" %in% reply$error$class) {
    refuse_argument(reply$error$fields$option, reply$error$fields$message)
  }
  if (!is.null(reply$error)) stop(as_condition(reply$error, "error"))
  reply$value
}

# Runs a verb of one of Python's models on a design.
run_model <- function(model, verb, design, options, probability = FALSE) {
  if (length(options[["folds"]]) == design$n_given) options$folds <- options$folds[design$rows]
  warn_of_other_order("folds", options[["folds"]], design$coding$model)
  if (!is.null(options[["n_jobs"]])) {
    if (is_fork()) on.exit(stop_workers()) else stop_workers_at_exit()
  }
  options <- as_options(options)
  python("run", model, verb, as_design(design), options, probability)
}

fit_or_select <- function(tune) if (check_flag(tune, "tune")) "select" else "fit"

as_condition <- function(raised, kind) {
  structure(raised$fields, class = c(raised$class, paste0("sparsesvr_", kind), kind, "condition"))
}

load_module <- function() {
  # Unless the user has chosen a Python, reticulate would download one that lacks sparsesvr.
  # In a conda environment the right one lies beside R.
  candidates <- c(file.path(R.home(), "..", "..", "bin", "python"), Sys.which("python3"))
  found <- candidates[file.exists(candidates)]
  if (length(found) && !nzchar(Sys.getenv("RETICULATE_PYTHON_FALLBACK"))) {
    Sys.setenv(RETICULATE_PYTHON_FALLBACK = found[[1]])
    on.exit(Sys.unsetenv("RETICULATE_PYTHON_FALLBACK"))
  }
  # reticulate warns about Poetry in any folder that has a pyproject.toml.
  module <- tryCatch(suppressWarnings(reticulate::import("sparsesvr")), error = function(error) {
    message <- paste0(
      "Cannot load the Python package sparsesvr",
      if (reticulate::py_available()) paste(" in", reticulate::py_exe()),
      ": ", sub("[.]?(\n.*)?$", ". ", conditionMessage(error)),
      "Run `pip install .` in its source folder, and set RETICULATE_PYTHON to that Python."
    )
    stop(errorCondition(message, cause = error, class = c("ValueError", "sparsesvr_error")))
  })
  installed <- module$`__version__`
  needed <- getNamespaceVersion("sparsesvr")
  if (!isTRUE(installed == needed)) {
    refuse(
      "The R package is version %s and the Python package is %s. Install both from one release.",
      needed, toString(installed)
    )
  }
  reticulate::import("sparsesvr._reticulate")
}

# Left to reticulate, an integer NA would arrive as -2147483648 and a logical NA as False.
as_column <- function(column) {
  if (is.numeric(column) || is.logical(column)) {
    return(list(values = array(as.double(column))))
  }
  factor <- as.factor(column)
  list(
    values = array(as.double(factor)),
    levels = as.list(level_names(levels(factor))),
    text = is.character(column)
  )
}

level_names <- function(levels) replace(levels, is.na(levels), "<NA>")

as_design <- function(design) {
  list(
    x = unname(design$x),
    y = as_column(if (is.null(design$offset)) design$y else design$y - design$offset),
    response = design$response,
    row_names = array(attr(design$coding$model, "row.names")),
    weights = if (!is.null(design$weights)) as_column(design$weights)$values,
    names = as.list(colnames(design$x)),
    terms = as.list(design$labels),
    scalable = as.list(design$scalable),
    expanded = unname(design$expanded),
    expanded_names = as.list(colnames(design$expanded)),
    products = design$products,
    factors = design$factors,
    crossed = unname(design$crossed),
    crossed_names = as.list(colnames(design$crossed))
  )
}

as_options <- function(options) {
  if (sum(nzchar(unique(names(options)))) < length(options)) {
    refuse("Name each argument after the data, once: cost = 1, for example.")
  }
  Map(as_option, options, names(options))
}

as_option <- function(value, name) {
  if (is.null(value)) {
    return(NULL)
  }
  # Candidates for tuning, each of which may have a value for every class.
  if (is.list(value) && name == "eta") {
    return(lapply(value, as_option, name))
  }
  if (!is.atomic(value)) refuse("%s must be a vector, not a %s.", name, class(value)[1])
  if (anyNA(value)) refuse("%s must not be NA.", name)
  if (name == "scale") check_flag(value, name)
  # One threshold serves every pair, whatever name a function such as quantile() left on it.
  of_pairs <- name == "threshold" && length(value) > 1 && !anyDuplicated(names(value))
  by_name <- of_pairs || name %in% c("start", "eta", "class_weight")
  value <- stats::setNames(as.vector(as_plain_numbers(value)), if (by_name) names(value))
  if (length(value) == 1 && is.null(names(value))) value else as.list(value)
}
