# What the R scripts share. It repeats jobs as timing.py does.

# The seconds of the fastest run, and the answer of the last as the score.
fastest <- function(job) {
  times <- c()
  while (length(times) < 7 && sum(times) < 0.6) {
    started <- Sys.time()
    score <- job()
    times <- c(times, as.double(Sys.time() - started, units = "secs"))
  }
  list(seconds = min(times), score = score)
}

read_frame <- function(file) {
  data.table::fread(file, stringsAsFactors = TRUE, data.table = FALSE, nThread = 2)
}

# The job "predict" or "row", for a function that gives a table's probabilities of the second class.
# The score is the error on all rows.
time_prediction <- function(job, x, y, probabilities) {
  tables <- if (job == "row") lapply(1:1000, function(i) x[i, , drop = FALSE]) else list(x)
  timing <- fastest(function() lapply(tables, probabilities))
  timing$score <- mean((probabilities(x) > 0.5) != (as.integer(y) == 2))
  timing
}

answer <- function(fields) {
  cat(jsonlite::toJSON(fields, auto_unbox = TRUE, digits = NA), "\n")
  flush(stdout())
}
