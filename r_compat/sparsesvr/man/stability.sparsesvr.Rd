\name{stability.sparsesvr}
\alias{stability.sparsesvr}
\alias{summary.stability.sparsesvr}
\alias{print.stability.sparsesvr}
\alias{plot.stability.sparsesvr}
\title{How Often Each Variable Is Selected}
\description{
Repeats the selection on random subsets of the rows.
}
\usage{
stability.sparsesvr(formula, data = NULL, ..., x, y, method = "svr",
                    n_resamples = 100, fraction = 0.5, seed = sample.int(1e9, 1),
                    scale = TRUE, unpenalized = character(), contrasts = "e1071",
                    weights, subset, na.action)

\method{print}{stability.sparsesvr}(x, digits = 2, top = 20, ...)
\method{plot}{stability.sparsesvr}(x, top = 20, ...)
}
\arguments{
\item{formula, data, x, y, method, scale, unpenalized, contrasts, weights, subset, na.action}{As for
  \code{\link{sparsesvr}}. For the methods, \code{x} is the result.}
\item{\dots}{The options of \code{\link{sparsesvr}}, and \code{n_jobs}. With \code{cost} each
  subset is fitted at that value; without, the choice of \code{tune = TRUE} is repeated on each.
  To penalise a subset like a fit to all the rows, divide that fit's cost by \code{fraction}.}
\item{n_resamples, fraction}{The number of subsets, and the share of the rows in each.}
\item{seed}{Fixes the subsets; by default \code{\link{set.seed}} does.}
\item{digits, top}{The significant digits, and the number of variables, to show.}
}
\value{
A list whose \code{frequency} is the share of subsets that selected each variable. \code{summary}
sorts them in a data frame, with the standard error that comes from drawing so few subsets.
}
\examples{
stable <- stability.sparsesvr(mpg ~ ., mtcars, n_resamples = 20, seed = 0)
summary(stable)
plot(stable)
}
