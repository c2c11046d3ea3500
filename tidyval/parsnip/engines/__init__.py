"""The native engines. Importing a module registers its engines."""

from tidyval.parsnip.engines import bagged, boosted, forests, glmnet, linear, rpart
