"""The parameters that fitted agents share."""

from typing import Annotated, Literal

from pydantic import Field

from statrl_cli.core.parameters import Count, Flag, Positive, Whole
from statrl_cli.core.registry import Doc

Method = Literal["iterative", "direct", "fixed_point"]
Trajectories = Annotated[
    Count | None,
    Doc("N, the episodes to simulate, unless the spec's budget is episodes or steps; by default 100"),
]
Transitions = Annotated[
    Count | None,
    Doc("the steps to simulate, in place of episodes; by default 10,000 where episodes never end"),
]
ExploringStarts = Annotated[Flag, Doc("begin each episode in a uniformly random state, and for Q action")]
Time = Annotated[
    Literal["in_state", "per_step", "ignored"],
    Doc("with a horizon: one model with time in the state, a model for each step, or one that ignores time"),
]
UnseenActions = Annotated[
    Literal["avoid", "allow"],
    Doc("whether values may rest on an action that the data never takes in that state, as the lecture's do"),
]
Rounds = Annotated[
    Count | None,
    Doc(
        "the most rounds, unless the spec has `iterations`; by default 50 for networks and trees, else ample"
    ),
]
Tolerance = Annotated[Positive, Doc("converged once no target moves by this share of its size")]
Resamples = Annotated[
    Annotated[Whole, Field(le=1_000_000)] | None,
    Doc("with a log, the refits behind a value's interval; 0 for none; by default 200 if they are quick"),
]
