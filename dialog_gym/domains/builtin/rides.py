"""The taxi domain's catalogue. No place is both a pickup and a destination."""

from random import Random

from dialog_gym.domains.builtin.recipe import DAYS, Row, clock, favourite, names, with_gaps

RANK_WORDS = ("Acorn Bramble Clover Damson Fern Hazel Linden Maple Poplar Rowan", "Square Street")
DESTINATIONS = (
    "airport, central station, hospital, stadium, university, ferry terminal, convention centre, "
    "zoo, art museum, opera house, botanic garden, city hall, aquarium, shopping mall, beach"
)
COMPANY_WORDS = ("Swiftlet Zoomby Kerbline Gliderun Hopwell Roamio", "Cabs")
CARS = {"sedan": 1.0, "hatchback": 0.9, "minivan": 1.3, "limousine": 2.2}
COVERAGE = {"car_type": 0.85, "duration": 0.8}


def make_rows(rng: Random) -> list[Row]:
    ranks, destinations = names(rng, 20, *RANK_WORDS), DESTINATIONS.split(", ")
    minutes = {(rank, place): rng.randrange(10, 50, 5) for rank in ranks for place in destinations}
    companies = [
        {"company": name, "phone": f"555-01{11 * number + 20}"}
        for number, name in enumerate(names(rng, 6, *COMPANY_WORDS))
    ]
    times = clock(range(6, 23), (0, 30))
    rows = []
    for _ in range(1000):
        rank, place = rng.choice(ranks), favourite(rng, destinations)
        car = favourite(rng, list(CARS))
        row = {
            "destination": place,
            "pickup": rank,
            "date": favourite(rng, DAYS),
            "time": rng.choice(times),
            "car_type": car,
            **rng.choice(companies),
            "fare": f"${round((4 + minutes[rank, place]) * CARS[car])}",
            "duration": f"{minutes[rank, place]} minutes",
        }
        rows.append(with_gaps(rng, row, COVERAGE))
    return rows
