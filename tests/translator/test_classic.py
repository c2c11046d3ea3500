"""Each function of R's modelling packages, translated, gives what R gives.

To record R's answers anew, R also needs the packages car, gam, gbm, leaps, ROCR and tree.
"""

import pytest

SET_UP = """
set.seed(4)
cars <- mtcars[c("mpg", "wt", "hp", "qsec")]
flowers <- iris[seq(1, 150, 3), ]
line <- lm(mpg ~ wt + hp, cars)
"""

CASES = [
    "mean((cars$mpg - model.matrix(mpg ~ wt + hp, cars) %*% coef(line))^2)",
    "unname(coef(lm(mpg ~ cbind(wt, wt^2, wt^3), cars)))",
    "library(splines); as.numeric(c(attr(bs(cars$wt, df = 6), 'knots'), "
    "attr(ns(cars$hp, df = 4), 'knots')))",
    "p <- predict(loess(mpg ~ wt, cars), data.frame(wt = 2:3), se = TRUE); "
    "as.numeric(p$fit + p$se.fit)",
    "c(shapiro.test(cars$wt)$p.value, fisher.test(table(mtcars$am, mtcars$vs))$p.value)",
    "c(kruskal.test(mpg ~ cyl, data = mtcars)$p.value, prop.test(c(15, 25), c(50, 50))$p.value)",
    "library(cluster); m <- pam(cars, 3); s <- silhouette(m$clustering, dist(cars)); "
    "c(m$silinfo$avg.width, mean(s[, 3]), m$id.med)",
    "p <- princomp(cars, cor = TRUE); as.numeric(c(p$sdev, p$scores[2, 1], p$loadings[2, 2]))",
    "MASS::lda(Species ~ ., flowers, CV = TRUE)$class",
    "as.numeric(c(rstandard(line), rstudent(line), cooks.distance(line), dffits(line)))",
    "c(dfbetas(line)[2, 'wt'], vcov(line)['wt', 'hp'], car::vif(line)[['wt']], sigma(line))",
    "coef(step(lm(mpg ~ ., cars), trace = 0))",
    "coef(MASS::stepAIC(lm(mpg ~ ., cars), direction = 'both', trace = FALSE))",
    "c(t.test(mpg ~ am, data = mtcars)$p.value, cor.test(cars$wt, cars$qsec)$p.value)",
    "chisq.test(table(mtcars$am, mtcars$vs))$p.value",
    "a <- aov(Sepal.Width ~ Species, flowers); TukeyHSD(a)$Species[2, 'diff']",
    "p <- prcomp(cars, scale. = TRUE); as.numeric(c(p$sdev, p$x[2, 1], p$rotation[2, 2]))",
    "c(kmeans(cars, 2, nstart = 2)$tot.withinss, max(cutree(hclust(dist(cars)), h = 50)))",
    "hclust(as.dist(1 - cor(cars)), method = 'average')$height",
    "as.numeric(predict(loess(mpg ~ wt, cars, span = 0.9), data.frame(wt = 2:3)))",
    "predict(smooth.spline(cars$wt, cars$mpg, spar = 0.9), 2:3)$y",
    "library(MASS); f <- lda(Species ~ ., flowers); as.numeric(predict(f, flowers)$posterior[, 2])",
    "library(MASS); f <- qda(Species ~ ., flowers); predict(f, flowers)$class",
    "MASS::mvrnorm(2, c(0, 1), diag(2))",
    "library(class); k <- knn(iris[1:4], flowers[1:4], iris$Species, 9, prob = TRUE); "
    "c(attr(k, 'prob'), sum(k == flowers$Species))",
    "class::knn.cv(flowers[1:4], flowers$Species, k = 3)",
    "library(e1071); f <- naiveBayes(Species ~ ., flowers); predict(f, flowers, type = 'raw')[, 2]",
    """library(e1071); f <- svm(Species ~ ., flowers, probability = TRUE, decision.values = TRUE)
       p <- predict(f, flowers, probability = TRUE)
       d <- attributes(predict(f, flowers, decision.values = TRUE))$decision.values
       c(sum(p == flowers$Species), sum(attr(p, "probabilities")[, 2] > 0.5), sum(d[, 3] > 0))""",
    """library(e1071); control <- tune.control(cross = 3)
       tune(svm, Species ~ ., data = flowers, ranges = list(cost = c(0.1, 1)),
            tunecontrol = control)$best.performance""",
    "library(kernlab); f <- ksvm(Species ~ ., data = flowers, kpar = list(sigma = 1)); "
    "predict(f, flowers)",
    "library(nnet); f <- multinom(cyl ~ qsec, mtcars, trace = FALSE); sum(predict(f, mtcars) == 8)",
    "library(nnet); nnet(Species ~ ., flowers, size = 1, maxit = 5, trace = FALSE)$value",
    """library(glmnet); x <- model.matrix(mpg ~ ., cars)[, -1]
       f <- cv.glmnet(x, cars$mpg, nfolds = 3); g <- glmnet(x, cars$mpg)
       c(f$lambda.min, sum(g$beta[, 9] != 0), sum(coef(g)[, 9] != 0))""",
    """library(pls); x <- model.matrix(mpg ~ ., cars)[, -1]; y <- cars$mpg
       f <- pcr(y ~ x, scale = TRUE, ncomp = 2); g <- plsr(mpg ~ ., data = cars)
       c(sum(predict(f, x[1:3, ], ncomp = 2)), explvar(g)[[1]])""",
    "library(leaps); f <- regsubsets(mpg ~ ., cars); c(coef(f, 1)[[2]], summary(f)$cp)",
    """library(boot); b <- boot(cars, function(d, i) mean(d$mpg[i]), 50)
       c(b$t0, sd(b$t), cv.glm(cars, glm(mpg ~ wt, data = cars), K = 4)$delta)""",
    """library(rpart); f <- prune(rpart(Species ~ ., flowers, minsplit = 4), cp = 0.1)
       as.numeric(predict(f, flowers, type = "prob")[, 2])""",
    """library(tree); f <- tree(Species ~ ., iris); p <- prune.misclass(f, best = 3)
       c(cv.tree(f, FUN = prune.misclass)$dev, prune.tree(f)$dev, summary(p)$size)""",
    """library(randomForest); f <- randomForest(Species ~ ., flowers, ntree = 9)
       as.numeric(c(predict(f, flowers, type = "prob")[, 2], importance(f)[, 1]))""",
    "library(ranger); predict(ranger(mpg ~ ., cars, num.trees = 9), cars)$predictions",
    """library(gbm)
       f <- gbm(Sepal.Length ~ ., "gaussian", iris, n.trees = 9, cv.folds = 2, n.cores = 1)
       c(gbm.perf(f, plot.it = FALSE, method = "cv"), predict(f, flowers, n.trees = 9),
         summary(f, plotit = FALSE)$rel.inf)""",
    "library(gam); as.numeric(predict(gam(mpg ~ lo(wt), data = cars), cars))",
    "library(pROC); r <- roc(mtcars$am, mtcars$mpg); c(as.numeric(auc(r)), ci.auc(r)[1])",
    "library(ROCR); performance(prediction(cars$mpg, mtcars$am), 'auc')@y.values[[1]]",
    "library(caret); c(RMSE(cars$wt, cars$mpg), MAE(cars$wt, cars$mpg), R2(cars$wt, cars$mpg))",
]


@pytest.mark.filterwarnings("ignore::tidyval.TidyvalWarning")
@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_the_translation_gives_what_r_gives(case, assert_means_the_same):
    assert_means_the_same(SET_UP, case)
