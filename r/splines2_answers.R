# Writes the answers for step_spline_natural() and step_spline_b(). They need splines2, which
# conda-forge does not build for the R of environment.yml, so run this from the project's root in:
#   micromamba create -n splines2 -c conda-forge r-base=4.5 r-recipes r-splines2
library(recipes)

train <- data.frame(smooth = (1:30)^1.5, tied = pmax(1:30, 14))
new <- data.frame(smooth = c(-5, 1, 40, NA, 30^1.5, 170), tied = c(10, 14, 17.5, NA, 30, 33))
cases <- list(
  natural = \(rec) step_spline_natural(rec, smooth),
  natural_2 = \(rec) step_spline_natural(rec, smooth, deg_free = 2),
  natural_line = \(rec) step_spline_natural(rec, smooth, deg_free = 2, complete_set = TRUE),
  natural_tied = \(rec) step_spline_natural(rec, tied, deg_free = 4, complete_set = TRUE),
  natural_knots = \(rec) step_spline_natural(
    rec, smooth, options = list(knots = c(20, 50), Boundary.knots = c(5, 150))
  ),
  b = \(rec) step_spline_b(rec, smooth),
  b_tied = \(rec) step_spline_b(rec, tied, deg_free = 6, degree = 2, complete_set = TRUE),
  b_steps = \(rec) step_spline_b(rec, smooth, deg_free = 3, degree = 0)
)
answers <- lapply(names(cases), function(case) {
  baked <- suppressWarnings(bake(prep(cases[[case]](recipe(~., train))), new))[-1]
  data.frame(case, column = rep(names(baked), each = nrow(new)), value = unlist(baked))
})
write.csv(do.call(rbind, answers), "tests/recipes/steps/recordings/splines2.csv",
          row.names = FALSE, quote = FALSE, na = "")
