\name{gridtune_model}
\alias{predict.gridtune_model}
\alias{print.gridtune_model}
\alias{summary.gridtune_model}
\alias{read.model}
\alias{write.model}
\title{Use a Fitted Model}
\description{
  A model is a list with its \code{name}, \code{params}, \code{classes}, \code{importance} and
  \code{details}. It survives \code{\link{saveRDS}}. \code{write.model} saves it as a file that the command
  line, Python and C open too, unless R computes one of its predictors, such as a spline basis.
  \code{read.model} reads such a file, or the model in the folder of \code{out}.
}
\usage{
\method{predict}{gridtune_model}(object, newdata, type = c("response", "class", "prob", "raw"), ...)
\method{summary}{gridtune_model}(object, ...)
\method{print}{gridtune_model}(x, ...)
write.model(object, path)
read.model(path, plugin.dir = NULL)
}
\arguments{
  \item{x, object}{A model. \code{write.model} also takes the result of a search.}
  \item{newdata}{A data frame, or the path of a file. Columns and levels are matched by name.}
  \item{type}{\code{"response"} or caret's \code{"raw"} gives numbers or classes, and \code{"prob"}
    each class's probability.}
  \item{\dots}{For \code{predict}, the options \code{threshold}, \code{interval} and \code{workers}.}
  \item{path}{A model's file, or a run's folder.}
  \item{plugin.dir}{Folders in which to look for the model's plugin first.}
}
\value{
  \code{predict} gives a value for each row, or a matrix of rows by classes. Classes come as a factor
  with the response's levels, or as logical values or numbers if the response was of that type.
  With \code{interval = 0.9}, a regression gives a matrix with the columns \code{prediction},
  \code{lower} and \code{upper}; that share of new responses lies between the last two.
}
\examples{
model <- param.search(Species ~ ., iris, list(k = 1:15), model = "knn", workers = 2)$model
summary(model)
predict(model, iris[c(1, 51, 101), ])
}
