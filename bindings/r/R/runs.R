# Comes back to searches that were kept with the option `out`. No text from a folder is evaluated.

as_folders <- function(paths) {
  if (!is.character(paths) || length(paths) == 0 || anyNA(paths)) {
    fail("a run is the folder that a search kept with `out`")
  }
  path.expand(paths)
}

# The name of the response's column, unless the run's formula computes it.
stored_response <- function(folder) {
  request <- .Call(C_run_request, as_folders(folder), new_options(list()))
  request$options[["target"]] %||% gsub("^[ `]+|[ `]*~.*", "", request$formula %||% "")
}

# A folder has only labels for a function's values, which may be any objects.
with_own_values <- function(settings, formula, data, params) {
  if (is.null(formula) || is.null(data) || length(params) == 0) {
    fail("a run's folder holds no R objects, so give the formula, the data and all `params` again")
  }
  settings$as.given <- TRUE
  settings
}

# Some members of each of a list of records, with the types of `missing`.
record_table <- function(records, missing) {
  list2DF(Map(function(name, value) pluck(records, name, value), names(missing), missing))
}

read.run <- function(path) {
  stopifnot(length(path) == 1)
  options <- new_options(list(quiet = TRUE))
  details <- .Call(C_run_record, as_folders(path), options)
  records <- details$candidates
  details$candidates <- NULL
  parameters <- named_parameters(details, NULL)
  candidates <- list2DF(c(
    record_table(records, list(model = "")),
    parameter_columns(records, parameters),
    record_table(records, list(score = NA_real_, se = NA_real_, status = "")),
    list(rank = match(seq_along(records) - 1, unlist(details$ranking)))
  ))
  names(candidates) <- make.unique(names(candidates))
  structure(
    list(
      params = details$best$params[intersect(parameters, names(details$best$params))],
      error = (details$ensemble %||% details$best)$score,
      metric = details$metric,
      candidates = candidates,
      details = details
    ),
    report = as_text(.Call(C_run_report, as_folders(path), options)),
    class = "gridtune_run"
  )
}

print.gridtune_run <- function(x, ...) {
  cat(attr(x, "report"))
  invisible(x)
}

compare.runs <- function(..., metric = NULL) {
  folders <- as_folders(c(...))
  options <- new_options(list(metric = metric))
  details <- .Call(C_comparison_record, folders, options)
  numbers <- c("score", "se", "difference", "difference_se", "corrected", "test")
  columns <- c(
    list(run = "", model = "", searched = NA_character_, metric = ""),
    stats::setNames(rep(list(NA_real_), length(numbers)), numbers),
    list(paired = NA, reason = NA_character_)
  )
  structure(
    list(runs = record_table(details$runs, columns), details = details),
    report = as_text(.Call(C_comparison_report, folders, options)),
    class = "gridtune_comparison"
  )
}

print.gridtune_comparison <- print.gridtune_run

fit.candidate <- function(from, rank = NULL, data = NULL, formula = NULL, params = list(),
                          model = NULL, ...) {
  if (!is.null(formula)) formula <- as_model_formula(formula, parent.frame())
  if (!is.null(data)) data <- as_table(data, "data")
  if (is.function(model)) fail("call an R function yourself, with a row of read.run()$candidates")
  job <- plugin_job(formula, data, params, list(..., from = as_folders(from), rank = rank), model)
  on.exit(.Call(C_release, job$table))
  handle <- unless_interrupted(
    .Call(C_fit_once, job$models, job$formula, job$table, job$values, job$options)
  )
  fitted <- new_model(handle, job$design, job$like, job$plugin.dir)
  raise_warnings(fitted$details$warnings)
  fitted
}
