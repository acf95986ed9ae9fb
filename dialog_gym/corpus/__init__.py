"""Dialogs between people, turned into transcripts that a user model can learn from."""

from dialog_gym.corpus.conversion import corpus_transcripts
from dialog_gym.corpus.files import fetch_ddq_corpus, read_corpus
from dialog_gym.corpus.turns import CorpusDialog
from dialog_gym.dialogs.task import Task
from dialog_gym.dialogs.transcript import Transcript

__all__ = ["CorpusDialog", "corpus_transcripts", "ddq_corpus", "fetch_ddq_corpus", "read_corpus"]


def ddq_corpus(task: Task) -> list[Transcript]:
    """Return DDQ's dialogs between people booking films, as transcripts of ``task``.

    The data is by MiuLab and Microsoft Research, under the MIT licence. The first call downloads
    it. :func:`corpus_transcripts` describes the conversion.
    """
    return corpus_transcripts(read_corpus(fetch_ddq_corpus()), task)
