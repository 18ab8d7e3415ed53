from trainer.batching import micro_batches
from trainer.checkpoint import save_checkpoint


def train(model, samples, config):
    for batch in micro_batches(samples, config.micro_batch_size):
        model(batch).backward()
    save_checkpoint(model, config.output)
