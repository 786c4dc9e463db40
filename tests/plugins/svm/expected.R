# Prints the figures that test_svm.c and ../ksvm/test_ksvm.c expect. Run it in examples/data.
library(e1071)
options(digits = 10)
read <- function(name) read.csv(name, stringsAsFactors = TRUE)

# Row i, from 0, is in fold i mod 5.
held_out <- function(formula, data, ...) {
  fold <- (seq_len(nrow(data)) - 1) %% 5
  lapply(0:4, function(f) list(
    truth = data[fold == f, all.vars(formula)[1]],
    predicted = predict(svm(formula, data[fold != f, ], ...), data[fold == f, ])))
}
errors <- function(...) sum(sapply(held_out(...), function(f) sum(f$truth != f$predicted)))
rmse <- function(...) mean(sapply(held_out(...), function(f) sqrt(mean((f$truth - f$predicted)^2))))

heart <- read("heart.csv")
for (kernel in c("linear", "radial"))
  cat(kernel, sapply(10^(-3:2), function(cost) errors(class ~ ., heart, kernel = kernel, cost = cost)), "\n")
cat("nu", errors(class ~ ., heart, type = "nu-classification", nu = 0.4), "\n")
cat("sigmoid", errors(class ~ ., heart, kernel = "sigmoid", coef0 = -1), "\n")

glass <- read("glass.csv")
glass$Type <- factor(glass$Type)
model <- svm(Type ~ ., glass, scale = FALSE, kernel = "polynomial", degree = 4)
cat("glass", model$tot.nSV, sum(fitted(model) != glass$Type), "\n")
cat("glass radial", errors(Type ~ ., glass, cost = 4), "\n")
counts <- table(glass$Type)
model <- svm(Type ~ ., glass, class.weights = c(nrow(glass) / (length(counts) * counts)))
cat("glass weighted", model$tot.nSV, sum(fitted(model) != glass$Type), "\n")

concrete <- read("concrete.csv")
for (type in c("eps-regression", "nu-regression"))
  cat(type, rmse(compressive_strength ~ ., concrete, type = type, cost = 4), "\n")

library(kernlab)
set.seed(1)
cat("sigma", mean(sigest(Type ~ ., glass, frac = 500)[c(1, 3)]), "\n")
model <- ksvm(Type ~ ., glass, kernel = "laplacedot", kpar = list(sigma = 0.3), C = 4)
cat("laplace", nSV(model), sum(obj(model)), "\n")
