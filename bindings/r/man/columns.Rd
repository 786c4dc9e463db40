\name{columns}
\alias{columns}
\title{Show How a Table Is Read}
\description{
  Shows what \code{\link{param.search}} would make of each column. Nothing is fitted.
}
\usage{
columns(data, formula = NULL, ...)
}
\arguments{
  \item{data}{A data frame, or the path of a file.}
  \item{formula}{The formula of the search. Without one, every column is read as a predictor.}
  \item{\dots}{Options for the data, such as \code{factors}, \code{drop} and \code{group.column}.}
}
\value{
  A data frame with each column's \code{name}, \code{role}, \code{type}, number of \code{levels} and
  of \code{missing} values, and \code{values}: its range, its commonest levels, or why it is unused.
}
\examples{
columns(airquality, Ozone ~ ., factors = "Month")
}
