# Makes any R formula into one that the library reads. The library computes the variables that it
# can. R computes the rest, as model.frame would, and hands them over as further columns.

backquote <- function(names) ifelse(make.names(names) == names, names, sprintf("`%s`", names))

# The name of a computed column, with nothing in it that backquotes cannot hold.
column_name <- function(expression) gsub("[`\\\\]", "", deparse1(expression))

code_of <- function(expression) deparse1(expression, backtick = TRUE)

is_offset <- function(variable) is.call(variable) && identical(variable[[1]], quote(offset))

# Whether a variable is a column of dates inside functions of one argument, as in factor(month(t)).
is_date_part <- function(variable, data) {
  while (is.call(variable) && length(variable) == 2) variable <- variable[[2]]
  is.name(variable) && inherits(data[[as.character(variable)]], c("Date", "POSIXt"))
}

fails_in_r <- function(variable, data, env) {
  inherits(try(suppressWarnings(eval(variable, data, env)), silent = TRUE), "try-error")
}

# R's rules apply to anything but numbers and dates, unless R has none, as for words(x), or for the
# logarithm of "$1,200".
suits_library <- function(variable, data, env) {
  all(vapply(data[all.vars(variable)], is.numeric, NA)) || is_date_part(variable, data) ||
    fails_in_r(variable, data, env)
}

is_native <- function(variable, data, env) {
  if (identical(variable, quote(.))) {
    return(all(vapply(data, is_column, NA)))
  }
  if (is_offset(variable)) {
    return(is_native(variable[[2]], data, env))
  }
  used <- all.vars(variable)
  if (!all(used %in% names(data)) || !all(vapply(data[used], is_column, NA))) {
    return(FALSE)
  }
  !is.call(variable) ||
    .Call(C_can_compute, code_of(variable)) && suits_library(variable, data, env)
}

# Whether the terms are joined only by operators that the library reads just as R does.
has_plain_operators <- function(terms) {
  pending <- list(terms)
  while (length(pending) > 0) {
    term <- pending[[1]]
    operator <- if (is.call(term)) code_of(term[[1]]) else ""
    if (operator == "`^`" && identical(term[[2]], quote(.))) {
      pending <- pending[-1]
      next
    }
    if (is.numeric(term) || operator %in% c("`/`", "`%in%`", "`^`")) {
      return(FALSE)
    }
    is_joined <- operator %in% c("`+`", "`-`", "`*`", "`:`", "`(`")
    pending <- c(pending[-1], if (is_joined) as.list(term)[-1])
  }
  TRUE
}

# One variable's value as a named list of columns. A matrix, as from poly(), gives several.
as_columns <- function(value, name, n_rows) {
  if (NROW(value) != n_rows) {
    fail("%s has %d values, but the data have %d rows", name, NROW(value), n_rows)
  }
  if (length(dim(value)) < 2) {
    columns <- stats::setNames(list(if (is.array(value)) c(value) else value), name)
  } else {
    columns <- lapply(seq_len(ncol(value)), function(j) as.data.frame(unclass(value))[[j]])
    names(columns) <- paste0(name, if (ncol(value) > 1) colnames(value) %||% seq_len(ncol(value)))
  }
  if (!all(vapply(columns, is_column, NA))) {
    fail("%s is of type %s, which a formula cannot use; leave it out", name, typeof(value))
  }
  columns
}

# Gives the formula's text for each column of a variable, and what R must compute for them.
plan_variable <- function(variable, data, env) {
  if (is_native(variable, data, env)) {
    return(list(text = code_of(variable)))
  }
  if (is_offset(variable)) {
    plan <- plan_variable(variable[[2]], data, env)
    plan$text <- sprintf("offset(%s)", plan$text)
    return(plan)
  }
  value <- eval(variable, data, env)
  name <- column_name(variable)
  columns <- names(as_columns(value, name, nrow(data)))
  list(
    text = backquote(columns),
    columns = columns,
    computed = stats::setNames(list(stats::makepredictcall(value, variable)), name)
  )
}

variables_of <- function(terms) as.list(attr(terms, "variables"))[-1]

# The terms on the right as text. Those that only a dot brought in become a dot again, since that is
# where the library leaves out IDs and free text. `columns` are those that its dot would stand for.
join_terms <- function(right, formula, data, columns) {
  written <- stats::terms(formula, allowDotAsName = TRUE)
  labels <- attr(written, "term.labels")
  if (!"." %in% labels) {
    return(paste(right, collapse = " + "))
  }
  from_dot <- setdiff(backquote(names(Filter(is_column, data))), labels)
  # R does not know that a dot has such terms as hour(t), and so cannot take them away.
  calls <- Filter(is.call, variables_of(written)[-1])
  native <- vapply(Filter(function(x) is_native(x, data, environment(formula)), calls), code_of, "")
  removed <- setdiff(c(backquote(columns), native), right)
  dot <- paste(c(".", removed), collapse = " - ")
  paste(c(dot, setdiff(right, from_dot)), collapse = " + ")
}

# Writes out every term. `not_predictors` names the columns that a dot leaves out.
expand_formula <- function(formula, data, not_predictors) {
  terms <- stats::terms(formula, data = data[setdiff(names(data), not_predictors)])
  variables <- variables_of(terms)
  in_term <- matrix(attr(terms, "factors") > 0, nrow = length(variables))
  used <- union(c(1, attr(terms, "offset")), which(rowSums(in_term) > 0))
  plans <- vector("list", length(variables))
  plans[used] <- lapply(variables[used], plan_variable, data, environment(formula))
  texts <- lapply(plans, `[[`, "text")
  if (length(texts[[1]]) > 1) {
    fail("the response %s has several columns; give one", code_of(formula[[2]]))
  }
  products <- lapply(seq_len(ncol(in_term)), function(term) {
    Reduce(function(a, b) c(outer(a, b, paste, sep = ":")), texts[in_term[, term]])
  })
  right <- unlist(c(products, texts[attr(terms, "offset")]))
  if (is.null(right)) fail("the formula has no predictors")
  if (!attr(terms, "intercept")) {
    text <- "The formula's - 1 has no effect, since each model has its own intercept or none."
    raise_warnings(list(list(code = "intercept", message = text)))
  }
  taken <- c(not_predictors, if (is.null(plans[[1]]$computed)) all.vars(formula[[2]]))
  columns <- c(names(Filter(is_column, data)), unlist(lapply(plans[-1], `[[`, "columns")))
  list(
    text = paste(texts[[1]], "~", join_terms(right, formula, data, setdiff(columns, taken))),
    computed = do.call(c, lapply(plans, `[[`, "computed")),
    response = names(plans[[1]]$computed),
    env = environment(formula)
  )
}

# A design holds the `text` for the library, and the variables that R must compute in `env`.
new_design <- function(formula, data, not_predictors) {
  if (is.null(data) || is_path(data)) {
    return(list(text = code_of(formula)))
  }
  variables <- variables_of(stats::terms(formula, allowDotAsName = TRUE))
  native <- vapply(variables, is_native, NA, data, environment(formula))
  if (all(native) && has_plain_operators(formula[[3]])) {
    return(list(text = code_of(formula)))
  }
  expand_formula(formula, data, not_predictors)
}

# `options` say how a file is read.
design_table <- function(design, data, options, with_response = TRUE) {
  if (is_path(data)) {
    if (length(design$computed) > 0) {
      fail("R computes %s, so give a data frame and not a file", names(design$computed)[1])
    }
    return(.Call(C_data_read, path.expand(data), options))
  }
  columns <- as.list(data)
  for (name in setdiff(names(design$computed), if (!with_response) design$response)) {
    more <- as_columns(eval(design$computed[[name]], data, design$env), name, nrow(data))
    columns[names(more)] <- more
  }
  new_table(columns, nrow(data))
}
