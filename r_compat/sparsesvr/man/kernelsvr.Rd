\name{kernelsvr}
\alias{kernelsvr}
\alias{summary.kernelsvr}
\alias{print.kernelsvr}
\alias{print.summary.kernelsvr}
\title{Kernel Support Vector Regression}
\description{
The default model of \code{e1071::svm} for a numeric response, with its defaults and its numbers.
It selects no variables. The fit has the methods in \code{\link{predict.sparsesvr}}.
}
\usage{
kernelsvr(formula, data = NULL, ..., x, y, tune = FALSE, scale = TRUE,
          contrasts = "e1071", weights, subset, na.action)
}
\arguments{
\item{formula, data, x, y, scale, contrasts, weights, subset, na.action}{As for
  \code{\link{sparsesvr}}.}
\item{\dots}{Options, by their full names:
  \describe{
  \item{\code{cost = 1}, \code{epsilon = 0.1}}{As in \pkg{e1071}.}
  \item{\code{kernel = "radial"}}{Or \code{"polynomial"} or \code{"linear"}, with \code{gamma},
    \code{degree} and \code{coef0} as in \pkg{e1071}.}
  \item{\code{response_scale}, \code{weight_type}, \code{backend}}{As for \code{\link{sparsesvr}}.}
  \item{\code{tol}, \code{max_iter}}{When the solver stops.}
  }}
\item{tune}{Choose \code{cost} and \code{gamma} by cross-validation, whose \code{folds = 5},
  \code{seed = 0}, \code{loss} and \code{n_jobs} may be given. Either of the two that is given
  lists the values to try.}
}
\value{
A list of class \code{"kernelsvr"}, which is plain R data, with
\item{coefficients}{The intercept, then one for each support vector, in the response's units.}
\item{scaled_coefficients}{The same as \pkg{e1071}'s \code{-rho} and \code{coefs}.}
\item{index}{The support vectors, as positions among the rows used.}
\item{tuning, tuning_table}{If the fit was tuned, how, and each candidate's error.}
}
\examples{
fit <- kernelsvr(mpg ~ wt + hp, mtcars, tune = TRUE, cost = c(1, 10), gamma = c(0.1, 0.5))
summary(fit)
fit$tuning_table
predict(fit, data.frame(wt = 3, hp = 150))
}
