"""All that predicting and saving need, with none of the training data."""
