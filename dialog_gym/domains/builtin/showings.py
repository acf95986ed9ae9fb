"""The movie domain's catalogue and goals, shaped like TC-Bot's."""

from random import Random

from dialog_gym.domains.builtin.recipe import DAYS, Row, clock, favourite, names, with_gaps
from dialog_gym.domains.database import Database
from dialog_gym.domains.goal_drawing import is_safe
from dialog_gym.goals import Goal

FILM_WORDS = (
    "Velvet Clockwork Paper Hollow Midnight Crimson Restless Frozen Borrowed Electric Sleepless "
    "Wandering Tangled Invisible",
    "Walrus Almanac Submarine Orchards Lanterns Avalanche Carousel Postcards Volcano Acrobats "
    "Monsoon Telescope",
)
THEATER_WORDS = (
    "Amberlight Bluebird Copperleaf Driftwood Evergreen Foxglove Goldfinch Heron Ivory Juniper "
    "Kestrel Larkspur Marigold Nightjar Opal Pinecone Quartz Redwing Saffron Thistle Umber "
    "Violet Willow Yarrow Zephyr",
    "Cinema Picturehouse Screens Playhouse Multiplex Palace Pavilion Odeum",
)
CITY_WORDS = (
    "Alder Brack Cinder Dun Elm Fenn Gorse Harrow Isen Kettle Lorn Marl Nettle Orrin Pell",
    "wick mouth stead haven bury moor combe",
)
STATES = "Oregon Ohio Vermont Nevada Texas Maine Utah Iowa Kansas Alabama Idaho Michigan Arizona"
CHAINS = "Cinevanta Reelhaus Lumigrand Flickerton Marqueeva Starloom Projectra Kinobright"
PLACES = (
    "downtown, near the station, near the airport, by the river, on the north side, "
    "on the south side, near the university, in the old town, by the lake, near the mall"
)
GENRES = "comedy drama thriller action animation romance horror documentary fantasy western"
# The share of rows that have each slot.
COVERAGE = {
    "moviename": 0.97, "theater": 0.93, "starttime": 0.91, "date": 0.92, "city": 0.89,
    "state": 0.62, "zip": 0.33, "distanceconstraints": 0.24, "video_format": 0.16,
    "theater_chain": 0.12, "price": 0.1, "genre": 0.3, "mpaa_rating": 0.07, "critic_rating": 0.16,
}  # fmt: skip
# The chance that a goal has the constraint, if its row has the slot.
CONSTRAINED = {
    "city": 0.79, "state": 0.29, "zip": 0.12, "distanceconstraints": 0.2, "video_format": 0.15,
    "theater_chain": 0.12,
}  # fmt: skip
# A goal either fixes each of these or asks for it. The weights are of asking for 0 to 3.
SHOWING = ("theater", "starttime", "date")
REQUEST_WEIGHTS = (48, 12, 13, 27)


def make_rows(rng: Random) -> list[Row]:
    films = [
        {
            "moviename": title,
            "genre": rng.choice(GENRES.split()),
            "mpaa_rating": rng.choice(["PG", "PG-13", "NC-17"]),
            "critic_rating": rng.choice(["acclaimed", "well reviewed", "divisive", "panned"]),
        }
        for title in names(rng, 50, *FILM_WORDS)
    ]
    cities = [
        {"city": city, "state": rng.choice(STATES.split()), "zip": f"{code:05}"}
        for city, code in zip(
            names(rng, 75, *CITY_WORDS, joint=""), rng.sample(range(1000, 99999), 75), strict=True
        )
    ]
    theaters = [
        {
            "theater": theater,
            **(cities[number] if number < len(cities) else favourite(rng, cities)),
            "distanceconstraints": rng.choice(PLACES.split(", ")),
            "theater_chain": rng.choice(CHAINS.split()),
        }
        for number, theater in enumerate(names(rng, 200, *THEATER_WORDS))
    ]
    times = clock(range(10, 23), range(0, 60, 10))
    dates = [*DAYS, *(f"March {day}th" for day in range(10, 21))]
    rows = [
        {
            **favourite(rng, films),
            **(theaters[number % 200] if number < 400 else favourite(rng, theaters)),
            "starttime": rng.choice(times),
            "date": favourite(rng, dates),
            "video_format": favourite(rng, ["2D", "3D", "70mm", "giant screen"]),
            "price": f"${rng.randrange(10, 20)}",
        }
        for number in range(1000)
    ]
    rng.shuffle(rows)
    return [with_gaps(rng, row, COVERAGE) for row in rows]


def make_goals(rng: Random, rows: list[Row]) -> list[Goal]:
    database = Database(rows)
    whole = [row for row in rows if row.keys() >= {"moviename", *SHOWING}]
    goals: dict[Goal, None] = {}
    while len(goals) < 160:
        row = rng.choice(whole)
        asked = rng.sample(SHOWING, rng.choices(range(4), REQUEST_WEIGHTS)[0])
        slots = ["moviename", *(slot for slot in SHOWING if slot not in asked)]
        slots += [slot for slot, rate in CONSTRAINED.items() if slot in row and rng.random() < rate]
        wanted = {slot: row[slot] for slot in slots[:7]}
        if is_safe(database, database.matching(wanted), asked):
            people = favourite(rng, "234156789")
            goals[Goal(wanted | {"numberofpeople": people}, sorted(asked))] = None
    return list(goals)
