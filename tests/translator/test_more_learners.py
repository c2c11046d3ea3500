"""C50, earth, ipred and `nls`, translated, give what R gives. To record anew, R needs them all."""

import pytest

SET_UP = 'set.seed(4); cars <- mtcars[c("mpg", "wt", "hp")]; flowers <- iris[seq(1, 150, 2), ]\n'
CASES = [
    """library(C50); f <- C5.0(flowers[-5], flowers$Species, trials = 4, rules = FALSE)
       summary(f); as.numeric(c(predict(f, iris), f$size, C5imp(f)$Overall))""",
    """f <- C50::C5.0(Species ~ ., data = flowers, control = C50::C5.0Control(minCases = 9))
       round(as.numeric(predict(f, iris, type = "prob")[, 2]), 4)""",
    """library(tidymodels); f <- decision_tree() %>% set_engine("C5.0") %>%
         set_mode("classification") %>% fit(Species ~ ., flowers)
       summary(f$fit); c(f$fit$size, as.numeric(predict(f, iris)$.pred_class))""",
    """library(ipred); f <- bagging(mpg ~ ., data = cars, nbagg = 11, coob = TRUE)
       c(f$err, predict(f, cars))""",
    """library(rpart); f <- ipred::bagging(Species ~ ., flowers, nbagg = 3,
         control = rpart.control(minsplit = 2, cp = 0, xval = 0))
       as.numeric(predict(f, iris, type = "prob")[, 2])""",
    """f <- nls(mpg ~ k / wt + b, cars, start = list(k = 1, b = 0)); summary(f)
       round(as.numeric(c(coef(f), coef(summary(f))[, 2], predict(f), resid(f), AIC(f),
         deviance(f))), 4)""",
    """library(earth); f <- earth(mpg ~ ., data = cars, degree = 2); summary(f); evimp(f)
       as.numeric(c(predict(f, cars), f$rsq, evimp(f)[, "nsubsets"]))""",
    """x <- cars$wt; y <- cars$mpg; f <- nls(y ~ a * x^b, start = c(a = 40, b = -1))
       round(predict(f, data.frame(x = 2:3)), 4)""",
    """library(tidymodels); curve <- function(split) nls(mpg ~ k / wt + b, analysis(split),
         start = list(k = 1, b = 0))
       fits <- bootstraps(cars, times = 3) %>%
         mutate(model = map(splits, curve), terms = map(model, tidy))
       round(unnest(fits, terms)$estimate, 3)""",
]


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_the_translation_gives_what_r_gives(case, assert_means_the_same):
    assert_means_the_same(SET_UP, case)
