"""One room for each feature. Each hands the runtime its `ROWS`."""
