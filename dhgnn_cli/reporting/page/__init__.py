"""A report as one self-contained HTML page, for a reader who has not seen the tool."""
