# A model's metrics on labelled rows.

score <- function(object, newdata, ...) {
  model <- library_model(object, "score")
  options <- new_options(list(...))
  table <- design_table(attr(model, "state")$design, as_new_rows(newdata), options)
  on.exit(.Call(C_release, table))
  details <- unless_interrupted(.Call(C_score, model_handle(model), table, options))
  raise_warnings(details$warnings)
  classes <- model$classes
  confusion <- if (!is.null(classes)) {
    names <- list(true = classes, predicted = classes)
    as.table(matrix(unlist(details$confusion), length(classes), byrow = TRUE, dimnames = names))
  }
  scores <- vapply(details$scores, `%||%`, 0, NA_real_)
  structure(
    list(scores = scores, confusion = confusion, details = details),
    class = "gridtune_score"
  )
}

print.gridtune_score <- function(x, ...) {
  details <- x$details
  cat(sprintf("Scores on %d rows%s:\n", details$rows, scale_of(details)))
  print(x$scores, digits = 4)
  if (!is.null(x$confusion)) {
    positive <- encodeString(as.character(details$positive))
    cat("\n", sprintf("The positive class is %s.\n", positive), sep = "")
    print(x$confusion)
  }
  invisible(x)
}
