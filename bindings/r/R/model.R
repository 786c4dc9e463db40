# A fitted model. It keeps the bytes of its file, from which it is loaded again after readRDS.

# The levels of each variable, or NULL for a number; but NULL unless each is a plain column.
plain_variables <- function(details, design) {
  names <- pluck(details$variables, "name", "")
  if (length(design$computed) == 0 && identical(names, unlist(details$inputs))) {
    stats::setNames(lapply(details$variables, function(variable) unlist(variable$levels)), names)
  }
}

new_model <- function(handle, design, like, plugin_dir) {
  details <- .Call(C_model_record, handle)
  classes <- unlist(details$classes)
  structure(
    list(
      name = details$model,
      params = details$params,
      classes = classes,
      importance = unlist(details$importance),
      details = details
    ),
    state = list2env(parent = emptyenv(), list(
      handle = handle,
      bytes = .Call(C_model_bytes, handle),
      design = design,
      variables = plain_variables(details, design),
      labels = if (!is.null(classes)) as_response(seq_along(classes) - 1, classes, like),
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

# The model of a result, or the model itself, unless an R function made it. `task` is a verb.
library_model <- function(object, task) {
  if (inherits(object, "gridtune_result")) object <- final_model(object)
  if (!inherits(object, "gridtune_model")) {
    fail("gridtune can %s only its own models, and not one of class %s", task, class(object)[1])
  }
  object
}

# A file has no place for R code, so it could not predict from the raw columns.
check_can_save <- function(design) {
  computed <- setdiff(names(design$computed), design$response)
  if (length(computed) > 0) {
    fail("R computes %s, which a model file cannot hold; use saveRDS", computed[1])
  }
}

write.model <- function(object, path) {
  stopifnot(is.character(path), length(path) == 1)
  model <- library_model(object, "write")
  check_can_save(attr(model, "state")$design)
  .Call(C_model_save, model_handle(model), path.expand(path))
  invisible(path)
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

predict_table <- function(model, newdata, as_probabilities, ...) {
  options <- new_options(list(..., probabilities = as_probabilities))
  design <- attr(model, "state")$design
  table <- design_table(design, as_new_rows(newdata), options, with_response = FALSE)
  on.exit(.Call(C_release, table))
  predicted <- unless_interrupted(.Call(C_predict, model_handle(model), table, options))
  raise_warnings(predicted$warnings)
  if (!is.null(predicted$lower)) {
    return(cbind(prediction = predicted$values, lower = predicted$lower, upper = predicted$upper))
  }
  if (as_probabilities) predicted$probabilities else predicted$values
}

# One row takes less time than match.arg does.
predict.gridtune_model <- function(object, newdata, type = c("response", "class", "prob", "raw"),
                                   ...) {
  type <- if (missing(type)) "response" else if (identical(type, "prob")) type else match.arg(type)
  state <- attr(object, "state")
  if (type == "class" && is.null(state$labels)) fail("a regression has no classes")
  numbers <- if (...length() == 0 && !missing(newdata)) {
    .Call(C_predict_row, state$handle, newdata, state$variables, type == "prob")
  }
  if (is.null(numbers)) numbers <- predict_table(object, newdata, type == "prob", ...)
  if (type != "prob") {
    return(if (is.null(state$labels)) numbers else state$labels[numbers + 1])
  }
  classes <- .subset2(object, "classes")
  matrix(numbers, ncol = length(classes), byrow = TRUE, dimnames = list(NULL, classes))
}

summary.gridtune_model <- function(object, ...) {
  text <- .Call(C_model_report, model_handle(object), new_options(list(quiet = TRUE)))
  structure(as_text(text), class = "gridtune_summary")
}

print.gridtune_model <- function(x, ...) {
  details <- x$details
  cat(sprintf("%s %s: %s, on %d rows\n", x$name, details$task, details$formula, details$rows))
  for (member in details$members) cat(sprintf("  %.3f x %s\n", member$weight, member$model))
  invisible(x)
}
