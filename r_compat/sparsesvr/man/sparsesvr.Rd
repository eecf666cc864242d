\name{sparsesvr}
\alias{sparsesvr}
\title{Sparse Support Vector Regression}
\description{
Linear support vector regression that selects variables by an adaptive L0 penalty. With
\code{penalty = "none"} it is \code{e1071::svm(kernel = "linear")}.
}
\usage{
sparsesvr(formula, data = NULL, ..., x, y, method = "svr", tune = FALSE,
          scale = TRUE, unpenalized = character(), contrasts = "e1071",
          weights, subset, na.action)
}
\arguments{
\item{formula}{A formula with a numeric response. It may hold any R function, such as
  \code{splines::ns} or \code{offset}. An intercept is always fitted.}
\item{data}{A data frame.}
\item{x, y}{In place of a formula, the predictors and the response; they may stand unnamed in the
  first two places. \code{x} is a matrix, a data frame or a \pkg{Matrix}, which is made dense and
  so may have at most 500 million cells. Use them for thousands of columns: R expands \code{.}
  slowly, and beyond 16,000 not at all. A data frame is coded as by a formula, so a logical column
  is a factor; \code{e1071::svm(x, y)} takes it for a number, as \code{as.matrix(x)} does.
  The intercept column of a \code{model.matrix} is left out. Rows are paired by position, with a
  warning if \code{y}, \code{weights} or \code{folds} has their names in another order.}
\item{\dots}{Options, by their full names; any other name is an error.
  \describe{
  \item{\code{cost = 1}}{The weight of the loss. A smaller cost gives a sparser model.}
  \item{\code{epsilon = 0.1}}{The tube's half-width, on the scale of the standardised response.}
  \item{\code{penalty = "al0"}}{Or \code{"aal0"}, which adds a ridge, or \code{"none"}, which
    selects nothing and leaves only a ridge.}
  \item{\code{c = 1}}{The weight of the adaptive part of \code{"aal0"}.}
  \item{\code{q = 0}, \code{gamma = 2}, \code{delta = 1e-5}}{The shape of the adaptive weight.}
  \item{\code{start = "svr"}}{Or \code{"ols"}, or slopes such as another fit's \code{coef}.}
  \item{\code{variables}}{Use only these columns or terms.}
  \item{\code{group_factors = FALSE}}{Keep or drop all the columns of a term together.}
  \item{\code{response_scale}}{\code{"mad"} or a number, to divide the response by in place of
    its standard deviation.}
  \item{\code{leverage = "resist"}}{Set aside rows that are far out in the predictors and
    disagree with the rest. See \code{\link{outliers}}.}
  \item{\code{weight_type = "count"}}{Or \code{"relative"}, if only the weights' ratios matter.}
  \item{\code{backend = "native"}}{Or \code{"e1071"}, \code{"kernlab"} or \code{"auto"}.}
  \item{\code{tol = 1e-6}, \code{max_iter = 500}}{When to stop reweighting.}
  }}
\item{method}{\code{"svr"}, or \code{"ols"} for least squares. That has the penalty's weight
  \code{lam = 2} in place of \code{cost}, \code{epsilon} and \code{backend}, and
  \code{start = "ridge"} in place of \code{"svr"}. With
  \code{penalty = "none"} it is ridge regression, which a tiny \code{lam} makes \code{lm}.}
\item{tune}{In place of a given \code{cost}, refit the variables that a short run of
  \code{\link{average.sparsesvr}}, with a fixed seed, finds probable. This is the recommended way
  to tune. It is the package's own method, and runs no AL0 iteration. \code{penalty = "aal0"} is
  instead cross-validated over \code{c} and \code{cost}, and \code{"none"} is refused.}
\item{scale}{Standardise the numeric columns and the response, as \pkg{e1071} does.}
\item{unpenalized}{Names of columns or terms that are neither shrunk nor dropped.}
\item{contrasts}{With \code{"e1071"} the first factor keeps all its levels. \code{"treatment"},
  \code{"sum"} and a list by factor give the columns of \code{\link[stats]{lm}}.}
\item{weights}{How many rows each row counts as. \code{.} skips a column named here.}
\item{subset, na.action}{As for \code{\link[stats]{lm}}.}
}
\details{
Each iteration minimises
\deqn{\frac{1}{2} \sum_j w_j \beta_j^2 + C \sum_i \max(|r_i| - \epsilon, 0),}{
sum(w * beta^2) / 2 + cost * sum(pmax(abs(r) - epsilon, 0)),}
where \eqn{w_j = (|\beta_j|^\gamma + \delta^\gamma)^{(q - 2) / \gamma}}{
w = (abs(beta)^gamma + delta^gamma)^((q - 2) / gamma)} comes from the previous iteration.
}
\value{
A list of class \code{"sparsesvr"}. It is plain R data: \code{\link{saveRDS}} keeps it, later
releases open it, and its methods need no Python. Its main components are
\item{coefficients, scaled_coefficients}{In the data's units and on the standardised scale.
  Those of dropped variables are exactly 0.}
\item{selected}{The names of the variables that were kept.}
\item{index}{The support vectors, as positions among the rows used.}
\item{converged, n_iter, history}{How the reweighting went.}
\item{options}{The options that ran.}
\item{tuning, tuning_table}{If the fit was tuned, how, and the scores that it was chosen by.}
\item{set_aside}{The names of the rows that \code{leverage = "resist"} left out.}
\item{model}{The model frame. Set it to \code{NULL} to share a fit without its predictors' values.
  The fitted values and residuals still give each row's name and response.}
\item{backend, backend_version}{What solved the inner problems.}
\item{version}{The number of this layout.}
}
\section{Python}{
Fitting calls the Python package \code{sparsesvr} of the same version. Unless \pkg{reticulate}
has been told otherwise, for instance by \env{RETICULATE_PYTHON}, that is the Python in R's own
conda environment, or else the one on the \env{PATH}.

Python's errors and warnings arrive as conditions of class \code{"sparsesvr_error"} and
\code{"sparsesvr_warning"}. They also have their Python class, such as \code{"ValueError"},
\code{"ConvergenceWarning"} or \code{"EmptyModelWarning"}. If Python cannot be loaded, the
error's \code{cause} is \pkg{reticulate}'s own.
}
\seealso{
\code{\link{predict.sparsesvr}} for the methods; \code{\link{cv.sparsesvr}},
\code{\link{path.sparsesvr}}, \code{\link{stability.sparsesvr}} and
\code{\link{average.sparsesvr}} for other ways to choose; \code{vignette("sparsesvr")}, if the
package was built by \command{R CMD build} before it was installed.
}
\examples{
sparsesvr(mpg ~ ., mtcars, cost = 0.3)
summary(sparsesvr(as.matrix(mtcars[-1]), mtcars$mpg, tune = TRUE))
coef(sparsesvr(len ~ supp + dose, ToothGrowth, contrasts = "treatment"))
}
