#!/usr/bin/env python3
"""Runs scikit-learn's checks on AutoClassifier and AutoRegressor as they come. It takes a minute.

The package's own tests run the same checks with quicker models in place of "auto".
"""

import warnings

from sklearn.utils.estimator_checks import check_estimator

from gridtune import GridtuneWarning
from gridtune.sklearn import AutoClassifier, AutoRegressor

warnings.simplefilter("ignore", GridtuneWarning)
for estimator in (AutoClassifier(), AutoRegressor()):
    statuses = [check["status"] for check in check_estimator(estimator)]
    print(f"{estimator}: {statuses.count('passed')} passed, {statuses.count('skipped')} skipped")
