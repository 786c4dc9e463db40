test_that("a kept search is read, widened, compared and fitted from", {
  run <- tempfile()
  wider <- tempfile()
  first <- tune(class ~ ., heart, list(k = c(3, 9)), "knn", cv = 3, out = run)
  kept <- read.run(run)
  expect_identical(kept[c("params", "error")], first[c("params", "error")])
  expect_equal(kept$candidates[c("k", "rank")], first$candidates[c("k", "rank")])
  expect_identical(capture.output(kept), capture.output(summary(first)))

  expect_error(tune(from = run), "came from no file")
  again <- tune(data = heart, params = list(k = 5), from = run, out = wider)
  whole <- tune(class ~ ., heart, list(k = c(3, 5, 9)), "knn", cv = 3, seed = first$details$seed)
  expect_identical(again$scores, whole$scores)
  expect_identical(again$details$fits, list(run = 3, resumed = 6))
  expect_identical(predict(again, heart), predict(whole, heart))
  expect_equal(compare.runs(run, wider)$runs$difference, c(NA, whole$error - first$error))

  second <- fit.candidate(run, 2, heart)
  expect_setequal(c(second$params$k, first$params$k), c(3, 9))
  expect_warning(fit.candidate(run, data = heart[-1, ]), "data have changed")
})

test_that("a file is found again, and what R computes needs its formula again", {
  run <- tempfile()
  tune(class ~ ., heart_path, list(k = c(3, 9)), "knn", out = run)
  expect_identical(tune(from = run, metric = "f1")$details$fits$run, 0)

  run <- tempfile()
  halve <- function(x) x / 2
  first <- tune(dist ~ halve(speed), cars, list(k = c(3, 9)), "knn", out = run)
  expect_error(fit.candidate(run, data = cars), "halve")
  again <- fit.candidate(run, data = cars, formula = dist ~ halve(speed))
  expect_identical(predict(again, cars), predict(first, cars))
})

test_that("a function is given again with its values", {
  run <- tempfile()
  tune(dist ~ speed, cars, list(span = 1, surface = "direct"), loess, cv = 2, out = run)
  expect_error(tune(data = cars, from = run), "was code of the program")
  again <- tune(dist ~ speed, cars, list(span = c(1, 2), surface = "direct"), loess, from = run)
  expect_identical(again$details$splits$count, 2)
  expect_identical(again$details$fits, list(run = 2, resumed = 2))
})
