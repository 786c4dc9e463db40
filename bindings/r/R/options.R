# Hands options and given folds to the library.

# Only a gap takes a unit.
in_seconds <- function(value, name) {
  if (!inherits(value, "difftime")) {
    return(value)
  }
  seconds <- as.double(value, units = "secs")
  if (name == "gap") sprintf("%.15gs", seconds) else seconds
}

as_json_object <- function(keys, values) {
  keys <- gsub("([\"\\\\])", "\\\\\\1", enc2utf8(keys))
  paste0("{", paste0("\"", keys, "\":", values, collapse = ","), "}")
}

# Named costs, or a matrix with a row for each actual class.
as_costs <- function(costs) {
  if (is.list(costs)) costs <- if (is.data.frame(costs)) as.matrix(costs) else unlist(costs)
  if (!is.numeric(costs) || !all(is.finite(costs)) || is.null(names(costs) %||% dim(costs))) {
    fail("`costs` takes c(fp = 100, fn = 500), or a matrix of numbers")
  }
  texts <- sprintf("%.17g", as.double(costs))
  if (!is.matrix(costs)) {
    return(paste0(names(costs), "=", texts, collapse = ","))
  }
  dim(texts) <- dim(costs)
  actual <- rownames(costs) %||% colnames(costs)
  if (is.null(actual) || nrow(costs) != ncol(costs)) {
    return(paste(apply(texts, 1, paste, collapse = ","), collapse = ";"))
  }
  as_json_object(actual, apply(texts, 1, as_json_object, keys = colnames(costs) %||% actual))
}

# A single string is read as on the command line, and so may be a list itself.
as_comma_list <- function(items) {
  has_comma <- length(items) > 1 & grepl(",", items, fixed = TRUE)
  paste(ifelse(has_comma, sprintf("`%s`", items), as.character(items)), collapse = ",")
}

as_option_value <- function(value, name) {
  if (!is.atomic(value) || length(value) == 0 || anyNA(value)) {
    fail("the option `%s` takes numbers, text, TRUE or FALSE", name)
  }
  value <- in_seconds(value, name)
  if (is.numeric(value) && length(value) == 1) {
    return(value)
  }
  if (is.character(value) && name %in% c("out", "from", "save", "plugin.dir", "grid", "costs")) {
    value <- path.expand(value)
  }
  if (name == "plugin.dir") paste(value, collapse = ":") else as_comma_list(value)
}

# `settings` is a named list, in which NULL stands for an option that was not given.
new_options <- function(settings) {
  if (sum(nzchar(names(settings))) < length(settings)) {
    fail("every option needs a name, as in cv = 10")
  }
  options <- .Call(C_options_new)
  for (i in which(!vapply(settings, is.null, NA))) {
    name <- names(settings)[i]
    value <- settings[[i]]
    if (name == "costs" && !is.character(value)) value <- as_costs(value)
    .Call(C_options_set, options, name, as_option_value(value, name))
  }
  options
}

as_rows <- function(rows, n_rows) {
  if (is.logical(rows) && length(rows) == n_rows && !anyNA(rows)) {
    return(which(rows))
  }
  if (!is.numeric(rows) || !all(rows %in% seq_len(n_rows))) {
    fail("`folds` must list row numbers from 1 to %d", n_rows)
  }
  as.integer(rows)
}

other_rows <- function(rows, n_rows) which(tabulate(rows, n_rows) == 0)

add_folds <- function(options, folds, n_rows) {
  if (!is.list(folds)) {
    if (length(folds) != n_rows || anyNA(folds)) {
      fail("`folds` needs a fold for each of the %d rows, or a list of held-out rows", n_rows)
    }
    # split() would first turn every number into text.
    folds <- split(seq_len(n_rows), match(folds, sort(unique(folds))))
  }
  if (length(folds) == 0) fail("`folds` is empty")
  for (fold in folds) {
    if (!is.list(fold)) fold <- list(test = fold)
    if (length(fold) == 0 || sum(names(fold) %in% c("train", "test")) < length(fold)) {
      fail("an item of `folds` holds rows, or is a list with `train`, `test` or both")
    }
    fold <- lapply(fold, as_rows, n_rows)
    .Call(
      C_options_add_split, options,
      fold$train %||% other_rows(fold$test, n_rows),
      fold$test %||% other_rows(fold$train, n_rows)
    )
  }
}
