# What drives a model: permutation importance and partial dependence.

dependence_table <- function(curve, classes) {
  points <- curve$points
  predictions <- do.call(rbind, lapply(points, function(point) {
    vapply(as.list(point$prediction), `%||%`, 0, NA_real_)
  }))
  colnames(predictions) <- if (is.null(classes)) "prediction" else paste0("prob_", classes)
  data.frame(
    value = pluck(points, "value", if (curve$kind == "numbers") NA_real_ else NA_character_),
    share = pluck(points, "share", NA_real_),
    predictions,
    check.names = FALSE
  )
}

effects.gridtune_model <- function(object, newdata, ...) {
  design <- attr(object, "state")$design
  options <- new_options(list(...))
  data <- as_new_rows(newdata)
  response <- design$computed[[design$response %||% ""]]
  table <- design_table(design, data, options, all(all.vars(response) %in% names(data)))
  on.exit(.Call(C_release, table))
  details <- unless_interrupted(.Call(C_effects, model_handle(object), table, options))
  raise_warnings(details$warnings)
  curves <- do.call(c, lapply(details$effects, `[[`, "dependence"))
  names(curves) <- pluck(curves, "variable", "")
  structure(
    list(
      importance = data.frame(
        predictor = pluck(details$effects, "predictor", ""),
        importance = pluck(details$effects, "importance", NA_real_),
        sd = pluck(details$effects, "sd", NA_real_)
      ),
      dependence = lapply(curves, dependence_table, object$classes),
      trends = pluck(curves, "trend", ""),
      details = details
    ),
    class = "gridtune_effects"
  )
}

effects.gridtune_result <- function(object, newdata, ...) effects(final_model(object), newdata, ...)

print.gridtune_effects <- function(x, ...) {
  metric <- x$details$metric
  measure <- if (is.null(metric)) "change in prediction" else paste("loss of", metric)
  cat(sprintf("Importance, as the %s:\n", measure))
  print(utils::head(x$importance, 20), digits = 4, row.names = FALSE)
  cat("", encodeString(sprintf("%s: %s", names(x$trends), x$trends)), sep = "\n")
  invisible(x)
}
