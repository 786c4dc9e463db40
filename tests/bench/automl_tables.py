#!/usr/bin/env python3
"""Makes the tables for automl.py, as FOLDER/GROUP/NAME/train.csv and test.csv.

Most come from R's packages. The rest are read from the folder --files, and left out if they are
not in it. Those without a header are UCI's adult.csv (all 48,842 rows), abalone.csv, german.csv and
winequality-white.csv, ELENA's phoneme.csv, and Woods's mammography.csv. amazon.csv is the training
set of Kaggle's Amazon employee access. The others are as Rdatasets has them, from the R packages
AER, carData, DAAG, Ecdat, ISLR, mlmRev, modeldata, mosaicData and openintro.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from datasets import read_r_table, with_factors
from sklearn.model_selection import train_test_split


@dataclass
class Source:
    origin: str  # PACKAGE::NAME, or a file
    response: str | None = None  # None for the last column of a file with no header
    unused: tuple[str, ...] = ()
    factors: tuple[str, ...] = ()  # that are written as numbers; "*" for all, and "y" for classes


TEST_SHARE = 0.3
SET_BY_THE_RATE = (
    "grade",
    "sub_grade",
    "installment",
    "balance",
    "paid_total",
    "paid_principal",
    "paid_interest",
)
GROUPS = {
    "development": {
        "abalone": Source("abalone.csv"),
        "adult": Source("adult.csv"),
        "amazon": Source("amazon.csv", "ACTION", factors=("*",)),
        "ames": Source("modeldata::ames", "Sale_Price"),
        "concrete": Source("modeldata::concrete", "compressive_strength"),
        "credit_data": Source("modeldata::credit_data", "Status"),
        "diamonds": Source("ggplot2::diamonds", "price"),
        "hpc_data": Source("modeldata::hpc_data", "class"),
        "InstEval": Source(
            "lme4::InstEval", "y", factors=("s", "d", "studage", "lectage", "service", "dept")
        ),
        "letters": Source("mlbench::LetterRecognition", "lettr"),
        "meats": Source("modeldata::meats", "fat", ("water", "protein")),
        "pd_speech": Source("modeldata::pd_speech", "class"),
        "Sacramento": Source("modeldata::Sacramento", "price"),
        "Satellite": Source("mlbench::Satellite", "classes"),
        "Sonar": Source("mlbench::Sonar", "Class"),
        "Soybean": Source("mlbench::Soybean", "Class"),
        "spam": Source("kernlab::spam", "type"),
        "telco": Source("modeldata::wa_churn", "churn"),
        "Vehicle": Source("mlbench::Vehicle", "Class"),
        "wine": Source("winequality-white.csv"),
        "check_times": Source("modeldata::check_times", "check_time", ("package",)),
        "Chicago": Source("modeldata::Chicago", "ridership", ("date",)),
        "DNA": Source("mlbench::DNA", "Class"),
        "lending_club": Source("modeldata::lending_club", "Class"),
        "mlc_churn": Source("modeldata::mlc_churn", "churn"),
        "musk": Source("kernlab::musk", "Class", factors=("y",)),
        "nlschools": Source("MASS::nlschools", "lang", factors=("class",)),
        "phoneme": Source("phoneme.csv", factors=("y",)),
        "VerbAgg": Source("lme4::VerbAgg", "r2", ("resp",), factors=("id",)),
        "Vowel": Source("mlbench::Vowel", "Class"),
        "Caravan": Source("Caravan.csv", "Purchase"),
        "Chem97": Source("Chem97.csv", "score", ("student",), ("lea", "school")),
        "Chile": Source("Chile.csv", "vote"),
        "College": Source("College.csv", "Outstate"),
        "Computers": Source("Computers.csv", "price"),
        "CPS1988": Source("CPS1988.csv", "wage"),
        "HMDA": Source("HMDA.csv", "deny"),
        "loans": Source("loans_full_schema.csv", "interest_rate", SET_BY_THE_RATE),
        "OJ": Source("OJ.csv", "Purchase"),
        "Yogurt": Source("Yogurt.csv", "choice", factors=("id",)),
    },
    "unseen": {
        "ad_data": Source("modeldata::ad_data", "Class"),
        "bdims": Source("bdims.csv", "wgt"),
        "BEPS": Source("BEPS.csv", "vote"),
        "birds": Source("birds.csv", "effect", ("opid", "remarks", "date")),
        "cat_adoption": Source("cat_adoption.csv", "event", ("time",), ("y",)),
        "Cracker": Source("Cracker.csv", "choice", factors=("id",)),
        "email": Source("email.csv", "spam", ("time",), ("y",)),
        "german": Source("german.csv", factors=("y",)),
        "hepatic_injury": Source("hepatic_injury_qsar.csv", "class"),
        "hotel_rates": Source("hotel_rates.csv", "avg_price_per_room", ("arrival_date",)),
        "income": Source("kernlab::income", "INCOME"),
        "leaf_id": Source("leaf_id_flavia.csv", "species"),
        "mammography": Source("mammography.csv"),
        "nassCDS": Source("nassCDS.csv", "dead", ("injSeverity", "caseid")),
        "NMES1988": Source("NMES1988.csv", "visits"),
        "nycflights": Source("nycflights.csv", "arr_delay"),
        "SaratogaHouses": Source("SaratogaHouses.csv", "price"),
        "stackoverflow": Source("modeldata::stackoverflow", "Remote"),
        "star": Source("star.csv", "math", factors=("id", "sch", "tch")),
        "VietNamI": Source("VietNamI.csv", "lnhhexp", factors=("commune",)),
    },
}


def read_table(source: Source, files: Path) -> pd.DataFrame:
    if "::" in source.origin:
        table = read_r_table(*source.origin.split("::"))
    elif source.response:
        table = pd.read_csv(files / source.origin).drop(columns="rownames", errors="ignore")
        table = table.dropna(subset=source.response)
    else:
        table = pd.read_csv(files / source.origin, header=None).add_prefix("x")
    y = table.pop(source.response or table.columns[-1])
    # A predictor may be called y, as in diamonds.
    table = table.drop(columns=list(source.unused)).rename(columns={"y": "y_"}).assign(y=y)
    factors = list(table.columns if "*" in source.factors else source.factors)
    table[factors] = "c" + table[factors].astype(str)
    return table


def write_split(table: pd.DataFrame, folder: Path) -> None:
    strata = None if pd.api.types.is_numeric_dtype(table["y"]) else table["y"]
    train, test = train_test_split(table, test_size=TEST_SHARE, random_state=1, stratify=strata)
    folder.mkdir(parents=True, exist_ok=True)
    train.to_csv(folder / "train.csv", index=False)
    test.to_csv(folder / "test.csv", index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--files", type=Path, default=Path())
    parser.add_argument("--million", action="store_true", help="make only one large, made-up table")
    arguments = parser.parse_args()
    if arguments.million:
        table = with_factors(round(1e6 / (1 - TEST_SHARE)) + 1, 25, 0.2, "_")
        write_split(table, arguments.folder / "made-up" / "million")
        return
    for group, sources in GROUPS.items():
        for name, source in sources.items():
            try:
                write_split(read_table(source, arguments.files), arguments.folder / group / name)
            except FileNotFoundError as error:
                print(f"{name} is left out: there is no {error.filename}")


if __name__ == "__main__":
    main()
