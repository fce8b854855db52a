"""Several models, blended on validation."""
