"""Features and networks against JAX, and LSTD's growth with the number of features."""

from collections.abc import Iterator

from benchmarks.timing import Row, jax_rate, step_rate


def actor_critic(hidden: list[int]) -> float:
    network = {
        "type": "mlp",
        "hidden": hidden,
        "features": {"type": "inputs", "scale": [1, 1, 1, 1]},
        "spread": 1,
    }
    agent = {"type": "actor_critic", "actor": network, "critic": network, "alpha": 1e-4, "critic_alpha": 1e-4}
    return step_rate({"env": "cart_pole", "agents": [agent], "runs": 100, "steps": 40_000})


def lstd(features: int) -> float:
    env = {"type": "random_mdp", "states": 500, "features": features}
    spec = {"env": env, "agents": [{"type": "lstd", "solve": "incremental"}], "metrics": ["reward"]}
    return step_rate({**spec, "runs": 1, "steps": 400_000_000 // features**2})


def measure() -> Iterator[Row]:
    sarsa = {
        "type": "sarsa",
        "alpha": 0.5 / 8,
        "epsilon": 0,
        "value": {"type": "linear", "features": "tiles"},
    }
    rates = {
        "mountain_car": step_rate({"env": "mountain_car", "agents": [sarsa], "runs": 1000, "steps": 20_000}),
        "cart_pole": actor_critic([32]),
    }
    for task, ours in rates.items():
        yield f"{task}, million steps a CPU second", ours / 1e6, ""
        if jax := jax_rate(task):
            yield f"{task} over JAX's {jax / 1e6:.1f} million", ours / jax, "at least 3"
    for hidden in ([128], [32, 32]):
        yield (
            f"cart_pole with hidden layers {hidden}, million steps a CPU second",
            actor_critic(hidden) / 1e6,
            "",
        )
    for features in (32, 64, 128):
        yield (
            f"incremental LSTD, the cost of {2 * features} features over {features}",
            lstd(features) / lstd(2 * features),
            "about 4",
        )
