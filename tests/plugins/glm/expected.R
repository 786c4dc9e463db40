# Writes expected.json from R's glm and lm, and from glmnet. Run it in this folder.
suppressMessages(library(glmnet))
options(contrasts = c("contr.treatment", "contr.treatment"))
invisible(Sys.setlocale("LC_COLLATE", "C"))

# The same table as write_synthetic in test_fits.c.
synthetic <- function(n_rows, n_columns, n_classes, thinning = 1) {
  state <- 1
  draw <- function() (state <<- (state * 16807) %% 2147483647) %% 1000
  rows <- t(replicate(n_rows, {
    common <- draw()
    x <- replicate(n_columns, draw() + common %/% 4)
    x[-1] <- x[-1] * (x[-1] %% thinning == 0)
    signal <- 2 * x[1] - x[2] + x[3] + draw() + 1250
    c(x, if (n_classes) signal %/% 600 %% n_classes else signal)
  }))
  colnames(rows) <- c(paste0("x", seq_len(n_columns)), "y")
  as.data.frame(rows)
}

load_data <- function(data) {
  if (is.numeric(data)) return(do.call(synthetic, as.list(data)))
  read.csv(file.path("../../../examples/data", data), stringsAsFactors = TRUE)
}

numbers <- function(x) paste0("[", paste(sprintf("%.10g", x), collapse = ", "), "]")
words <- function(x) paste0("[", paste0('"', x, '"', collapse = ", "), "]")
object <- function(...) {
  fields <- c(...)
  paste0("  {", paste0('"', names(fields), '": ', fields, collapse = ",\n   "), "}")
}
command <- function(model, data, formula, values, weights) {
  c(model = dQuote(model, FALSE), data = if (is.numeric(data)) numbers(data) else dQuote(data, FALSE),
    arguments = dQuote(paste(c(sQuote(formula, FALSE), values,
                               if (!is.null(weights)) c("--weight-column", weights)),
                             collapse = " "), FALSE))
}

plain <- function(data, formula, family, weights = NULL) {
  d <- load_data(data)
  w <- if (is.null(weights)) rep(1, nrow(d)) else d[[weights]]
  fit <- do.call(glm, list(as.formula(formula), family, d, w, control = list(epsilon = 1e-14)))
  table <- coef(summary(fit))
  object(command(if (family == "gaussian") "lm" else "glm", data, formula,
                 if (family == "poisson") "family=poisson", weights),
         names = words(rownames(table)), estimates = numbers(table[, 1]),
         errors = numbers(table[, 2]), chances = numbers(table[, 4]),
         goodness = numbers(c(fit$null.deviance, fit$deviance, fit$aic)))
}

# A multinomial is a poisson model of the class indicators, with a level for each row.
multinomial <- function(data, response, predictors) {
  d <- load_data(data)
  y <- factor(d[[response]])
  x <- model.matrix(reformulate(predictors), d)
  others <- diag(nlevels(y))[, -1]
  long <- cbind(others %x% x, rep(1, nlevels(y)) %x% diag(nrow(x)))
  counts <- as.vector(model.matrix(~ y - 1))
  fit <- glm(counts ~ long - 1, poisson, control = list(epsilon = 1e-14, maxit = 100))
  table <- coef(summary(fit))[seq_len(ncol(x) * ncol(others)), ]
  null <- -2 * sum(base::table(y) * log(base::table(y) / length(y)))
  object(command("glm", data, paste(response, "~", paste(predictors, collapse = " + ")), NULL, NULL),
         names = words(rep(colnames(x), ncol(others))), estimates = numbers(table[, 1]),
         errors = numbers(table[, 2]), chances = numbers(table[, 4]),
         goodness = numbers(c(null, fit$deviance, fit$deviance + 2 * nrow(table))))
}

# The first few coefficients of each class, and the spreads of their columns.
penalised <- function(data, formula, family, lambda, alpha, scale = TRUE, weights = NULL) {
  d <- load_data(data)
  w <- if (is.null(weights)) rep(1, nrow(d)) else d[[weights]]
  frame <- model.frame(as.formula(formula), d[setdiff(names(d), weights)])
  x <- model.matrix(as.formula(formula), frame)[, -1]
  fit <- glmnet(x, model.response(frame), family, w, alpha = alpha, lambda = lambda * 2^(8:0),
                standardize = scale, thresh = 1e-18, maxit = 1e8)
  stopifnot(length(fit$lambda) == 9)
  sets <- if (family == "multinomial") coef(fit) else list(coef(fit))
  shown <- seq_len(min(ncol(x) + 1, 8))
  values <- sprintf("family=%s lambda=%g alpha=%g scale=%s", family, lambda, alpha, scale)
  object(command("glm", data, formula, values, weights),
         names = words(c("(Intercept)", colnames(x))[shown]),
         spreads = numbers(c(1, apply(x, 2, sd))[shown]),
         estimates = numbers(sapply(sets, function(set) set[shown, 9])))
}

strength <- "compressive_strength ~ ."
unpenalised <- c(
  plain("heart.csv", "class ~ .", "binomial"),
  plain("heart.csv", "class ~ sex + thal + oldpeak", "binomial", "age"),
  plain("attrition.csv", "Attrition ~ Age + JobRole + MonthlyIncome + OverTime", "binomial"),
  plain("concrete.csv", strength, "gaussian"),
  plain("concrete.csv", "compressive_strength ~ cement + water", "gaussian", "age"),
  plain("heart.csv", "vessels ~ age + sex + thal + oldpeak", "poisson"),
  plain(c(2600, 100, 2, 20), "y ~ .", "binomial"),
  multinomial("glass.csv", "Type", c("Na", "Al", "Si")))
elastic <- c(
  sapply(c(0, 0.5, 1), function(alpha) c(
    penalised("heart.csv", "class ~ .", "binomial", 0.02, alpha),
    penalised("concrete.csv", strength, "gaussian", 0.3, alpha),
    penalised("heart.csv", "vessels ~ .", "poisson", 0.01, alpha),
    penalised("heart.csv", "thal ~ .", "multinomial", 0.005, alpha),
    penalised(c(60, 300, 2), "y ~ .", "binomial", 0.03, alpha),
    penalised(c(60, 1300, 0), "y ~ .", "gaussian", 40, alpha),
    penalised(c(1500, 260, 2), "y ~ .", "binomial", 0.002, alpha),
    penalised(c(900, 110, 3), "y ~ .", "multinomial", 0.002, alpha))),
  penalised("heart.csv", "class ~ .", "binomial", 0.02, 0.5, scale = FALSE),
  penalised("heart.csv", "class ~ .", "binomial", 0.02, 0, scale = FALSE),
  penalised("heart.csv", "class ~ .", "multinomial", 0.02, 0),
  penalised("heart.csv", "class ~ .", "binomial", 0.001, 1, weights = "age"),
  penalised("concrete.csv", strength, "gaussian", 2, 0.5, scale = FALSE),
  penalised("concrete.csv", strength, "gaussian", 0.1, 0, weights = "age"),
  penalised("glass.csv", "Type ~ .", "multinomial", 0.001, 0),
  penalised(c(400, 500, 0), "y ~ .", "gaussian", 3000, 0),
  penalised(c(400, 500, 0), "y ~ .", "gaussian", 2, 0),
  penalised(c(300, 500, 0), "y ~ .", "gaussian", 3, 1),
  sapply(c(0, 0.5), function(alpha) c(
    penalised(c(500, 600, 0, 20), "y ~ .", "gaussian", 30, alpha, weights = "x1"),
    penalised(c(2600, 100, 0, 20), "y ~ .", "gaussian", 3, alpha, scale = FALSE),
    penalised(c(500, 600, 2, 20), "y ~ .", "binomial", 0.02, alpha),
    penalised(c(2600, 100, 3, 20), "y ~ .", "multinomial", 0.002, alpha))),
  penalised(c(45, 200, 3), "y ~ .", "multinomial", 0.2, 0))
writeLines(c('{"unpenalised": [', paste(unpenalised, collapse = ",\n"), '],\n"penalised": [',
             paste(elastic, collapse = ",\n"), "]}"), "expected.json")
