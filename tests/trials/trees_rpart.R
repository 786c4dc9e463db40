# Fits many trees with rpart in R and in gridtune, and explains each place where the two part.
# Classes give splits with equal gains, and weights give branches whose worth is exactly the penalty.
# R decides both by its rounding errors. Anything else is a fault.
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

# A tree is a list of each node's rows, named by the node's number.
tree_of_r <- function(fit) {
  numbers <- as.numeric(rownames(fit$frame))
  leaves <- numbers[fit$where]
  depth <- function(number) floor(log2(number))
  setNames(lapply(numbers, function(n) which(leaves %/% 2^(depth(leaves) - depth(n)) == n)), numbers)
}

tree_of_summary <- function(lines, rows) {
  tree <- list(`1` = seq_len(nrow(rows)))
  for (part in regmatches(lines, regexec("^ *([0-9]+)\\) ([a-z])(>=|< |=)([^ ]+)", lines))) {
    if (!length(part)) next
    above <- tree[[as.character(as.numeric(part[2]) %/% 2)]]
    x <- rows[above, part[3]]
    tree[[part[2]]] <- above[if (part[4] == "=") x %in% strsplit(part[5], ",")[[1]]
                             else (x >= as.numeric(part[5])) == (part[4] == ">=")]
  }
  tree
}

grow_both <- function(rows, values) {
  fit <- rpart::rpart(y ~ . - w, rows, weights = w,
                      control = do.call(rpart::rpart.control, c(values, xval = 0)))
  file <- tempfile(fileext = ".csv")
  write.csv(rows, file, row.names = FALSE)
  summary <- system2(gridtune, stdout = TRUE, c("fit rpart", file, "--target y --weight-column w --quiet",
                                                paste0(names(values), "=", values)))
  list(tree_of_r(fit), tree_of_summary(summary, rows))
}

# The squared error or Gini impurity of some rows, and their risk.
measure <- function(rows, some) {
  y <- rows$y[some]
  w <- rows$w[some]
  if (!is.factor(y)) return(rep(sum(w * (y - weighted.mean(y, w))^2), 2))
  classes <- tapply(w, y, sum, default = 0)
  c(sum(w) - sum(classes^2) / sum(w), sum(w) - max(classes))
}

children <- function(tree, node) intersect(as.character(2 * as.numeric(node) + 0:1), names(tree))
leaves <- function(tree, node) {
  below <- children(tree, node)
  if (length(below)) unlist(lapply(below, leaves, tree = tree)) else node
}

# The cause of each difference below two nodes that have the same rows.
causes <- function(rows, values, trees, nodes = c("1", "1")) {
  here <- trees[[1]][[nodes[1]]]
  below <- Map(children, trees, nodes)
  total <- function(side, of) rowSums(sapply(trees[[side]][of], measure, rows = rows))
  equal <- function(a, b) abs(a - b) <= 1e-9 * measure(rows, here)[1]
  split <- which(lengths(below) > 0)
  if (length(split) == 0) return(NULL)
  if (length(split) == 1) {
    kept <- leaves(trees[[split]], nodes[split])
    worth <- (measure(rows, here)[2] - total(split, kept)[2]) / (length(kept) - 1)
    penalty <- values$cp * measure(rows, seq_len(nrow(rows)))[2]
    return(if (equal(worth, penalty)) "a branch worth just the penalty" else "FAULT")
  }
  twins <- match(lapply(trees[[1]][below[[1]]], unname), trees[[2]][below[[2]]])
  if (anyNA(twins))
    return(if (equal(total(1, below[[1]])[1], total(2, below[[2]])[1])) "tied splits" else "FAULT")
  unlist(lapply(1:2, function(i) causes(rows, values, trees, c(below[[1]][i], below[[2]][twins[i]]))))
}

verdict <- function(seed, n_classes) {
  set.seed(seed)
  rows <- make_rows(sample(200:1500, 1), n_classes)
  rows$w <- if (seed %% 2) runif(nrow(rows), 0.2, 3) else 1
  values <- list(cp = sample(c(0, 2^-(10:4)), 1), minsplit = sample(c(10, 20, 40), 1),
                 maxdepth = sample(c(3, 6, 30), 1))
  found <- causes(rows, values, grow_both(rows, values))
  if (length(found)) paste(sort(unique(found)), collapse = ", ") else "the same tree"
}

verdicts <- lapply(c(regression = 0, two_classes = 2, four_classes = 4),
                   function(n_classes) sapply(1:100, verdict, n_classes))
cat("Seeds, of 100, by how their trees compare:\n")
str(lapply(verdicts, function(of_task) split(1:100, of_task)), vec.len = 5)
quit(status = as.integer(any(grepl("FAULT", unlist(verdicts)))))
