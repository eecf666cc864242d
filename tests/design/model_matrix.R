# R's columns, rows and offset for each formula: Rscript model_matrix.R <folder>
library(splines)
setwd(commandArgs(TRUE))
data <- read.csv("data.csv", na.strings = "")
data$f <- factor(data$f, c("z", "none", "c", "e"))
data$o <- ordered(data$o, c("lo", "mid", "hi"))
data[c("l", "q")] <- lapply(data[c("l", "q")], as.logical)
data[c("k", "m")] <- lapply(data[c("k", "m")], as.double)
numbers <- file("numbers", "wb")

answer <- function(text, contrasts) {
  options(contrasts = c(if (contrasts == "sum") "contr.sum" else "contr.treatment", "contr.poly"))
  terms <- terms(as.formula(text), data = data)
  if (contrasts == "e1071") attr(terms, "intercept") <- 0
  # R also drops a row for a gap in a variable that the formula takes out. The package does not.
  frame <- model.frame(terms, data, na.action = na.pass)
  used <- c(1, attr(terms, "offset"), which(rowSums(attr(terms, "factors")) > 0))
  frame[-used] <- 0
  frame <- na.omit(frame)
  if (contrasts != "e1071") frame[] <- lapply(frame, function(v) if (is.factor(v)) droplevels(v) else v)
  x <- model.matrix(terms, frame)
  x <- x[, colnames(x) != "(Intercept)", drop = FALSE]
  offset <- if (is.null(model.offset(frame))) 0 else model.offset(frame)
  writeBin(c(cbind(as.numeric(rownames(frame)) - 1, frame[[1]], offset, x)), numbers)
  paste(c(nrow(x), colnames(x)), collapse = "\t")
}

cases <- read.delim("cases.tsv", header = FALSE, quote = "")
or_blank <- function(...) tryCatch(suppressWarnings(answer(...)), error = function(error) "")
writeLines(mapply(or_blank, cases[[1]], cases[[2]]), "names")
close(numbers)
