"""From a recipe, a split and a seed to a run record."""
