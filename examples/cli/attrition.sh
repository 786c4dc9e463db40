#!/bin/sh
# Tunes boosting by cross-entropy, and keeps the results, the report and the model in ./attrition.
# Run again, it resumes. Run it in a folder that holds the example data.
set -ex
gridtune search gbm attrition.csv 'Attrition ~ .' --metric cross_entropy --out attrition \
    interaction.depth=1:3 n.trees=50:300:50 shrinkage=0.1 n.minobsinnode=10
