# Prepares a search through an R function. All that its workers need goes to them in one file.

# Where `name` is defined as seen from `env`, unless that is a package.
user_environment <- function(name, env) {
  while (!isNamespace(env) && !identical(env, baseenv()) && !identical(env, emptyenv())) {
    if (exists(name, env, inherits = FALSE)) {
      return(env)
    }
    if (identical(env, globalenv())) break
    env <- parent.env(env)
  }
  NULL
}

names_in <- function(value) {
  if (!is.function(value)) {
    return(all.names(value))
  }
  used <- c(all.names(body(value)), unlist(lapply(formals(value), all.names)))
  setdiff(used, c("...", names(formals(value))))
}

# Adds to `found` the user's variables that a function or formula may use, and theirs in turn.
capture <- function(value, found) {
  if (is.list(value) && !is.data.frame(value)) {
    return(Reduce(function(found, item) capture(item, found), unclass(value), found))
  }
  if (typeof(value) != "closure" && !inherits(value, "formula")) {
    return(found)
  }
  for (name in names_in(value)) {
    found <- capture_name(name, user_environment(name, environment(value) %||% globalenv()), found)
  }
  found
}

capture_name <- function(name, env, found) {
  is_it <- function(other) other$name == name && identical(other$env, env)
  if (is.null(env) || !is.null(Find(is_it, found))) {
    return(found)
  }
  # An argument that was left out has no value.
  value <- tryCatch(get(name, env), error = function(condition) NULL)
  capture(value, c(found, list(list(name = name, env = env, value = value))))
}

# Code as text, since its stored form changes when R compiles it.
comparable <- function(value) {
  if (is.function(value) || is.language(value)) {
    return(deparse(value, control = "digits17"))
  }
  if (is.list(value) && !is.object(value)) lapply(value, comparable) else value
}

# A run resumes only while this stays the same.
fingerprint <- function(value, folder) {
  path <- file.path(folder, "fingerprint")
  saveRDS(comparable(value), path, compress = FALSE, version = 2)
  unname(tools::md5sum(path))
}

# Of the packages that the functions come from, call or name.
package_versions <- function(values) {
  functions <- Filter(is.function, values)
  named <- unlist(lapply(functions, names_in))
  called <- c(functions, lapply(named, get0, envir = globalenv(), mode = "function"))
  homes <- lapply(Filter(is.function, called), function(f) environmentName(environment(f)))
  packages <- sort(intersect(c(named, unlist(homes)), .packages(all.available = TRUE)))
  vapply(packages, function(package) format(utils::packageVersion(package)), "")
}

function_name <- function(expression) {
  if (is.call(expression) && identical(expression[[1]], quote(`::`))) expression <- expression[[3]]
  if (is.name(expression)) gsub("[^A-Za-z0-9_]", "_", as.character(expression)) else "function"
}

write_task <- function(task, folder, resumable) {
  methods <- mget(ls(globalenv(), pattern = "^predict\\."), globalenv())
  found <- capture(c(task[c("model", "predict", "formula", "objects")], methods), list())
  values <- stats::setNames(lapply(found, `[[`, "value"), pluck(found, "name", ""))
  is_global <- vapply(found, function(variable) identical(variable$env, globalenv()), NA)
  task$globals <- c(values[is_global], methods)
  task$version <- "1"
  if (resumable) {
    versions <- package_versions(c(task[c("model", "predict")], values))
    task$version <- fingerprint(list(task, values, versions), folder)
  }
  setup <- list(libraries = .libPaths(), packages = rev(.packages()))
  saveRDS(setup, file.path(folder, "setup.rds"), compress = FALSE)
  saveRDS(task, file.path(folder, "task.rds"), compress = FALSE)
}

# A worker's temporary files go in the folder, since it may be killed. R_TESTS is a start-up file of
# R CMD check.
worker_command <- function(folder) {
  start <- "loadNamespace('gridtune', lib.loc = commandArgs(TRUE)[1])$serve(commandArgs(TRUE)[2])"
  c(
    "env", paste0("TMPDIR=", folder), "R_TESTS=",
    file.path(R.home("bin"), "Rscript"), "--vanilla", "--default-packages=NULL", "-e", start,
    dirname(getNamespaceInfo("gridtune", "path")), folder
  )
}

# The library reads predictors only to keep copies of a row together and to warn of leaks, so it
# gets them in forms that it cannot refuse. It would refuse a later table whose levels are all new.
as_comparable_column <- function(values, parts) {
  if (is.character(values)) values <- factor(values)
  if (is.logical(values) || is.factor(values) && nlevels(values) <= 100 && nlevels(parts) == 1) {
    return(values)
  }
  numbers <- as.double(values)
  replace(numbers, is.infinite(numbers), NA)
}

# Gives the library's formula, and its table for each of the `parts` that the rows belong to.
function_inputs <- function(formula, response, data, roles, parts) {
  name <- column_name(formula[[2]])
  if (!is_column(response) || length(response) != nrow(data)) {
    fail("the response %s must have one number or class for each row", name)
  }
  used <- all.vars(formula[[3]])
  if ("." %in% used) used <- names(data)
  used <- names(data) %in% setdiff(used, c(all.vars(formula[[2]]), roles))
  predictors <- lapply(Filter(is_column, data[used]), as_comparable_column, parts)
  columns <- c(stats::setNames(list(response), name), data[names(data) %in% roles], predictors)
  is_listed <- length(predictors) > 0 && !"." %in% all.vars(formula[[3]])
  right <- if (is_listed) paste(backquote(names(predictors)), collapse = " + ") else "."
  tables <- lapply(split(seq_along(parts), parts), function(rows) {
    new_table(lapply(columns, `[`, rows), length(rows))
  })
  list(tables = tables, formula = paste(backquote(name), "~", right))
}

# The training, validation and test rows as one data frame, which is how the library counts them.
stack_rows <- function(tables, formula, roles) {
  columns <- names(tables$data)
  used <- all.vars(formula)
  needed <- if ("." %in% used) setdiff(columns, setdiff(roles, used)) else intersect(columns, used)
  stacked <- tables$data
  for (name in names(tables)[-1]) {
    table <- tables[[name]]
    absent <- setdiff(needed, names(table))
    if (length(absent) > 0) fail("`%s` has no column %s, which the formula needs", name, absent[1])
    for (column in needed) {
      if (is.numeric(stacked[[column]]) != is.numeric(table[[column]]) &&
            !all(is.na(table[[column]]))) {
        fail("the column %s has another type in `%s` than in `data`", column, name)
      }
    }
    table[setdiff(columns, names(table))] <- NA
    stacked <- rbind(stacked, as.data.frame(table)[columns])
  }
  stacked
}

check_function_settings <- function(settings, tables) {
  refused <- intersect(names(settings), c("weight.column", "save"))
  if (isTRUE(settings[["ensemble"]])) refused <- "ensemble"
  if (length(refused) > 0) {
    fail("the option `%s` does not work with an R function; see ?param.search", refused[1])
  }
  if (isTRUE(settings[["workers"]] == 0)) fail("an R function runs in workers; give at least 1")
  for (name in names(tables)) {
    if (!is.data.frame(tables[[name]]) || nrow(tables[[name]]) == 0) {
      fail("with an R function, `%s` must be a data frame with rows", name)
    }
  }
}

function_job <- function(formula, data, params, settings, model, expression, predict) {
  tables <- list(data = data, validation = settings[["validation"]], test = settings[["test"]])
  tables <- Filter(Negate(is.null), tables)
  check_function_settings(settings, tables)
  roles <- unlist(settings[role_options])
  tables$data <- data[!names(data) %in% settings[["drop"]]]
  parts <- factor(rep(names(tables), vapply(tables, nrow, 0L)))
  data <- stack_rows(tables, formula, roles)
  response <- response_of(formula, data)
  if (is.numeric(response)) settings$task <- settings[["task"]] %||% "regression"
  # Most of R's classifiers take only a factor as their response.
  if (is.character(response) && is.name(formula[[2]])) {
    data[[as.character(formula[[2]])]] <- factor(response)
  }
  grid <- new_grid(params %||% list(), for_function = TRUE)
  inputs <- function_inputs(formula, response, data, roles, parts)
  job <- list(
    models = function_name(expression),
    formula = inputs$formula,
    table = inputs$tables$data,
    options = new_options(settings[!names(settings) %in% c("drop", "validation", "test")]),
    given = names(params),
    objects = grid$objects,
    like = response[0],
    folder = tempfile("gridtune"),
    final_model = function(result) {
      path <- file.path(job$folder, "model.rds")
      if (file.exists(path)) readRDS(path)
    }
  )
  hidden <- setdiff(roles, all.vars(formula))
  task <- list(
    name = job$models, model = model, predict = predict, formula = formula,
    data = data[!names(data) %in% hidden], objects = grid$objects,
    levels = levels(as.factor(if (!identical(settings[["task"]], "regression")) response)),
    probabilities = isTRUE(settings[["probabilities"]])
  )
  dir.create(job$folder, mode = "0700")
  write_task(task, job$folder, resumable = !is.null(settings[["out"]] %||% settings[["from"]]))
  .Call(
    C_options_set_inputs, job$options, if (length(params) > 0) grid$handle,
    inputs$tables$validation, inputs$tables$test
  )
  .Call(C_options_add_worker, job$options, job$models, worker_command(job$folder))
  job
}
