\name{average.sparsesvr}
\alias{average.sparsesvr}
\alias{discoveries}
\alias{coef.average.sparsesvr}
\alias{confint.average.sparsesvr}
\alias{predict.average.sparsesvr}
\alias{summary.average.sparsesvr}
\alias{print.average.sparsesvr}
\alias{print.summary.average.sparsesvr}
\alias{plot.average.sparsesvr}
\title{Average over Sets of Variables}
\description{
A Bayesian regression with a spike-and-slab prior and errors as heavy-tailed as the data say. It
gives the probability that each variable belongs, and intervals that allow for the choice of
variables. It is the package's own method. The fit also has the methods in
\code{\link{predict.sparsesvr}}, but it has no tube and no standardised coefficients.
}
\usage{
average.sparsesvr(formula, data = NULL, ..., x, y, method = "svr",
                  seed = sample.int(1e9, 1), unpenalized = character(),
                  contrasts = "e1071", weights, subset, na.action)

discoveries(object, fdr = 0.1)

\method{confint}{average.sparsesvr}(object, parm, level = 0.95, ...)
\method{predict}{average.sparsesvr}(object, newdata, ..., newx, interval = "none",
        level = 0.95, type = "response", unseen = "raise")
\method{summary}{average.sparsesvr}(object, level = 0.95, fdr = 0.1, ...)
\method{plot}{average.sparsesvr}(x, which = "inclusion", ..., top = 20)
}
\arguments{
\item{formula, data, x, y, unpenalized, contrasts, weights, subset, na.action}{As for
  \code{\link{sparsesvr}}. For the methods, \code{x} is the result.}
\item{\dots}{\code{n_draws} for each chain (by default, until they agree), \code{n_chains = 4} and
  \code{n_jobs}; \code{group_factors}, \code{variables}, \code{leverage} and \code{weight_type} as
  for \code{\link{sparsesvr}}.}
\item{method}{\code{"ols"} makes the errors normal.}
\item{seed}{Fixes the draws; by default \code{\link{set.seed}} does. A given seed makes the same
  draws as in Python.}
\item{object}{An average.}
\item{fdr}{The most that the expected share of false variables among the discoveries may be.
  If each term's columns share one probability, as under \code{group_factors}, a term counts once,
  and is one line of the plot.}
\item{parm}{The names or positions of coefficients; by default all.}
\item{level}{The probability inside an interval.}
\item{interval}{\code{"confidence"} for the regression line, or \code{"prediction"} for a new
  response. Either gives the columns \code{fit}, \code{lwr} and \code{upr}, as \code{lm} does.
  If the errors' spread clearly varies with the fit, a prediction interval follows it, except with
  \code{method = "ols"}.}
\item{newdata, newx, type, unseen}{As for \code{\link{predict.sparsesvr}}.}
\item{which, top}{\code{"inclusion"} draws the \code{top} probabilities; the other plots are those
  of \code{\link{plot.sparsesvr}}.}
}
\value{
A list of class \code{"average.sparsesvr"}, which is plain R data, with
\item{coefficients}{The mean over all sets, in the data's units.}
\item{inclusion, inclusion_error}{Each variable's probability, and its Monte Carlo standard error.}
\item{selected}{The variables that are more likely in than out.}
\item{clusters}{Correlated variables, or a factor's levels, that share the credit, and the
probability that any is in.}
\item{held}{Collinear variables that are probable together, since their effect takes huge opposite slopes.}
\item{converged}{Whether the chains agree.}

\code{discoveries} gives the longest list of names that \code{fdr} allows, the most probable first.
}
\examples{
fit <- average.sparsesvr(Fertility ~ ., swiss, seed = 0)
summary(fit)
discoveries(fit, fdr = 0.05)
predict(fit, swiss[1:3, ], interval = "prediction")
plot(fit)
}
