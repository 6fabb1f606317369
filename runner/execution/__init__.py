"""From jobs to results, and from results to the store."""
