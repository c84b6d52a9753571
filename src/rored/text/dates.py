"""Dates as Romanian writes them."""

import re

MONTHS = "ianuarie februarie martie aprilie mai iunie iulie august septembrie octombrie noiembrie decembrie".split()  # noqa: SIM905

_DATE = re.compile(
    r"[\d\W]+(?:[îd]\. ?(?:Hr|e\.n)\.?)?|"
    rf"(?:\d{{1,2}} )?(?:{'|'.join(MONTHS)})(?: \d+)?|(?:an(?:ul|ii)|secolul(?:ui)?) .+"
)


def is_date_or_number(text: str) -> bool:
    return bool(_DATE.fullmatch(text))
