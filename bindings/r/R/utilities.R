# Small things that the other files share.

`%||%` <- function(value, fallback) if (is.null(value)) fallback else value

fail <- function(format, ...) stop(sprintf(format, ...), call. = FALSE)

# One member of each of a list of records, as a vector.
pluck <- function(records, name, missing) {
  vapply(records, function(record) record[[name]] %||% missing, missing)
}

as_text <- function(bytes) {
  text <- rawToChar(bytes)
  Encoding(text) <- "UTF-8"
  text
}

# Turns the library's warnings into R's.
raise_warnings <- function(warnings) {
  for (item in warnings) {
    warning(warningCondition(item$message, code = item$code, class = "gridtune_warning"))
  }
}

# For what cannot wait: R shows a message at once, and a warning only when the call has ended.
announce <- function(code, text) {
  message(structure(
    list(message = paste0(text, "\n"), call = NULL, code = code),
    class = c("gridtune_message", "message", "condition")
  ))
}

# An interrupted call of the library gives NULL. The interrupt then goes on as R's own would.
unless_interrupted <- function(value) {
  if (!is.null(value)) {
    return(value)
  }
  signalCondition(structure(list(), class = c("interrupt", "condition")))
  invokeRestart("abort")
}
