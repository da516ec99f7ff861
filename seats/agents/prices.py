"""Tokens as dollars, from the price list that ships with genai-prices. Nothing is fetched."""


def price(model: str | None, provider: str, **tokens: int) -> float | None:
    """The list price of one request, or None for an unknown model. `input_tokens` includes cached ones."""
    from genai_prices import Usage, calc_price  # a fifth of a second, so only where there are tokens

    try:
        return float(calc_price(Usage(**tokens), model or "", provider_id=provider).total_price)
    except (LookupError, ValueError):
        return None


def total(costs: list[float | None]) -> float | None:
    """A sum with an unknown part is unknown."""
    known = [cost for cost in costs if cost is not None]
    return sum(known, 0.0) if len(known) == len(costs) else None
