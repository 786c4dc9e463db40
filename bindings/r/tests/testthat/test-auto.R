test_that("auto needs only a formula and a table", {
  res <- tune(Species ~ ., iris, model = "auto", time.budget = 1, metric = "cross_entropy")
  expect_lt(res$error, 0.3)
  expect_gt(mean(predict(res, iris) == iris$Species), 0.9)
  expect_equal(sum(res$ensemble$weight), 1)
  expect_gt(length(unique(res$candidates$model)), 1)
  expect_output(print(res), "cross_entropy")
  expect_match(toBibtex(res), "@misc{gridtune", fixed = TRUE, all = FALSE)
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  expect_no_error(plot(res))
})

test_that("an ensemble lists its members, and predicts their weighted sum", {
  # A line and a step, of which each model can learn one.
  set.seed(1)
  data <- data.frame(a = rnorm(400), b = rnorm(400))
  data$y <- data$a + 2 * (abs(data$b) < 0.7)
  params <- list(lambda = 0, maxdepth = 2)
  res <- tune(y ~ ., data, params, c("lm", "rpart"), ensemble = TRUE, as.given = TRUE)
  members <- res$ensemble
  expect_setequal(members$model, c("lm", "rpart"))
  expect_lt(res$error, min(members$score))
  expect_output(print(res), "An ensemble of 2 out of 2 candidates.* x rpart")
  expect_output(print(res$model), " x lm")
  expect_output(print(members[members$model == "rpart", ]), "maxdepth = 2")
  alone <- mapply(
    function(model, params) predict(tune(y ~ ., data, params, model, as.given = TRUE), data),
    members$model, members$params
  )
  restored <- unserialize(serialize(res$model, NULL))
  expect_equal(predict(restored, data), drop(alone %*% members$weight))
  expect_identical(predict(restored, data[7, ]), predict(restored, data)[7])
  expect_null(tune(y ~ ., data, model = "lm")$ensemble)
  expect_error(tune(y ~ ., data, model = lm, ensemble = TRUE), "not work with an R function")
})
