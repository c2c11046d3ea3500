"""When holidays fall, under the names that R's timeDate package gives them."""

import re
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from typing import TypeAlias

from tidyval.core.arguments import check_string
from tidyval.core.errors import ArgumentError
from tidyval.verbs.decorator import verb

Rule: TypeAlias = Callable[[int], list[date]]
"""A holiday's days in a year."""

MONDAY, TUESDAY, THURSDAY, SUNDAY = 0, 1, 3, 6


def _on(month: int, day: int) -> Rule:
    return lambda year: [date(year, month, day)]


def _never(year: int) -> list[date]:
    return []


def _first(weekday: int, month: int, day: int) -> Rule:
    """The first such weekday on or after a date."""

    def rule(year: int) -> list[date]:
        earliest = date(year, month, day)
        return [earliest + timedelta((weekday - earliest.weekday()) % 7)]

    return rule


def _easter(days_after: int) -> Rule:
    """Counted from the first Sunday after the Gregorian calendar's full moon of spring."""

    def rule(year: int) -> list[date]:
        cycle, century = year % 19, year // 100
        moon = (19 * cycle + century - century // 4 - (8 * century + 13) // 25 + 15) % 30
        moon -= moon == 29 or (moon == 28 and cycle > 10)
        full = date(year, 3, 21) + timedelta(moon)
        return [full + timedelta(7 - full.isoweekday() % 7 + days_after)]

    return rule


def _equinox(month: int, day_in_1980: float) -> Rule:
    """The day in Japan, taking every tropical year to be as long as the mean one."""

    def rule(year: int) -> list[date]:
        days = day_in_1980 - 1 + 365.242194 * (year - 1980)
        return [date(1980, month, 1) + timedelta(days // 1)]

    return rule


def _history(since: dict[int, Rule], once: Iterable[str] = ()) -> Rule:
    """Each rule holds from its year until the next one's, except in the years of `once`."""
    moved = [date.fromisoformat(day) for day in once]

    def rule(year: int) -> list[date]:
        current = since.get(max((start for start in since if start <= year), default=0), _never)
        return [day for day in moved if day.year == year] or current(year)

    return rule


_RULES: dict[str, Rule] = {
    "NewYearsDay SolemnityOfMary JPGantan JPNewYearsDay USNewYearsDay": _on(1, 1),
    "CHBerchtoldsDay JPBankHolidayJan2": _on(1, 2),
    "JPBankHolidayJan3": _on(1, 3),
    "Epiphany ITEpiphany": _on(1, 6),
    "USInaugurationDay": _on(1, 20),
    "PresentationOfLord": _on(2, 2),
    "JPKenkokuKinenNoHi JPNatFoundationDay": _on(2, 11),
    "USLincolnsBirthday": _on(2, 12),
    "USWashingtonsBirthday": _on(2, 22),
    "InternationalWomensDay": _on(3, 8),
    "Annunciation": _on(3, 25),
    "ITLiberationDay": _on(4, 25),
    "LaborDay": _on(5, 1),
    "JPConstitutionDay JPKenpouKinenBi": _on(5, 3),
    "JPKokuminNoKyujitu JPNationHoliday": _on(5, 4),
    "JPChildrensDay JPKodomoNoHi": _on(5, 5),
    "FRFetDeLaVictoire1945": _on(5, 8),
    "USDecorationMemorialDay": _on(5, 30),
    "CACanadaDay": _on(7, 1),
    "USIndependenceDay": _on(7, 4),
    "FRBastilleDay": _on(7, 14),
    "CHConfederationDay": _on(8, 1),
    "TransfigurationOfLord": _on(8, 6),
    "AssumptionOfMary FRAssumptionVirginMary ITAssumptionOfVirginMary": _on(8, 15),
    "BirthOfVirginMary": _on(9, 8),
    "CelebrationOfHolyCross": _on(9, 14),
    "MassOfArchangels": _on(9, 29),
    "DEGermanUnity": _on(10, 3),
    "AllSaints FRAllSaints ITAllSaints": _on(11, 1),
    "AllSouls": _on(11, 2),
    "JPBunkaNoHi JPNationalCultureDay": _on(11, 3),
    "CaRemembranceDay FRArmisticeDay USVeteransDay": _on(11, 11),
    "JPKinrouKanshaNoHi JPThanksgivingDay": _on(11, 23),
    "ITStAmrose": _on(12, 7),
    "ITImmaculateConception": _on(12, 8),
    "ChristmasEve DEChristmasEve": _on(12, 24),
    "ChristmasDay USChristmasDay": _on(12, 25),
    "BoxingDay": _on(12, 26),
    "DENewYearsEve JPBankHolidayDec31": _on(12, 31),
    "Septuagesima": _easter(-63),
    "Quinquagesima": _easter(-49),
    "AshWednesday": _easter(-46),
    "PalmSunday": _easter(-7),
    "GoodFriday USGoodFriday": _easter(-2),
    "Easter EasterSunday": _easter(0),
    "EasterMonday": _easter(1),
    "RogationSunday": _easter(35),
    "Ascension CHAscension DEAscension FRAscension": _easter(39),
    "Pentecost": _easter(49),
    "PentecostMonday": _easter(50),
    "TrinitySunday": _easter(56),
    "CorpusChristi DECorpusChristi": _easter(60),
    "JPComingOfAgeDay JPSeijinNoHi": _first(MONDAY, 1, 8),
    "USMLKingsBirthday": _first(MONDAY, 1, 15),
    "USPresidentsDay": _first(MONDAY, 2, 15),
    "USCPulaskisBirthday": _first(MONDAY, 3, 1),
    "CHSechselaeuten": _first(MONDAY, 4, 15),
    "CAVictoriaDay": _first(MONDAY, 5, 18),
    "USMemorialDay": _first(MONDAY, 5, 25),
    "CACivicProvincialHoliday": _first(MONDAY, 8, 1),
    "CALabourDay USLaborDay": _first(MONDAY, 9, 1),
    "CHKnabenschiessen": _first(MONDAY, 9, 8),
    "CAThanksgivingDay USColumbusDay": _first(MONDAY, 10, 8),
    "USElectionDay": _first(TUESDAY, 11, 2),
    "ChristTheKing": _first(SUNDAY, 11, 20),
    "USThanksgivingDay": _first(THURSDAY, 11, 22),
    "Advent1st": _first(SUNDAY, 11, 27),
    "Advent2nd": _first(SUNDAY, 12, 4),
    "Advent3rd": _first(SUNDAY, 12, 11),
    "Advent4th": _first(SUNDAY, 12, 18),
    "JPVernalEquinox": _equinox(3, 20.8431),
    "JPAutumnalEquinox JPShuubunNoHi": _equinox(9, 23.2488),
    "CAFamilyDay": _history({2008: _first(MONDAY, 2, 15)}),
    "USJuneteenthNationalIndependenceDay": _history({2021: _on(6, 19)}),
    "GBEarlyMayBankHoliday": _history({1978: _first(MONDAY, 5, 1)}, ["1995-05-08", "2020-05-08"]),
    "GBSpringBankHoliday": _history(
        {1871: _easter(50), 1965: _first(MONDAY, 5, 25)}, ["2002-06-03", "2012-06-04", "2022-06-02"]
    ),
    "GBSummerBankHoliday": _history(
        {1871: _first(MONDAY, 8, 1), 1965: _first(MONDAY, 8, 25)}, ["1968-09-02", "1969-09-01"]
    ),
    "specialHolidayGB": _history(
        {},
        ["1981-07-29", "1999-12-31", "2002-06-04", "2011-04-29", "2012-06-05", "2022-06-03",
         "2022-09-19", "2023-05-08"],
    ),
    "JPEmperorsBirthday JPTennouTanjyouBi": _history(
        {1927: _on(4, 29), 1989: _on(12, 23), 2019: _never, 2020: _on(2, 23)}
    ),
    "JPGreeneryDay JPMidoriNoHi": _history({1: _on(4, 29), 2007: _on(5, 4)}),
    "JPMarineDay JPUmiNoHi": _history(
        {1996: _on(7, 20), 2003: _first(MONDAY, 7, 15)}, ["2020-07-23", "2021-07-22"]
    ),
    "JPMountainDay": _history({2016: _on(8, 11)}, ["2020-08-10", "2021-08-09"]),
    "JPKeirouNoHi JPRespectForTheAgedDay": _history(
        {1966: _on(9, 15), 2003: _first(MONDAY, 9, 15)}
    ),
    "JPHealthandSportsDay JPTaiikuNoHi": _history(
        {1: _first(MONDAY, 10, 8), 1966: _on(10, 10), 2000: _first(MONDAY, 10, 8)},
        ["2020-07-24", "2021-07-23"],
    ),
}  # fmt: skip
HOLIDAYS = {name: rule for names, rule in _RULES.items() for name in names.split()}


@verb("tidyval")
def list_holidays(pattern: str = ".*") -> list[str]:
    """The holidays that `step_holiday` knows, whose names match a regular expression.

    This is timeDate's `listHolidays`. A country's holidays begin with its code, such as "US".

    >>> tv.list_holidays("^US.*Day$")[:2]
    ['USChristmasDay', 'USColumbusDay']
    """
    try:
        wanted = re.compile(check_string(pattern, "pattern"))
    except re.error as error:
        raise ArgumentError(f"`pattern` is not a regular expression: {error}.") from error
    return sorted(filter(wanted.search, HOLIDAYS))
