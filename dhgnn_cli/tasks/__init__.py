"""What is learnt and how it is scored: splits, targets and metrics. Nothing here needs torch."""
