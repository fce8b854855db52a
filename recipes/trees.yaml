format: 1
recipe: auto
task: link
origin: Chosen on the validation sets of bitcoin-otc (splits 0 to 2, by time) and cora-ml (split 0).
shrinkage: 0.08
leaves: 16
leaf_size: 10
column_share: 0.25
random_cuts: false
---
format: 1
recipe: own-columns
task: node
origin: The defaults without the graph, as the reference for what the graph adds.
graph: false
