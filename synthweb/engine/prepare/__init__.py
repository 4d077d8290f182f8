"""Build a kernel from several tables by a recipe. `recipe` and `report` are light to import."""
