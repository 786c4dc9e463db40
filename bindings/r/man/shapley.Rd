\name{shapley}
\alias{shapley}
\alias{print.gridtune_shapley}
\title{Explain Each Prediction}
\description{
  Gives each row a Shapley value for each predictor: how far it moves the prediction from the base.
  The values are exact for trees and linear models, and sampled for the rest.
}
\usage{
shapley(object, newdata, top = NULL, class = NULL, ...)
\method{print}{gridtune_shapley}(x, ...)
}
\arguments{
  \item{object}{A model, or the result of \code{\link{param.search}}. It cannot be one of an R
    function, which reads the data frame itself.}
  \item{newdata}{A data frame, or the path of a file.}
  \item{top}{How many of each row's main reasons to put into words.}
  \item{class}{The class to explain. The default is the positive one or, among three or more, each
    row's predicted class.}
  \item{\dots}{The options \code{link}, \code{seed} and \code{workers}.}
  \item{x}{What \code{shapley} returned.}
}
\value{
  A list, in which \code{base + rowSums(values)} is \code{total}.
  \item{values}{A matrix of rows by predictors.}
  \item{base, total}{A number for each row.}
  \item{meaning}{What the totals are: the prediction, log odds or a probability.}
  \item{exact}{\code{FALSE} if the values were sampled.}
  \item{class}{The class that each row is explained for; \code{NULL} in a regression.}
  \item{reasons}{With \code{top}, a matrix of rows by reasons, the strongest first.}
}
\examples{
result <- param.search(mpg ~ ., mtcars, list(cp = 0.01), model = "rpart", workers = 2)
shapley(result, mtcars[1:3, ], top = 2)
}
