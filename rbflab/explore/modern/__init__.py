"""Lesson 11: Gaussian processes, attention and double descent."""

from rbflab.explore.modern._attention import KEYS_QUESTION, attention_explorer
from rbflab.explore.modern._descent import DESCENT_QUESTION, descent_explorer
from rbflab.explore.modern._landscapes import show_landscapes
from rbflab.explore.modern._survey import SURVEY_QUESTION, survey_explorer
from rbflab.explore.modern._terrain import show_maps, terrain
