defaults:
  - base
  - _self_

micro_batch_size: 2
optimizer:
  lr: 0.0001
  weight_decay: 0.1
