micro_batch_size: 8
output: checkpoints/last.pt
optimizer:
  lr: 1e-4
  weight_decay: 0.01
