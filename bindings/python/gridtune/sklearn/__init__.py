"""scikit-learn's searches, run by gridtune, and estimators that choose their own model."""

from ._auto import AutoClassifier, AutoRegressor
from ._search import GridSearchCV, RandomizedSearchCV

__all__ = ["AutoClassifier", "AutoRegressor", "GridSearchCV", "RandomizedSearchCV"]
