test_that("an interval reaches the leave-one-out residual of its rank", {
  rows <- cars[!duplicated(cars), ]
  result <- tune(dist ~ speed, rows, list(lambda = 0), "lm", loo = TRUE, as.given = TRUE)
  fit <- lm(dist ~ speed, rows)
  margin <- sort(abs(residuals(fit) / (1 - hatvalues(fit))))[[ceiling(0.85 * (nrow(rows) + 1))]]
  ends <- predict(result, rows, interval = 0.85)
  expect_equal(colnames(ends), c("prediction", "lower", "upper"))
  expect_equal(unname(ends[, "lower"]), unname(fitted(fit)) - margin)
  expect_equal(unname(ends[, "upper"]), unname(fitted(fit)) + margin)
})
