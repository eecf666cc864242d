# Writes kernel_svr.json with e1071 alone. Run it from this folder.

tight <- function(...) e1071::svm(..., tolerance = 1e-8)

on_set <- function(name) {
  data <- read.csv(file.path("../../sparsesvr/datasets/data", paste0(name, ".csv")))
  x <- as.matrix(data[-ncol(data)])
  unname(predict(tight(x, data[[ncol(data)]], fitted = FALSE), x[seq(1, nrow(x), 50), ]))
}

mixed <- na.omit(read.csv("mixed.csv", stringsAsFactors = TRUE, na.strings = c("", "NA")))
case <- function(formula, scale = TRUE, ...) {
  model <- tight(as.formula(formula), mixed, scale = scale, ...)
  list(
    formula = formula, scale = scale, options = list(...),
    fitted = unname(fitted(model)), index = model$index, coefs = c(-model$rho, model$coefs)
  )
}

frozen <- list(
  versions = paste("e1071", packageVersion("e1071"), "in R", getRversion()),
  sets = sapply(c("concrete", "wine_red", "wine_white", "power_plant"), on_set, simplify = FALSE),
  cases = list(
    case("y ~ .", cost = 1),
    case("y ~ g + x.1", cost = 4, epsilon = 0.3, gamma = 0.6),
    case("y ~ x.1 * g", kernel = "polynomial", degree = 3, coef0 = 0.5),
    case("y ~ x.1 + z", scale = FALSE, gamma = 0.3)
  )
)
jsonlite::write_json(frozen, "kernel_svr.json", auto_unbox = TRUE, digits = 10)
