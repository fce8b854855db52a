"""What `import dhgnn_cli as dhgnn` offers: the commands' own functions, with typed results."""
