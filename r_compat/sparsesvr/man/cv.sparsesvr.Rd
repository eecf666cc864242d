\name{cv.sparsesvr}
\alias{cv.sparsesvr}
\alias{coef.cv.sparsesvr}
\alias{predict.cv.sparsesvr}
\alias{fitted.cv.sparsesvr}
\alias{residuals.cv.sparsesvr}
\alias{summary.cv.sparsesvr}
\alias{print.cv.sparsesvr}
\alias{plot.cv.sparsesvr}
\title{Cross-Validated Sparse Support Vector Regression}
\description{
Held-out error along a grid of costs, with the scaling redone inside each fold. The response is
scaled by its median absolute deviation, so that outliers distort neither the grid nor the tube:
to repeat a fit with \code{\link{sparsesvr}}, pass \code{response_scale = "mad"} with the cost.
\code{plot} draws the error with bars of one standard error, which it cuts off if they dwarf the curve.
}
\usage{
cv.sparsesvr(formula, data = NULL, ..., x, y, method = "svr", folds = 10,
             seed = sample.int(1e9, 1), scale = TRUE, unpenalized = character(),
             contrasts = "e1071", weights, subset, na.action)

\method{coef}{cv.sparsesvr}(object, rule = NULL, ..., s = NULL)
\method{predict}{cv.sparsesvr}(object, newdata, rule = NULL, ..., s = NULL)
\method{fitted}{cv.sparsesvr}(object, rule = NULL, ..., s = NULL)
\method{residuals}{cv.sparsesvr}(object, rule = NULL, ..., s = NULL)
\method{summary}{cv.sparsesvr}(object, rule = NULL, ..., s = NULL)
\method{plot}{cv.sparsesvr}(x, ...)
}
\arguments{
\item{formula, data, x, y, method, scale, unpenalized, contrasts, weights, subset, na.action}{As for
  \code{\link{sparsesvr}}. For the methods, \code{x} is the result.}
\item{\dots}{The options of \code{\link{sparsesvr}}, of which \code{cost} and \code{c} may be
  vectors that replace the grid; also \code{loss} (\code{"absolute"} or \code{"squared"}),
  \code{n_grid} and \code{n_jobs}. The methods pass theirs on to those of the chosen fit.}
\item{folds}{The number of random folds, or a fold id for each row.}
\item{seed}{Fixes the random folds; by default \code{\link{set.seed}} does. A given seed makes
  the same folds as in Python.}
\item{object}{A result of \code{cv.sparsesvr}.}
\item{rule, s}{\code{"min"} takes the least error. \code{"1se"}, the default, takes the sparsest
  model whose error exceeds that by at most the standard error of their difference.
  \pkg{glmnet}'s \code{s = "lambda.min"} and \code{"lambda.1se"} mean the same.}
\item{newdata}{As for \code{\link{predict.sparsesvr}}.}
}
\value{
A list of class \code{"cv.sparsesvr"}, which is plain R data, with
\item{table}{For each setting, \code{cost}, \code{n_selected}, \code{error}, \code{se} and
  \code{converged}.}
\item{chosen}{The row of \code{table} that each rule picks.}
\item{fits}{The \code{\link{sparsesvr}} fit of each rule, on all the rows.}
\item{folds}{The fold of each row used.}
}
\examples{
set.seed(1)
cv <- cv.sparsesvr(mpg ~ ., mtcars, folds = 5)
cv
coef(cv, s = "lambda.min")
plot(cv)
}
