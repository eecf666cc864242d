\name{caret_sparsesvr}
\alias{caret_sparsesvr}
\alias{sparsesvr-packages}
\title{Use with caret, parsnip, broom and ggplot2}
\description{
\code{caret_sparsesvr} gives a model list for \code{caret::train}. The other packages need no
call: they learn of sparsesvr when both are loaded. None of them is required.
}
\usage{
caret_sparsesvr(model = "sparsesvr", unseen = "raise")
}
\arguments{
\item{model}{\code{"sparsesvr"}, which tunes \code{cost}; \code{"kernelsvr"}, which tunes
  \code{cost} and \code{gamma}; or \code{"nhsvm"}, which tunes \code{theta}. Give other options to
  \code{train}.}
\item{unseen}{What to do with a level that a fit did not see, as for
  \code{\link{predict.sparsesvr}}. By default a resample that lacks a rare level fails.}
}
\value{
A list, for the argument \code{method}. For \code{"sparsesvr"}, \code{varImp} gives the standard
deviation of each variable's part in the fitted values. For the other two, caret ranks the variables
one at a time, without the fit.

The classifier's class need not be its most probable one. To make it so, pass
\code{rule = "probable"} to \code{train} or \code{set_engine}.
}
\section{parsnip}{
\code{set_engine("sparsesvr")} fits \code{svm_linear} by \code{\link{sparsesvr}}, and \code{svm_rbf}
and \code{svm_poly} by \code{\link{kernelsvr}}. In classification all three are
\code{\link{nhsvm}}, which has no \code{cost} or \code{margin}: give \code{eta} or \code{theta} to
\code{set_engine}, like any other option. Defaults are \pkg{e1071}'s, so for \pkg{kernlab}'s
polynomial, which has the lower powers too, give \code{coef0 = 1}.

For a new level, predict with \code{type = "raw", opts = list(unseen = "average")}. Resampling cannot
pass that on, so there merge rare levels or code them, with a recipe's \code{step_other} or
\code{step_dummy}.
}
\section{broom}{
\code{tidy} gives the selected coefficients (all with \code{return_zeros = TRUE}), a path's at each
step, an average's with \code{inclusion} and \code{conf.int}, a classifier's planes, or the table of
a cross-validation or of stability. For a fit or a path it takes \code{scaled} and \code{s} as
\code{coef} does. It warns of any other request, such as \code{exponentiate}, and ignores it.
\code{glance} gives the training errors. \code{augment} adds
\code{.fitted} and \code{.resid} to \code{data} or \code{newdata}, and for an average with
\code{interval} also \code{.lower} and \code{.upper}. With \code{type = "prob"} a classifier has
\code{.fitted.1}, \code{.fitted.2} and so on, in the order of its classes.
}
\section{ggplot2}{
\code{geom_smooth} takes \code{method = sparsesvr}, \code{kernelsvr} or \code{average.sparsesvr}.
Only the last has a band.
}
\examples{
if (requireNamespace("caret", quietly = TRUE)) {
  control <- caret::trainControl("cv", 3)
  caret::train(mpg ~ ., mtcars, method = caret_sparsesvr(), trControl = control,
               tuneGrid = data.frame(cost = c(0.5, 2)))
}
}
