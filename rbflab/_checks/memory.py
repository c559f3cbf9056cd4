"""Refuse what would need too much memory, before any work starts."""

MAX_BYTES = 2e9  # for any one step of a fit


def require_memory(floats: float, what: str, remedy: str) -> None:
    """Refuse, before anything is allocated, a step that needs more than MAX_BYTES."""
    if 8 * floats > MAX_BYTES:
        raise ValueError(
            f"{what} would need {8 * floats / 1e9:.1f} GB; the limit is {MAX_BYTES / 1e9:.0f} GB. {remedy}"
        )


def check_readout(N: int, K: int, holds_H: bool, are_placed: bool) -> None:
    """Refuse a readout of K kernels on N rows. Least squares with a ridge needs H'H, but never all of H."""
    remedy = "Lower k" if are_placed else "Use fewer centres, as with centers='kmeans'"
    if holds_H and K < N:
        remedy += ", or use readout='least_squares' with ridge > 0"
    floats = 3.0 * K * (max(K, N) if holds_H else K)
    require_memory(floats, f"The readout for {K:,} kernels and {N:,} rows", remedy + ".")
