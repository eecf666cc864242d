\name{path.sparsesvr}
\alias{path.sparsesvr}
\alias{coef.path.sparsesvr}
\alias{predict.path.sparsesvr}
\alias{fitted.path.sparsesvr}
\alias{residuals.path.sparsesvr}
\alias{summary.path.sparsesvr}
\alias{print.path.sparsesvr}
\alias{plot.path.sparsesvr}
\title{A Path of Sparse Support Vector Regressions}
\description{
Fits along a grid of costs, from the empty model to the full one or one of half as many variables
as rows. The response is scaled as in \code{\link{cv.sparsesvr}}. \code{plot} draws the
standardised coefficients; of several values of \code{c}, at the one that EBIC picks.
}
\usage{
path.sparsesvr(formula, data = NULL, ..., x, y, method = "svr", scale = TRUE,
               unpenalized = character(), contrasts = "e1071",
               weights, subset, na.action)

\method{coef}{path.sparsesvr}(object, rule = NULL, ..., s = NULL)
\method{predict}{path.sparsesvr}(object, newdata, rule = NULL, ..., s = NULL, newx,
        type = "response", unseen = "raise")
\method{summary}{path.sparsesvr}(object, rule = NULL, ..., s = NULL)
\method{plot}{path.sparsesvr}(x, ...)
}
\arguments{
\item{formula, data, x, y, method, scale, unpenalized, contrasts, weights, subset, na.action}{As for
  \code{\link{sparsesvr}}. For the methods, \code{x} is the result.}
\item{\dots}{The options of \code{\link{sparsesvr}}, of which \code{cost} and \code{c} may be
  vectors that replace the grid; also \code{n_grid = 40} and \code{n_jobs}.}
\item{object}{A result of \code{path.sparsesvr}.}
\item{rule, s}{\code{"ebic"} or \code{"bic"} picks the fit with the least of that criterion.
  By default \code{coef} and \code{predict} give a column for every fit, and \code{summary},
  \code{fitted} and \code{residuals} use \code{"ebic"}.}
\item{newdata, newx, type, unseen}{As for \code{\link{predict.sparsesvr}}.}
}
\value{
A list of class \code{"path.sparsesvr"}, which is plain R data, with
\item{table}{For each fit, \code{cost}, \code{n_selected}, \code{deviance}, \code{bic},
  \code{ebic} and \code{converged}.}
\item{coefficients, scaled_coefficients}{A column for each row of \code{table}.}
\item{chosen, fits}{The row that each rule picks, and its \code{\link{sparsesvr}} fit.}
}
\examples{
path <- path.sparsesvr(mpg ~ ., mtcars, n_grid = 15)
path
coef(path, "ebic")
plot(path)
}
