"""Measuring policies, and comparing algorithms over seeds and settings."""

from dialog_gym.evaluation import Evaluation, Evaluator, batched, rule_agent
from sb3_lhua.experiments.comparison import compare
from sb3_lhua.experiments.config import Comparison, Entry, NamedTask
from sb3_lhua.experiments.evaluation import greedy
from sb3_lhua.experiments.results import Results

__all__ = [
    "Comparison",
    "Entry",
    "Evaluation",
    "Evaluator",
    "NamedTask",
    "Results",
    "batched",
    "compare",
    "greedy",
    "rule_agent",
]
