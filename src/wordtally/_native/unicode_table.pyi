RUNS: bytes
