"""The public models and their results: names, summaries and warnings."""
