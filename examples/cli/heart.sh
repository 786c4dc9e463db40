#!/bin/sh
# Tunes the cost and the kernel of an SVM. Run it in a folder that holds the example data.
set -ex
gridtune search svm heart.csv 'class ~ .' cost=0.001,0.01,0.1,1,10,100 kernel=linear,radial
