"""`python -m statrl_cli` is `statrl`."""

from statrl_cli.cli.main import main

main()
