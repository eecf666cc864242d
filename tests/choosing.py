"""The verbs that weigh the evidence for each variable, at sizes that keep a test quick."""

WAYS_TO_CHOOSE = [
    lambda model: model.select(),
    lambda model: model.average(),
    lambda model: model.stability(10),
    lambda model: model.fit_path(n_grid=8).select(),
]
