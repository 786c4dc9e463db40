# Fits many trees with rpart in R and in gridtune, and counts those whose fitted values differ.
# Regressions must all agree. Classes give tied splits, and weights give splits that remove exactly
# no risk; R decides both by its rounding errors.
#
#   Rscript tests/trials/trees_rpart.R GRIDTUNE
gridtune <- commandArgs(trailingOnly = TRUE)[1]

make_rows <- function(n, n_classes) {
  rows <- data.frame(a = runif(n), b = rnorm(n), c = rpois(n, 3), d = rexp(n) * rbinom(n, 1, 0.3),
                     f = factor(sample(letters[1:7], n, TRUE)), g = factor(sample(c("u", "v"), n, TRUE)))
  signal <- with(rows, sin(6 * a) + b * (g == "u") + d + c(0, 1, -1, 2, 0, 1, -2)[f] / 2 + rnorm(n))
  rows$y <- if (n_classes) cut(rank(signal), n_classes, LETTERS[1:n_classes]) else signal
  rows
}

agrees <- function(seed, n_classes) {
  set.seed(seed)
  rows <- make_rows(sample(200:1500, 1), n_classes)
  rows$w <- if (seed %% 2) runif(nrow(rows), 0.2, 3) else 1
  values <- list(cp = sample(c(0, 2^-(10:4)), 1), minsplit = sample(c(10, 20, 40), 1),
                 maxdepth = sample(c(3, 6, 30), 1))
  fit <- rpart::rpart(y ~ . - w, rows, weights = w,
                      control = do.call(rpart::rpart.control, c(values, xval = 0)))
  file <- tempfile(fileext = ".csv")
  model <- tempfile(fileext = ".gtm")
  write.csv(rows, file, row.names = FALSE)
  system2(gridtune, stdout = FALSE, c("fit rpart", file, "--target y --weight-column w --quiet --save",
                                      model, paste0(names(values), "=", values)))
  ours <- read.csv(text = system2(gridtune, stdout = TRUE,
                                  c("predict", model, file, if (n_classes) "--probabilities")))
  max(abs(as.matrix(if (n_classes) ours[-1] else ours) - predict(fit))) < 1e-6
}

differing <- sapply(c(regression = 0, two_classes = 2, four_classes = 4), simplify = FALSE,
                    function(n_classes) which(!sapply(1:100, agrees, n_classes)))
cat("Seeds, of 100, whose trees differ:\n")
str(differing, vec.len = 100)
quit(status = as.integer(length(differing$regression) > 0))
