"""tidyval beside R and scikit-learn, in one run: `python -m benchmarks`."""
