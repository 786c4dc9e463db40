#!/bin/sh
# Compares three models on a regression, each over its default grid, and scores the winner on rows
# that the search never saw. Run it in a folder that holds the example data.
set -ex
gridtune search glm,rpart,knn concrete.csv 'compressive_strength ~ .' --test-fraction 0.2
