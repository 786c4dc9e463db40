# Times the R peers, in the folder of the tables: serve.R PATH/timing.R, with one JSON request a line
# on standard input. It answers as serve.py does.
source(commandArgs(TRUE))
cores <- 2

loss <- function(truth, predicted) {
  if (is.factor(truth)) mean(as.character(predicted) != truth) else sqrt(mean((predicted - truth)^2))
}

# The least, over candidates, of the mean over splits. `losses(train, test, value)` scores all the
# candidates that one fit answers.
best <- function(splits, values, losses, n_cores = cores) {
  tasks <- expand.grid(split = seq_along(splits), value = seq_along(values))
  scores <- parallel::mclapply(seq_len(nrow(tasks)), function(i) {
    test <- splits[[tasks$split[i]]]
    losses(!test, test, values[[tasks$value[i]]])
  }, mc.cores = n_cores)
  min(sapply(split(scores, tasks$value), function(of_value) min(Reduce(`+`, of_value)))) / length(splits)
}

rows_of <- function(grid) split(expand.grid(grid, stringsAsFactors = FALSE), seq_len(prod(lengths(grid))))

searches <- list(
  # tune() draws its own folds, so it gives the time, and a loop over ours gives the score.
  e1071 = function(data, splits, grid) {
    score <- best(splits, rows_of(grid), function(train, test, value) {
      model <- e1071::svm(y ~ ., data[train, ], cost = value$cost, kernel = value$kernel)
      loss(data$y[test], predict(model, data[test, ]))
    })
    function() {
      e1071::tune(e1071::svm, y ~ ., data = data, ranges = grid,
                  tunecontrol = e1071::tune.control(cross = length(splits), best.model = FALSE))
      score
    }
  },
  rpart = function(data, splits, grid) function() {
    best(splits, grid$minsplit, function(train, test, minsplit) {
      tree <- rpart::rpart(y ~ ., data[train, ], cp = min(grid$cp), minsplit = minsplit, xval = 0,
                           maxcompete = 0, maxsurrogate = 0)
      rows <- model.frame(delete.response(tree$terms), data[test, ])
      type <- if (is.factor(data$y)) "class" else "vector"
      sapply(grid$cp, function(cp) loss(data$y[test], predict(rpart::prune(tree, cp), rows, type)))
    })
  },
  ranger = function(data, splits, grid) function() {
    best(splits, rows_of(grid), function(train, test, value) {
      forest <- ranger::ranger(x = data[train, -ncol(data)], y = data$y[train], oob.error = FALSE,
                               num.trees = value$num.trees, mtry = value$mtry, seed = 1,
                               min.node.size = value$min.node.size, num.threads = cores)
      loss(data$y[test], predict(forest, data[test, ], num.threads = cores)$predictions)
    }, n_cores = 1)
  },
  # One fit answers for every number of components. Small data is done before two cores could start.
  pls = function(data, splits, grid) {
    x <- data.matrix(data[-ncol(data)])
    fit <- function(train, test, components) {
      model <- pls::plsr(y ~ x, max(components), data = list(y = data$y[train], x = x[train, ]), scale = TRUE)
      predicted <- predict(model, x[test, , drop = FALSE], components)
      apply(predicted, 3, function(column) loss(data$y[test], column))
    }
    function() best(splits, list(grid$components), fit, n_cores = if (length(x) * length(splits) < 1e6) 1 else cores)
  },
  `pls, validation` = function(data, splits, grid) {
    x <- data.matrix(data[-ncol(data)])
    function() {
      model <- pls::plsr(data$y ~ x, max(grid$components), scale = TRUE, validation = "CV",
                         segments = lapply(splits, which))
      losses <- function(column) mean(sapply(splits, function(test) loss(data$y[test], column[test])))
      min(apply(model$validation$pred[, 1, grid$components], 2, losses))
    }
  },
  glmnet = function(data, splits, grid) {
    x <- if (is.data.frame(data)) data.matrix(data[-ncol(data)]) else data$x
    n_classes <- nlevels(data$y)
    family <- if (n_classes == 0) "gaussian" else if (n_classes == 2) "binomial" else "multinomial"
    lambda <- rev(grid$lambda)
    function() best(splits, grid$alpha, function(train, test, alpha) {
      path <- glmnet::glmnet(x[train, ], data$y[train], family, alpha = alpha, lambda = lambda,
                             standardize = is.null(grid$scale), thresh = c(grid$tolerance, 1e-7)[1])
      predicted <- predict(path, x[test, ], lambda, type = if (n_classes) "class" else "response")
      apply(predicted, 2, function(column) loss(data$y[test], column))
    })
  })

read_data <- function(name) {
  if (!startsWith(name, "sparse")) return(read_frame(paste0(name, ".csv")))
  x <- as(Matrix::readMM(paste0(name, ".mtx")), "CsparseMatrix")
  list(x = x[, -ncol(x)], y = factor(x[, ncol(x)]), fold = seq_len(nrow(x)) %% 5)
}

time_search <- function(case, peer) {
  data <- read_data(case$data)
  splits <- lapply(if (case$splits == "holdout") 0 else 0:4, function(k) data$fold == k)
  if (case$splits == "loo") splits <- lapply(seq_along(data$y), function(i) seq_along(data$y) == i)
  data$fold <- NULL
  fastest(searches[[peer]](data, splits, case$grid))
}

# It scores as readers.py does.
time_reading <- function(case) {
  timing <- fastest(function() read_frame(paste0(case$data, ".csv")))
  predictors <- timing$score[!names(timing$score) %in% c("y", "fold")]
  timing$score <- sum(sapply(predictors, function(x) sum(abs(as.double(x) - is.factor(x)))))
  timing
}

# LightGBM takes no data frame, so its time for one includes data.matrix.
time_lightgbm <- function(case) {
  data <- read_data(case$data)
  x <- data[!names(data) %in% c("y", "fold")]
  factors <- unname(which(sapply(x, is.factor)))
  rows <- lightgbm::lgb.Dataset(data.matrix(x), label = as.integer(data$y) - 1,
                                categorical_feature = if (length(factors)) factors)
  settings <- list(objective = "binary", num_leaves = case$grid$interaction.depth + 1, verbose = -1,
                   min_data_in_leaf = 10, bagging_fraction = 0.5, bagging_freq = 1)
  model <- lightgbm::lgb.train(settings, rows, case$grid$n.trees)
  if (identical(case$through, "R matrix")) x <- data.matrix(x)
  time_prediction(case$job, x, data$y, function(x) predict(model, data.matrix(x)))
}

input <- file("stdin", "r")
while (length(line <- readLines(input, 1))) {
  request <- jsonlite::fromJSON(line)
  package <- sub(",.*", "", request$peer)
  answer(if (!requireNamespace(package, quietly = TRUE)) {
    list(missing = paste("no R package", package))
  } else {
    switch(request$case$job, search = time_search(request$case, request$peer),
           read = time_reading(request$case), time_lightgbm(request$case))
  })
}
