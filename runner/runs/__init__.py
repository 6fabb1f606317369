"""From a spec to its result, and from a plan to a finished sweep."""
