\name{score}
\alias{score}
\alias{print.gridtune_score}
\title{Score a Model on Labelled Rows}
\description{
  Gives every metric that suits the model and, for a classifier, the confusion matrix.
}
\usage{
score(object, newdata, ...)
\method{print}{gridtune_score}(x, ...)
}
\arguments{
  \item{object}{A model, or the result of a search. It cannot come from an R function.}
  \item{newdata}{A data frame that has the response, or the path of a file.}
  \item{\dots}{The options \code{metric}, \code{threshold} and \code{costs}.}
  \item{x}{What \code{score} gave.}
}
\value{
  A list with \code{scores}, a named vector; \code{confusion}, a table of true classes by predicted
  ones, or \code{NULL} in a regression; and \code{details}.
}
\examples{
odd <- seq(1, 150, by = 2)
res <- param.search(Species ~ ., iris[odd, ], list(k = 1:15), model = "knn", workers = 2)
score(res, iris[-odd, ])
}
