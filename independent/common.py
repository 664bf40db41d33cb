"""What the programs share. Their arrays have a row for each run."""

import numpy as np

rng = np.random.default_rng(2018)


def epsilon_greedy(values, epsilon):
    """An action for each row, with ties broken at random."""
    allowed = (values == values.max(axis=1, keepdims=True)) | (rng.random((len(values), 1)) < epsilon)
    return (allowed * rng.random(values.shape)).argmax(axis=1)


def show(name, samples):
    print(f"{name}: {np.mean(samples):.5g} +- {np.std(samples) / np.sqrt(len(samples)):.2g}", flush=True)
