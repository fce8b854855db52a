format: 1
recipe: tuned
datasets: [chameleon, chameleon-filtered, squirrel, squirrel-filtered]
task: node
origin: The settings that GGCN's authors give this model on Chameleon and Squirrel.
normalise_features: true
direction: out
hidden: 16
dropout: 0.5
lr: 0.01
weight_decay: 5.0e-5
---
format: 1
recipe: tuned
datasets: [cora-ml, citeseer-full]
task: node
origin: The settings that GGCN's authors give this model on Cora.
normalise_features: true
direction: out
hidden: 16
dropout: 0.5
lr: 0.01
weight_decay: 5.0e-4
---
format: 1
recipe: tuned
datasets: [chameleon, chameleon-filtered, squirrel, squirrel-filtered, cora-ml, citeseer-full]
task: link
origin: None are published for this graph and task, so these are ordinary values, not searched.
direction: out
hidden: 128
dropout: 0.2
lr: 0.01
weight_decay: 0
---
format: 1
recipe: undirected
task: node
origin: Ordinary values on the graph with every edge made two-way, not searched.
direction: undirected
hidden: 64
dropout: 0.5
lr: 0.01
weight_decay: 5.0e-4
---
format: 1
recipe: undirected
task: link
origin: Ordinary values on the graph with every edge made two-way, not searched.
direction: undirected
hidden: 128
dropout: 0.2
lr: 0.01
weight_decay: 0
