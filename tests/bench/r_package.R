#!/usr/bin/env Rscript
# Times the R package beside e1071::tune on the same folds, the handing over of a large table, and
# predicting one row beside the package lightgbm. With the argument "row", it does only the last.
library(gridtune)

best_time <- function(run, times) {
  min(replicate(times, {
    invisible(gc())
    start <- Sys.time()
    run()
    as.double(Sys.time() - start, units = "secs")
  }))
}

compare <- function(name, formula, data, params, times) {
  their_search <- function() {
    set.seed(1)
    e1071::tune(e1071::svm, formula, data = data, ranges = params)
  }
  theirs <- their_search()
  their_time <- best_time(their_search, times)
  folds <- lapply(theirs$train.ind, function(rows) list(train = rows))
  models <- list(ksvm = "ksvm", svm = "svm", "e1071::svm" = e1071::svm)
  for (label in names(models)) {
    search <- function() {
      suppressWarnings(
        param.search(formula, data, params, models[[label]], folds = folds, coding = "r")
      )
    }
    gap <- max(abs(search()$candidates$error - theirs$performances$error))
    time <- best_time(search, times)
    cat(sprintf(
      "| %s, `%s` | %.3g | %.3g | %.3g | %.2g |\n",
      name, label, time, their_time, their_time / time, gap
    ))
  }
}

time_one_row <- function(n_numbers, n_factors) {
  set.seed(1)
  data <- list2DF(c(
    replicate(n_numbers, rnorm(2000), simplify = FALSE),
    replicate(n_factors, factor(sample(letters[1:10], 2000, replace = TRUE)), simplify = FALSE)
  ))
  names(data) <- paste0("x", seq_along(data))
  y <- data$x1 + data$x2 * data$x3 > 0
  values <- list(n.trees = 100, interaction.depth = 30)
  ours <- param.search(y ~ ., cbind(data, y), values, "gbm", cv = 2, as.given = TRUE)$model
  rows <- lightgbm::lgb.Dataset(
    data.matrix(data),
    label = y, categorical_feature = if (n_factors > 0) n_numbers + seq_len(n_factors)
  )
  peer <- lightgbm::lgb.train(list(objective = "binary", verbose = -1), rows, 100)
  report <- function(name, row, for_peer) {
    microseconds <- function(run) 1e6 / 200 * best_time(function() for (i in 1:200) run(), 5)
    mine <- microseconds(function() predict(ours, row, type = "prob"))
    theirs <- microseconds(function() predict(peer, for_peer(row)))
    cat(sprintf("| %s | %.1f | %.1f | %.1fx |\n", name, mine, theirs, theirs / mine))
  }
  frame <- sprintf("A frame of %d numbers and %d factors", n_numbers, n_factors)
  report(frame, data[1, ], data.matrix)
  if (n_factors == 0) {
    row <- data.matrix(data[1, ])
    report(sprintf("A matrix of %d numbers", n_numbers), row, identity)
    lightgbm::lgb.configure_fast_predict(peer)
    report("The same, after `lgb.configure_fast_predict`", row, identity)
  }
}

cat("| One row of | gridtune, µs | LightGBM, µs | Speed-up |\n|---|--:|--:|--:|\n")
for (shape in list(c(20, 0), c(15, 5), c(200, 0), c(195, 5))) time_one_row(shape[1], shape[2])
if ("row" %in% commandArgs(TRUE)) quit()

path <- system.file("extdata", "heart.csv", package = "gridtune")
heart <- read.csv(path, stringsAsFactors = TRUE)
cat("\n| Search | gridtune, s | `e1071::tune`, s | Ratio | Largest gap in error |\n")
cat("|---|--:|--:|--:|--:|\n")
compare("heart", class ~ ., heart, list(cost = 10^(-3:2), kernel = c("linear", "radial")), 3)

set.seed(1)
n_rows <- 1e6
table <- data.frame(
  replicate(15, rnorm(n_rows), simplify = FALSE),
  replicate(5, factor(sample(letters, n_rows, replace = TRUE)), simplify = FALSE)
)
names(table) <- paste0("x", 1:20)
copy <- function(column) {
  column[1] <- column[1]
  column
}
cat(sprintf(
  "\nA million rows: handed over in %.3g s, copied in %.3g s\n",
  best_time(function() gridtune:::new_table(table, n_rows), 5),
  best_time(function() lapply(table, copy), 5)
))
