\name{nhsvm}
\alias{nhsvm}
\alias{predict.nhsvm}
\alias{coef.nhsvm}
\alias{fitted.nhsvm}
\alias{nobs.nhsvm}
\alias{print.nhsvm}
\alias{summary.nhsvm}
\alias{print.summary.nhsvm}
\alias{plot.nhsvm}
\title{Nonparallel-Hyperplane Support Vector Machine}
\description{
Two planes, each close to its own class, that classify a share \code{eta} of each class correctly
under every distribution with the class's sample mean and covariance. More than two classes are
fitted one against one and vote, as in \pkg{e1071}.
}
\usage{
nhsvm(formula, data = NULL, ..., x, y, method = "cone", tune = FALSE,
      probability = TRUE, scale = TRUE, contrasts = "e1071",
      weights, subset, na.action)

\method{predict}{nhsvm}(object, newdata, type = "class", ..., newx, unseen = "raise")
\method{coef}{nhsvm}(object, ..., type = "planes")
\method{summary}{nhsvm}(object, ...)
\method{plot}{nhsvm}(x, pair = NULL, ..., formula = NULL, slice = list())
}
\arguments{
\item{formula}{A formula whose response holds the classes. For \code{plot}, two columns of the model
  matrix as \code{vertical ~ horizontal}; by default, those that part the classes most.}
\item{data, x, y, scale, contrasts, weights, subset, na.action}{As for \code{\link{sparsesvr}}.
  For \code{plot}, \code{x} is the fit.}
\item{\dots}{For \code{plot}, graphical parameters. For \code{nhsvm}, options by their full names:
  \describe{
  \item{\code{eta}}{The accuracy to guarantee in each pair of classes: one number, or one for each
    class, in level order or by name. By default 0.3, or less where the classes overlap too much for that.}
  \item{\code{theta = 1}}{The ridge penalty.}
  \item{\code{kernel = "linear"}}{Or \code{"radial"} or \code{"polynomial"}, with \code{gamma},
    \code{degree} and \code{coef0} as in \pkg{e1071}.}
  \item{\code{landmarks}, \code{seed = 0}}{Centre the kernel on this many random rows.}
  \item{\code{rule = "sign"}}{Or \code{"nearest"} for the nearer plane, or \code{"probable"} for
    the most probable class. The guarantee \code{eta} is for \code{"sign"}. With a
    \code{class_weight} and no \code{threshold}, the cone model's default is \code{"probable"}.}
  \item{\code{penalty = "none"}}{\code{"al0"} selects variables, with the linear kernel. This is the
    package's own extension.}
  \item{\code{class_weight}}{What it costs to misclassify a row of each class, in level order or by
    name, or \code{"balanced"}.}
  \item{\code{threshold = 0}}{The margin above which the first of two classes is chosen: one
    number, or one for each pair of classes, in their order or under their names.}
  \item{\code{solver = "dnpc"}, \code{tol = 1e-6}, \code{max_iter}}{How to solve a fit that is not
    tuned.}
  }}
\item{method}{\code{"cone"}, or \code{"soft"} for the soft-margin model. That has the ridge penalty
  \code{c1 = 1} and the cost \code{c2 = 1} in place of \code{eta}, \code{theta} and the solver's
  options.}
\item{tune}{Choose \code{eta}, \code{theta} and \code{gamma} by stratified cross-validation, and
  then the threshold. Any of the three that is given lists the values to try. \code{folds},
  \code{seed} and \code{metric} (\code{"error"}, \code{"balanced"}, \code{"auc"} or
  \code{"log_loss"}) may be given too.}
\item{probability}{Calibrate probabilities on held-out rows, which takes several more fits.}
\item{object}{A fit.}
\item{newdata, newx, unseen}{As for \code{\link{predict.sparsesvr}}.}
\item{type}{For \code{predict}, \code{"class"} gives values of the response's own type.
  \code{"prob"}, or \code{"response"}, gives a matrix with a column for each class.
  \code{"decision"} gives one for each pair of classes, which is positive for the first of the two.
  For \code{coef}, \code{"planes"}, or \code{"boundary"} for the equation of each decision value.}
\item{slice}{Values, by name, for the columns that are not drawn. A term of the two drawn
  variables alone, such as their product, is computed from them if it can be. The rest follow their regression on
  the two, so that the regions pass among the rows. A subtitle says if over a tenth of the rows are
  then outside the region of their fitted class. Rows of weight 0 are left out.}
\item{pair}{The position or name of a pair of classes, to draw its decision values and not the
  regions.}
}
\value{
A list of class \code{"nhsvm"}, which is plain R data. Its main components are
\item{coefficients}{A plane in each column: in the data's units if the kernel is linear, else
  with a row for each centre of the kernel.}
\item{worst_case_accuracy}{For each class, the accuracy that its sample moments guarantee under
  \code{rule = "sign"}, at the fit's threshold; at 0 if its rule is \code{"nearest"}.}
\item{objective, converged, n_iter}{How the solver ended.}
\item{selected}{The variables that the planes use.}
\item{eta, theta, kernel}{The settings that ran.}
\item{tuning, tuning_table}{If they were tuned, how, and each candidate's error.}

If no planes can meet a given \code{eta}, the error has class \code{"InfeasibleError"}, and its
\code{max_eta} is the bound below which a common \code{eta} works.
}
\examples{
fit <- nhsvm(Species ~ ., iris, kernel = "radial")
summary(fit)
predict(fit, iris[c(1, 51, 101), ], type = "prob")
plot(fit)
coef(nhsvm(am ~ ., mtcars, penalty = "al0", theta = 10), type = "boundary")
}
