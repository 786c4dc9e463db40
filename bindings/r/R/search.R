# The search, through one of the library's models or through an R function.

# Options whose value names columns that are not predictors.
role_options <- c("weight.column", "group.column", "time.column", "fold.column")

caret_arguments <- c(
  method = "`model`",
  tuneGrid = "`params`",
  ranges = "`params`",
  tuneLength = "the default grid, by leaving out `params`",
  trControl = "options such as cv = 10 and repeats = 3",
  preProcess = "a step, as in model = \"pca+ksvm\"; scaling and imputing need none"
)

refuse_caret_arguments <- function(names) {
  for (name in intersect(names, names(caret_arguments))) {
    fail("there is no argument `%s`; use %s", name, caret_arguments[[name]])
  }
}

param.search <- function(formula, data, params = list(), model = "svm", ..., predict = NULL,
                         folds = NULL, seed = sample.int(.Machine$integer.max, 1)) {
  refuse_caret_arguments(names(list(...)))
  # With `from`, what is left out is the earlier run's, and not the default.
  is_absent <- c(
    formula = missing(formula), data = missing(data), model = missing(model), seed = missing(seed)
  )
  is_stored <- is_absent & !is.null(list(...)[["from"]])
  formula <- if (!is_stored[["formula"]]) as_model_formula(formula, parent.frame())
  data <- if (!is_stored[["data"]]) as_table(data, "data")
  settings <- list(..., seed = if (!is_stored[["seed"]]) seed)
  job <- if (is_stored[["model"]]) {
    plugin_job(formula, data, params, settings, NULL)
  } else {
    new_job(formula, data, params, settings, model, substitute(model), predict)
  }
  on.exit(unlink(job$folder, recursive = TRUE))
  if (!is.null(folds)) add_folds(job$options, folds, rows_of(job))
  listener <- if (!isTRUE(settings[["quiet"]])) announce
  handle <- unless_interrupted(
    .Call(C_search, job$models, job$formula, job$table, job$values, job$options, listener)
  )
  on.exit(for (used in list(handle, job$table)) .Call(C_release, used), add = TRUE)
  result <- new_result(handle, job)
  raise_warnings(result$details$warnings)
  result
}

new_job <- function(formula, data, params, settings, model, expression, predict) {
  if (is.function(model)) {
    if (!is.null(settings[["from"]])) settings <- with_own_values(settings, formula, data, params)
    return(function_job(formula, data, params, settings, model, expression, predict))
  }
  if (!is.character(model) || !is.null(predict)) {
    fail("`model` must be a model's name, or a function; only a function takes `predict`")
  }
  plugin_job(formula, data, params, settings, model)
}

as_model_formula <- function(formula, env) {
  formula <- stats::as.formula(formula, env)
  if (length(formula) != 3) fail("the formula needs a response, as in class ~ .")
  formula
}

rows_of <- function(job) {
  if (is.null(job$table)) fail("`folds` needs `data`")
  .Call(C_data_n_rows, job$table)
}

response_of <- function(formula, data) eval(formula[[2]], data, environment(formula))

# An empty vector of the response's type, if R can tell it.
response_like <- function(formula, data, settings) {
  if (!is.data.frame(data)) {
    return(NULL)
  }
  if (is.null(formula)) {
    return(if (!is.null(settings[["from"]])) data[[stored_response(settings[["from"]])]][0])
  }
  if (!fails_in_r(formula[[2]], data, environment(formula))) response_of(formula, data)[0]
}

# Under the option `from`, the formula, the data and the model may be NULL.
plugin_job <- function(formula, data, params, settings, model) {
  design <- if (!is.null(formula)) {
    new_design(formula, data, unlist(settings[c(role_options, "drop")]))
  }
  if (!is.null(settings[["save"]])) check_can_save(design)
  tables <- Filter(is.data.frame, settings[intersect(names(settings), c("validation", "test"))])
  options <- new_options(settings[!names(settings) %in% names(tables)])
  tables <- lapply(tables, design_table, design = design, options = options)
  grid <- if (!is.character(params) && length(params) > 0) new_grid(params, for_function = FALSE)
  .Call(C_options_set_inputs, options, grid$handle, tables$validation, tables$test)
  table <- if (!is.null(data)) design_table(design, data, options)
  like <- response_like(formula, data, settings)
  plugin_dir <- settings[["plugin.dir"]]
  list(
    models = if (!is.null(model)) paste(model, collapse = ","),
    design = design,
    formula = design$text,
    table = table,
    values = if (is.character(params)) paste(params, collapse = " "),
    options = options,
    given = names(params),
    like = like,
    plugin.dir = plugin_dir,
    final_model = function(result) {
      handle <- .Call(C_result_model, result)
      if (!is.null(handle)) new_model(handle, design, like, plugin_dir)
    }
  )
}
