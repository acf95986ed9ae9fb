"""What the assistant says in one turn."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reply:
    """The assistant's turn. A row is a dict from slot names to values as the table spells them.

    :param text: What the agent says
    :param asks: The slot that it asks about, if any
    :param choices: Up to 24 values that can be booked for that slot. Each is understood if it is
        sent back as it stands, so they can be shown as buttons.
    :param offer: The row that awaits the person's yes, if any
    :param booking: That row, once the person has agreed
    :param is_over: Whether the conversation has ended, with or without a booking
    """

    text: str
    asks: str | None = None
    choices: tuple[str, ...] = ()
    offer: dict[str, str] | None = None
    booking: dict[str, str] | None = None
    is_over: bool = False
