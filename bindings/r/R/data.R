# Hands data frames to the library, and gives responses back in the type that they came in.

is_path <- function(data) is.character(data) && length(data) == 1 && is.null(dim(data))

as_table <- function(data, argument) {
  if (is_path(data)) {
    return(data)
  }
  if (!is.data.frame(data) && !is.matrix(data) && !is.list(data)) {
    fail("`%s` must be a data frame or a file's path, not %s", argument, class(data)[1])
  }
  as.data.frame(data, optional = is.list(data))
}

as_new_rows <- function(newdata) {
  if (missing(newdata)) fail("give `newdata`; a model does not keep its training rows")
  as_table(newdata, "newdata")
}

is_column <- function(values) {
  types <- c("logical", "integer", "double", "character")
  is.null(dim(values)) && (typeof(values) %in% types || inherits(values, "POSIXlt"))
}

time_zone <- function(times) {
  zone <- attr(times, "tzone")[1] %||% ""
  if (!nzchar(zone)) zone <- suppressWarnings(Sys.timezone())
  if (!is.na(zone)) zone
}

add_column <- function(table, name, values) {
  if (inherits(values, "Date")) {
    return(.Call(C_data_add_times, table, name, as.double(values) * 86400, NULL))
  }
  if (inherits(values, "POSIXt")) {
    return(.Call(C_data_add_times, table, name, as.double(values), time_zone(values)))
  }
  if (is.factor(values)) {
    if (anyNA(levels(values))) levels(values)[is.na(levels(values))] <- "<NA>"
  } else if (is.numeric(values) && (is.object(values) || (is.integer(values) && anyNA(values)))) {
    values <- as.double(values)
  }
  .Call(C_data_add, table, name, values)
}

# `columns` is a named list. Those of other kinds, such as matrices, are left to R/formula.R.
new_table <- function(columns, n_rows) {
  table <- .Call(C_data_new, n_rows)
  for (i in which(vapply(columns, is_column, NA))) {
    add_column(table, names(columns)[i], columns[[i]])
  }
  table
}

# `values` holds the library's numbers: responses, or classes counted from 0. `like` is an empty
# vector of the response's type.
as_response <- function(values, classes, like) {
  if (is.null(classes)) {
    return(values)
  }
  labels <- classes[values + 1]
  if (is.logical(like)) {
    as.logical(labels)
  } else if (is.numeric(like)) {
    as.vector(labels, typeof(like))
  } else {
    factor(labels, union(levels(like), classes), ordered = is.ordered(like))
  }
}
