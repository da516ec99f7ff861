"""Tokens as dollars, from the price list that ships with genai-prices. Nothing is fetched."""

from collections.abc import Mapping

lazy from genai_prices import (
    Usage,  # a fifth of a second, so only where there are tokens
    calc_price,  # a fifth of a second, so only where there are tokens
)

from seats.agents.makers import maker

_PROVIDERS = {"moonshot": "moonshotai", "xai": "x-ai"}  # where the price list has another name for a maker


def price(model: str | None, provider: str, **tokens: int) -> float | None:
    """The list price of one request, or None for an unknown model. `input_tokens` includes cached ones."""
    try:
        return float(calc_price(Usage(**tokens), model or "", provider_id=provider).total_price)
    except LookupError, ValueError:
        return None


def total(costs: list[float | None]) -> float | None:
    """A sum with an unknown part is unknown."""
    known = [cost for cost in costs if cost is not None]
    return sum(known, 0.0) if len(known) == len(costs) else None


def price_by_name(model: str | None, tokens: Mapping[str, int]) -> float | None:
    """At its maker's list price, for a model under the name that some CLI or host gives it."""
    vendor = maker(model)
    if not (model and vendor):
        return None
    name = model.rpartition("/")[2].removeprefix("custom:").rpartition(f"{vendor}.")[2]
    return price(name, _PROVIDERS.get(vendor, vendor), **tokens)


def listed(model: str | None) -> bool:
    return price_by_name(model, tokens(1, 0, 0, 1)) is not None


def tokens(new: int, read: int, written: int, output: int) -> dict[str, int]:
    """As `price` takes them, from the input that was new, read from the cache and written to it."""
    return {
        "input_tokens": new + read + written,
        "cache_read_tokens": read,
        "cache_write_tokens": written,
        "output_tokens": output,
    }
