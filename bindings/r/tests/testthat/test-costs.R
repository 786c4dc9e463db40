test_that("two classes get the threshold of their costs", {
  result <- tune(class ~ ., heart, list(lambda = 0.01), "glm",
    costs = c(fp = 100, fn = 400), as.given = TRUE
  )
  likely <- predict(result, heart, type = "prob")[, "present"] >= 0.2
  expect_equal(predict(result, heart) == "present", unname(likely))
})

test_that("many classes get the one of least expected cost", {
  costs <- rbind(c(0, 1, 3), c(2, 0, 0.5), c(20, 9, 0))
  named <- structure(costs, dimnames = rep(list(levels(iris$Species)), 2))[3:1, c(2, 3, 1)]
  for (given in list(costs, named)) {
    result <- tune(Species ~ Sepal.Length, iris, list(lambda = 0.01), "glm",
      costs = given, as.given = TRUE
    )
    expected <- apply(predict(result, iris, type = "prob") %*% costs, 1, which.min)
    expect_equal(as.integer(predict(result, iris)), unname(expected))
  }
})
