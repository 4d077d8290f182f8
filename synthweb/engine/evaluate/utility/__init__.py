"""Whether the files give the answers that the real data gives."""
