"""Users' edge and node tables, turned into graphs."""
