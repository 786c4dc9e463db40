test_that("any formula predicts as lm does", {
  degree <- 3
  halve <- function(x) x / 2
  data <- heart[c("oldpeak", "age", "sex", "thal", "cholesterol", "max_heart_rate")]
  names(data)[6] <- "max rate"
  formulas <- list(
    oldpeak ~ .,
    oldpeak ~ log(age) * sex + I(cholesterol^2) + 1,
    oldpeak ~ poly(age, 2) * sex + offset(tanh(cholesterol / 300)),
    oldpeak ~ poly(`max rate`, degree) * sex + scale(age),
    oldpeak ~ . - age + splines::ns(age, df = 3),
    oldpeak ~ (poly(age, 2) + sex + cholesterol)^2,
    oldpeak ~ sex / age + cut(cholesterol, c(0, 200, 300, 600)) + I(thal == "normal"),
    halve(oldpeak) ~ .
  )
  for (formula in formulas) {
    expected <- unname(predict(lm(formula, data), data[1:7, ]))
    predicted <- predict(fit_once(formula, data), data[1:7, -1])
    expect_equal(predicted, expected, tolerance = 1e-6, label = deparse1(formula))
  }
  warnings <- capture_warnings(
    param.search(oldpeak ~ age - 1, data, list(lambda = 0), "lm", as.given = TRUE, workers = 1)
  )
  expect_match(warnings, "- 1 has no effect", all = FALSE)
})

test_that("a matrix column is several predictors, and a list column is refused", {
  data <- data.frame(y = mtcars$mpg, x = I(as.matrix(mtcars[c("wt", "hp")])))
  expect_equal(predict(fit_once(y ~ ., data), data), unname(fitted(lm(y ~ x, data))))
  data$notes <- as.list(seq_len(nrow(data)))
  expect_error(fit_once(y ~ ., data), "notes is of type list")
})

test_that("a dot leaves out the columns that have a role", {
  data <- transform(heart[c("oldpeak", "age", "cholesterol")], w = 1 + five_folds)
  model <- fit_once(oldpeak ~ . + poly(age, 2) - age, data, weight.column = "w")
  expected <- lm(oldpeak ~ cholesterol + poly(age, 2), data, weights = w)
  expect_equal(predict(model, data), unname(fitted(expected)))
})

test_that("classes come back with the response's type and levels", {
  x <- c(1:20, 41:60) + 0.5
  labels <- rep(c("z\u00e9", "NA"), each = 20)
  responses <- list(
    factor(labels, c("z\u00e9", "unused", "NA")), ordered(labels, c("z\u00e9", "NA")), x > 30,
    as.integer(x > 30)
  )
  for (y in responses) {
    model <- tune(y ~ x, data.frame(x, y), list(k = 1), "knn")$model
    expect_identical(predict(model, data.frame(x)), y)
  }
  model <- tune(y ~ x, data.frame(x, y = responses[[1]]), list(k = 1), "knn")$model
  expected <- cbind(x < 30, x > 30) + 0
  colnames(expected) <- c("z\u00e9", "NA")
  expect_equal(predict(model, data.frame(x), type = "prob"), expected)
})

test_that("levels are matched by name, and NA of any type is missing", {
  model <- fit_once(oldpeak ~ thal + age, heart)
  turned <- transform(heart, thal = factor(thal, rev(levels(thal))), age = as.double(age))
  expect_equal(predict(model, turned), predict(model, heart))
  gaps <- data.frame(thal = "normal", age = c(NA, as.integer(median(heart$age))))
  predicted <- suppressWarnings(predict(model, gaps))
  expect_equal(predicted[1], predicted[2])
})

test_that("dates order the rows in time", {
  for (start in list(as.Date("2020-01-01"), as.POSIXct("2020-01-01", "Europe/Paris"))) {
    data <- transform(cars, when = start + 50:1)
    res <- tune(dist ~ speed, data, list(lambda = 0), "lm", time.column = "when", holdout = 0.2)
    expect_equal(res$held.out$row, 1:10)
  }
})

test_that("a model survives saveRDS, into another session", {
  res <- tune(class ~ poly(age, 2) + thal, heart, list(cost = 1, gamma = 0.1), "ksvm")
  expected <- predict(res, heart, type = "prob")
  path <- tempfile(fileext = ".rds")
  saveRDS(list(res, heart, expected), path)
  Sys.setenv(SAVED_RESULT = path)
  printed <- in_new_session({
    saved <- readRDS(Sys.getenv("SAVED_RESULT"))
    cat(identical(predict(saved[[1]]$model, saved[[2]], type = "prob"), saved[[3]]))
  })
  expect_equal(printed, "TRUE")
})

test_that("a saved model's file is read", {
  path <- tempfile(fileext = ".gtm")
  res <- tune(class ~ ., heart, list(cp = 0.01), "rpart", save = path)
  expect_identical(predict(read.model(path), heart), predict(res, heart))
  expect_error(read.model(heart_path), "not a gridtune model")
})

sales <- local({
  set.seed(1)
  when <- as.POSIXct("2024-01-01", "UTC") + 3600 * sample(24 * 20, 240)
  amount <- sample(1000:9000, 240)
  data.frame(
    y = rnorm(240), x = rnorm(240), id = sprintf("id%03d", 1:240), when, amount,
    cash = paste0("$", format(amount, big.mark = ","))
  )
})

test_that("a dot leaves out IDs and expands dates beside a term that R computes", {
  data <- sales[c("y", "x", "id", "when")]
  parts <- transform(data, weekday = format(when, "%u"), hour = format(when, "%H"))
  expected <- lm(y ~ splines::ns(x, 2) + as.double(when) + weekday + hour, parts)
  model <- fit_once(y ~ . - x + splines::ns(x, 2), data)
  expect_equal(predict(model, data[c("when", "x")]), unname(fitted(expected)), tolerance = 1e-6)
  model <- fit_once(y ~ . - x - hour(when) + splines::ns(x, 2), data)
  expect_equal(predict(model, data), unname(fitted(update(expected, ~ . - hour))), tolerance = 1e-6)
  expect_true("id" %in% fit_once(y ~ . + id + tanh(x), data)$details$inputs)
  expect_false("id" %in% fit_once(y ~ .^2, sales[c("y", "x", "amount", "id")])$details$inputs)
})

test_that("functions of dates and of money follow the library's rules", {
  pairs <- list(
    c(y ~ I(when), y ~ as.double(when)),
    c(y ~ factor(weekday(when)), y ~ format(when, "%u")),
    c(y ~ log(cash), y ~ log(amount)),
    c(I(cash / 2) ~ x, I(amount / 2) ~ x)
  )
  for (pair in pairs) {
    expected <- unname(fitted(lm(pair[[2]], sales)))
    expect_equal(predict(fit_once(pair[[1]], sales), sales), expected, tolerance = 1e-6)
  }
})

test_that("a gap keeps the unit of a difftime", {
  data <- transform(cars, when = as.Date("2020-01-01") + 1:50)
  res <- tune(
    dist ~ speed, data, list(lambda = 0), "lm",
    time.column = "when", holdout = 0.2, gap = as.difftime(1, units = "weeks"), as.given = TRUE
  )
  expected <- predict(lm(dist ~ speed, cars[1:33, ]), cars[41:50, ])
  expect_equal(res$held.out$predicted, unname(expected))
})

test_that("a path is read as the data, and as new data", {
  from_file <- tune(class ~ ., heart_path, list(cp = 0.01), "rpart", folds = five_folds)
  from_frame <- tune(class ~ ., heart, list(cp = 0.01), "rpart", folds = five_folds)
  expect_equal(from_file$error, from_frame$error)
  expect_identical(predict(from_file, heart_path), predict(from_frame, heart))
  expect_error(predict(fit_once(oldpeak ~ tanh(age), heart), heart_path), "give a data frame")
})

test_that("a step's parameter is reported, however it was given", {
  for (name in c("components", "pca:components")) {
    params <- stats::setNames(list(2, 0), c(name, "lambda"))
    res <- tune(mpg ~ ., mtcars, params, "pca+lm", cv = 2, as.given = TRUE)
    expect_equal(res$params, list(`pca:components` = 2, lambda = 0))
  }
})

test_that("factors that were made of IDs, dates and money are read as their text is", {
  text <- transform(sales[c("y", "x", "id", "cash")], when = format(sales$when, "%F %T"))
  factors <- as.data.frame(unclass(text), stringsAsFactors = TRUE)
  expected <- lm(y ~ x + amount + as.double(when) + format(when, "%u") + format(when, "%H"), sales)
  model <- fit_once(y ~ ., factors)
  expect_equal(predict(model, factors), unname(fitted(expected)), tolerance = 1e-6)
  expect_equal(predict(model, text[3, ]), predict(model, factors)[3])
  # Codes that look like numbers stay levels, so a new one is not read as a number.
  coded <- data.frame(y = rep(1:120, 2) + sales$y, code = factor(rep(1:120, 2) + 0.5))
  new <- data.frame(code = c("1.5", "200.5", "900.5"))
  predicted <- suppressWarnings(predict(fit_once(y ~ ., coded), new))
  expect_equal(predicted[2], predicted[3])
})

test_that("a name in a vector of columns may hold a comma", {
  cars <- stats::setNames(mtcars[c("mpg", "wt", "hp", "qsec")], c("mpg", "wt", "hp, gross", "qsec"))
  model <- fit_once(mpg ~ ., cars, drop = c("hp, gross", "qsec"))
  expect_equal(predict(model, cars), unname(fitted(lm(mpg ~ wt, cars))), tolerance = 1e-6)
})
