"""What refuses bad input, and what warns. Nothing here changes an answer."""
