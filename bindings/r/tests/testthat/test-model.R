test_that("columns agree with R's own counts", {
  found <- columns(airquality, Wind ~ . - Day, factors = "Month")
  expect_equal(found$name, names(airquality))
  expect_equal(found$missing[1:2], unname(colSums(is.na(airquality))[1:2]))
  expect_equal(found$role[c(3, 6)], c("response", "unused"))
  expect_equal(found$levels[5], 5)
  expect_equal(columns(iris)$type, rep(c("number", "factor"), c(4, 1)))
})

test_that("score agrees with the predictions", {
  odd <- seq(1, 150, by = 2)
  res <- tune(Species ~ Sepal.Width, iris[odd, ], list(k = c(5, 9)), "knn")
  test <- iris[-odd, ]
  found <- score(res, test)
  predicted <- predict(res, test, type = "raw")
  expect_equal(found$scores[["accuracy"]], mean(predicted == test$Species))
  expect_equal(found$confusion, table(true = test$Species, predicted = predicted))
  expect_output(print(found), "Scores on 75 rows")

  res <- tune(log(dist) ~ speed, cars, list(lambda = c(0, 1)), "lm")
  errors <- log(predict(res, cars)) - log(cars$dist)
  expect_equal(score(res$model, cars, metric = "mae")$scores, c(mae = mean(abs(errors))))
  expect_output(print(res), "rmse (log scale)", fixed = TRUE)
  expect_error(score(lm(dist ~ speed, cars), cars), "only its own models")
  for (use in list(score, predict, effects, shapley)) expect_error(use(res), "give `newdata`")
})

test_that("a model is written after its search, unless R computes a predictor", {
  path <- tempfile(fileext = ".gtm")
  res <- tune(dist ~ speed, cars, list(lambda = c(0, 1)), "lm")
  write.model(unserialize(serialize(res, NULL)), path)
  expect_equal(predict(read.model(path), cars), predict(res, cars))
  wavy <- dist ~ sin(speed)
  expect_error(write.model(tune(wavy, cars, list(lambda = c(0, 1)), "lm"), path), "saveRDS")
  expect_error(tune(wavy, cars, list(lambda = c(0, 1)), "lm", save = path), "saveRDS")
})

test_that("caret's arguments get the name to use", {
  expect_error(param.search(dist ~ speed, cars, method = "rf"), "use `model`")
  expect_error(param.search(dist ~ speed, cars, tuneGrid = data.frame(k = 1)), "use `params`")
})
