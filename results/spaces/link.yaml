hidden: [64, 128]
layers: [1, 2, 3]
