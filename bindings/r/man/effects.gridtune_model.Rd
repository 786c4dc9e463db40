\name{effects.gridtune_model}
\alias{effects.gridtune_model}
\alias{effects.gridtune_result}
\alias{print.gridtune_effects}
\title{What Drives a Model}
\description{
  Measures each predictor's permutation importance, and the partial dependence of the predictions
  on the leading ones.
}
\usage{
\method{effects}{gridtune_model}(object, newdata, ...)
\method{effects}{gridtune_result}(object, newdata, ...)
\method{print}{gridtune_effects}(x, ...)
}
\arguments{
  \item{object}{One of gridtune's models, or a search that ended with one.}
  \item{newdata}{A data frame, or the path of a file. If it has the response, importance is the loss
    of score when a predictor is shuffled, and otherwise the change in prediction.}
  \item{\dots}{The options \code{metric}, \code{repeats}, \code{top}, \code{seed},
    \code{time.budget} and \code{workers}.}
  \item{x}{What \code{effects} returned.}
}
\value{
  A list of
  \item{importance}{A data frame of \code{predictor}, \code{importance} and \code{sd}, with the most
    important first.}
  \item{dependence}{For each leading variable, a data frame of its values, and the mean prediction
    when every row is given that value.}
  \item{trends}{Each of those in words.}
  \item{details}{The members of \code{gridtune explain --effects --json}.}
}
\examples{
model <- param.search(Species ~ ., iris, list(k = 1:15), model = "knn", workers = 2)$model
found <- effects(model, iris)
found
found$dependence$Petal.Width
}
