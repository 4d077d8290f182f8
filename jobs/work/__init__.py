"""What runs in the engine process: a function for each kind of job. It has no database."""
