# How a table's columns are read.

columns <- function(data, formula = NULL, ...) {
  formula <- if (!is.null(formula)) as_model_formula(formula, parent.frame())
  job <- plugin_job(formula, as_table(data, "data"), list(), list(...), NULL)
  on.exit(.Call(C_release, job$table))
  details <- .Call(C_columns_record, job$formula, job$table, job$options)
  raise_warnings(details$warnings)
  rows <- details$columns
  data.frame(
    name = pluck(rows, "name", ""),
    role = pluck(rows, "role", ""),
    type = pluck(rows, "type", NA_character_),
    levels = lengths(lapply(rows, `[[`, "levels")),
    missing = pluck(rows, "missing", NA_real_),
    values = pluck(rows, "values", "")
  )
}
