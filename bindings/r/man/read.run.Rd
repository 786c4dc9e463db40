\name{read.run}
\alias{read.run}
\alias{compare.runs}
\alias{fit.candidate}
\alias{print.gridtune_run}
\alias{print.gridtune_comparison}
\title{Come Back to a Search}
\description{
  Read, compare or fit from the folders that searches kept with the option \code{out}.
}
\usage{
read.run(path)
compare.runs(..., metric = NULL)
fit.candidate(from, rank = NULL, data = NULL, formula = NULL,
              params = list(), model = NULL, ...)
}
\arguments{
  \item{path, from}{A run's folder.}
  \item{\dots}{For \code{compare.runs}, two folders or more. For \code{fit.candidate}, options as in
    \code{\link{param.search}}, such as \code{save}.}
  \item{metric}{What to compare by. The default is the first of the runs' metrics that all can give.}
  \item{rank}{The candidate's rank. The default is the winner.}
  \item{data}{The data frame that was searched. A file is found without it.}
  \item{formula}{The formula again, if R computes any of its variables, as for \code{poly(x, 2)}.}
  \item{params}{Values to use in place of the candidate's.}
  \item{model}{The plugin's path again, if the search named it by one.}
}
\details{
  \code{param.search(from = "run", data = frame)} searches again. It takes whatever is left out from
  the folder, adds \code{params} to the values that were searched, and reuses the fits. With an R
  function as the model, give it again with the formula and all of \code{params}. Nothing in a folder
  is ever evaluated as R code.
}
\value{
  \code{read.run} gives a list of \code{params}, \code{error}, \code{metric}, \code{candidates} and
  \code{details}, which prints as the search's report. \code{compare.runs} gives a list with the data
  frame \code{runs}, where \code{difference} and \code{difference_se} pair each run with the first if
  their splits agree. \code{fit.candidate} gives a \link[=predict.gridtune_model]{model}.
}
\examples{
run <- tempfile()
wider <- tempfile()
res <- param.search(Species ~ ., iris, list(k = c(1, 9, 45)), "knn", out = run, workers = 2)
res <- param.search(data = iris, params = list(k = 15), from = run, out = wider, workers = 2)
compare.runs(run, wider)
fit.candidate(wider, rank = 2, data = iris)
}
