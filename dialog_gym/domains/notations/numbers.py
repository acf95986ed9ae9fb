"""Amounts of money, and plain numbers with or without a unit."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Context, Decimal

from dialog_gym.common.spelling import tidy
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
MONEY_WORDS = frozenset("price prices fee fare cost rent salary charge budget deposit".split())  # noqa: SIM905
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
QUANTITY = re.compile(
    r"(?P<minus>[-\u2212]?)(?P<before>[^\d\s.,+\u2212-]{0,3}) ?(?P<late_minus>[-\u2212]?)\+?"
    r"(?P<digits>[.,]?\d(?:[\d.,'\u2019 ]{0,30}\d)?)(?:[.,]-)?(?P<space> ?)(?P<after>[^\d\s]{0,12})"
)
# For each decimal mark, how a number is written: 1,234.5 or 1.234,5, with any usual grouping.
FORMS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{other}'\u2019 ]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})"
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

        :raises AmbiguousColumnError: If a mark may separate either decimals or thousands
        """
        quantities = [match for value in values if (match := QUANTITY.fullmatch(value))]
        units = Counter(filter(None, map(_unit_of, quantities)))
        currencies = CURRENCIES.keys() & {unit.lower() for unit in units}
        name, heading_unit = split_unit(heading)
        words = words_of(name)
        named = [CURRENCIES[word] for word in (heading_unit.lower(), *words) if word in CURRENCIES]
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
        else:
            kind, unit = "number", max(units, key=units.__getitem__, default=heading_unit)
            if not unit and _are_labels(words, [match["digits"] for match in quantities]):
                return None
        mark = decimal_mark or _find_decimal_mark([match["digits"] for match in quantities], unit)
        return cls(kind, unit, mark)

    def read(self, text: str) -> Decimal | None:
        if not (match := QUANTITY.fullmatch(tidy(text))):
            return None
        if (match["before"] or match["after"]) and not self._is_own_unit(_unit_of(match)):
            return None
        digits, other_mark = match["digits"], "," if self.decimal_mark == "." else "."
        if not digits.isdecimal():
            form = FORMS[self.decimal_mark].fullmatch(digits) or FORMS[other_mark].fullmatch(digits)
            if not form:
                return None
            digits = re.sub(r"\D", "", form[1]) + "." + (form[2] or "")
        number = Decimal(digits)
        if len(digits.partition(".")[2]) > LONGEST_QUANTITY:
            number = number.normalize(FLOAT_PRECISION)
        return -number if match["minus"] or match["late_minus"] else number

    def write(self, meaning: Decimal) -> str:
        whole, _, decimals = f"{abs(meaning):f}".partition(".")
        minus, decimals = "-" if meaning < 0 else "", decimals.rstrip("0")
        if self.kind == "number":
            number = f"{minus}{whole}.{decimals}".removesuffix(".")
            return f"{number}%" if self.unit == "%" else f"{number} {self.unit}".strip()
        sign = f"{self.unit} " if self.unit.isalpha() else self.unit
        return f"{minus}{sign}{int(whole):,}" + (f".{decimals:0<2}" if decimals else "")

    def is_natural(self, text: str) -> bool:
        match = QUANTITY.fullmatch(text)
        form = match and FORMS["."].fullmatch(match["digits"])
        if not match or not form or (self.decimal_mark == "," and not match["digits"].isdecimal()):
            return False
        decimals = len(form[2] or "")
        if self.kind == "amount" and (decimals == 1 or _unit_of(match) == "" != self.unit):
            return False
        return decimals <= LONGEST_QUANTITY

    def _is_own_unit(self, unit: str) -> bool:
        if self.kind == "amount":
            return CURRENCIES.get(unit.lower()) == self.unit
        return bool(unit) and _singular(unit) == _singular(self.unit)


def split_unit(heading: str) -> tuple[str, str]:
    """Split a heading such as ``Price (€)`` into its name and its unit, which may be empty."""
    match = re.fullmatch(rf"(.*?\w)[ _]*(?:[(\[]([^\d\s()\[\]]{{1,7}})[)\]]|([{SIGNS}]))", heading)
    unit = (match[2] or match[3]) if match else ""
    is_unit = unit.lower() in CURRENCIES or unit.lower() in SHORT_UNITS
    return (match[1], unit) if match and is_unit else (heading, "")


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
        or all(map(ZIP_CODE.fullmatch, numbers))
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
