EXAMPLES = {
    ("rand_forest", "ranger"): {"trees": 20},
    # As in R, a tied vote is settled by a draw, which depends on the rows before it.
    ("rand_forest", "randomForest"): {"trees": 21},
}
