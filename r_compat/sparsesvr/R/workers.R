# R ends without Python's clean-up, and idle workers would keep a script's output open for minutes.

stop_workers <- function() state$module$call("stop_workers")

stop_workers_at_exit <- function() {
  if (is.null(state$stops_workers)) reg.finalizer(state, clean_up_python, onexit = TRUE)
  state$stops_workers <- TRUE
}

clean_up_python <- function(state) {
  stop_workers()
  # joblib reserves a folder at each call, and reports a leak unless these hooks give it up.
  reticulate::import("atexit")$`_run_exitfuncs`()
}

# A fork of mclapply() runs no finalizer. parallel exports no test for one, and Windows has none.
is_fork <- function() get0("isChild", asNamespace("parallel"), ifnotfound = function() FALSE)()
