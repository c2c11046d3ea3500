"""The native engines. Importing a module registers its engines."""

from tidyval.parsnip.engines import (
    bagged,
    bagged_earth,
    boosted,
    ctree,
    descent,
    discriminant,
    earth,
    forests,
    glmnet,
    kernlab,
    kknn,
    light_boosted,
    linear,
    mgcv,
    naive_bayes,
    naive_bayes_package,
    nnet,
    null,
    rpart,
    survival,
)
