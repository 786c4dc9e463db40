# Predicts the training rows' mean plus a shift.
shifted <- function(formula, data, shift = 0, ...) mean(data$dist) + shift
constant <- function(model, newdata) rep(model, nrow(newdata))

test_that("e1071::svm gives e1071's errors, and its own model", {
  skip_if_not_installed("e1071")
  params <- list(cost = c(0.01, 1), kernel = c("linear", "radial"))
  set.seed(1)
  control <- e1071::tune.control(cross = 5)
  theirs <- e1071::tune(e1071::svm, class ~ ., data = heart, ranges = params, tunecontrol = control)
  folds <- lapply(theirs$train.ind, function(rows) list(train = rows))
  res <- tune(class ~ ., heart, params, e1071::svm, folds = folds)
  expect_equal(res$candidates$error, theirs$performances$error)
  expect_s3_class(res$model, "svm")
  expect_equal(predict(res, heart), predict(theirs$best.model, heart))
})

test_that("stop, quit, an abort and a crash each cost one candidate", {
  wayward <- function(formula, data, fault) {
    switch(fault,
      stop = stop("no good"),
      quit = quit("no"),
      abort = invokeRestart("abort"),
      crash = tools::pskill(Sys.getpid(), 11L)
    )
    lm(formula, data)
  }
  faults <- list(fault = c("stop", "quit", "none", "abort", "crash"))
  res <- tune(dist ~ speed, cars, faults, wayward, holdout = 0.3)
  expect_equal(res$candidates$status, c("failed", "crashed", "ok", "failed", "crashed"))
  expect_match(res$candidates$reason[1], "no good")
  expect_equal(coef(res$model), coef(lm(dist ~ speed, cars)))
  expect_error(tune(dist ~ speed, cars, list(fault = "stop"), wayward), "no good")
})

test_that("values arrive as the objects that they were", {
  values <- list(
    NULL, NA, Inf, 2L, 2, "2", c(a = 1, b = 2), quote(a + b), y ~ x, sqrt, diag(2), list(1, "x")
  )
  expected <- vapply(values, deparse1, "")
  plain <- list(count = 3L, size = 3, flag = TRUE, text = "1:3, `x` = y")
  place <- function(formula, data, value, ...) {
    stopifnot(identical(list(...)[names(plain)], plain))
    match(deparse1(value), expected)
  }
  data <- data.frame(y = 7 + c(-1, 1) / 1000, x = 1:10)
  res <- tune(y ~ x, data, c(list(value = values), plain), place, predict = constant, cv = 2)
  expect_equal(res$candidates$rmse, abs(seq_along(values) - 7), tolerance = 0.01)
  expect_identical(res$params$value, c(a = 1, b = 2))
})

test_that("probabilities are scored, from a vector or a matrix", {
  brier <- mean(vapply(1:5, function(fold) {
    fit <- glm(class ~ age + thal, binomial(), heart[five_folds != fold, ])
    misses <- predict(fit, heart, type = "response") - (heart$class == "present")
    mean(misses[five_folds == fold]^2)
  }, 0))
  as_matrix <- function(model, newdata) {
    present <- predict(model, newdata, type = "response")
    cbind(present, absent = 1 - present)
  }
  for (how in list(NULL, as_matrix)) {
    res <- tune(
      class ~ age + thal, heart, list(family = binomial()), glm,
      predict = how, folds = five_folds, metric = "brier", probabilities = TRUE
    )
    expect_equal(res$error, brier)
  }
})

test_that("copies of a row stay together, and odd columns are left to the function", {
  once <- cbind(heart[1:60, c("age", "cholesterol", "oldpeak")], id = sprintf("id%03d", 1:60))
  once$when <- as.Date("2020-01-01") + 1:60
  once$odd <- c(Inf, NA, 3:60)
  twice <- rbind(once, once)
  twice$notes <- as.list(rep(1:60, 2))
  remember <- function(formula, data) data$id
  recall <- function(model, newdata) {
    stopifnot(!any(newdata$id %in% model), is.list(newdata$notes))
    rep(1, nrow(newdata))
  }
  expect_equal(tune(oldpeak ~ ., twice, model = remember, predict = recall)$candidates$status, "ok")
})

test_that("a prediction of the wrong shape says so", {
  short <- function(model, newdata) model
  expect_error(
    tune(dist ~ speed, cars, model = shifted, predict = short, cv = 2),
    "gave 1 predictions for 25 rows"
  )
})

test_that("missing values are the function's to handle, unless they are dropped", {
  expect_error(tune(Ozone ~ ., airquality, model = lm, cv = 2), 'add missing = "drop"')
  res <- tune(Ozone ~ ., airquality, model = lm, cv = 2, missing = "drop")
  expect_setequal(res$held.out$row, which(complete.cases(airquality)))
})

test_that("workers get global variables, and random fits repeat", {
  printed <- in_new_session({
    noise <- 5
    draw <- function() rnorm(1, sd = noise)
    predict.guess <- function(object, newdata, ...) rep(object$value, nrow(newdata))
    guess <- function(formula, data) structure(list(value = draw()), class = "guess")
    scores <- lapply(1:2, function(workers) {
      set.seed(1)
      suppressWarnings(param.search(dist ~ speed, cars, model = guess, workers = workers))$scores
    })
    cat(identical(scores[[1]], scores[[2]]), all(is.finite(scores[[1]])))
  })
  expect_equal(printed, "TRUE TRUE")
})

test_that("a run resumes until what the function uses changes", {
  folder <- tempfile()
  resumed_with <- function(extra) {
    model <- function(formula, data, shift) shifted(formula, data, shift + extra)
    res <- tune(
      dist ~ speed, cars, list(shift = 0:1), model,
      predict = constant, cv = 2, seed = 1, out = folder
    )
    res$details$fits$resumed
  }
  expect_equal(c(resumed_with(1), resumed_with(1), resumed_with(2)), c(0, 4, 0))
})

test_that("a run records the versions of the packages that its functions use", {
  versions <- package_versions(list(median, function(x) tools::toTitleCase(head(x)), 3))
  expect_named(versions, c("stats", "tools", "utils"))
  expect_equal(versions[["tools"]], format(getRversion()))
})

test_that("validation and test rows reach the function", {
  data <- heart[c("oldpeak", "age", "thal")]
  rmse <- function(train, rows) {
    sqrt(mean((predict(lm(oldpeak ~ ., data[train, ]), data[rows, ]) - data$oldpeak[rows])^2))
  }
  res <- tune(
    oldpeak ~ ., data[1:150, ],
    model = lm, validation = data[151:200, 3:1], test = heart[201:270, ]
  )
  expect_equal(res$error, rmse(1:150, 151:200))
  expect_equal(res$details$test$scores$rmse, rmse(1:200, 201:270))
  expect_error(tune(oldpeak ~ ., data, model = lm, test = data[-2]), "no column age")
})

test_that("a response of strings reaches the function as a factor", {
  data <- transform(heart, class = as.character(class))
  res <- tune(class ~ age, data, list(family = binomial()), glm, cv = 2)
  expect_equal(coef(res$model), coef(glm(class ~ age, binomial(), heart)))
})
