"""Sizes beyond which a design is refused before any memory is spent on it."""

MAX_CELLS = 500_000_000
MAX_COLUMNS = 10_000_000
MAX_LEVELS = 5_000
MAX_ORDERED_LEVELS = 95
MAX_BASIS = 1_000
MAX_INTERACTIONS = 200_000
# Terms that overlap, or are long, can take much work to cross and yet be few.
MAX_STEPS = 20_000_000
MAX_LENGTH = 2_000_000
MAX_NESTING = 100


def check_cells(n_rows: int, n_columns: int, fewer: str = "interactions or factor levels") -> None:
    """Refuse a design matrix of more than MAX_CELLS numbers."""
    if n_rows * n_columns > MAX_CELLS:
        raise ValueError(
            f"The design matrix would have {n_rows:,} rows and {n_columns:,} columns "
            f"({n_rows * n_columns * 8 / 1e9:,.1f} GB); the limit is {MAX_CELLS:,} numbers. "
            f"Use fewer rows, {fewer}."
        )


def check_columns(count: int) -> None:
    """Refuse more columns than there is room to name."""
    if count > MAX_COLUMNS:
        raise ValueError(
            f"The design matrix would have {count:,} columns; the limit is {MAX_COLUMNS:,}. "
            "Use fewer interactions or factor levels."
        )


def check_levels(name: str, count: int) -> None:
    """Refuse a factor of more than MAX_LEVELS levels."""
    if count > MAX_LEVELS:
        raise ValueError(
            f"{name!r} has {count:,} levels; the limit is {MAX_LEVELS:,}. "
            "Merge rare levels or leave it out."
        )
