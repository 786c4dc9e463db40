# One row takes a short cut. What it gives must be what the row gets among others.

set.seed(1)
mixed <- data.frame(
  x = replace(rnorm(90), seq(2, 90, 7), NA),
  n = replace(sample(50, 90, TRUE), 3, NA),
  kind = factor(sample(c("a", "b", "c", NA), 90, TRUE), c("c", "b", "a")),
  word = sample(c("\u00e9", "NA", "1"), 90, TRUE),
  flag = runif(90) < 0.5
)
mixed$y <- exp(mixed$flag + (mixed$kind %in% "b") + pmax(mixed$x, 0, na.rm = TRUE))
mixed$label <- factor(mixed$y > 3, c(TRUE, FALSE), c("high", "low"), ordered = TRUE)

fit_trees <- function(formula, data = mixed) {
  search <- suppressWarnings(suppressMessages(
    gridtune::param.search(formula, data, list(n.trees = 20), "gbm", cv = 2, as.given = TRUE)
  ))
  search$model
}

takes_short_cut <- function(model, row) {
  state <- attr(model, "state")
  !is.null(.Call(C_predict_row, state$handle, row, state$variables, FALSE))
}

test_that("a row of a data frame gets what it does in a batch", {
  classifier <- fit_trees(label ~ . - y)
  regression <- fit_trees(log(y) ~ . - label)
  for (data in list(mixed, rev(mixed), mixed[1:5])) {
    for (i in 1:12) {
      row <- droplevels(data[i, ])
      expect_true(takes_short_cut(classifier, row))
      expect_identical(predict(classifier, row), predict(classifier, mixed)[i])
      expect_identical(predict(regression, row), predict(regression, mixed)[i])
      expect_identical(
        predict(classifier, row, type = "prob"),
        predict(classifier, mixed, type = "prob")[i, , drop = FALSE]
      )
    }
  }
})

test_that("a row of a matrix is matched by name", {
  model <- fit_once(y ~ a + b, data.frame(a = 1:9, b = (1:9)^2, y = 1:9 + 10 * (1:9)^2))
  expect_true(takes_short_cut(model, cbind(b = 1L, a = 2L)))
  expect_equal(predict(model, cbind(b = 1L, a = 2L)), 12)
})

test_that("an unusual row keeps its warning or error", {
  model <- fit_trees(label ~ . - y)
  row <- mixed[1, ]
  expect_warning(predict(model, transform(row, word = "new")), class = "gridtune_warning")
  expect_error(predict(model, row[-1]), '"x"')
  expect_error(predict(model, transform(row, x = "much")), '"x"')
  expect_error(predict(model, transform(row, x = Inf)), '"x"')
})
