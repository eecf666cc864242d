test_that("saved fits print, plot and predict in a new R process, without Python", {
  ns <- splines::ns
  fits <- list(
    sparsesvr(mpg ~ ns(wt, 2) + factor(cyl), mtcars),
    cv.sparsesvr(mpg ~ ., mtcars, folds = 3, cost = c(0.3, 1), seed = 0),
    path.sparsesvr(mtcars[-1], mtcars$mpg, n_grid = 3),
    average.sparsesvr(mpg ~ wt + hp, mtcars, seed = 0),
    kernelsvr(mpg ~ ., mtcars),
    nhsvm(am ~ wt + hp, mtcars, kernel = "radial")
  )
  file <- tempfile(fileext = ".rds")
  saveRDS(fits, file)
  said <- in_new_process(file, code = {
    fits <- readRDS(file <- commandArgs(TRUE))
    pdf(NULL)
    for (fit in fits) capture.output(print(fit), print(summary(fit)), plot(fit))
    saveRDS(lapply(fits, predict, mtcars[1:5, ]), file)
    cat("reticulate" %in% loadedNamespaces())
  })
  expect_identical(said, "FALSE")
  expect_identical(readRDS(file), lapply(fits, predict, mtcars[1:5, ]))
})

# Never make these files again: they stand for the fits that users have saved.
test_that("fits saved in layout 1 still open", {
  for (saved in readRDS(test_path("layout-1.rds"))) {
    expect_equal(predict(saved$fit, saved$newdata), saved$predicted)
    expect_output(print(summary(saved$fit)), "Converged")
    expect_draws(plot(saved$fit))
    expect_s3_class(formula(saved$fit), "formula")
    expect_refusal(model.matrix(saved$fit), "saved without its rows")
  }
})

test_that("layout 1 reads from new rows a variable that was fitted from the workspace", {
  for (saved in readRDS(test_path("layout-1-workspace.rds"))) {
    expect_equal(predict(saved$fit, saved$newdata), saved$predicted)
  }
})

test_that("fits saved in each later layout still open", {
  files <- test_path(sprintf("layout-%d.rds", 2:layout_version))
  for (saved in do.call(c, lapply(files, readRDS))) {
    for (asked in saved$answers) {
      expect_equal(do.call(asked$generic, c(list(saved$fit), asked$arguments)), asked$answer)
    }
    expect_output(print(saved$fit), "Call")
    expect_output(print(summary(saved$fit)))
    expect_draws(plot(saved$fit))
  }
})

test_that("layout 4 keeps the weights that lay beside a fit", {
  fit <- readRDS(test_path("layout-4.rds"))$beside$fit
  expect_equal(weights(update(fit, . ~ . + hp)), mtcars$gear)
})

test_that("a fit from a later release is refused", {
  fit <- plain(y ~ ., tiny)
  fit$version <- fit$version + 1L
  expect_refusal(predict(fit, tiny), "later release")
})
