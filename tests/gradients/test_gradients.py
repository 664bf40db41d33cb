from dataclasses import replace

import numpy as np
import pytest
from lab import agent_on, choice, column, env, feed, loops, sweep, within_error
from scipy import stats

from statrl_cli.agents.held import HeldActor
from statrl_cli.algorithms.gradient.exact_gradient import true_gradient
from statrl_cli.algorithms.gradient.sampled_gradient import sampled_gradient
from statrl_cli.envs.horizon import with_horizon
from statrl_cli.envs.random_mdp import random_mdp
from statrl_cli.exact.truth import truth_of
from statrl_cli.experience.rollout import collect
from statrl_cli.kernel.cache import plain
from statrl_cli.kernel.random import unseeded
from statrl_cli.learning.context import Context
from statrl_cli.learning.estimate import Trial
from statrl_cli.policies.actors import actor_for

UNEVEN = random_mdp(4, 3, 2, fewest_actions=2, ending=0.3, seed=1)
PROBLEMS = {"discounted": replace(UNEVEN, gamma=0.7), "horizon": with_horizon(replace(UNEVEN, gamma=1.0), 3)}


@pytest.mark.parametrize(("discount_updates", "second"), [(True, 2), (False, 4)])
def test_reinforce_by_hand(discount_updates, second):
    agent = agent_on(
        loops(2, 2, gamma=0.5), type="reinforce", actor="table", alpha=1, discount_updates=discount_updates
    )
    feed(agent, [(0, 0, 2.0), (1, 0, 8.0)])
    assert agent.actor.function.weights.tolist() == [3, -3, second, -second]


def test_baselines_by_hand():
    given = agent_on(loops(1, 2), type="reinforce", actor="table", alpha=1, baseline=6)
    learned = agent_on(
        loops(1, 2),
        type="reinforce",
        actor="table",
        alpha=1,
        critic={"type": "table", "initial": 6},
        critic_alpha=0.5,
    )
    for agent in (given, learned):
        feed(agent, [(0, 0, 2.0)])
        assert agent.actor.function.weights.tolist() == [-2, 2]
    assert learned.baseline.value(0) == 4


def test_a_baseline_given_by_state():
    agent = agent_on(loops(2, 2), type="reinforce", actor="table", alpha=1, baseline={"1": 10})
    feed(agent, [(0, 0, 2.0), (1, 0, 8.0)])
    assert agent.actor.function.weights.tolist() == [5, -5, -1, 1]


def test_an_episodes_terms_can_be_summed_at_one_theta():
    agent = agent_on(loops(1, 2), type="reinforce", actor="table", alpha=1, update="episode")
    for _ in range(2):
        agent.actor.function.weights[:] = 0
        feed(agent, [(0, 0, 2.0), (0, 0, 8.0)])
        assert agent.actor.function.weights.tolist() == [9, -9]


def test_actor_critic_by_hand():
    agent = agent_on(
        loops(2, 2, gamma=0.5),
        type="actor_critic",
        actor="table",
        critic={"type": "table", "initial": 2},
        alpha=1,
        critic_alpha=0.5,
        discount_updates=True,
    )
    feed(agent, [(0, 0, 3.0), (1, 1, 6.0)])
    assert agent.baseline.v.function.weights.tolist() == [3, 4]
    assert agent.actor.function.weights.tolist() == [1, -1, -1, 1]


def finite_differences(weights, measure, step):
    slopes = np.zeros(len(weights))
    for k in np.flatnonzero(np.isfinite(weights) & (weights != 0)):
        kept, heights = weights[k], []
        for weights[k] in (kept + step, kept - step):
            heights.append(measure())
        weights[k], slopes[k] = kept, (heights[0] - heights[1]) / (2 * step)
    return slopes


def scatter(function, seed=0):
    """Random weights, but for missing actions and a network's padding."""
    noise = np.random.default_rng(seed).normal(size=len(function.weights))
    start = getattr(function, "head", 0)
    function.weights[start:] += noise[start:]


@pytest.mark.parametrize(
    ("problem", "value", "state", "action"),
    [
        (UNEVEN, "table", 1, 1),
        (UNEVEN, "linear", 2, 0),
        (env("short_corridor"), "linear", 0, 1),
        (env("cart_pole"), {"type": "mlp", "hidden": [16]}, (0.1, -0.4, 0.05, 0.3), 1),
        (env("lqr"), "linear", (1.0, -2.0), (0.3, 0.8)),
        (env("lqr"), {"type": "mlp", "hidden": [16]}, (1.0, -2.0), (0.3, 0.8)),
    ],
)
def test_scores_match_finite_differences(problem, value, state, action):
    actor = plain(actor_for(Context(problem), choice("value", value), 0.7, True))
    actor.prepare(unseeded())
    scatter(actor.function)

    weights, score = actor.function.weights, actor.new_vector()

    def log_probability():
        actor.ascend(score, 0.0, 0.0)  # forgets what it has cached
        if problem.actions is not None:
            return np.log(actor.values(state).at(action))
        mean = actor.function.values(state).cells[:2]
        return stats.norm.logpdf(action, mean, np.exp(float(weights[-1]))).sum()

    single = weights.dtype == np.float32
    slopes = finite_differences(weights, log_probability, 1e-3 if single else 1e-6)
    assert log_probability() == pytest.approx(actor.log_probability(state, action))
    actor.score_into(score, state, action, 1.0)
    assert slopes.any()
    assert score.cells == pytest.approx(slopes, abs=2e-3 * np.abs(slopes).max() if single else 1e-6)


@pytest.mark.parametrize("preferences", [[1e4, -1e4], [-1e4, 1e4, -np.inf]])
def test_softmax_stays_finite_at_extreme_preferences(preferences):
    actor = agent_on(loops(1, len(preferences)), type="reinforce", actor="table").actor
    actor.function.weights[:] = preferences
    assert actor.values(0).cells.tolist() == [value == 1e4 for value in preferences]
    actor.ascend_score(0, int(np.argmin(preferences[:2])), 1.0, 1.0)
    assert np.isfinite(actor.function.weights[:2]).all()


def held_on(problem, value="table"):
    context = Context(problem)
    held = HeldActor(context, actor_for(context, choice("value", value)), Trial(0, 0))
    scatter(held.actor.function)
    return held


@pytest.mark.parametrize(
    ("kind", "value"), [("discounted", "table"), ("horizon", "table"), ("discounted", "linear")]
)
def test_the_exact_gradient_matches_finite_differences_of_the_exact_value(kind, value):
    held, truth = held_on(PROBLEMS[kind], value), truth_of(PROBLEMS[kind])

    def start_value():
        return truth.model.start @ truth.values(held.policy())

    slopes = finite_differences(held.actor.function.weights, start_value, 1e-6)
    assert np.abs(slopes).max() > 0.01
    assert true_gradient(held) == pytest.approx(slopes, abs=1e-7)


def test_the_corridor_gradient_is_the_closed_form():
    context = Context(env("short_corridor"))
    actor = actor_for(context, choice("value", {"type": "linear", "initial": [np.log(19), 0]}))
    held = HeldActor(context, actor, Trial(0, 0))
    assert true_gradient(held) == pytest.approx([-75.895, 75.895], abs=1e-3)


@pytest.mark.parametrize("kind", PROBLEMS)
@pytest.mark.parametrize(
    "estimator", ["whole_return", "reward_to_go", "baseline", "q", "advantage", "log_linear"]
)
def test_every_estimator_is_unbiased(kind, estimator):
    held, estimates = held_on(PROBLEMS[kind]), []
    exact = true_gradient(held)
    for draw in range(40):
        moves = collect(held.context, held.actor, 0, 0, episodes=3000, draw=draw)
        estimates.append(
            sampled_gradient(held, estimator, moves, np.sqrt if estimator == "baseline" else None)
        )
    assert within_error(estimates, exact)
    assert not within_error(estimates, 0 * exact)


def test_the_baseline_is_fitted_to_other_trajectories_than_it_is_used_on():
    """A table fitted to the one trajectory itself would cancel its returns, and every estimate would be 0."""
    agent = {"type": "policy_gradient", "actor": "table", "critic": "table", "alpha": 0}
    agents = {"pg": {**agent, "trajectories": 1, "critic_trajectories": 1}}
    metrics = ["gradient_bias", "gradient_variance"]
    results = sweep(
        jit=False, env="random_mdp", horizon=3, agents=agents, runs=1, iterations=100, metrics=metrics
    )
    bias, variance = (column(results["curves"], metric=name)[-1] for name in metrics)
    assert bias < variance / 20  # an unbiased mean of 100 leaves variance / 100


def test_bias_and_variance_metrics():
    agent = {"type": "policy_gradient", "estimator": "reward_to_go", "actor": "table", "alpha": 0}
    metrics = ["gradient_error", "gradient_bias", "gradient_variance"]
    results = sweep(
        env="random_mdp", horizon=3, agents={"pg": agent}, runs=1, iterations=100, metrics=metrics
    )
    errors, bias, variance = (column(results["curves"], metric=name) for name in metrics)
    assert bias[-1] + variance[-1] * 99 / 100 == pytest.approx(errors.mean())
    assert bias[-1] < variance[-1] / 20


def test_a_gaussian_learns_its_sigma_down_where_noise_only_costs():
    agent = agent_on(env("lqr"), type="reinforce", learn_sigma=True, alpha=0.01)
    feed(agent, [((0.0, 0.0), (2.0, 2.0), -4.0)])
    assert agent.actor.log_sigma() == pytest.approx(0.01 * -4 * (8 - 2))
