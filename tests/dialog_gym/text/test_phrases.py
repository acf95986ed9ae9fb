import gymnasium as gym
import pytest

from dialog_gym import Act, Domain, Goal
from dialog_gym.acts import AVAILABLE, BOOKING, DONTCARE, INTENTS, NOMATCH
from dialog_gym.domains.phrases import check_phrases
from dialog_gym.domains.slot_names import readable_name
from dialog_gym.text.parser import parse
from dialog_gym.text.speaker import Speaker


def small_domain(phrases=None, value="cheap"):
    row = {"pricerange": value, "kidsallowed": "yes"}
    return Domain(rows=[row], ask=[*row], answer=[*row], goals=[Goal(row)], phrases=phrases)


@pytest.mark.parametrize(
    ("slot", "name"),
    [
        ("pricerange", "price range"),
        ("leaveAt", "departure time"),
        ("video_format", "video format"),
        ("numberofpeople", "number of people"),
        ("trainID", "train ID"),
        ("Opening Hours", "opening hours"),
        ("postcode", "postcode"),
        ("starter", "starter"),
    ],
)
def test_column_names_become_words(slot, name):
    assert readable_name(slot) == name


def test_a_domain_without_phrases_reads_naturally():
    speaker = Speaker(small_domain())
    assert speaker.agent(Act("request", {}, ("pricerange",))) == "What price range would you like?"
    assert 'for "kids allowed"?' in speaker.agent(Act("request", {}, ("kidsallowed",)))
    assert speaker.user(Act("inform", {"pricerange": DONTCARE})) == "Any price range is fine."
    booking = Act("inform", {"pricerange": "cheap", "kidsallowed": DONTCARE, BOOKING: AVAILABLE})
    assert speaker.agent(booking) == "I have confirmed your booking (price range: cheap)."


def test_own_phrases_are_spoken_and_understood():
    own = {"user_asks": "Will it hurt my wallet?", "synonyms": {"Cheap": "a steal"}}
    domain = small_domain({"pricerange": own})
    question = Act("request", {}, ("pricerange",))
    assert Speaker(domain).user(question) == "Will it hurt my wallet?"
    assert parse("will it hurt my walet", domain) == question
    assert parse("a steal, please", domain) == Act("inform", {"pricerange": "cheap"})


def test_braces_in_values_and_phrases_stay_text():
    domain = small_domain({"pricerange": {"agent_tells": "{value.__class__}: {value}"}}, "{0.x}")
    assert Speaker(domain).agent(Act("inform", {"pricerange": "{0.x}"})) == (
        "{value.__class__}: {0.x}"
    )


def test_every_act_of_every_id_is_a_sentence(make_env):
    env = make_env().unwrapped
    speaker = Speaker(env.task.domain)
    env.reset(seed=0)
    acts = [env.task.actions.act(at, env.dialog.tracker) for at in range(env.action_space.n)]
    texts = [speaker.agent(act) for act in acts] + [speaker.user(Act(i)) for i in INTENTS]
    for text in texts:
        assert text[0].isupper()
        assert text[-1] in ".?!"
        assert not any(raw in text for raw in ("{", "_", NOMATCH, DONTCARE, AVAILABLE, BOOKING))


@pytest.mark.parametrize("env_id", ["MovieBooking-v0", "RestaurantBooking-v0", "TaxiBooking-v0"])
def test_built_in_synonyms_name_real_values(env_id):
    domain = gym.make(env_id).unwrapped.task.domain
    pairs = [(s, v) for s, table in domain.phrases.items() for v in table.get("synonyms", {})]
    assert pairs
    assert [(slot, value) for slot, value in pairs if value not in domain.values[slot]] == []


@pytest.mark.parametrize(
    ("phrases", "message"),
    [
        ({"cty": {}}, "phrases.cty: Unknown slot 'cty' (did you mean 'city'"),
        ({"city": "town"}, "phrases.city must be a table"),
        ({"city": {"agent_ask": "Where?"}}, "did you mean 'agent_asks'"),
        ({"city": {"name": ["a", "b"]}}, "phrases.city.name must be text"),
        ({"city": {"user_asks": []}}, "phrases.city.user_asks is empty"),
        ({"city": {"user_tells": "In town."}}, "needs {value} exactly once"),
        ({"city": {"agent_tells": "{value} {value.__class__}"}}, "has braces"),
        ({"city": {"agent_asks": "Is it {value}?"}}, "has braces"),
        ({"city": {"synonyms": ["NYC"]}}, "phrases.city.synonyms must be a table"),
        ({"city": {"synonyms": {"Rome": [3]}}}, "phrases.city.synonyms.Rome must be text"),
        ({"city": {"cues": "x" * 501}}, "longer than 500"),
        ({"ticket": {"user_tells": "{value}"}}, "phrases.ticket: Unknown key"),
    ],
)
def test_bad_phrases_are_refused_with_place_and_cause(phrases, message):
    with pytest.raises(ValueError, match="phrases") as refusal:
        check_phrases(phrases, ["city"])
    assert message in str(refusal.value)
