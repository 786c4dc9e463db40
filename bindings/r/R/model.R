# A fitted model. It keeps the bytes of its file, from which it is loaded again after readRDS.

new_model <- function(handle, design, like, plugin_dir) {
  details <- .Call(C_model_record, handle)
  structure(
    list(
      name = details$model,
      params = details$params,
      classes = unlist(details$classes),
      importance = unlist(details$importance),
      details = details
    ),
    state = list2env(parent = emptyenv(), list(
      handle = handle,
      bytes = .Call(C_model_bytes, handle),
      design = design,
      like = like,
      plugin.dir = if (!is.null(plugin_dir)) normalizePath(plugin_dir, mustWork = FALSE)
    )),
    class = "gridtune_model"
  )
}

read.model <- function(path, plugin.dir = NULL) {
  stopifnot(is.character(path), length(path) == 1)
  handle <- .Call(C_model_load, path.expand(path), new_options(list(plugin.dir = plugin.dir)))
  new_model(handle, design = NULL, like = NULL, plugin.dir)
}

model_handle <- function(model) {
  state <- attr(model, "state")
  if (!.Call(C_is_held, state$handle)) {
    if (length(state$bytes) == 0) fail("%s cannot save its models; fit it again", model$name)
    options <- new_options(list(plugin.dir = state$plugin.dir))
    state$handle <- .Call(C_model_load, state$bytes, options)
  }
  state$handle
}

predict.gridtune_model <- function(object, newdata, type = c("response", "class", "prob"), ...) {
  type <- match.arg(type)
  if (missing(newdata)) fail("give `newdata`; a model does not keep its training rows")
  if (type == "class" && is.null(object$classes)) fail("a regression has no classes")
  state <- attr(object, "state")
  options <- new_options(list(..., probabilities = type == "prob"))
  table <- design_table(state$design, as_table(newdata, "newdata"), options, with_response = FALSE)
  on.exit(.Call(C_release, table))
  predicted <- unless_interrupted(.Call(C_predict, model_handle(object), table, options))
  raise_warnings(predicted$warnings)
  if (!is.null(predicted$lower)) {
    return(cbind(prediction = predicted$values, lower = predicted$lower, upper = predicted$upper))
  }
  if (type != "prob") {
    return(as_response(predicted$values, object$classes, state$like))
  }
  matrix(
    predicted$probabilities,
    ncol = length(object$classes), byrow = TRUE, dimnames = list(NULL, object$classes)
  )
}

summary.gridtune_model <- function(object, ...) {
  text <- .Call(C_model_report, model_handle(object), new_options(list(quiet = TRUE)))
  structure(as_text(text), class = "gridtune_summary")
}

print.gridtune_model <- function(x, ...) {
  details <- x$details
  cat(sprintf("%s %s: %s, on %d rows\n", x$name, details$task, details$formula, details$rows))
  invisible(x)
}
