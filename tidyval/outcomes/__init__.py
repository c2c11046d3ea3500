"""The kinds of outcome, their predictions, and the predictors that an engine reads."""
