"""The one parser of R, which serves formulas, expressions in steps and the translator."""
