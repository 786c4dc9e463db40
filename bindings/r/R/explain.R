# What each predictor adds to each of a model's predictions.

shapley <- function(object, newdata, top = NULL, class = NULL, ...) {
  object <- library_model(object, "explain")
  state <- attr(object, "state")
  options <- new_options(list(..., top = top, class = if (!is.null(class)) as.character(class)))
  table <- design_table(state$design, as_new_rows(newdata), options, with_response = FALSE)
  on.exit(.Call(C_release, table))
  found <- unless_interrupted(.Call(C_explain, model_handle(object), table, options, top %||% 0))
  raise_warnings(found$warnings)
  predictors <- as.character(unlist(found$facts$predictors))
  by_row <- function(items, columns) {
    matrix(items, found$facts$rows, length(columns), byrow = TRUE, dimnames = list(NULL, columns))
  }
  structure(
    list(
      values = by_row(found$values, predictors),
      base = found$bases,
      total = found$totals,
      meaning = found$facts$total,
      exact = found$facts$exact,
      class = if (!is.null(object$classes)) state$labels[found$classes + 1],
      reasons = if (!is.null(top)) by_row(found$reasons, paste0("reason_", seq_len(top)))
    ),
    class = "gridtune_shapley"
  )
}

print.gridtune_shapley <- function(x, ...) {
  cat(sprintf("%s Shapley values of %s\n", if (x$exact) "Exact" else "Sampled", x$meaning))
  rows <- data.frame(base = x$base, x$reasons %||% x$values, total = x$total, check.names = FALSE)
  print(utils::head(rows), digits = 3)
  if (nrow(rows) > 6) cat(sprintf("and %d more rows\n", nrow(rows) - 6L))
  invisible(x)
}
