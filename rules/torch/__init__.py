"""Rules about PyTorch and distributed training."""
