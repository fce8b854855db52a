"""What belongs to the DHGNN paper alone: its figures, its table numbers, its ablation."""
