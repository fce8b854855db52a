hidden: [64, 128]
layers: [2, 3, 4]
