def micro_batches(samples, size):
    """Split samples into micro-batches of at most `size`."""
    return [samples[start : start + size] for start in range(0, len(samples), size)]
