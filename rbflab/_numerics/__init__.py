"""What makes the equations fast. Nothing here changes an answer by more than round-off."""
