"""From a spec and a table to a validated plan: what each column is, and the rules it keeps."""
