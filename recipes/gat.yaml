format: 1
recipe: tuned
datasets: [chameleon, chameleon-filtered, squirrel, squirrel-filtered]
task: node
origin: The settings that GGCN's authors give this model on Chameleon and Squirrel.
normalise_features: true
direction: out
hidden: 8
heads: 8
dropout: 0.6
attention_dropout: 0.6
lr: 0.005
weight_decay: 5.0e-5
---
format: 1
recipe: tuned
datasets: [cora-ml, citeseer-full]
task: node
origin: The settings that GGCN's authors give this model on Cora.
normalise_features: true
direction: out
hidden: 8
heads: 8
dropout: 0.6
attention_dropout: 0.6
lr: 0.005
weight_decay: 5.0e-4
---
format: 1
recipe: tuned
datasets: [chameleon, chameleon-filtered, squirrel, squirrel-filtered, cora-ml, citeseer-full]
task: link
origin: None are published for this graph and task, so these are ordinary values, not searched.
direction: out
hidden: 32
heads: 4
attention_dropout: 0
dropout: 0.2
lr: 0.01
weight_decay: 0
---
format: 1
recipe: undirected
task: node
origin: Ordinary values on the graph with every edge made two-way, not searched.
direction: undirected
hidden: 8
heads: 8
dropout: 0.5
attention_dropout: 0.5
lr: 0.005
weight_decay: 5.0e-4
---
format: 1
recipe: undirected
task: link
origin: Ordinary values on the graph with every edge made two-way, not searched.
direction: undirected
hidden: 32
heads: 4
attention_dropout: 0
dropout: 0.2
lr: 0.01
weight_decay: 0
