# A formula drags along all that lay beside it. A fit keeps only what its variables refer to.

small_scope <- function(code, columns, scope) {
  # The user's own functions get copies of what they refer to as well, or they would change with it.
  workspace <- new.env(parent = globalenv())
  keep <- function(code, own, scope, kept) {
    variables <- all_variables(code)
    for (name in setdiff(all.names(code), c(own, "..."))) {
      if (exists(name, kept, inherits = FALSE)) next
      value <- users_object(name, scope, if (name %in% variables) "any" else "function")
      if (is.function(value)) value <- utils::removeSource(value)
      home <- if (is.function(value)) environment(value)
      is_local <- identical(home, scope) && !is_top(scope)
      copy <- if (identical(home, globalenv())) workspace else if (is_local) kept
      # An outer frame stays behind its copy, for whatever the function reaches by other means.
      if (encloses(home, scope)) copy <- new.env(parent = home)
      if (!is.null(copy)) environment(value) <- copy
      if (!is.null(value)) assign(name, value, kept)
      if (is.null(copy)) next
      inside <- as.call(c(quote(list), as.list(value)))
      # A workspace holds much, and its names often recur as a function's own.
      local <- if (is_top(home)) setdiff(all.names(inside), codetools::findGlobals(value))
      keep(inside, c(names(formals(value)), local), home, copy)
    }
    kept
  }
  keep(code, columns, scope, new.env(parent = topenv(scope)))
}

# What small_scope() kept for a formula or its terms.
kept_objects <- function(formula) {
  if (is_top(environment(formula))) list() else as.list(environment(formula), all.names = TRUE)
}

# The user's functions and vectors that some code refers to. A list or a matrix may hold much else.
small_objects <- function(code, columns, scope, n_rows) {
  is_bulky <- function(name) {
    value <- users_object(name, scope, "any")
    !is.function(value) && (!is.atomic(value) || length(value) > n_rows)
  }
  bulky <- Filter(is_bulky, setdiff(all.vars(code), c(columns, "...")))
  kept <- as.list(small_scope(code, c(columns, bulky), scope), all.names = TRUE)
  kept[intersect(names(kept), all.names(code))]
}

# all.vars() skips whatever stands in a function's place, as the list does in transforms[[i]](x).
all_variables <- function(code) {
  if (!is.call(code) || identical(code[[1]], quote(`::`))) {
    return(if (is.name(code)) as.character(code))
  }
  unlist(lapply(as.list(code)[if (is.name(code[[1]])) -1 else TRUE], all_variables))
}

is_top <- function(env) identical(env, topenv(env))

# Whether `scope` lies within this function's frame, as it does in a loop by lapply().
encloses <- function(frame, scope) {
  outer <- if (!is_top(scope)) parent.env(scope)
  !is.null(outer) && !is_top(outer) && (identical(frame, outer) || encloses(frame, outer))
}

# What a name stands for in the user's own functions or workspace, as opposed to a package.
users_object <- function(name, scope, mode) {
  if (isNamespace(scope) || identical(scope, baseenv()) || identical(scope, emptyenv())) {
    return(NULL)
  }
  # A function's argument that was left out cannot be read.
  value <- tryCatch(get0(name, scope, mode, inherits = FALSE), error = function(error) NULL)
  value %||% if (!is_top(scope)) users_object(name, parent.env(scope), mode)
}

# ns() becomes splines::ns(), so that a saved fit predicts where that package is not attached.
name_packages <- function(code, scope) {
  if (!is_plain_call(code)) {
    return(code)
  }
  name <- deparse1(code[[1]])
  found <- get0(name, scope, "function")
  home <- if (!is.null(found)) environment(found)
  if (isNamespace(home) && !isBaseNamespace(home) && name %in% getNamespaceExports(home)) {
    code[[1]] <- call("::", as.name(getNamespaceName(home)), code[[1]])
  }
  map_arguments(code, name_packages, scope)
}

# do.call() and update() put the formula itself, with its environment, into the call.
without_environments <- function(call) {
  if (inherits(call$formula, "formula")) attributes(call$formula) <- NULL
  call
}
