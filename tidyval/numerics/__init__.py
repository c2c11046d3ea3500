"""Trees, neighbours, least squares, bases and sums: arrays in, arrays out."""
