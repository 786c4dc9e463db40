# Times one case through the R package, and prints its seconds and its score as JSON:
#
#     r_package.R LIBRARY R|'R matrix' CASE
#
# The table is already in memory.
arguments <- commandArgs(TRUE)
script <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(script), "timing.R"))
library(gridtune, lib.loc = arguments[1])

case <- jsonlite::fromJSON(arguments[3])
data <- read_frame(case$file)
folds <- data$fold + 1
data$fold <- NULL
settings <- modifyList(list(`no-calibration` = "true"), as.list(case$options))
names(settings) <- chartr("-", ".", names(settings))

search <- function(...) {
  given <- list(y ~ ., quote(data), case$grid, case$model, seed = 1, ...)
  suppressWarnings(do.call(param.search, c(given, settings)))
}

if (case$job == "search") {
  answer(fastest(function() search(folds = folds)$error))
} else {
  model <- search(cv = 2, as.given = TRUE)$model
  x <- data[names(data) != "y"]
  if (arguments[2] == "R matrix") x <- data.matrix(x)
  answer(time_prediction(case$job, x, data$y, function(x) predict(model, x, type = "prob")[, 2]))
}
