test_that("a linear model's values are the terms of stats::lm", {
  formula <- mpg ~ wt + hp + gear
  cars <- transform(mtcars, gear = factor(gear))
  found <- shapley(param.search(formula, cars, list(lambda = 0), model = "lm", workers = 0), cars)
  terms <- stats::predict(stats::lm(formula, cars), type = "terms")
  expect_equal(found$values, terms, ignore_attr = TRUE)
  expect_equal(colnames(found$values), colnames(terms))
  expect_equal(found$base[1], attr(terms, "constant"))
  expect_true(found$exact)
})

test_that("each row is explained for its predicted class, or for the one named", {
  model <- param.search(Species ~ ., iris, list(k = 5), model = "knn", workers = 0)$model
  rows <- iris[c(1, 71, 120), ]
  found <- shapley(model, rows, top = 5)
  expect_equal(found$class, predict(model, rows))
  expect_match(found$reasons[1, 1], "^Petal\\.[A-Za-z]+ = [0-9.]+ raises it by")
  expect_true(all(is.na(found$reasons[, 5])))
  expect_output(print(found), "Sampled Shapley values of the probability")
  named <- shapley(model, rows, class = "virginica")
  expect_equal(named$base + rowSums(named$values), predict(model, rows, type = "prob")[, 3])
})
