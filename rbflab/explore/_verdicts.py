"""How lessons 6 and 7 show a verdict: a sign, a word and a colour."""

from rbflab.explore._mechanism.figures import BLUE, GREEN, RED

LOOKS = {
    "equal": ("✓ equal", GREEN),
    "precision lost": ("≈ precision lost", BLUE),
    "different": ("✗ different", RED),
}
