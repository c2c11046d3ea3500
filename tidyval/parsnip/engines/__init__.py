"""The native engines. Importing a module registers its engines."""

from tidyval.parsnip.engines import bagged, boosted, descent, forests, glmnet, kknn, linear, rpart
