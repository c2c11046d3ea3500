EXAMPLES = {
    ("boost_tree", "lightgbm"): {"trees": 20, "min_n": 5},
    ("mars", "earth"): {"num_terms": 3},
    ("bag_mars", "earth"): {"num_terms": 3, "times": 3},
}
