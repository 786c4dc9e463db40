# Compares the cross-validated scores of ranger and gbm with those of R's packages, on the same
# folds, over ten seeds. Fails if a pooled paired difference is over two standard errors worse.
#
#   Rscript tests/trials/trees_against_r.R GRIDTUNE FOLDER [DATA_SET...]
#
# Run it from the project's root. Each data set's scores are kept in FOLDER, so the sets can be run
# a few at a time; the report covers all that are there. Needs ranger, gbm, mlbench and jsonlite.
arguments <- commandArgs(trailingOnly = TRUE)
gridtune <- arguments[1]
folder <- arguments[2]

example <- function(file) read.csv(file.path("examples/data", file), stringsAsFactors = TRUE)
mlbench <- function(name) get(data(list = name, package = "mlbench", envir = environment()))
with_response <- function(rows, name, as_type) {
  y <- as_type(rows[[name]])
  rows[[name]] <- NULL
  cbind(rows, y = y)
}
data_sets <- list(
  heart = function() with_response(example("heart.csv"), "class", factor),
  glass = function() with_response(example("glass.csv"), "Type", function(y) factor(paste0("t", y))),
  attrition = function() with_response(example("attrition.csv"), "Attrition", factor),
  sonar = function() with_response(mlbench("Sonar"), "Class", factor),
  pima = function() with_response(mlbench("PimaIndiansDiabetes"), "diabetes", factor),
  vehicle = function() with_response(mlbench("Vehicle"), "Class", factor),
  concrete = function() with_response(example("concrete.csv"), "compressive_strength", identity),
  boston = function() with_response(mlbench("BostonHousing"), "medv", identity)
)

# Each gives a matrix of class probabilities, or the predicted numbers.
models <- list(
  ranger = list(
    values = "num.trees=200 min.node.size=5",
    predict = function(train, test) {
      fit <- ranger::ranger(y ~ ., train, num.trees = 200, min.node.size = 5, oob.error = FALSE,
                            probability = is.factor(train$y), num.threads = 1)
      predict(fit, test, num.threads = 1)$predictions
    }
  ),
  gbm = list(
    values = "n.trees=150 interaction.depth=3 shrinkage=0.05",
    predict = function(train, test) {
      loss <- c("gaussian", NA, "bernoulli", "multinomial")[min(nlevels(train$y), 3) + 1]
      if (loss == "bernoulli") train$y <- as.integer(train$y) - 1
      fit <- suppressWarnings(gbm::gbm(y ~ ., loss, train, n.trees = 150, interaction.depth = 3,
                                       shrinkage = 0.05))
      p <- drop(predict(fit, test, n.trees = 150, type = "response"))
      if (loss == "bernoulli") cbind(1 - p, p) else p
    }
  )
)

score <- function(y, predicted) {
  if (!is.factor(y)) return(c(rmse = sqrt(mean((y - predicted)^2))))
  truth <- as.integer(y)
  c(error = mean(max.col(predicted, "first") != truth),
    cross_entropy = -mean(log(pmax(predicted[cbind(seq_along(y), truth)], 1e-15))))
}

compare <- function(rows, model, seed) {
  set.seed(seed)
  fold <- integer(nrow(rows))
  fold[order(rows$y, runif(nrow(rows)))] <- rep_len(1:5, nrow(rows))
  by_fold <- lapply(1:5, function(k) {
    score(rows$y[fold == k], models[[model]]$predict(rows[fold != k, ], rows[fold == k, ]))
  })
  original <- colMeans(do.call(rbind, by_fold))
  file <- tempfile(fileext = ".csv")
  write.csv(cbind(rows, fold = fold), file, row.names = FALSE)
  output <- system2(gridtune, stdout = TRUE, c(
    "search", model, file, "--target y --fold-column fold --as-given --no-refit --json --quiet",
    "--seed", seed, "--metric", paste(names(original), collapse = ","), models[[model]]$values
  ))
  ours <- unlist(jsonlite::fromJSON(output, simplifyVector = FALSE)$candidates[[1]]$scores)
  data.frame(model, metric = names(original), original, ours = ours[names(original)])
}

dir.create(folder, showWarnings = FALSE)
for (name in if (length(arguments) > 2) arguments[-(1:2)] else names(data_sets)) {
  rows <- data_sets[[name]]()
  runs <- expand.grid(model = names(models), seed = 1:10, stringsAsFactors = FALSE)
  scores <- do.call(rbind, Map(compare, list(rows), runs$model, runs$seed))
  write.csv(cbind(data = name, scores), file.path(folder, paste0(name, ".csv")), row.names = FALSE)
}

scores <- do.call(rbind, lapply(list.files(folder, "csv$", full.names = TRUE), read.csv))
print(aggregate(cbind(original, ours) ~ data + metric + model, scores, mean), digits = 4)
# The data sets' RMSEs have different units, so theirs is a relative difference.
scores$difference <- with(scores, (ours - original) / ifelse(metric == "rmse", original, 1))
pooled <- aggregate(difference ~ metric + model, scores, function(d) {
  c(mean = mean(d), in_standard_errors = mean(d) / (sd(d) / sqrt(length(d))))
})
print(pooled, digits = 3)
quit(status = as.integer(any(pooled$difference[, "in_standard_errors"] > 2)))
