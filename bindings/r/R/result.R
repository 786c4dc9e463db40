# A search's result. It holds plain R values, so it survives saveRDS.

# The parameters that were searched or given.
named_parameters <- function(details, given) {
  searched <- unlist(lapply(details$models, function(model) names(model$searched)))
  known <- c(searched, unlist(lapply(details$models, function(model) names(model$fixed))))
  # A step's parameter is known as pca:components, and a model's as cost, however they were given.
  bare <- function(names) sub(".*:", "", names)
  as_known <- function(name) {
    found <- c(intersect(c(name, bare(name)), known), known[bare(known) == name])
    utils::head(found, 1)
  }
  union(unlist(lapply(given, as_known)), searched)
}

parameter_columns <- function(records, parameters) {
  lapply(stats::setNames(nm = parameters), function(name) {
    unlist(lapply(records, function(record) record$params[[name]] %||% NA))
  })
}

candidate_table <- function(handle, details, parameters) {
  records <- .Call(C_result_candidates, handle)
  ranked <- .Call(C_result_ranked, handle)
  values <- parameter_columns(records, parameters)
  scores <- lapply(records, `[[`, "scores")
  metrics <- stats::setNames(nm = pluck(details$metrics, "name", ""))
  table <- list2DF(c(
    if (length(details$models) > 1) list(model = pluck(records, "model", "")),
    values,
    lapply(metrics, pluck, records = scores, missing = NA_real_),
    list(se = pluck(records, "se", NA_real_), rank = ranked$rank, seconds = ranked$seconds),
    list(status = pluck(records, "status", ""), reason = pluck(records, "reason", NA_character_))
  ))
  names(table) <- make.unique(names(table))
  folds <- lapply(records, function(record) vapply(record$folds, `%||%`, 0, NA_real_))
  list(table = table, folds = do.call(rbind, folds), best = ranked$best)
}

held_out_table <- function(handle, details, like) {
  columns <- .Call(C_result_held_out, handle)
  if (is.null(columns)) {
    return(NULL)
  }
  responses <- c("truth", "predicted")
  columns[responses] <- lapply(columns[responses], as_response, unlist(details$classes), like)
  list2DF(columns)
}

ensemble_table <- function(details, objects) {
  members <- details$ensemble$members
  if (is.null(members)) {
    return(NULL)
  }
  list2DF(list(
    weight = pluck(members, "weight", 0),
    model = pluck(members, "model", ""),
    score = pluck(members, "score", NA_real_),
    params = as_params(lapply(members, function(member) decode_values(member$params, objects)))
  ))
}

# A column of named lists, which prints as text.
as_params <- function(lists) structure(lists, class = "gridtune_params")

`[.gridtune_params` <- function(x, ...) as_params(NextMethod())

as_settings <- function(values) sprintf("%s = %s", names(values), vapply(values, format, ""))

format.gridtune_params <- function(x, ...) {
  format(vapply(unclass(x), function(values) toString(as_settings(values)), ""))
}

scale_of <- function(details) paste(sprintf(" (%s scale)", details$response_scale), collapse = "")

new_result <- function(handle, job) {
  details <- .Call(C_result_record, handle)
  parameters <- named_parameters(details, job$given)
  candidates <- candidate_table(handle, details, parameters)
  best <- details$best$params[intersect(parameters, names(details$best$params))]
  is_auto <- identical(job$models, "auto")
  cited <- if (is_auto) details$ensemble$members %||% details["best"] else details$models
  models <- paste(unique(pluck(cited, "model", "")), collapse = ",")
  if (!is_auto) models <- job$models %||% models
  structure(
    list(
      params = decode_values(best, job$objects),
      error = (details$ensemble %||% details$best)$score,
      model = job$final_model(handle),
      metric = details$metric,
      ensemble = ensemble_table(details, job$objects),
      candidates = candidates$table,
      best = candidates$best,
      scores = candidates$folds,
      held.out = held_out_table(handle, details, job$like),
      details = details
    ),
    report = as_text(.Call(C_result_report, handle, new_options(list(quiet = TRUE)))),
    plugins = if (is.null(job$folder)) list(names = models, dir = job$plugin.dir),
    class = "gridtune_result"
  )
}

print.gridtune_result <- function(x, ...) {
  details <- x$details
  searched <- sprintf("of %d candidates, by %s:\n", nrow(x$candidates), details$splits$description)
  if (isTRUE(details$ensemble$used)) {
    members <- x$ensemble
    cat("An ensemble of", nrow(members), "out", searched)
    cat(sprintf(
      "  %.3f x %s (%s %.5g)\n", members$weight, members$model, x$metric, members$score
    ), sep = "")
  } else {
    settings <- as_settings(details$best$params[names(x$params)])
    cat("Best ", searched, "  ", toString(c(details$best$model, settings)), "\n", sep = "")
  }
  se <- (details$ensemble %||% details$best)$se
  metric <- paste0(x$metric, scale_of(details))
  cat(sprintf("  %s %.5g (se %.3g)\n", metric, x$error, se %||% NA))
  cat(sprintf("  %s %.5g on the test rows\n", metric, details[["test"]][["score"]]))
  cat(sprintf("  %s %.5g by guessing (the baseline)\n", metric, details[["baseline"]]))
  invisible(x)
}

summary.gridtune_result <- function(object, ...) {
  structure(attr(object, "report"), class = "gridtune_summary")
}

print.gridtune_summary <- function(x, ...) {
  cat(x)
  invisible(x)
}

final_model <- function(result) {
  result$model %||% fail("this search has no final model; leave out `no.refit`")
}

predict.gridtune_result <- function(object, newdata, ...) predict(final_model(object), newdata, ...)

toBibtex.gridtune_result <- function(object, ...) { # nolint: object_name_linter.
  plugins <- attr(object, "plugins")
  options <- new_options(list(bibtex = TRUE, plugin.dir = plugins$dir))
  text <- as_text(.Call(C_citations, plugins$names, options))
  structure(strsplit(text, "\n", fixed = TRUE)[[1]], class = "Bibtex")
}
