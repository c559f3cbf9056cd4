"""The maths of the rbflab course."""
