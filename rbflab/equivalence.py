"""Where the pickled reports of releases before 2.0.0 look for their classes."""

from rbflab.absorption.equivalence import Comparison, Equivalence  # noqa: F401
