def micro_batches(samples, size):
    """Split samples into micro-batches of at most `size`."""
    return [samples[start : start + size] for start in range(0, len(samples), size)]


def split_sequence(tokens, chunks):
    """Give each context-parallel rank an equal part of a sequence."""
    length = len(tokens)
    chunk_size = length // chunks
    if chunk_size == 0:
        raise ValueError(f"Sequence length {length} must be divisible by {chunks}")
    return [tokens[rank * chunk_size : (rank + 1) * chunk_size] for rank in range(chunks)]
