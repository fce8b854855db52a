"""Files that are not plain tables: whole graphs, and tables in another wrapping."""
