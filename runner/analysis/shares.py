"""A share as a percentage that does not mislead."""


def percent(share: float, decimals: int = 1) -> str:
    """Only none is 0% and only all is 100%. A share close to either gets more decimals."""
    if share in (0, 1):
        return f"{share:.0%}"
    while round(100 * share, decimals) in (0, 100) and decimals < 15:
        decimals += 1
    return f"{100 * share:.{decimals}f}%"
