# The engine "sparsesvr" of parsnip's support vector machines.

.onLoad <- function(libname, pkgname) {
  setHook(packageEvent("parsnip", "onLoad"), function(...) register_engines())
  if (isNamespaceLoaded("parsnip")) register_engines()
}

# For each parsnip model: its regression, the options that fix it, and our names for its arguments.
engines <- list(
  svm_linear = list(
    regression = "sparsesvr", defaults = list(), arguments = c(cost = "cost", margin = "epsilon")
  ),
  svm_rbf = list(
    regression = "kernelsvr", defaults = list(kernel = "radial"),
    arguments = c(cost = "cost", margin = "epsilon", rbf_sigma = "gamma")
  ),
  svm_poly = list(
    regression = "kernelsvr", defaults = list(kernel = "polynomial"),
    arguments = c(cost = "cost", margin = "epsilon", degree = "degree", scale_factor = "gamma")
  )
)

register_engines <- function() {
  for (model in names(engines)) {
    if ("sparsesvr" %in% parsnip::get_from_env(model)$engine) next
    engine <- engines[[model]]
    register_mode(model, "regression", engine$regression, engine$defaults)
    register_mode(model, "classification", "nhsvm", engine$defaults)
    for (name in names(engine$arguments)) {
      # What dials calls the argument is the same for every engine.
      known <- parsnip::get_from_env(paste0(model, "_args"))
      dial <- known$func[[match(name, known$parsnip)]]
      parsnip::set_model_arg(model, "sparsesvr", name, engine$arguments[[name]], dial, FALSE)
    }
    register_prediction(model, "regression", "numeric", "response")
    register_prediction(model, "classification", "class", "class")
    register_prediction(model, "classification", "prob", "prob")
  }
}

register_mode <- function(model, mode, fitter, defaults) {
  parsnip::set_model_engine(model, mode, "sparsesvr")
  parsnip::set_dependency(model, "sparsesvr", "sparsesvr", mode)
  parsnip::set_fit(model, mode, "sparsesvr", list(
    interface = "formula", protect = c("formula", "data", "weights"),
    func = c(pkg = "sparsesvr", fun = fitter), defaults = defaults
  ))
  # The only type of prediction to which parsnip passes options, such as `unseen`.
  parsnip::set_pred(model, mode, "sparsesvr", "raw", list(
    pre = NULL, post = NULL, func = c(fun = "predict"),
    args = list(object = quote(object$fit), newdata = quote(new_data))
  ))
  parsnip::set_encoding(model, mode, "sparsesvr", list(
    predictor_indicators = "none", compute_intercept = FALSE, remove_intercept = FALSE,
    allow_sparse_x = FALSE
  ))
}

register_prediction <- function(model, mode, theirs, ours) {
  parsnip::set_pred(model, mode, "sparsesvr", theirs, list(
    pre = NULL, func = c(fun = "predict"),
    post = function(result, object) {
      if (is.matrix(result)) as_tidy(for_every_level(result, object$fit$levels)) else unname(result)
    },
    args = list(object = quote(object$fit), newdata = quote(new_data), type = ours)
  ))
}
