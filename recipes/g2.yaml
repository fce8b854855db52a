format: 1
recipe: tuned
datasets: [chameleon, chameleon-filtered, squirrel, squirrel-filtered, cora-ml, citeseer-full]
task: node
origin: None are published for these graphs; these are the authors' defaults for Wisconsin, narrower
  and with exponent 2.
direction: in
gate_direction: out
hidden: 64
layers: 6
input_dropout: 0.5
dropout: 0.1
lr: 0.003
weight_decay: 0.01
epochs: 200
