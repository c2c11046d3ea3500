EXAMPLES = {("mlp", "nnet"): {"hidden_units": 2, "penalty": 0.1}}
