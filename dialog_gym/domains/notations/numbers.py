"""Amounts of money, and plain numbers with or without a unit."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Context, Decimal
from unicodedata import normalize

from dialog_gym.domains.notations.base import AmbiguousColumnError, Kind, Notation, words_of

SIGNS = "$€£¥₹₩₺₽₪฿₫₴₦"
CODES = "CHF SEK NOK DKK PLN CZK HUF CAD AUD NZD CNY HKD SGD BRL MXN ZAR kr zł Kč R$ A$ C$"
# Each way of naming a currency, in lower case, with the sign that is shown for it.
CURRENCIES = {
    **{name.lower(): name for name in (*SIGNS, *CODES.split())},
    **dict.fromkeys(["usd", "us$", "dollar", "dollars"], "$"),
    **dict.fromkeys(["eur", "euro", "euros"], "€"),
    **dict.fromkeys(["gbp"], "£"),
    **dict.fromkeys(["jpy", "yen"], "¥"),
    **dict.fromkeys(["inr", "rupees"], "₹"),
}
MONEY_WORDS = frozenset(
    """
    price prices fee fare cost rent salary charge budget deposit amount tariff preis prix precio
    """.split()  # noqa: SIM905
)
# Under any other heading, numbers that all have five digits are taken for zip codes.
SIZE_WORDS = frozenset(["mileage", "population", "count", "size", "capacity", "distance", "weight"])
# A heading that ends in one of these words holds labels, even if they are made of digits.
LABEL_WORDS = frozenset(
    """
    # id no nr num number ref reference key sku isbn ean pin code zip zipcode postcode postal plz
    phone telephone tel mobile fax room seat gate platform flight train bus route line model
    version release section chapter name title
    """.split()  # noqa: SIM905
)
# These may follow a number without a space. "3D" and "12B" are no quantities.
SHORT_UNITS = frozenset("% g kg lb lbs mm cm m km mi ml l min h mb gb tb".split())  # noqa: SIM905
PLURAL_UNITS = frozenset(
    ["seconds", "minutes", "hours", "days", "nights", "weeks", "months", "years", "miles"]
)
OTHER_UNITS = frozenset(
    """
    s sec ms mins hrs persons people pax pcs count percent m2 sqm ft kw kwh °c °f km/h mph
    """.split()  # noqa: SIM905
)
HEADING_WITH_UNIT = re.compile(rf"(.{{0,80}}?\w)[ _]*(?:[(\[]([^\s()\[\]]+)[)\]]|([{SIGNS}]))")
QUANTITY = re.compile(
    r"(?P<minus>-?)(?P<before>[^\d\s.,+-]{0,3}) ?(?P<late_minus>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]{0,30}\d)?)(?P<exponent>[eE][-+]\d\d?)?(?:[.,]-)?"
    r"(?P<space> ?)(?P<after>[^\d\s]{0,12})"
)
# For each decimal mark, how a number is written: 1,234.5 or 1.234,5, with any usual grouping.
FORMS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{other}' ]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})"
        rf"(?:[{mark}](\d+))?"
    )
    for mark, other in (".,", ",.")
}
# A float holds 15 digits, and those after them are noise, as in 69.89999999999999.
FLOAT_PRECISION = Context(prec=15)
LONGEST_QUANTITY = 9
ZIP_CODE = re.compile(r"\d{5}")


@dataclass(frozen=True)
class NumberNotation(Notation):
    """Amounts such as ``$40`` and ``120,50 €``, or numbers such as ``3`` and ``15 minutes``.

    :param unit: The currency's sign, or the word that follows each number
    :param decimal_mark: How to read ``1,234`` and ``1.234``
    """

    kind: Kind = "number"
    unit: str = ""
    decimal_mark: str = "."

    @classmethod
    def of_column(
        cls, heading: str, values: Collection[str], decimal_mark: str | None = None
    ) -> "NumberNotation | None":
        """Return the notation that a column has if it holds quantities rather than labels.

        :raises AmbiguousColumnError: If the decimal mark or the currency is in doubt
        """
        quantities = [match for value in values if (match := _match_quantity(value))]
        units = Counter(filter(None, map(_unit_of, quantities)))
        currencies = CURRENCIES.keys() & {unit.lower() for unit in units}
        name, heading_unit = split_unit(heading)
        words = words_of(name)
        named = [
            CURRENCIES[word]
            for word in (heading_unit.lower().split("/")[0], *words)
            if word in CURRENCIES
        ]
        kind: Kind
        if (
            currencies
            or named
            or (words and words[-1] not in LABEL_WORDS and MONEY_WORDS & {*words})
        ):
            signs = {CURRENCIES[currency] for currency in currencies} or named[:1] or [""]
            if len(signs) > 1:
                return None
            kind, (unit,) = "amount", signs
            if named and not any(unit in sign or sign in unit for sign in named):
                raise AmbiguousColumnError(f"its heading says {named[0]} and its cells say {unit}")
        else:
            kind, unit = "number", max(units, key=units.__getitem__, default=heading_unit)
            if f"{unit}s" in units:
                unit += "s"
            if not unit and _are_labels(words, [match["digits"] for match in quantities]):
                return None
        numbers = [match["digits"] for match in quantities if not match["exponent"]]
        return cls(kind, unit, decimal_mark or _find_decimal_mark(numbers, unit))

    def read(self, text: str) -> Decimal | None:
        if self._is_free(text):
            return Decimal(0)
        match = _match_quantity(text)
        if not match or ((match["before"] or match["after"]) and not self._owns(_unit_of(match))):
            return None
        return _number(match, self.decimal_mark)

    def write(self, meaning: Decimal) -> str:
        whole, _, decimals = f"{abs(meaning):f}".partition(".")
        minus, decimals = "-" if meaning < 0 else "", decimals.rstrip("0")
        if self.kind == "number":
            number = f"{minus}{whole}.{decimals}".removesuffix(".")
            unit = self.unit[:-1] if meaning == 1 and self.unit in PLURAL_UNITS else self.unit
            return f"{number}%" if unit == "%" else f"{number} {unit}".strip()
        sign = f"{self.unit} " if self.unit.isalpha() else self.unit
        return f"{minus}{sign}{int(whole):,}" + (f".{decimals:0<2}" if decimals else "")

    def is_natural(self, text: str) -> bool:
        if self._is_free(text):
            return True
        match = QUANTITY.fullmatch(text)
        form = match and not match["exponent"] and FORMS["."].fullmatch(match["digits"])
        if not match or not form or (self.decimal_mark == "," and not match["digits"].isdecimal()):
            return False
        decimals = len(form[2] or "")
        if self.kind == "amount" and (decimals == 1 or _unit_of(match) == "" != self.unit):
            return False
        return form[2] != "0" and decimals <= LONGEST_QUANTITY

    def _is_free(self, text: str) -> bool:
        return self.kind == "amount" and text.lower() == "free"

    def _owns(self, unit: str) -> bool:
        if self.kind == "amount":
            return CURRENCIES.get(unit.lower()) == self.unit
        return bool(unit) and _singular(unit) == _singular(self.unit)


def number_in(text: str, decimal_mark: str) -> Decimal | None:
    """Return the number that a text holds, whatever its currency or unit."""
    match = _match_quantity(text)
    if not match or ((match["before"] or match["after"]) and not _unit_of(match)):
        return None
    return _number(match, decimal_mark)


def is_unit(text: str) -> bool:
    """Return whether a text names a currency or a unit, as ``EUR``, ``(kg)`` and ``€/night`` do."""
    unit = re.split("/| per ", text.lower().strip("()[]").removeprefix("in "))[0]
    return any(unit in known for known in (CURRENCIES, SHORT_UNITS, PLURAL_UNITS, OTHER_UNITS))


def split_unit(heading: str) -> tuple[str, str]:
    """Split a heading such as ``Price (€)`` into its name and its unit, which may be empty."""
    match = HEADING_WITH_UNIT.fullmatch(normalize("NFKC", heading))
    unit = (match[2] or match[3]) if match else ""
    return (match[1], unit) if match and is_unit(unit) else (heading, "")


def _match_quantity(text: str) -> re.Match[str] | None:
    """Match a number with what is around it. Accountants write -5 as (5) or as 5-."""
    if not text.isascii():
        text = normalize("NFKC", text).replace("\u2212", "-").replace("\u2019", "'")
    text = text.strip()
    if text.endswith(")") and text.startswith("("):
        text = f"-{text[1:-1]}"
    elif text.endswith("-") and text[-2:-1].isdecimal():
        text = f"-{text[:-1]}"
    return QUANTITY.fullmatch(text)


def _number(quantity: re.Match[str], decimal_mark: str) -> Decimal | None:
    digits, other_mark = quantity["digits"], "," if decimal_mark == "." else "."
    if not digits.isdecimal():
        if quantity["exponent"]:
            digits = digits.replace(",", ".")
            decimal_mark, other_mark = ".", "."
        if not (
            form := FORMS[decimal_mark].fullmatch(digits) or FORMS[other_mark].fullmatch(digits)
        ):
            return None
        digits = re.sub(r"\D", "", form[1]) + "." + (form[2] or "")
    number = Decimal(digits + (quantity["exponent"] or ""))
    if len(digits.partition(".")[2]) > LONGEST_QUANTITY:
        number = number.normalize(FLOAT_PRECISION)
    return -number if quantity["minus"] or quantity["late_minus"] else number


def _unit_of(quantity: re.Match[str]) -> str:
    """Return the currency or the unit beside a number, or ``""`` if what is there is neither."""
    before, after = quantity["before"], quantity["after"]
    if before:
        return before if before.lower() in CURRENCIES and not after else ""
    is_known = after.lower() in CURRENCIES or after.lower() in SHORT_UNITS
    return after if is_known or (quantity["space"] and after.isalpha() and after.islower()) else ""


def _singular(unit: str) -> str:
    return unit.lower().removesuffix("s") if len(unit) > 2 else unit.lower()


def _are_labels(heading_words: list[str], numbers: list[str]) -> bool:
    """Return whether a column holds zip codes, phone numbers or other ids."""
    if heading_words and heading_words[-1] in LABEL_WORDS:
        return True
    wholes = [number.replace(" ", "") for number in numbers if not {".", ","} & {*number}]
    return (
        any(re.match(r"0\d", number) for number in numbers)
        or any(len(whole) > LONGEST_QUANTITY for whole in wholes)
        or (all(map(ZIP_CODE.fullmatch, numbers)) and SIZE_WORDS.isdisjoint(heading_words))
    )


def _find_decimal_mark(numbers: list[str], unit: str) -> str:
    """Tell the decimal mark from the numbers that can be read in only one way."""
    marks, unclear = set(), None
    for number in numbers:
        if "." in number or "," in number:
            fitting = [mark for mark, form in FORMS.items() if form.fullmatch(number)]
            if len(fitting) == 1:
                marks.add(fitting[0])
            elif fitting:
                unclear = unclear or number
    if len(marks) == 1:
        return marks.pop()
    if unclear and (marks or unit not in ("$", "£", "¥", "₹")):
        raise AmbiguousColumnError(
            f"{unclear!r} may have either three decimals or a mark for thousands. "
            'Set decimal_mark = "." or decimal_mark = "," in the domain file'
        )
    return "."
