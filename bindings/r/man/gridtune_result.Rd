\name{gridtune_result}
\alias{plot.gridtune_result}
\alias{predict.gridtune_result}
\alias{print.gridtune_result}
\alias{summary.gridtune_result}
\alias{toBibtex.gridtune_result}
\title{Methods for a Search's Result}
\description{
  \code{print} shows the winner or the ensemble's members, with the score, any test score and the
  baseline, and \code{summary} the whole report. \code{plot} draws each
  candidate's score against each parameter that varied, with a line through the best scores.
  If several models have too many for a page, it draws the scores by model.
  \code{predict} uses the final model. \code{toBibtex} gives what to cite for gridtune and for the
  models that were searched.
}
\usage{
\method{print}{gridtune_result}(x, ...)
\method{summary}{gridtune_result}(object, ...)
\method{plot}{gridtune_result}(x, ...)
\method{predict}{gridtune_result}(object, newdata, ...)
\method{toBibtex}{gridtune_result}(object, ...)
}
\arguments{
  \item{x, object}{What \code{\link{param.search}} returned.}
  \item{newdata}{A data frame.}
  \item{\dots}{Graphical parameters for \code{plot}, and the model's own arguments for \code{predict}.}
}
\value{
  \code{print} and \code{plot} return \code{x}, invisibly. \code{summary} and \code{toBibtex} return
  text that prints as it is.
}
\examples{
res <- param.search(Species ~ ., iris, list(k = 1:15), model = "knn", workers = 2)
summary(res)
plot(res)
toBibtex(res)
}
