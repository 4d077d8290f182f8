"""What an intruder who holds every file could learn about a person."""
