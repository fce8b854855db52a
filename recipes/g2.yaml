format: 1
recipe: tuned
datasets: [chameleon, chameleon-filtered, squirrel, squirrel-filtered]
task: node
origin: None are published for these graphs; these came from a short search by validation accuracy
  on split 0 of Chameleon.
direction: out
gate_direction: out
hidden: 64
layers: 6
input_dropout: 0.8
dropout: 0.5
lr: 0.01
weight_decay: 0.001
---
format: 1
recipe: tuned
datasets: [cora-ml, citeseer-full]
task: node
origin: None are published for this graph and task, so these are ordinary values, not searched.
direction: undirected
gate_direction: undirected
hidden: 64
layers: 4
input_dropout: 0.5
dropout: 0.5
lr: 0.01
weight_decay: 0.001
