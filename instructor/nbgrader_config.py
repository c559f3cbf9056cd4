"""Settings for running nbgrader's own commands in this folder. `rbflab grade` does not need them."""

c = get_config()  # noqa: F821

# Mark schemes sit in the questions' cells, so that the formgrader shows each beside its answer.
c.ClearMarkScheme.enforce_metadata = False
