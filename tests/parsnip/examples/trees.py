EXAMPLES = {
    ("rand_forest", "ranger"): {"trees": 20},
    ("rand_forest", "randomForest"): {"trees": 20},
}
