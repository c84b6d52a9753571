"""One module for each kind of model. Each has a `Recipe`, and `make_task(recipe, data)` for the loop."""
