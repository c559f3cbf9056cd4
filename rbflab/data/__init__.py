"""Loaders for the course's data and for your own."""

from rbflab.data._idx import load_idx, load_mnist
from rbflab.data._table import load_csv, load_penguins

__all__ = ["load_csv", "load_idx", "load_mnist", "load_penguins"]
