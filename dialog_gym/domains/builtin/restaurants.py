"""The restaurant domain's catalogue: a row for each free table."""

from random import Random

from dialog_gym.domains.builtin.recipe import DAYS, Row, clock, favourite, names, with_gaps

NAME_WORDS = (
    "Brass Gilded Salted Smoky Crooked Merry Rustic Silver Humble Jolly Mossy Painted",
    "Ladle Skillet Quince Fennel Teapot Radish Thimble Pantry Nutmeg Artichoke Colander Walnut",
)
STREET_WORDS = ("Tanner Cooper Glover Weaver Chandler Fuller Saddler Potter", "Lane Road Avenue")
CUISINES = (
    "Italian Indian Chinese Mexican Thai Japanese French Greek Korean Turkish Lebanese Vietnamese "
    "Ethiopian Peruvian seafood vegetarian"
)
AREAS = "downtown riverside uptown harbourside Eastgate Westfold Northbank Southmere"
COVERAGE = {"pricerange": 0.9, "seating": 0.6, "phone": 0.9}


def make_rows(rng: Random) -> list[Row]:
    streets = names(rng, 24, *STREET_WORDS)
    restaurants = [
        with_gaps(
            rng,
            {
                "restaurant": name,
                "cuisine": favourite(rng, CUISINES.split()),
                "area": favourite(rng, AREAS.split()),
                "pricerange": rng.choice(["cheap", "moderate", "expensive"]),
                "address": f"{100 + 7 * number} {rng.choice(streets)}",
                "phone": f"555-01{number:02}",
            },
            COVERAGE,
        )
        for number, name in enumerate(names(rng, 100, *NAME_WORDS))
    ]
    times = clock(range(12, 15), (0, 30)) + clock(range(17, 22), (0, 30))
    seats = ["indoors", "terrace", "booth", "counter"]
    return [
        restaurant
        | {"date": favourite(rng, DAYS), "time": rng.choice(times)}
        | with_gaps(rng, {"seating": favourite(rng, seats)}, COVERAGE)
        for restaurant in restaurants
        for _ in range(10)
    ]
