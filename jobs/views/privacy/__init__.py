"""The agency's side of privacy."""
