\name{param.search}
\alias{param.search}
\alias{gridtune}
\title{Find the Best Parameters for a Model}
\description{
  Fits each candidate on training rows, scores it on held-out rows, and returns the best parameters,
  their error and the model, fitted on all rows.
}
\usage{
param.search(formula, data, params = list(), model = "svm", ...,
             predict = NULL, folds = NULL,
             seed = sample.int(.Machine$integer.max, 1))
}
\arguments{
  \item{formula}{Any model formula with a response.}
  \item{data}{A data frame. A built-in model also takes the path of a CSV, ARFF or Parquet file,
    with a formula that R need not compute.}
  \item{params}{The values to try: a named list, whose combinations are the candidates, or a data
    frame with a row for each candidate. \code{\link{param.range}} gives an interval. With no values,
    a built-in model searches its default grid.}
  \item{model}{The name of a built-in model, such as \code{"ksvm"}, \code{"glm"}, \code{"ranger"} or
    \code{"gbm"}; several names, to compare them; \code{"auto"}, which chooses among all models and
    blends the best; or an R function.}
  \item{\dots}{Options, named as on gridtune's command line but with dots for dashes, such as
    \code{cv = 10}, \code{metric = c("auc", "error")}, \code{strategy = "tpe"}, \code{workers = 2},
    \code{fit.timeout = 60} or \code{out = "run"}. \code{validation} and \code{test} also take a data
    frame. With \code{from = "run"}, any other argument can be left out; see \code{\link{read.run}}.}
  \item{predict}{For an R function: \code{function(model, newdata)}. The default calls
    \code{\link[stats]{predict}}.}
  \item{folds}{Splits of your own: a fold for each row, or a list with an item for each split. An item
    holds the numbers of the held-out rows, or is a list with \code{train}, \code{test} or both.}
  \item{seed}{The seed of the splits and of every other random choice. By default it is drawn from
    R's generator, so \code{\link{set.seed}} decides it. The command line's default is 1.}
}
\section{Built-in models}{
  If each given parameter has one value, the default grid is searched over the others, unless
  \code{as.given = TRUE}. A single string in \code{params} may use the command line's syntax, as in
  \code{gamma = "2^-9:-1:2"}. Class weights are named vectors in a list:
  \code{class.weights = list(c(yes = 3, no = 1), "none")}.

  Predictors are coded, imputed and scaled within each split. A variable that gridtune cannot compute,
  such as a spline basis or a call of your own function, is computed by R once, on all rows, as
  \code{\link{model.frame}} would. A response of \code{log(y)} or \code{sqrt(y)} is scored on that scale,
  and predicted on the scale of \code{y}.
}
\section{R functions}{
  The function is called as \code{model(formula, data, ...)}, with a split's training rows and one
  candidate's values. The values may be any R objects: put them in a list, as in
  \code{family = list(gaussian(), Gamma())}. A parameter with one value is a fixed argument. A numeric
  response means a regression, unless \code{task = "classification"}.

  \code{predict} must give a number or a class for each row, or probabilities: a matrix with a column
  named for each class or, for two classes, the probability of the second. A metric that needs them,
  such as \code{"auc"}, also needs \code{probabilities = TRUE}.

  Fits run in other R processes, which attach the packages that are attached here and get the global
  variables that the functions name. An error, a call of \code{quit} or a crash costs only that
  candidate. The options \code{weight.column} and \code{save} do not apply; use the function's own
  weights, and \code{saveRDS}. A response of strings reaches the function as a factor.
}
\value{
  A list of class \code{gridtune_result}, with \link[=plot.gridtune_result]{methods}:
  \item{params}{The winner's values of the parameters that were given or searched.}
  \item{error}{Its mean held-out score, by \code{metric}; or the ensemble's.}
  \item{model}{The winner or the ensemble, fitted on all rows:
    a \link[=predict.gridtune_model]{gridtune model}, or what
    the R function returned. It is \code{NULL} under \code{no.refit = TRUE}.}
  \item{metric}{The name of the metric that selected it.}
  \item{ensemble}{With \code{model = "auto"} or \code{ensemble = TRUE}, a data frame of each member's
    \code{weight}, \code{model}, \code{score} and \code{params}. If no blend beat the winner, that is
    the one member.}
  \item{candidates}{A data frame of each candidate's values, scores, rank, seconds and status.}
  \item{best}{The winner's row in \code{candidates}.}
  \item{scores}{A matrix of the score of each candidate on each split.}
  \item{held.out}{The winner's prediction for each held-out row.}
  \item{details}{All else that is known, such as \code{baseline} and the \code{corrected} score.}
}
\source{The example file \file{heart.csv} is Statlog (Heart), from the UCI Machine Learning Repository.}
\examples{
heart <- read.csv(system.file("extdata", "heart.csv", package = "gridtune"),
                  stringsAsFactors = TRUE)
set.seed(1)
res <- param.search(class ~ ., heart, list(cp = c(0.01, 0.1)), model = "rpart", workers = 2)
res
predict(res$model, head(heart), type = "prob")

# Any R function
param.search(dist ~ speed, cars, list(span = c(0.5, 1), surface = "direct"),
             model = loess, workers = 2)
}
