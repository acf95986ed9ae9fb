"""Conversations between a policy and people: text in, a reply out, and a row booked after a yes."""

from sb3_lhua.assistant.assistant import Assistant
from sb3_lhua.assistant.conversation import Conversation
from sb3_lhua.assistant.reply import Reply

__all__ = ["Assistant", "Conversation", "Reply"]
