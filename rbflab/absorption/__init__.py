"""Fold a model's scaling into its weights, so that it works on raw values.

Read rules.py first. models.py applies the rules to what parts.py and pipelines.py have taken apart.
equivalence.py judges the result, from the signals of signals.py and the allowances of round_off.py.
"""

from rbflab.absorption.models import absorb
from rbflab.absorption.rules import absorb_binary_input, absorb_binary_output, absorb_input, absorb_output

__all__ = ["absorb", "absorb_binary_input", "absorb_binary_output", "absorb_input", "absorb_output"]
