# Writes caret's answers for every fifth row, fitted on the others. Run it in this folder.
library(caret)

answer <- function(name, response, predictor) {
  data <- read.csv(file.path("../../../examples/data", name))
  held <- seq_len(nrow(data)) %% 5 == 1
  x <- as.matrix(data[names(data) != response])
  training <- scale(x[!held, ])
  new <- scale(x[held, ], attr(training, "scaled:center"), attr(training, "scaled:scale"))
  predictor(training, data[!held, response], new)
}
save <- function(values, name) write.table(signif(values, 10), name, row.names = FALSE, col.names = FALSE)

save(answer("glass.csv", "Type", function(x, y, new) predict(knn3(x, factor(y), k = 7), new)),
     "glass_k7.txt")
save(answer("concrete.csv", "compressive_strength", function(x, y, new) predict(knnreg(x, y, k = 3), new)),
     "concrete_k3.txt")
