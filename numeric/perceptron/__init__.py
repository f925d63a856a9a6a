"""The perceptron on a table, beside the least mistake bound that any separator gives."""
