#!/bin/sh
# Writes, into a new folder, a model of each plugin and a journal in the present formats, with what
# they predict. Run it once for each new format version; the folders of older ones never change.
# Keep only the files whose format is new.
#   store.sh GRIDTUNE VERSION
set -eu
gridtune=$(realpath "$1")
rows=../rows.csv
mkdir "$(dirname "$0")/stored/$2"
cd "$(dirname "$0")/stored/$2"

store() {
    name=$1 model=$2 formula=$3
    shift 3
    "$gridtune" fit "$model" "$rows" "$formula" "$@" --save "$name.gtm" --quiet >/dev/null
    case $name in
    *-numbers) "$gridtune" predict "$name.gtm" "$rows" ;;
    *) "$gridtune" predict "$name.gtm" "$rows" --probabilities ;;
    esac >"$name.csv"
}

store_tasks() {
    plugin=$1
    shift
    store "$plugin-two" "$plugin" 'class ~ .' "$@"
    store "$plugin-three" "$plugin" 'thal ~ age * class + I(oldpeak^2)' "$@"
    store "$plugin-numbers" "$plugin" 'log(age) ~ .' "$@"
}

for plugin in svm ksvm linear knn glm; do
    store_tasks $plugin
done
store_tasks rpart minsplit=4
store_tasks ranger num.trees=3
store_tasks gbm n.trees=3 n.minobsinnode=2 interaction.depth=2
store_tasks lightgbm num_iterations=3 min_data_in_leaf=3
store_tasks xgboost nrounds=3 min_child_weight=0.2
store lm-numbers lm 'age ~ .'
store_tasks pca+ksvm components=3
store_tasks normalize+select+pls+glm top=3 components=2
store normalize+knn-two normalize+knn 'class ~ .' method=quantile
store interact+rpart-two interact+rpart 'class ~ .' minsplit=4 columns=20
store balance+rpart-three balance+rpart 'thal ~ .' minsplit=4
store glm-encoded-three glm 'thal ~ .' lambda=0.01 --max-levels 1
store rpart-encoded-numbers rpart 'oldpeak ~ .' minsplit=4 --max-levels 2

store_ensemble() {
    name=$1 formula=$2 metric=$3 seed=$4
    shift 4
    "$gridtune" search glm,knn,pca+rpart "$rows" "$formula" lambda=0.03,0.3 k=3,9 minsplit=4 \
        components=2 --as-given --ensemble --metric "$metric" --seed "$seed" \
        --save "$name.gtm" --json |
        grep -q '"used": *true'
    "$gridtune" predict "$name.gtm" "$rows" "$@" >"$name.csv"
}
store_ensemble glm-ensemble-three 'thal ~ .' cross_entropy 1 --probabilities
store_ensemble glm-ensemble-numbers 'log(age) ~ .' rmse 3

"$gridtune" search rpart "$rows" 'class ~ .' cp=0.01,0.3 --cv 3 --out run --quiet --json >run.json
mv run/journal.sqlite .
rm -r run
# So that it resumes on any processor.
sqlite3 journal.sqlite "UPDATE setups SET isa = ''"
