test_that("the heart search gives the command line's numbers", {
  # From `gridtune search svm heart.csv 'class ~ .' cost=... kernel=linear,radial`.
  linear <- c(0.444, 0.159, 0.170, 0.170, 0.174, 0.174)
  radial <- c(0.444, 0.444, 0.167, 0.167, 0.181, 0.248)
  for (data in list(heart, read.csv(heart_path))) {
    res <- tune(class ~ ., data, heart_grid, seed = 1)
    expect_equal(round(res$candidates$error, 3), c(linear, radial))
    expect_equal(res$params, list(cost = 0.01, kernel = "linear"))
    expect_equal(res$error, 43 / 270)
    expect_equal(res$details$corrected$score, 0.17804, tolerance = 1e-4)
  }
  expect_equal(res$candidates$rank[res$best], 1)
  expect_equal(rowMeans(res$scores), res$candidates$error)
  expect_equal(sum(res$held.out$truth != res$held.out$predicted), 43)
  expect_equal(res$held.out$truth, heart$class[res$held.out$row])
})

test_that("set.seed decides the splits", {
  rows_with <- function(seed) {
    set.seed(seed)
    tune(class ~ ., heart, list(cp = 0.1), "rpart")$held.out$row
  }
  expect_identical(rows_with(1), rows_with(1))
  expect_false(identical(rows_with(1), rows_with(2)))
})

test_that("folds can be given in each form", {
  errors <- vapply(1:5, function(fold) {
    fit <- lm(oldpeak ~ age + slope, heart[five_folds != fold, ])
    sqrt(mean((predict(fit, heart) - heart$oldpeak)[five_folds == fold]^2))
  }, 0)
  held_out <- split(seq_along(five_folds), five_folds)
  training <- lapply(1:5, function(fold) list(train = five_folds != fold))
  for (folds in list(five_folds, held_out, training)) {
    res <- tune(oldpeak ~ age + slope, heart, "lambda=0 alpha=0", "lm", folds = folds)
    expect_equal(c(res$scores), errors)
  }
  expect_error(tune(class ~ ., heart, folds = 1:3), "a fold for each of the 270 rows")
  expect_error(tune(class ~ ., heart, folds = list(0:3)), "from 1 to 270")
  expect_error(tune(class ~ ., heart, folds = five_folds, cv = 3), "and `cv` split the rows")
})

test_that("params take lists, rows, intervals, syntax and class weights", {
  tried <- function(params, ...) tune(class ~ ., heart, params, "ksvm", cv = 2, ...)$candidates
  rows <- data.frame(cost = c(1, 4), kernel = factor(c("radial", "linear")))
  expect_equal(tried(rows)[1:2], transform(rows, kernel = as.character(kernel)))
  expect_equal(tried(list(cost = param.range(1, 100, log = TRUE)), levels = 3)$cost, 10^(0:2))
  expect_equal(tried(list(cost = "2^1:3"))$cost, c(2, 4, 8))
  expect_equal(tried("cost=1,3")$cost, c(1, 3))
  weighted <- tried(list(cost = 1, class.weights = list(c(present = 9), "none")), as.given = TRUE)
  expect_match(weighted$class.weights[1], "present:9")
  expect_error(tried(list(cots = 1)), 'did you mean "cost"')
  expect_error(tried(list(cost = NA)), "with no NA")
  expect_error(tried(list(1)), "named list")
})

test_that("options and messages are in R's spelling", {
  res <- tune(
    class ~ ., heart[1:200, ], list(cp = 0.1), "rpart",
    metric = c("auc", "error"), fit.timeout = 60, test = heart[201:270, ], cv = 3
  )
  expect_equal(res$metric, "auc")
  wrong <- predict(res, heart[201:270, ]) != heart$class[201:270]
  expect_equal(res$details$test$scores$error, mean(wrong))
  expect_error(tune(class ~ ., heart, fit.timeot = 1), 'did you mean "fit.timeout"')
  expect_error(tune(class ~ ., heart, cv = 500), "lower `cv`, or use loo = TRUE")
  expect_error(tune(class ~ ., heart, positive = "--cv"), 'no class "--cv"')
  expect_error(tune(class ~ ., heart, list(), "svm", 10), "needs a name")
  expect_warning(
    param.search(class ~ ., heart, list(cp = c(0.01, 0.3, 0.9)), "rpart", seed = 1, workers = 2),
    "use `refine`",
    class = "gridtune_warning"
  )
})

test_that("a result prints, plots and cites", {
  res <- tune(class ~ ., heart, heart_grid, seed = 1)
  expect_output(print(res), "svm, cost = 0.01, kernel = linear\n  error 0.15926")
  # 120 of the 270 rows are of the rarer class.
  expect_output(print(res), "\\)\n  error 0.44444 by guessing")
  tested <- tune(class ~ ., heart[1:200, ], list(cost = 1:2), test = heart[201:270, ])
  wrong <- mean(predict(tested, heart[201:270, ]) != heart$class[201:270])
  expect_output(print(tested), sprintf("error %.5g on the test rows", wrong))
  expect_output(print(summary(res)), "Baseline +error 0.44444")
  expect_output(print(summary(res$model)), "Support vectors: 169 of 270")
  expect_output(print(res$model), "svm classification: class ~ ., on 270 rows")
  expect_match(toBibtex(res), "LIBSVM", all = FALSE)
  expect_match(citation("gridtune")$title, "^gridtune")
  path <- tempfile(fileext = ".pdf")
  pdf(path, compress = FALSE, useKerning = FALSE)
  plot(res, main = "Heart")
  dev.off()
  drawn <- readLines(path, warn = FALSE)
  for (word in c("cost", "radial", "Heart")) {
    expect_match(drawn, sprintf("(%s)", word), fixed = TRUE, all = FALSE, useBytes = TRUE)
  }
})

test_that("an interrupt stops a search, and R goes on", {
  printed <- in_new_session({
    signal <- sprintf("kill -INT %d", Sys.getpid())
    hang <- function(formula, data) {
      system(signal)
      Sys.sleep(600)
    }
    cat(tryCatch(
      param.search(dist ~ speed, cars, model = hang, workers = 1),
      interrupt = function(condition) "interrupted\n"
    ))
    cat(param.search(dist ~ speed, cars, list(k = 5), "knn", as.given = TRUE)$params$k)
  })
  expect_equal(printed, c("interrupted", "5"))
})

test_that("a long search says so while it runs, and a handler can leave it", {
  sleep <- function(formula, data, x) Sys.sleep(0.5)
  notice <- tryCatch(
    tune(dist ~ speed, cars, list(x = 1:1000), sleep, predict = function(model, new) new$speed),
    gridtune_message = identity
  )
  expect_equal(notice$code, "long_search")
  expect_match(conditionMessage(notice), "minutes more; to shorten it, use time.budget = ")
})
