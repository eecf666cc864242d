\name{predict.sparsesvr}
\alias{predict.sparsesvr}
\alias{coef.sparsesvr}
\alias{fitted.sparsesvr}
\alias{residuals.sparsesvr}
\alias{nobs.sparsesvr}
\alias{print.sparsesvr}
\alias{summary.sparsesvr}
\alias{print.summary.sparsesvr}
\alias{plot.sparsesvr}
\alias{formula.sparsesvr}
\alias{terms.sparsesvr}
\alias{model.frame.sparsesvr}
\alias{model.matrix.sparsesvr}
\alias{confint.sparsesvr}
\title{Methods for a Sparse Support Vector Regression}
\description{
Predictions, coefficients, summaries and plots of a \code{\link{sparsesvr}} fit. None needs Python.
\code{fitted}, \code{nobs}, \code{weights}, \code{formula}, \code{terms}, \code{model.frame},
\code{model.matrix} (with \code{data} for new rows) and \code{update} work as for
\code{\link[stats]{lm}}, on every kind of result but that of \code{\link{stability.sparsesvr}}. A
fit keeps the constants and functions that its formula refers to, as they were when it was made;
but a function in a list, or one that another made, as \code{Vectorize} does, still reads the
workspace.
\code{update} keeps them too if it is given a formula; otherwise they come from the caller, with a
warning if they have changed. With a formula, that holds for what predicting does not need: a
spline's \code{df}, or the variables of the response, \code{weights} and \code{subset}. If the
caller lacks such a vector or function, it comes from the fit. With new \code{data} and no formula,
the call is simply run anew.
}
\usage{
\method{predict}{sparsesvr}(object, newdata, ..., newx, type = "response", unseen = "raise")
\method{coef}{sparsesvr}(object, ..., scaled = FALSE)
\method{residuals}{sparsesvr}(object, type = "response", ...)
\method{print}{sparsesvr}(x, digits = max(3, getOption("digits") - 3), ...)
\method{summary}{sparsesvr}(object, ...)
\method{plot}{sparsesvr}(x, which = "residuals", ...)
}
\arguments{
\item{object, x}{A fit.}
\item{newdata, newx}{New rows, under either name; by default, those that were fitted. Only the
  variables that the fit kept are needed. Columns are found by name and levels by label. A matrix
  is taken by position if it, or the one that was fitted, has no column names.}
\item{type}{For \code{predict}, \code{"response"} or its synonym \code{"link"}, or
  \code{"coefficients"}. For \code{residuals}, \code{"response"}, \code{"working"},
  \code{"pearson"} or \code{"deviance"} as for \code{lm}, or \code{"tube"} for the part beyond it.}
\item{unseen}{What a level that the fit never saw gets: an error (\code{"raise"}), \code{NA}
  (\code{"missing"}) or the mean coding of the rows that were fitted (\code{"average"}).
  \code{100000} and \code{1e+05}, R's two spellings of a number, are one level.
  An empty cell of an interaction is predicted from the other terms, with a warning or, under
  \code{"average"}, without; \code{"missing"} gives it \code{NA}.}
\item{scaled}{Give the coefficients on the standardised scale, as \pkg{e1071} does.}
\item{digits}{Significant digits to print.}
\item{which}{\code{"residuals"} draws them against the fitted values, with the tube and the support
  vectors filled, for the rows that have weight and were not set aside. \code{"qq"} draws them against normal quantiles, and \code{"outliers"} against
  the distances of \code{\link{outliers}}; both name the worst rows, \code{top = 5} of them.
  There a gross row makes an axis logarithmic beyond 10, unless its limits are given.}
\item{\dots}{For \code{plot}, graphical parameters.}
}
\value{
\code{predict} gives one value for each new row, \code{NA} where a variable that it needs is
missing. A term keeps what it learnt from the data, as \code{poly(scale(x), 2)} or
\code{I(x - mean(x))} do. A lag or a moving average that is missing at an end is taken within the
new rows, in their order. Any other term that depends on the other rows, such as \code{rank(x)},
is an error, and one that does not come from the new rows at all, such as \code{pca$x[, 1]}, warns.
A value outside the breaks of \code{cut}, or one that \code{factor} has no label for, is missing.

\code{summary} gives a list with \code{coefficients} (of the selected variables),
\code{dropped}, \code{rmse}, \code{mae} and \code{r.squared}. It has no p-values, as they are
invalid after selection; \code{\link{average.sparsesvr}} has intervals.
}
\examples{
fit <- sparsesvr(Ozone ~ ., airquality)
coef(fit)
predict(fit, airquality[4:7, ])
update(fit, . ~ . - Day, cost = 0.3)
plot(fit)
}
