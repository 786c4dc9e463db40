test_that("partial dependence of a linear model follows lm's coefficients", {
  formula <- log(mpg) ~ wt + factor(cyl)
  found <- effects(fit_once(formula, mtcars), mtcars)
  reference <- lm(formula, mtcars)
  at <- function(...) mean(exp(predict(reference, transform(mtcars, ...))))
  expect_equal(found$importance$predictor, c("wt", "cyl"))
  expect_equal(found$dependence$cyl$prediction, c(at(cyl = 4), at(cyl = 6), at(cyl = 8)),
    tolerance = 1e-5
  )
  expect_equal(found$dependence$cyl$share, as.vector(table(mtcars$cyl)) / 32)
  expect_output(print(found), "wt: falls from")
})

test_that("effects need no response, and give each class's probability", {
  search <- tune(class ~ ., heart, list(k = 15), "knn")
  found <- effects(search, heart[names(heart) != "class"], top = 1)
  expect_null(found$details$metric)
  expect_named(found$dependence[[1]], c("value", "share", "prob_absent", "prob_present"))
  expect_length(found$dependence, 1)
})
