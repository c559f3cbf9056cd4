"""The map of the plane that this lesson's pictures share."""

from rbflab.explore._maps import Square

SQUARE = Square(edge=4.0, steps=110)
