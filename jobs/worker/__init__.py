"""The worker's side of the queue: claiming steps, running them in engines, and sweeping up."""
