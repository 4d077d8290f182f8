"""The configure page: a list of sections, each of which edits its own part of one spec."""
