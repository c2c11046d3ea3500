"""The native engines. Importing a module registers its engines."""

from tidyval.parsnip.engines import (
    bagged,
    boosted,
    descent,
    discriminant,
    forests,
    glmnet,
    kernlab,
    kknn,
    linear,
    naive_bayes,
    nnet,
    null,
    rpart,
    survival,
)
