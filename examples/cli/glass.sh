#!/bin/sh
# Fits one model by name, saves it, and uses it. Run it in a folder that holds the example data.
set -ex
gridtune fit svm glass.csv 'Type ~ .' scale=false kernel=polynomial degree=4 --save glass.gtm
gridtune score glass.gtm glass.csv
gridtune predict glass.gtm glass.csv --probabilities >glass-predictions.csv
