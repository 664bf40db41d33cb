import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from statrl_cli.core import plugins, registry
from statrl_cli.core.catalogue import load_components

# Through the environment, so that the commands that tests start share it.
os.environ.setdefault("STATRL_CACHE", str(Path(__file__).parent.parent / ".pytest_cache" / "kernels"))

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
load_components()


@pytest.fixture(autouse=True)
def only_our_components():
    """Whatever a test registers is gone after it."""
    before = {kind: dict(components) for kind, components in registry.components.items()}
    with np.errstate(over="ignore"):  # the generator overflows on purpose when parts run as plain Python
        yield
    if before != registry.components:
        plugins.Bundle({}, b"\x80\x04].", {"": "none"}).install()
        for kind, components in before.items():
            registry.components[kind].clear()
            registry.components[kind].update(components)
        plugins.bundle()
