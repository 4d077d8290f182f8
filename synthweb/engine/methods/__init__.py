"""Column methods, and the array forms that they work on."""
