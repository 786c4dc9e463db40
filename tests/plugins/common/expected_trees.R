# Writes expected_trees.json from R's rpart, ranger and gbm. Run it in this folder.
#
# Each case names an example file and gives gridtune's arguments. The tests add the columns `fold`
# (the row's number, from 0, modulo 5) and `w` (1 plus that number modulo 3), as `read_rows` does.
read_rows <- function(file) {
  rows <- read.csv(file.path("../../../examples/data", file), stringsAsFactors = TRUE)
  if (file == "glass.csv") rows$Type <- factor(rows$Type)
  index <- seq_len(nrow(rows)) - 1
  cbind(rows, fold = index %% 5, w = 1 + index %% 3)
}

formulas <- c(heart.csv = "class ~ .", glass.csv = "Type ~ .", attrition.csv = "Attrition ~ .",
              concrete.csv = "compressive_strength ~ .")

# `answer` gets the formula, the rows, their weights and the values.
case <- function(answer, file, values, weighted = FALSE, formula = formulas[[file]]) {
  rows <- read_rows(file)
  formula <- paste(formula, "- fold - w")
  used <- formula(terms(as.formula(formula), data = rows, simplify = TRUE))
  arguments <- c(sprintf("'%s'", formula), sprintf("%s=%s", names(values), values),
                 if (weighted) "--weight-column w")
  list(file = file, arguments = paste(arguments, collapse = " "),
       expected = answer(used, rows, if (weighted) rows$w, values))
}

fit_rpart <- function(formula, rows, weights, values) {
  do.call(rpart::rpart, c(list(formula, rows, weights = weights, xval = 0), values))
}

rpart_nodes <- function(...) {
  frame <- fit_rpart(...)$frame
  number <- as.integer(rownames(frame))
  parent_column <- as.character(frame$var[match(number %/% 2, number)])
  data.frame(number, column = ifelse(number == 1, "root", parent_column), rows = frame$n,
             risk = frame$dev, leaf = frame$var == "<leaf>")
}

fit_ranger <- function(formula, rows, weights, values) {
  classes <- is.factor(rows[[all.vars(formula)[1]]])
  do.call(ranger::ranger, c(list(formula, rows, case.weights = weights, probability = classes), values))
}

fit_gbm <- function(formula, rows, weights, values) {
  name <- all.vars(formula)[1]
  loss <- c("gaussian", NA, "bernoulli", "multinomial")[min(nlevels(rows[[name]]), 3) + 1]
  if (loss == "bernoulli") rows[[name]] <- as.integer(rows[[name]]) - 1
  suppressWarnings(do.call(gbm::gbm, c(list(formula, loss, rows, weights = weights), values)))
}

# A row of class probabilities, or one number, for each row.
predictions <- function(fit, rows) {
  if (inherits(fit, "rpart")) return(unname(as.matrix(predict(fit, rows))))
  if (inherits(fit, "ranger")) return(unname(as.matrix(predict(fit, rows)$predictions)))
  p <- drop(predict(fit, rows, n.trees = fit$n.trees, type = "response"))
  unname(if (fit$distribution$name == "bernoulli") cbind(1 - p, p) else as.matrix(p))
}

first_predictions <- function(fit) {
  function(formula, rows, ...) signif(predictions(fit(formula, rows, ...), rows)[1:12, , drop = FALSE], 10)
}

# The mean, over seeds, of the cross-validated cross-entropy or RMSE.
cv_score <- function(fit, n_seeds) {
  function(formula, rows, weights, values) {
    y <- rows[[all.vars(formula)[1]]]
    set.seed(1)
    mean(sapply(rep(0:4, n_seeds), function(k) {
      held <- rows$fold == k
      w <- if (is.null(weights)) rep(1, sum(held)) else weights[held]
      p <- predictions(fit(formula, rows[!held, ], weights[!held], values), rows[held, ])
      if (!is.factor(y)) return(sqrt(weighted.mean((p - y[held])^2, w)))
      -weighted.mean(log(pmax(p[cbind(seq_along(w), as.integer(y[held]))], 1e-15)), w)
    }))
  }
}

out_of_bag <- function(formula, rows, ...) {
  set.seed(1)
  fit <- ranger::ranger(formula, rows, num.trees = 2000)
  if (fit$treetype == "Regression") sqrt(fit$prediction.error) else fit$prediction.error
}

# Three columns of concrete have too many values for a bin each.
coarse <- "compressive_strength ~ . - cement - coarse_aggregate - fine_aggregate"
whole_tree <- function(mtry, ...) {
  list(num.trees = 1, mtry = mtry, replace = FALSE, sample.fraction = 1, ...)
}
whole_bag <- function(...) list(bag.fraction = 1, ...)
boosted <- list(n.trees = 100, interaction.depth = 3, shrinkage = 0.05)

jsonlite::write_json(path = "expected_trees.json", auto_unbox = TRUE, digits = 10, list(
  rpart_nodes = list(
    case(rpart_nodes, "heart.csv", list()),
    case(rpart_nodes, "heart.csv", list(minbucket = 12, cp = 0.005)),
    case(rpart_nodes, "glass.csv", list()),
    case(rpart_nodes, "glass.csv", list(maxdepth = 3), weighted = TRUE),
    case(rpart_nodes, "attrition.csv", list(minsplit = 40)),
    case(rpart_nodes, "attrition.csv", list(), formula = "JobRole ~ ."),
    case(rpart_nodes, "attrition.csv", list(cp = 0.001), formula = "MonthlyIncome ~ ."),
    case(rpart_nodes, "concrete.csv", list(cp = 0.004), weighted = TRUE)
  ),
  rpart_predictions = list(
    case(first_predictions(fit_rpart), "heart.csv", list(), weighted = TRUE),
    case(first_predictions(fit_rpart), "glass.csv", list()),
    case(first_predictions(fit_rpart), "concrete.csv", list(cp = 0))
  ),
  rpart_scores = lapply(c(0.05, 0.02, 0.01), function(cp) {
    case(cv_score(fit_rpart, 1), "concrete.csv", list(cp = cp))
  }),
  ranger_predictions = list(
    case(first_predictions(fit_ranger), "heart.csv", whole_tree(13, min.node.size = 60)),
    case(first_predictions(fit_ranger), "glass.csv", whole_tree(9, min.node.size = 1, max.depth = 3)),
    case(first_predictions(fit_ranger), "concrete.csv", whole_tree(5, min.node.size = 50),
         formula = coarse)
  ),
  ranger_scores = list(
    case(cv_score(fit_ranger, 10), "heart.csv", list(min.node.size = 10)),
    case(cv_score(fit_ranger, 10), "heart.csv", list(min.node.size = 5, replace = FALSE), TRUE),
    case(cv_score(fit_ranger, 10), "glass.csv", list(min.node.size = 10)),
    case(cv_score(fit_ranger, 10), "concrete.csv", list()),
    case(cv_score(fit_ranger, 10), "concrete.csv", list(mtry = 4, sample.fraction = 0.5), TRUE)
  ),
  ranger_out_of_bag = list(
    case(out_of_bag, "attrition.csv", list()),
    case(out_of_bag, "concrete.csv", list())
  ),
  gbm_predictions = list(
    case(first_predictions(fit_gbm), "heart.csv", whole_bag(n.trees = 50)),
    case(first_predictions(fit_gbm), "heart.csv", whole_bag(n.trees = 20, interaction.depth = 4), TRUE),
    case(first_predictions(fit_gbm), "glass.csv", whole_bag(n.trees = 10, n.minobsinnode = 5)),
    case(first_predictions(fit_gbm), "concrete.csv", whole_bag(n.trees = 30, interaction.depth = 6),
         formula = coarse),
    case(first_predictions(fit_gbm), "attrition.csv", whole_bag(n.trees = 30, interaction.depth = 3),
         TRUE, "Age ~ . - DailyRate - MonthlyIncome - MonthlyRate")
  ),
  gbm_scores = list(
    case(cv_score(fit_gbm, 10), "attrition.csv", boosted),
    case(cv_score(fit_gbm, 10), "glass.csv", boosted),
    case(cv_score(fit_gbm, 10), "concrete.csv", boosted, TRUE)
  )
))
