\name{outliers}
\alias{outliers}
\title{The Odd Rows of a Regression}
\description{
Sorts the rows, those that \code{leverage = "resist"} set aside included, by how they are odd.
\code{plot(fit, "outliers")} draws the table.
}
\usage{
outliers(object)
}
\arguments{
\item{object}{A fit of \code{\link{sparsesvr}}, \code{\link{average.sparsesvr}} or
  \code{\link{kernelsvr}}.}
}
\value{
A data frame with a row for each row of the data that has a weight:
\item{residual}{In robust standard deviations. Beyond 2.5 it is large.}
\item{distance}{In the predictors, scaled so that beyond 1 is far.}
\item{kind}{\code{"regular"}, \code{"vertical outlier"} (a large residual),
  \code{"good leverage"} (far) or \code{"bad leverage"} (both).}
\item{column}{The one most to blame, if the row is far.}
}
\examples{
slipped <- mtcars
slipped["Valiant", "wt"] <- 34.6
fit <- sparsesvr(mpg ~ wt + hp, slipped, leverage = "resist")
fit$set_aside
subset(outliers(fit), kind != "regular")
plot(fit, "outliers")
}
