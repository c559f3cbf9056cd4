"""The maths of the rbflab course. Read any of it in a notebook with `??`, as in `kmeans??`."""

from rbflab._checks.diagnosis import KernelWarning
from rbflab.absorption import absorb
from rbflab.absorption.equivalence import check_equivalence
from rbflab.clustering import kmeans, kmeans_per_class
from rbflab.data import load_csv, load_idx, load_mnist, load_penguins
from rbflab.features import StrokeFeatures, deskew, stroke_directions
from rbflab.gaussian import Kernels, estimate_kernels
from rbflab.layer import GaussianLayer, principal_axes
from rbflab.mlp import MLP
from rbflab.network import GaussianClassifier, RBFNetwork, RBFRegressor
from rbflab.readout import least_squares, logistic, normal_equations
from rbflab.recipes import recipe

__all__ = [
    "GaussianClassifier",
    "GaussianLayer",
    "KernelWarning",
    "Kernels",
    "MLP",
    "RBFNetwork",
    "RBFRegressor",
    "StrokeFeatures",
    "absorb",
    "check_equivalence",
    "deskew",
    "estimate_kernels",
    "kmeans",
    "kmeans_per_class",
    "least_squares",
    "load_csv",
    "load_idx",
    "load_mnist",
    "load_penguins",
    "logistic",
    "normal_equations",
    "principal_axes",
    "recipe",
    "stroke_directions",
]
