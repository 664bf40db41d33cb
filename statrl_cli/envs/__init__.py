"""Problems. A finite one is an outcome table that both the simulator and the solvers read."""
